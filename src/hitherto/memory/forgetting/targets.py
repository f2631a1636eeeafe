"""What one call of `erase` is to remove."""

from typing import Any, NamedTuple

from hitherto import limits
from hitherto.errors import InvalidInput, shown
from hitherto.model.entry import is_id
from hitherto.model.instant import END_OF_TIME, FIRST
from hitherto.model.keys import fold, within
from hitherto.model.turn import MASK
from hitherto.store.handle import exact_name, moment
from hitherto.store.turn_fields import read_session


class Target(NamedTuple):
    """One of the first eight fields is given."""

    entity: str | None = None
    value: str | None = None
    session: str | None = None
    turn: frozenset[str] | None = None
    document: str | None = None
    period: range | None = None
    scope: str | None = None
    tenant: str | None = None
    match_case: bool = False
    # Whether the names that `same` links to the entity go with it.
    merge: bool = True
    # Whether the period is one of retention, which takes only the turns of conversations that no hold covers.
    expires: bool = False


def read_target(since: Any, until: Any, *, match_case: bool, **named: Any) -> Target:
    given = {name: each for name, each in named.items() if each is not None}
    if len(given) + (since is not None or until is not None) != 1:
        raise InvalidInput(
            "Name one thing to erase: an entity, a value, a session, a turn, a document, a span of time, "
            "a scope or a tenant. As a command, the last two are --whole-scope and --whole-tenant.",
            "bad_option",
        )
    if not given:
        return Target(period=_period(since, until))
    [(kind, name)] = given.items()
    if kind == "session":
        name = read_session(name)
    elif kind == "turn":
        name = _turn_ids(name)
    elif kind in ("entity", "value"):
        # Folding would drop a line break, and so join two words.
        spaced = " ".join(name.split()) if kind == "value" and isinstance(name, str) else name
        name = within(fold(spaced, kind), limits.SCALAR_BYTES, kind)
        if not name.replace(MASK, "") or (kind == "value" and not any(map(str.isalnum, name))):
            raise InvalidInput(f"The {kind} to erase ({shown(name)}) has no letter or digit.", "bad_option")
    else:
        name = exact_name(name, kind)
    return Target(**{kind: name}, match_case=match_case)


def _turn_ids(given: object) -> frozenset[str]:
    ids = given if isinstance(given, list | tuple) else [given]
    if not ids or not all(map(is_id, ids)):
        raise InvalidInput(f"Give a turn's id, or a list of them, not {shown(given)}.", "bad_id")
    return frozenset(map(str, ids))


def _period(since: Any, until: Any) -> range:
    start = FIRST if since is None else moment(since, "since").micros
    end = END_OF_TIME if until is None else moment(until, "until").micros
    if end <= start:
        raise InvalidInput(
            f"until ({shown(until)}) is not after since ({shown(since)}). The span excludes its end.",
            "bad_instant",
        )
    return range(start, end)
