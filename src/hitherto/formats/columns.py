"""Which column holds which field: by its usual names, or as the caller maps them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hitherto.errors import FileError, InvalidInput, shown
from hitherto.formats.options import Columns, ImportOptions
from hitherto.formats.records import OWN_PREFIX

REQUIRED = ("entity", "relation", "value")
_ENDS = ("until", "through")
_SET_BY_A_SNAPSHOT = ("source", "seen", "planned")

# For each field, its names from best to worst. Two columns with equally good names are ambiguous.
_NAMES = {
    "entity": ("entity", "subject head subj", "entity_id subject_id head_id", "s"),
    "relation": ("relation", "predicate relationship rel pred", "relation_id property attribute", "p"),
    "value": ("value object tail obj", "object_id tail_id target", "o"),
    "at": (
        "at",
        "start valid_from valid_at start_date start_time start_year date_from from_date started started_at "
        "starts_at since begin begin_date effective_from effective_date",
        "from",
        "date time timestamp year when",
    ),
    "until": ("until", "valid_to valid_until invalid_at"),
    "through": (
        "through",
        "end end_date end_time end_year date_to to_date thru valid_through "
        "ended ended_at ends_at effective_to",
        "to",
    ),
    "names": ("names",),
    "source": ("source",),
    "evidence": ("evidence",),
    "confidence": ("confidence",),
    "seen": ("seen", "seen_at"),
    "planned": ("planned",),
    "retraction": ("retraction",),
    "known": ("known", "known_at"),
}
_EDGE_NAMES = frozenset({"object", "tail", "obj", "objectid", "tailid", "target", "o"})
_SKIP = ("", "-", "_")


def key_of(name: str) -> str:
    """A column's name without its case, spacing and punctuation, or a hint such as `(UTC)` after it."""
    name = unicodedata.normalize("NFKC", name[:200]).casefold()
    return re.sub(r"(?<=\S) ?\((?:utc|[dmy/.-]+)\)\s*$|[\W_]+", "", name)


_FIELDS = {
    key_of(name): (field, rank)
    for field, ranks in _NAMES.items()
    for rank, names in enumerate(ranks)
    for name in names.split()
}


@dataclass(frozen=True, slots=True)
class Layout:
    """Where the fields stand in one header."""

    places: dict[str, int]
    edges: bool
    unused: tuple[str, ...]

    @property
    def missing(self) -> list[str]:
        return [field for field in REQUIRED if field not in self.places]


