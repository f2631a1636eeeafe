"""The table of operations. Each is defined once; the doors take its name, arguments and help from here."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, Any, Protocol, TypeVar, cast, get_args

from hitherto.api.core import is_remote


class Reply(Protocol):
    def to_json(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Help:
    """Describes an argument, as `Annotated[type, Help(...)]`. `flag` is its spelling on a command line."""

    text: str
    flag: str | None = None


@dataclass(frozen=True)
class Argument:
    name: str
    annotation: Any
    help: Help
    default: Any
    required: bool
    positional: bool


@dataclass(frozen=True)
class Operation:
    name: str
    run: Callable[..., Reply]
    writes: bool
    # Whether it makes sense on a store that does not exist yet.
    creates: bool
    # Whether a server keeps it for keys with the admin role, and audits it.
    admin: bool
    # Whether it names a file of this machine, or acts on all tenants at once, so that no server offers it.
    local: bool = False

    @property
    def help(self) -> str:
        return inspect.getdoc(self.run) or ""

    @property
    def arguments(self) -> list[Argument]:
        """All but the first parameter, which is the `Memory`."""
        _, *parameters = inspect.signature(self.run).parameters.values()
        return [
            Argument(
                parameter.name,
                annotation=get_args(parameter.annotation)[0],
                help=get_args(parameter.annotation)[1],
                default=None if parameter.default is parameter.empty else parameter.default,
                required=parameter.default is parameter.empty,
                positional=parameter.kind != parameter.KEYWORD_ONLY,
            )
            for parameter in parameters
        ]


OPERATIONS: dict[str, Operation] = {}

_Run = TypeVar("_Run", bound=Callable[..., Reply])


def operation(
    *, writes: bool = False, creates: bool = False, admin: bool = False, local: bool = False
) -> Callable[[_Run], _Run]:
    def register(run: _Run) -> _Run:
        run = run if local else _wherever_the_store_is(run)
        OPERATIONS[run.__name__] = Operation(run.__name__, run, writes, creates, admin, local)
        return run

    return register


def _wherever_the_store_is(run: _Run) -> _Run:
    """Given a server's `Memory`, the whole operation runs there, and gives the same reply."""

    @wraps(run)
    def either(db: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if not is_remote(db):
            return run(db, *arguments, **keywords)
        signature = inspect.signature(run)
        _, *given = signature.bind(db, *arguments, **keywords).arguments.items()
        changed = {name: value for name, value in given if value != signature.parameters[name].default}
        return db._run_operation(run.__name__, changed)

    return cast(_Run, either)


# Arguments that many operations share.
Entity = Annotated[str, Help("What the facts are about.")]
Relation = Annotated[str, Help("What is said of it.")]
AsKnown = Annotated[
    str | None, Help("Answer as the store knew it then. A bare date means the end of that day.")
]
Inbound = Annotated[bool, Help("Read backwards: who has ENTITY as their value?", flag="--in")]
Merge = Annotated[bool, Help("Names that `same` links are read as one entity, unless this is turned off.")]
