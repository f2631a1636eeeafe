"""Turns a caller's row into an entry, or says why it is refused. It looks at no other row."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from difflib import get_close_matches
from functools import lru_cache
from numbers import Number
from typing import Any

from hitherto import limits
from hitherto.errors import InvalidInput, shown
from hitherto.model import entry as e
from hitherto.model.assertion import Assertion, Unreadable
from hitherto.model.calendar import SECOND
from hitherto.model.entry import Entry
from hitherto.model.fact import SAME
from hitherto.model.instant import END_OF_TIME, FIRST, UNKNOWN, Instant, parse_instant, period_end
from hitherto.model.keys import as_text, fold, within
from hitherto.model.row import Row
from hitherto.model.rules.syntax import parse_rule
from hitherto.model.schema import DECLARABLE, RULE, RULE_PREFIX, declared_relation, is_declaration

FIELDS = frozenset(field.name for field in fields(Assertion))
_USUAL = FIELDS | {"origin"}
# The store sets these itself. They are allowed so that a row which was read can be added elsewhere.
_ALLOWED = _USUAL | {"id", "known", "by", "kind", "contested"}
_SKEW = limits.CLOCK_SKEW_SECONDS * SECOND


def as_mapping(row: object) -> Mapping[str, Any]:
    if isinstance(row, Mapping):
        return row
    if isinstance(row, Assertion):
        return vars(row)
    if isinstance(row, Row):
        return row.to_json()
    if isinstance(row, Unreadable):
        raise row.error
    raise InvalidInput(f"A row must be a dict or an Assertion, not {shown(row)}.", "bad_row")


class Admission:
    def __init__(self, clock: Callable[[], int], *, source: str, by: str = "") -> None:
        self._clock = clock
        self._latest_allowed = clock() + _SKEW
        self._source = source
        self._by = by
        self._cached_shared_fields = lru_cache(maxsize=4096, typed=True)(self._shared_fields)

    def admit(self, row: Mapping[str, Any], stamp: int) -> tuple[Entry, bool]:
        """The entry as known at `stamp`, and whether it took its start from the stamp."""
        if not _USUAL.issuperset(row):
            _check_other_fields(row)
        get = row.get
        origin = get("origin")
        file, line = ("", None) if origin is None else _origin(origin)
        shared = get("relation"), get("names"), get("planned"), get("confidence"), get("source"), file
        try:
            relation, flags, confidence, provenance = self._cached_shared_fields(*shared)
        except TypeError:
            # A list or dict can't be a cache key. Read without the cache, it gets its proper refusal.
            relation, flags, confidence, provenance = self._shared_fields(*shared)
        entity = _key(get("entity"), "entity", limits.ENTITY_BYTES)
        when, end, through, seen = get("at"), get("until"), get("through"), get("seen")
        if relation in DECLARABLE and is_declaration(entity, relation):
            value, when, seen, flags = _declared(entity, relation, row), None, None, 0
        elif flags & e.NAMES:
            value = _key(get("value"), "value", limits.ENTITY_BYTES)
            if when is None and relation == SAME:
                # Two names of one thing always were so, unless the row says from when.
                when = "unknown"
        else:
            value = within(as_text(get("value"), "value"), limits.SCALAR_BYTES, "value")
        cacheable = type(when) in _CACHEABLE and type(end) in _CACHEABLE and type(through) in _CACHEABLE
        read_interval = _cached_interval if cacheable else _interval
        at, until, time_flags = read_interval(stamp if when is None else None, when, end, through)
        flags |= time_flags
        if at > self._latest_allowed and when is not None and not flags & e.PLANNED and self._is_ahead(at):
            raise InvalidInput(
                f"at ({parse_instant(when)}) is in the future. Set planned (--planned) if it is meant to be.",
                "future_start",
            )
        if seen is not None:
            seen, flags = self._seen(parse_instant(seen, "seen"), at, flags, undated=when is None)
        if (evidence := get("evidence")) is not None:
            evidence = _trimmed(evidence, "evidence", limits.EVIDENCE_BYTES) or None
        entry = entity, relation, value, at, until, stamp, confidence, flags, seen, provenance, evidence, line
        return entry, when is None

    def _shared_fields(
        self, relation: object, names: object, planned: object, confidence: object, source: object, file: str
    ) -> tuple[str, int, float, str]:
        """The fields that many rows of a write have in common, so that each set of them is read once."""
        return (
            _key(relation, "relation", limits.RELATION_BYTES),
            _switch(names, "names", e.NAMES) | _switch(planned, "planned", e.PLANNED),
            0.0 if confidence is None else _confidence(confidence),
            _provenance(self._source if source is None else source, self._by, file),
        )

    def _is_ahead(self, micros: int) -> bool:
        # A long write may have outlasted the last look at the clock.
        self._latest_allowed = self._clock() + _SKEW
        return micros > self._latest_allowed

    def _seen(self, seen: Instant, at: int, flags: int, *, undated: bool) -> tuple[int | None, int]:
        if not flags & e.PLANNED:
            # An undated row starts at its stamp, which comes a moment after the caller's own "now".
            if at - (_SKEW if undated else 0) <= seen.micros <= at:
                return None, flags
            if seen.micros < at:
                raise InvalidInput(
                    f"seen ({seen}) is before at ({Instant(at)}). Set planned if it was announced ahead.",
                    "seen_before_at",
                )
        if seen.micros > self._latest_allowed and self._is_ahead(seen.micros):
            raise InvalidInput(f"seen ({seen}) is in the future. Correct it, or leave it out.", "future_seen")
        return seen.micros, flags | seen.precision << e.SEEN_PRECISION


def _key(key: object, field: str, limit: int) -> str:
    if type(key) is str and key.isascii() and key.isprintable():
        key = key.strip()
        if 0 < len(key) <= limit:
            return key
    folded = fold(key, field)
    if not folded:
        raise InvalidInput(f"{field} is blank.", "blank_field")
    return within(folded, limit, field)


def _switch(setting: object, field: str, flag: int) -> int:
    if setting is None:
        return 0
    # By value, which admits 0, 1 and a frame's own booleans, but not the text "false".
    if not isinstance(setting, str) and setting in (True, False):
        return flag if setting else 0
    raise InvalidInput(f"{field} must be true or false, not {shown(setting)}.", "bad_type")


def _interval(stamp: int | None, when: object, until: object, through: object) -> tuple[int, int | None, int]:
    """The start, the excluded end, and their flags."""
    start = parse_instant(when, "at") if stamp is None else Instant(stamp)
    if not (FIRST <= start.micros < END_OF_TIME or start.micros == UNKNOWN):
        raise InvalidInput(f"at ({start}) is out of range. Years run from -9999 to 9999.", "bad_instant")
    flags = start.precision << e.AT_PRECISION
    if through is None and until is None:
        return start.micros, None, flags
    field = "until" if through is None else "through"
    stated = parse_instant(until if through is None else through, field)
    end = stated.micros if through is None else period_end(stated)
    if not FIRST < end <= END_OF_TIME:
        raise InvalidInput(f"{field} ({stated}) is no end. Leave it out if the end is open.", "bad_instant")
    if until is not None and parse_instant(until, "until").micros != end:
        raise InvalidInput("until and through give different ends. Leave one out.", "two_ends")
    if end <= start.micros:
        raise InvalidInput(
            f"The end ({field} {stated}) is not after the start (at {start}). "
            "Swap them, or leave the end out if the value still holds.",
            "until_before_at",
        )
    return (
        start.micros,
        end,
        flags | stated.precision << e.UNTIL_PRECISION | (0 if through is None else e.THROUGH),
    )


# Equal instants or datetimes may differ in precision, so only these types are safe as cache keys.
_CACHEABLE = frozenset({str, int, type(None)})
_cached_interval = lru_cache(maxsize=32_768)(_interval)


def _declared(entity: str, relation: str, row: Mapping[str, Any]) -> str:
    if relation == RULE:
        value = _rule_text(entity, row)
    else:
        _key(declared_relation(entity), "relation", limits.RELATION_BYTES)
        value = within(fold(row.get("value"), "value"), limits.ENTITY_BYTES, "value")
    if relation == "cardinality" and value not in ("one", "many", ""):
        raise InvalidInput(f'cardinality must be "one" or "many", not {shown(value)}.', "bad_declaration")
    if row.get("until") is not None or row.get("through") is not None:
        raise InvalidInput(
            "A declaration covers all time, so it has no end. Declare anew instead.", "bad_declaration"
        )
    return value


def _rule_text(entity: str, row: Mapping[str, Any]) -> str:
    if entity == RULE_PREFIX or row.get("names"):
        raise InvalidInput("A rule needs a name after rule:, and its text is no edge.", "bad_rule")
    if text := within(as_text(row.get("value"), "value"), limits.SCALAR_BYTES, "The rule"):
        parse_rule(text)
    return text


def _confidence(confidence: Any) -> float:
    is_real = isinstance(confidence, Number) and not isinstance(confidence, bool | complex)
    number: Any = confidence
    # NaN fails the first test.
    if is_real and number == number and 0 <= number <= 1:
        return abs(float(number))
    raise InvalidInput(f"confidence must be a number from 0 to 1, not {shown(confidence)}.", "bad_confidence")


def _trimmed(text: object, field: str, limit: int) -> str:
    return within(as_text(text, field).strip(), limit, field)


def _provenance(source: object, by: str, file: str) -> str:
    who = _trimmed(source, "source", limits.SOURCE_BYTES)
    if not who:
        raise InvalidInput("source is blank. Say who says so, or leave it out.", "blank_field")
    # A file's name may hold bytes that are no text. That must not cost the row.
    file = fold(file.encode(errors="replace").decode(), "origin")
    return e.pack_provenance(who, by, within(file, limits.ORIGIN_BYTES, "origin"))


def _origin(origin: Any) -> tuple[str, int]:
    try:
        file, line = (origin["file"], origin["line"]) if type(origin) is dict else origin
    except (KeyError, TypeError, ValueError):
        file = line = None
    if type(file) is str and type(line) is int and 0 <= line < 2**63:
        return file, line
    raise InvalidInput(f"origin must be a file and a line, not {shown(origin)}.", "bad_type")


def _check_other_fields(row: Mapping[str, Any]) -> None:
    if unknown := [key for key in row if key not in _ALLOWED]:
        close = get_close_matches(str(unknown[0])[:50], FIELDS, n=1)
        advice = f"Did you mean {close[0]}?" if close else f"The fields are {', '.join(sorted(FIELDS))}."
        raise InvalidInput(f"A row has no field {shown(unknown[0])}. {advice}", "unknown_field")
    if row.get("kind") not in (None, "fact", "refile"):
        raise InvalidInput(
            f"A row of the kind {shown(row['kind'])} is no fact. To copy a whole log, export and import it.",
            "bad_row",
        )