class ColumnFinder:
    def __init__(self, options: ImportOptions) -> None:
        self._options = options
        # `in_order` names every column of a file that needs no header; `_mapped` names some by their header.
        self.in_order, self._mapped = _parse(options.columns)
        for field in ("at", *_ENDS):
            if column := getattr(options, field):
                self._mapped[key_of(column)] = field

    def is_header(self, cells: Sequence[str]) -> bool:
        keys = set(map(key_of, cells))
        if self.in_order and any(key.isdigit() for key in keys):
            return False
        named = {_FIELDS[key][0] for key in keys - self._mapped.keys() if key in _FIELDS}
        named.update(_FIELDS[name][0] for key, name in self._mapped.items() if key in keys)
        return named >= set(REQUIRED) or (keys >= {"source", "target"} and "relation" in named)

    def asks_for(self, name: str) -> bool:
        return key_of(name) in self._mapped or key_of(name) in _FIELDS

    def check(self, file: str, names: Sequence[str]) -> None:
        """Raise now, before any row is read, if a header is ambiguous."""
        self.check_mapped(file, names)
        self.layout(names)

    def check_mapped(self, file: str, names: Sequence[str]) -> None:
        """A slip in a mapping must not leave a field silently unread."""
        if absent := self._mapped.keys() - set(map(key_of, names)):
            raise FileError(
                f"{file} has no column {shown(min(absent))}, which --columns names. It has: {listed(names)}.",
                "no_such_column",
            )

    def layout(self, names: Sequence[str]) -> Layout:
        keys = [key_of(name) for name in names]
        roles = [self._mapped.get(key, key) for key in keys]
        if "target" in roles and not any(_FIELDS.get(role, "-")[0] == "entity" for role in roles):
            roles = ["entity" if role == "source" else role for role in roles]
        ranked: dict[str, list[tuple[int, int]]] = {}
        for place, (key, role) in enumerate(zip(keys, roles, strict=True)):
            if role in _FIELDS:
                field, rank = _FIELDS[role]
                ranked.setdefault(self._read_as(field), []).append(
                    (-1 if key in self._mapped else rank, place)
                )
        if any(min(ranked[end])[0] < 0 for end in _ENDS if end in ranked):
            # An end that the caller named replaces one that was only found.
            ranked = {f: found for f, found in ranked.items() if f not in _ENDS or min(found)[0] < 0}
        if self._options.clock != "replay":
            ranked.pop("known", None)
        if self._options.snapshot is not None:
            ranked = {field: found for field, found in ranked.items() if field not in _SET_BY_A_SNAPSHOT}
        places = {field: _best(field, sorted(found), names) for field, found in ranked.items()}
        used = set(places.values())
        unused = (name for place, name in enumerate(names) if place not in used)
        return Layout(
            places,
            edges="value" in places and roles[places["value"]] in _EDGE_NAMES,
            unused=tuple(name for name in unused if not name.startswith(OWN_PREFIX)),
        )

    def _read_as(self, field: str) -> str:
        if field in _ENDS and self._options.ends:
            return "through" if self._options.ends == "inclusive" else "until"
        return field

    def not_found(self, file: str, names: Sequence[str]) -> FileError:
        self.check_mapped(file, names)
        is_chat = {"role", "content"} <= set(names) or "messages" in names
        return FileError(
            f"{file} has no column for {' or '.join(self.layout(names).missing)}: it has {listed(names)}. "
            "Map them, as in --columns entity=Name,relation=Role,object=Company, or for a file with no "
            "header name each in order, as in --columns subject,relation,object,start,end. "
            "For a wide table, give templates, as in --fact '{Company} director @{Name}'."
            + " For a conversation, use `hitherto remember`."
            * is_chat,
            "no_columns",
        )


def listed(names: Sequence[str], most: int = 20) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(shown(name, 40) for name in names[:most]) + rest


def _best(field: str, found: list[tuple[int, int]], names: Sequence[str]) -> int:
    rivals = [names[place] for rank, place in found if rank == found[0][0]]
    if len(rivals) > 1:
        raise FileError(
            f"The columns {listed(rivals)} could each be the {field}. "
            f"Rename one, or choose with --columns {field}=NAME.",
            "ambiguous_columns",
        )
    return found[0][1]


def _parse(columns: Columns | None) -> tuple[tuple[str, ...], dict[str, str]]:
    if isinstance(columns, Mapping):
        return (), _mapping(list(columns.items()))
    parts = [part.strip() for part in (columns.split(",") if isinstance(columns, str) else columns or ())]
    if any("=" in part for part in parts):
        return (), _mapping([part.partition("=")[::2] for part in parts])
    fields = {_FIELDS[_known_name(part)][0] for part in parts if part not in _SKIP}
    if parts and not fields >= set(REQUIRED):
        raise InvalidInput(
            "--columns must name an entity, a relation and a value, as in subject,relation,object,start,end.",
            "bad_option",
        )
    return tuple(f"column {n}" if part in _SKIP else part for n, part in enumerate(parts, 1)), {}


def _mapping(pairs: list[tuple[str, str]]) -> dict[str, str]:
    """Keys of columns, each with the usual name to read it by. A pair is understood either way round."""
    if all(key_of(right) in _FIELDS for _, right in pairs) and any(
        key_of(a) not in _FIELDS for a, _ in pairs
    ):
        pairs = [(right, left) for left, right in pairs]
    mapping = {key_of(column): _known_name(name) for name, column in pairs}
    if "" in mapping or len(mapping) < len(pairs):
        raise InvalidInput("Give each field of --columns a column of its own, as FIELD=COLUMN.", "bad_option")
    return mapping


def _known_name(name: str) -> str:
    if key_of(name) not in _FIELDS:
        raise InvalidInput(
            f"--columns names {shown(name)}, which is no field. "
            f"Use {', '.join(_NAMES)}, object for an edge, or - to skip a column.",
            "bad_option",
        )
    return key_of(name)
