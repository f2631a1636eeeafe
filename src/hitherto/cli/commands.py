"""Makes commands, each with the shared options and exit statuses.

An operation becomes a command by itself, and is shown by the `show` that is registered for its reply's
type. A command that needs the terminal or a file is written by hand, with `@command`.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import singledispatch
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import click

import hitherto
from hitherto.api.core import is_remote, store_of
from hitherto.cli import usage
from hitherto.cli.names import use_labels
from hitherto.cli.project import AUTO, project_scope
from hitherto.cli.terminal import say
from hitherto.errors import shown
from hitherto.operations import OPERATIONS
from hitherto.operations.table import Argument, Operation, Reply
from hitherto.store.handle import RESERVED

FAILED, WRONG_USAGE, SOME_REFUSED = 1, 2, 3
_MISTYPED_ARGUMENT = {
    "bad_declaration",
    "bad_instant",
    "bad_option",
    "bad_plan",
    "bad_limit",
    "unknown_encoding",
}

_NEGATIVE_NUMBER = re.compile(r"-\d")
# No shell can pass NUL, so it safely hides a negative year from the option parser.
_MASK = "\0"


@dataclass(frozen=True)
class Shared:
    """The options that every command takes."""

    location: str
    tenant: str
    scope: str | None
    as_json: bool

    def open(self, *, create: bool, **models: Any) -> hitherto.Memory:
        """The store in the chosen scope. It is closed when the command ends."""
        scope = project_scope() if self.scope == AUTO else self.scope
        db = hitherto.open(self.location, self.tenant, create=create, **models)
        click.get_current_context().call_on_close(db.close)
        return db if scope is None else db.scope(scope)

    def reply(self, reply: Reply) -> None:
        """Print a reply, and end with the status that it calls for."""
        if self.as_json:
            click.echo(json.dumps(reply.to_json(), indent=2))
        else:
            show(reply)
        if getattr(reply, "refused", 0):
            raise click.exceptions.Exit(SOME_REFUSED)


def say_if_elsewhere(db: hitherto.Memory) -> None:
    """A read of a tenant or scope that was never written to is most often a forgotten or mistyped flag."""
    if is_remote(db):
        return
    store = store_of(db)
    flag, wanted, names = "scope", store.scope, store.backend.scopes(store.tenant)
    if not names:
        flag, wanted, names = "tenant", store.tenant, store.backend.tenants()
    names = [name for name in names if not name.startswith(RESERVED)]
    if names and wanted not in names:
        others = [f"--{flag} {shown(name)}" if name else "no --scope" for name in names[:3]]
        more = f", or one of {len(names) - 3:,} more" if names[3:] else ""
        say(f"Nothing is stored in this {flag}. Try {' or '.join(others)}{more}.", err=True)


@singledispatch
def show(reply: object) -> None:
    """Print a reply for a person."""
    raise NotImplementedError(type(reply))


class _Command(click.Command):
    """Its callback gets a `Shared` and then its own parameters."""

    def __init__(self, *args: Any, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.params += [
            click.Option(
                ["--db"], envvar="HITHERTO_DB", default="hitherto.db", metavar="FILE",
                show_default=True, show_envvar=True, help="A file, a postgresql:// address or a server's.",
            ),
            click.Option(["--tenant"], default="default", metavar="NAME", help="The tenant to work in."),
            click.Option(["--scope"], metavar="NAME", help="An end user or project; auto is this Git one."),
            click.Option(["--json", "as_json"], is_flag=True, help="Print JSON."),
        ]  # fmt: skip

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        takes_value = {
            flag
            for param in self.params
            if isinstance(param, click.Option) and not param.is_flag
            for flag in param.opts
        }
        masked = [
            _MASK + arg if _NEGATIVE_NUMBER.match(arg) and before not in takes_value else arg
            for before, arg in zip(["", *args], args, strict=False)
        ]
        try:
            rest = super().parse_args(ctx, masked)
        except click.UsageError as error:
            if not (advice := usage.advice(ctx, error)):
                raise
            said = error.message if isinstance(error, click.NoSuchOption) else error.format_message()
            said = said.replace(_MASK, "").rstrip(".")
            raise click.UsageError(f"{said}. {advice}", ctx) from None
        ctx.params = {name: _unmasked(value) for name, value in ctx.params.items()}
        return rest

    def invoke(self, ctx: click.Context) -> Any:
        assert self.callback is not None
        shared = Shared(*(ctx.params.pop(name) for name in ("db", "tenant", "scope", "as_json")))
        try:
            return ctx.invoke(self.callback, shared, **ctx.params)
        except hitherto.Error as error:
            if shared.as_json:
                click.echo(json.dumps({"error": {"code": error.code, "message": error.message}}))
            say(f"Error: {error}", err=True)
            ctx.exit(WRONG_USAGE if error.code in _MISTYPED_ARGUMENT else FAILED)
        except KeyboardInterrupt:
            say("Interrupted. Each write is stored whole or not at all.", err=True)
            ctx.exit(FAILED)
        except BrokenPipeError:
            # As with `| head`. Click ends quietly.
            raise
        except OSError as error:
            say(f"Error: can't print the reply ({error}).", err=True)
            ctx.exit(FAILED)


def _unmasked(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_unmasked, value))
    return value.removeprefix(_MASK) if isinstance(value, str) else value


class _Group(click.Group):
    command_class = _Command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # People also put the shared options before the command's name.
        name = 0
        while name < len(args) and args[name].partition("=")[0] in ("--db", "--tenant", "--scope", "--json"):
            name += 1 if "=" in args[name] or args[name] == "--json" else 2
        return super().parse_args(ctx, [*args[name : name + 1], *args[:name], *args[name + 1 :]])


class _Main(_Group):
    group_class = _Group

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        usage.list_commands(self, formatter)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.replace("-", "_")
        if not ctx.resilient_parsing:
            usage.check_name(ctx, name)
        return super().get_command(ctx, name)


@click.group(cls=_Main, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="hitherto")
def group() -> None:
    """A memory that knows when a thing was so and when it learned it.

    Exit status: 0 done; 1 failed; 2 wrong usage; 3 done, but some rows were refused.
    """


command = group.command


def add_operations() -> None:
    """Give a command to each operation that has none written by hand."""
    for operation in OPERATIONS.values():
        # One that takes whole rows has `import` as its command.
        if operation.name not in group.commands and "rows" not in (a.name for a in operation.arguments):
            group.add_command(_command_for(operation))


def _command_for(operation: Operation) -> click.Command:
    def run(shared: Shared, /, **arguments: Any) -> None:
        # Click gives a list as a tuple, and one that was left out as an empty tuple.
        given = {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in arguments.items()
            if value != ()
        }
        db = shared.open(create=operation.creates)
        use_labels(db, arguments.get("as_known"))
        shared.reply(operation.run(db, **given))
        if "as_known" in arguments and not operation.writes:
            say_if_elsewhere(db)

    callback: Callable[..., None] = run
    arguments = operation.arguments
    legend = [
        f"{argument.name.upper():10}{argument.help.text}" for argument in arguments if argument.positional
    ]
    return _Command(
        operation.name,
        callback=callback,
        params=list(map(_parameter, arguments)),
        help="\n".join([operation.help, "", "\b", *legend]) if legend else operation.help,
    )


def _parameter(argument: Argument) -> click.Parameter:
    kind = argument.annotation
    if get_origin(kind) in (Union, UnionType):
        kind = next(member for member in get_args(kind) if member is not NoneType)
    if many := get_origin(kind) is list:
        [kind] = get_args(kind)
    if get_origin(kind) is Literal:
        kind = click.Choice(get_args(kind))
    default = {} if argument.required or many else {"default": argument.default}
    if argument.positional:
        return click.Argument(
            [argument.name], type=kind, required=argument.required, nargs=-1 if many else 1, **default
        )
    names = [argument.help.flag or "--" + argument.name.replace("_", "-"), argument.name]
    if kind is bool and argument.default:
        # What is on unless asked has only the flag that turns it off.
        names[0] = argument.help.flag or "--no-" + names[0].removeprefix("--")
        return click.Option(names, flag_value=False, default=True, help=argument.help.text)
    if kind is bool:
        return click.Option(names, is_flag=True, help=argument.help.text)
    return click.Option(
        names, type=kind, required=argument.required, show_default=bool(argument.default), multiple=many,
        help=argument.help.text, **default,
    )  # fmt: skip
