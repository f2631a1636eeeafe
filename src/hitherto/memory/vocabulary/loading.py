"""Read the built-in vocabulary, and lay users' files over it."""

import codecs
import os
import tomllib
from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from hitherto import limits
from hitherto.errors import FileError, shown
from hitherto.memory.vocabulary.patterns import parse_pattern
from hitherto.memory.vocabulary.slots import Implied, Role, Slot, Value, Vocabulary
from hitherto.text.outline import with_plain_line_ends

_FILES = ("classes", "names", "roles", "endings", "slots")
_CHOICES = {"cardinality": ("one", "many"), "decay": ("pinned", "state", "event", "procedure")}
_LISTS = {
    "asked",
    "said",
    "things",
    "implies",
    "excludes",
    "ends_with",
    "ties",
    "closes",
    "covers",
    "families",
    "refines",
    "words",
}
_TYPES: dict[str, type] = {"names": bool, "denies": bool, "values": dict} | dict.fromkeys(_LISTS, list)

Table = dict[str, Any]


def load_vocabulary(*paths: str | os.PathLike[str]) -> Vocabulary:
    """The built-in vocabulary, extended by each file in turn: lists grow, and other fields are replaced."""
    return _load(paths) if paths else _built_in()


@cache
def _built_in() -> Vocabulary:
    return _load(())


def _load(paths: tuple[str | os.PathLike[str], ...]) -> Vocabulary:
    tables: Table = {"slots": {}, "roles": {}, "classes": {}, "endings": {}}
    # Classes are read first, so that each file's patterns can be checked against them.
    built_in = [Path(__file__).with_name(f"{name}.toml") for name in _FILES]
    for path in (*built_in, *map(Path, paths)):
        try:
            file = _checked(tomllib.loads(_text(path)), tables)
            _merge(tables, file)
            for name, role in file.get("roles", {}).items():
                _add_role(tables, name, role.get("words", []))
            _check_patterns(file, tables)
        except (OSError, ValueError, RecursionError) as error:
            why = "it is nested too deeply." if isinstance(error, RecursionError) else error
            raise FileError(f"The vocabulary {path} can't be used: {why}", "bad_vocabulary") from error
    slots = [_slot(name, table, tables) for name, table in tables["slots"].items()]
    return Vocabulary(
        {slot.name: slot for slot in slots if not slot.closes},
        {name: Role(name, **_frozen(table)) for name, table in tables["roles"].items()},
        {name: _entries(words) for name, words in tables["classes"].items()},
        {slot.name: slot for slot in slots if slot.closes},
    )


def _text(path: Path) -> str:
    with path.open("rb") as stream:
        data = stream.read(limits.VOCABULARY_BYTES + 1)
    if len(data) > limits.VOCABULARY_BYTES:
        raise ValueError(f"it has over {limits.VOCABULARY_BYTES:,} bytes. Check the path.")
    try:
        # Windows PowerShell writes UTF-16 unless it is told otherwise.
        text = data.decode("utf-16" if data.startswith(codecs.BOM_UTF16) else "utf-8-sig")
    except UnicodeError as why:
        raise ValueError(f"it is not UTF-8 ({why}). Save it as UTF-8.") from None
    return with_plain_line_ends(text)


def _add_role(tables: Table, name: str, words: list[str]) -> None:
    """A role's words join the class `role` and the class named as its slot, which is made if need be."""
    slot = tables["roles"][name].setdefault("slot", name)
    tables["slots"].setdefault(slot, {"reads": f"'s {slot.replace('_', ' ')} be {{value}}", "names": True})
    _merge(tables, {"classes": {"role": words, slot: words}, "slots": {slot: {"asked": words}}})


def _check_patterns(file: Table, tables: Table) -> None:
    for name, table in file.get("slots", {}).items():
        for text in _patterns(table, tables):
            for missing in parse_pattern(name, text).classes() - tables["classes"].keys():
                raise ValueError(
                    f"{text!r} names the class {shown(missing)}. List its words under [classes]."
                )


