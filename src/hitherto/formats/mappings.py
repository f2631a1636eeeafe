"""Saved mappings: the options that say how one kind of file is read, as JSON that people can edit."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from hitherto import limits
from hitherto.errors import FileError, InvalidInput, shown
from hitherto.formats.options import ImportOptions
from hitherto.formats.source import File, open_source
from hitherto.formats.target import open_target

_DEFAULTS = {field.name: field.default for field in fields(ImportOptions)}
# What is true of one delivery only, such as its date, is not saved.
_SHAPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("columns", "label_columns"), (str, list, tuple, dict)),
    "facts": (str, list, tuple),
    "sheet": (str, int, list, tuple),
    **dict.fromkeys(("at", "until", "through", "ends", "date_order", "date_numbers"), (str,)),
    **dict.fromkeys(("separator", "encoding", "source", "snapshot", "missing"), (str,)),
    "century_start": (int,),
    "blank_retracts": (bool,),
}


def options_from(mapping: File | Mapping[str, Any] | None, **given: Any) -> ImportOptions:
    """An option that is given takes the place of the saved one."""
    saved = {} if mapping is None else _checked(mapping if isinstance(mapping, Mapping) else _read(mapping))
    given = {name: value for name, value in given.items() if value != _DEFAULTS[name]}
    if given.keys() & {"until", "through"}:
        saved = {name: value for name, value in saved.items() if name not in ("until", "through")}
    return ImportOptions(**{**saved, **given})


def stated(options: ImportOptions) -> dict[str, Any]:
    """The options that differ from their defaults."""
    return {
        name: value for name, default in _DEFAULTS.items() if (value := getattr(options, name)) != default
    }


def save_mapping(file: File, options: ImportOptions) -> None:
    saved = {name: value for name, value in stated(options).items() if name in _SHAPES}
    with open_target(file) as write:
        write(json.dumps(saved, indent=2, ensure_ascii=False, default=dict) + "\n")


def _read(file: File) -> Mapping[str, Any]:
    with open_source(file) as source:
        text = ""
        for chunk in source.chunks():
            if len(text := text + chunk) > limits.MAPPING_CHARS:
                raise FileError(
                    f"{source.name} has over {limits.MAPPING_CHARS:,} characters. Check the path.",
                    "bad_mapping",
                )
    try:
        saved = json.loads(text)
    except (ValueError, RecursionError) as why:
        raise FileError(f"{source.name} is no mapping: it is not JSON ({why}).", "bad_mapping") from None
    if not isinstance(saved, dict):
        raise FileError(f"{source.name} is no mapping. Make one with --save-mapping.", "bad_mapping")
    return saved


def _checked(saved: Mapping[str, Any]) -> dict[str, Any]:
    for name, value in saved.items():
        if name not in _SHAPES:
            raise InvalidInput(
                f"A mapping has no key {shown(name)}. Its keys are {', '.join(_SHAPES)}.", "bad_mapping"
            )
        parts = (
            value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
        )
        if not (isinstance(value, _SHAPES[name]) and all(isinstance(part, str) for part in parts)):
            raise InvalidInput(f"The mapping's {name} can't be {shown(value)}.", "bad_mapping")
    return dict(saved)
