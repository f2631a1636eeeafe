"""Typed arguments as a JSON Schema, and as a check of what a caller sent."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NotRequired

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from hitherto.errors import InvalidInput, shown
from hitherto.operations.table import Argument

# A year is often sent as a number.
_CONFIG = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)
_SHOWN_FAULTS = 5


class Arguments:
    def __init__(self, name: str, arguments: Sequence[Argument]) -> None:
        self._name, self._arguments = name, arguments

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        fields = {
            each.name: each.annotation if each.required else NotRequired[each.annotation]
            for each in self._arguments
        }
        make: Any = TypedDict
        return TypeAdapter(with_config(_CONFIG)(make(self._name, fields)))

    @cached_property
    def schema(self) -> dict[str, Any]:
        schema = self._adapter.json_schema()
        for each in self._arguments:
            default = {} if each.default is None else {"default": each.default}
            schema["properties"][each.name] |= {"description": each.help.text, **default}
        return schema

    def read(self, given: Mapping[str, Any]) -> dict[str, Any]:
        try:
            checked: dict[str, Any] = self._adapter.validate_python(given)
        except ValidationError as error:
            faults = error.errors(include_input=False, include_url=False)[:_SHOWN_FAULTS]
            told = [f"{shown('.'.join(map(str, each['loc'])))}: {each['msg']}." for each in faults]
            if any(each["type"] == "extra_forbidden" for each in faults):
                told.append(f"The fields are: {', '.join(each.name for each in self._arguments) or 'none'}.")
            raise InvalidInput(" ".join(told), "bad_argument") from None
        return checked