def _merge(base: Table, more: Table) -> None:
    for key, value in more.items():
        if isinstance(value, dict):
            _merge(base.setdefault(key, {}), value)
        else:
            # Later entries go first, so that a user's pattern is tried before a built-in one.
            base[key] = value + base.get(key, []) if isinstance(value, list) else value


def _checked(file: Table, so_far: Table) -> Table:
    for section, table in file.items():
        if section not in so_far or not isinstance(table, dict):
            raise ValueError(
                f"{shown(section)} is not a section. Use [slots.NAME], [roles.NAME] or [classes]."
            )
    for name, table in file.get("slots", {}).items():
        _check_fields(f"slots.{name}", table, Slot)
        if "{value}" not in (so_far["slots"].get(name, {}) | table).get("reads", ""):
            raise ValueError(f'slots.{name} needs `reads` with {{value}} in it, as in "work at {{value}}".')
        for value, rules in table.get("values", {}).items():
            _check_fields(f"slots.{name}.values.{value}", rules, Value)
    for name, table in file.get("roles", {}).items():
        _check_fields(f"roles.{name}", table, Role)
    _check_fields("endings", file.get("endings", {}), Slot)
    for name, words in file.get("classes", {}).items():
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise ValueError(f"classes.{name} must be a list of strings.")
    return file


def _check_fields(place: str, table: object, shape: type) -> None:
    allowed = [field.name for field in fields(shape) if field.name != "name"]
    if not isinstance(table, dict):
        raise ValueError(f"{place} must be a table. Start it with [{place}].")
    for key, value in table.items():
        wanted = _TYPES.get(key, str)
        if key not in allowed:
            raise ValueError(f"{place} has no field {shown(key)}. Use one of: {', '.join(allowed)}.")
        if not isinstance(value, wanted) or (key in _LISTS and not all(isinstance(v, str) for v in value)):  # type: ignore[attr-defined]
            raise ValueError(
                f"{place}.{key} must be a {'list of strings' if key in _LISTS else wanted.__name__}."
            )
        if key in _CHOICES and value not in _CHOICES[key]:
            raise ValueError(f"{place}.{key} is {shown(value)}. Use one of: {', '.join(_CHOICES[key])}.")


def _slot(name: str, table: Table, tables: Table) -> Slot:
    values = {key.casefold(): Value(**_frozen(rules)) for key, rules in table.get("values", {}).items()}
    return replace(Slot(name, **_frozen(table)), values=values, said=_patterns(table, tables))


def _patterns(slot: Table, tables: Table) -> tuple[str, ...]:
    """A slot's own patterns, and the common endings for its classes of things."""
    wanted = "{value:" + "|".join(slot.get("things", ())) + "}"
    endings = tables["endings"]["said"] if slot.get("things") else ()
    return (*slot.get("said", ()), *(f"ended: {each.replace('{value}', wanted, 1)}" for each in endings))


def _frozen(table: Table) -> Table:
    frozen = {key: tuple(value) if key in _LISTS else value for key, value in table.items()}
    frozen |= {key: _entries(table[key]) for key in ("asked", "words") if key in table}
    if "implies" in frozen:
        frozen["implies"] = tuple(map(_implied, frozen["implies"]))
    return frozen


def _implied(rule: str) -> Implied:
    """Read "not eats meat": perhaps a denial, then the slot, then the value."""
    slot, _, value = rule.removeprefix("not ").partition(" ")
    return Implied(slot, value, rule.startswith("not "))


def _entries(lines: list[str]) -> tuple[str, ...]:
    """Each string may list several entries, with commas between them."""
    entries = (" ".join(entry.casefold().split()) for line in lines for entry in line.split(","))
    return tuple(dict.fromkeys(filter(None, entries)))
