"""Templates, which make facts from the columns of a wide row: `{company_no} {role} @{officer_id}`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hitherto.errors import FileError, InvalidInput, shown
from hitherto.formats.columns import ColumnFinder, key_of, listed
from hitherto.formats.options import ImportOptions

LABEL = "label"
TIMES = ("at", "until", "through")

_EXTRAS = (*TIMES, "evidence", "confidence")
_WORD = re.compile(r'(?:\{[^{}]*\}|"[^"]*"|[^\s{}"])+')
_PIECE = re.compile(r'\{([^{}]*?)(?::0(\d\d?))?\}|[^{}"]+')
_EXAMPLE = "'{company_no} {role} @{officer_id}'"


class Slot(NamedTuple):
    """A column in a template. A number in it is padded with zeros to `width`."""

    column: str
    width: int = 0


Text = tuple[str | Slot, ...]


class Template(NamedTuple):
    entity: Text
    relation: Text
    value: Text
    names: bool
    extras: dict[str, Text]
    is_label: bool = False

    @property
    def columns(self) -> list[str]:
        texts = self.entity, self.relation, self.value, *self.extras.values()
        return [piece.column for text in texts for piece in text if isinstance(piece, Slot)]


def templates_of(options: ImportOptions) -> list[Template]:
    shared = {field: _column(given) for field in TIMES if (given := getattr(options, field))}
    facts = [options.facts] if isinstance(options.facts, str) else options.facts
    given = [options.label_columns] if isinstance(options.label_columns, str) else options.label_columns
    labels = given.items() if isinstance(given, Mapping) else (label.partition("=")[::2] for label in given)
    if given and not facts:
        raise InvalidInput(f"--labels ID=NAME goes with --fact, as in --fact {_EXAMPLE}.", "bad_option")
    return [*(_fact(fact, shared) for fact in facts), *(_label(*label) for label in labels)]


def _fact(template: str, shared: dict[str, Text]) -> Template:
    words = _WORD.findall(template)
    if _WORD.sub("", template).strip() or len(words) < 3:
        raise InvalidInput(
            f"Can't read the template {shown(template, 200)}. Give an entity, a relation and a value, "
            f"as in {_EXAMPLE}, and close each brace and quote.",
            "bad_option",
        )
    entity, relation, value, *rest = words
    extras = dict(word.partition("=")[::2] for word in rest)
    if odd := [word for word in rest if word.partition("=")[0] not in _EXTRAS or "=" not in word[:-1]]:
        raise InvalidInput(
            f"The template {shown(template, 200)} has {shown(odd[0])} after its value. Put a part that has "
            f'spaces in "quotes". Only {"=, ".join(_EXTRAS)}= may follow the value.',
            "bad_option",
        )
    own = {field: _text(text) for field, text in extras.items() if text != "-"}
    fact = Template(
        _text(entity.removeprefix("@")), _text(relation), _text(value.removeprefix("@")),
        names=value.startswith("@"), extras=own if extras.keys() & TIMES else {**shared, **own},
    )  # fmt: skip
    if not fact._replace(extras=own).columns:
        raise InvalidInput(
            f"The template {shown(template, 200)} names no column. Put each in braces, as in {_EXAMPLE}.",
            "bad_option",
        )
    return fact


def _label(entity: str, name: str) -> Template:
    if not (entity.strip() and name.strip()):
        raise InvalidInput("Give --labels an id's column and a name's, as in officer_id=name.", "bad_option")
    return Template(_column(entity), (LABEL,), _column(name), names=False, extras={}, is_label=True)


def _column(text: str) -> Text:
    """A column's bare name, or a text with columns in braces."""
    return _text(text.strip().removeprefix("@")) if "{" in text else (Slot(text.strip()),)


def _text(word: str) -> Text:
    pieces = tuple(
        piece[0] if piece[1] is None else Slot(piece[1].strip(), int(piece[2] or 0))
        for piece in _PIECE.finditer(word)
    )
    if not pieces or _PIECE.sub("", word).strip('"'):
        raise InvalidInput(
            f"Can't read {shown(word)} in a template. Write a column as {{name}}.", "bad_option"
        )
    return pieces


class TemplateFinder(ColumnFinder):
    """Finds the columns that templates name: by their spelling, else whatever their case and punctuation."""

    def __init__(self, options: ImportOptions, templates: list[Template]) -> None:
        names = options.columns.split(",") if isinstance(options.columns, str) else options.columns or ()
        if isinstance(names, Mapping) or any("=" in name for name in names):
            raise InvalidInput(
                "With --fact, --columns only names in order the columns of a file with no header.",
                "bad_option",
            )
        self.in_order = tuple(name.strip() for name in names)
        self.templates = templates
        self._columns = list(dict.fromkeys(column for each in templates for column in each.columns))
        self._keys = set(map(key_of, self._columns))

    def is_header(self, cells: Sequence[str]) -> bool:
        return self._keys <= set(map(key_of, cells))

    def asks_for(self, name: str) -> bool:
        return key_of(name) in self._keys

    def check(self, file: str, names: Sequence[str]) -> None:
        self.check_mapped(file, names)
        self.places(names)

    def check_mapped(self, file: str, names: Sequence[str]) -> None:
        if not self.is_header(names):
            raise self.not_found(file, names)

    def not_found(self, file: str, names: Sequence[str]) -> FileError:
        keys = set(map(key_of, names))
        absent = [column for column in self._columns if key_of(column) not in keys]
        return FileError(
            f"{file} has no column {listed(absent)}, which the mapping names. It has: {listed(names, 60)}.",
            "no_such_column",
        )

    def places(self, names: Sequence[str]) -> dict[str, int]:
        """Where each column stands, of those that `names` has."""
        keys, places = list(map(key_of, names)), {}
        for column in self._columns:
            key = key_of(column)
            found = [place for place, name in enumerate(names) if name.strip() == column]
            found = found or [place for place, other in enumerate(keys) if other == key]
            if len(found) > 1:
                raise FileError(
                    f"Columns {' and '.join(str(place + 1) for place in found[:5])} could each be "
                    f"{shown(column)}. Rename all but one.",
                    "ambiguous_columns",
                )
            if found:
                places[column] = found[0]
        return places
