"""The table of tools. A tool is a function from a `Place` and a model of its arguments to a model."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict

from hitherto.access import Role
from hitherto.mcp.place import Place
from hitherto.text.prompts import defused


class Arguments(BaseModel):
    # A misspelled argument must not be dropped unseen. Models often send a year as a number.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, use_attribute_docstrings=True)


class Reply(BaseModel):
    """Fields that have their default are left out of what is sent, to spare tokens."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    def to_json(self) -> dict[str, Any]:
        return {
            name: _defused(part) for name, part in self.model_dump(mode="json", exclude_defaults=True).items()
        }


def _defused(part: object) -> object:
    """The data itself is changed, as a client may give the model either the text or the structure."""
    if isinstance(part, dict):
        return {name: _defused(each) for name, each in part.items()}
    if isinstance(part, list):
        return list(map(_defused, part))
    return defused(part) if isinstance(part, str) else part


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    takes: type[Arguments]
    gives: type[Reply]
    run: Callable[[Place, Any], Reply]
    role: Role
    destructive: bool


TOOLS: dict[str, Tool] = {}

_Run = TypeVar("_Run", bound=Callable[[Place, Any], Reply])


def tool(role: Role, *, destructive: bool = False) -> Callable[[_Run], _Run]:
    def register(run: _Run) -> _Run:
        _, takes, gives = get_type_hints(run).values()
        description = " ".join((inspect.getdoc(run) or "").split())
        TOOLS[run.__name__] = Tool(run.__name__, description, takes, gives, run, role, destructive)
        return run

    return register
