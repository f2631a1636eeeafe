"""A recall's arguments, checked once."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

from hitherto import limits
from hitherto.errors import InvalidInput, shown
from hitherto.model.instant import Instant, Precision, parse_with_offset
from hitherto.model.keys import fold
from hitherto.providers.models import Reranker
from hitherto.retrieval.filters import Filters
from hitherto.store.handle import COMMON_SCOPE, exact_name, moment
from hitherto.store.turn_fields import read_role, read_session, read_text


@dataclass(frozen=True, slots=True)
class Request:
    query: str
    k: int
    by_session: bool
    scopes: list[str]
    filters: Filters
    # The moment of asking and its UTC offset, against which "yesterday" is read.
    now: tuple[Instant | None, int | None]
    as_of: Instant | None
    as_known: int
    reranker: Reranker | None
    weights: Mapping[str, float]

    def asked_at(self, as_of: Instant, latest_offset: int) -> tuple[Instant, int]:
        """Unless the caller says otherwise, it is asked at `as_of`, where the latest turn was said."""
        now, offset = self.now
        return now or as_of, latest_offset if offset is None else offset


def read_query_text(query: object) -> str:
    if not isinstance(query, str):
        raise InvalidInput(f"A query must be text, not {shown(query)}.", "bad_query")
    if len(query) > limits.QUERY_CHARACTERS:
        raise InvalidInput(
            f"The query has {len(query):,} characters; the limit is {limits.QUERY_CHARACTERS:,}. Shorten it.",
            "too_long",
        )
    return read_text(query)


def read_k(k: object) -> int:
    if isinstance(k, bool) or not isinstance(k, Integral) or int(k) < 1:
        raise InvalidInput(f"k must be a whole number from 1, not {shown(k)}.", "bad_limit")
    return int(k)


def read_by_session(by: object) -> bool:
    if by not in ("turn", "session"):
        raise InvalidInput(f'by must be "turn" or "session", not {shown(by)}.', "bad_grouping")
    return by == "session"


def read_now(now: object) -> tuple[Instant | None, int | None]:
    """The moment of asking and its UTC offset, as far as they are given. A bare date has no offset."""
    if now is None:
        return None, None
    instant = moment(now, "now")
    return instant, parse_with_offset(now, "now")[1] if instant.precision == Precision.EXACT else None


def read_scopes(scopes: object, own: str) -> list[str]:
    """A view stays in its scope. From the common scope any can be named, and "" is the common one."""
    named = _each(scopes, lambda name: COMMON_SCOPE if name == COMMON_SCOPE else exact_name(name, "scope"))
    if named is None:
        return [own]
    if not named:
        raise InvalidInput("scopes is empty. Name at least one, or leave it out.", "bad_name")
    if own != COMMON_SCOPE and set(named) != {own}:
        raise InvalidInput(
            f"This view sees only the scope {shown(own)}. Search several from the store itself.",
            "other_scope",
        )
    return sorted(set(named))


def read_filters(
    session: object, speaker: object, role: object, metadata: object, since: object, until: object
) -> Filters:
    if not isinstance(metadata, Mapping | None):
        raise InvalidInput(
            f"metadata must map keys to the values wanted, not {shown(metadata)}.", "bad_metadata"
        )
    return Filters(
        sessions=_each(session, read_session),
        speakers=_each(speaker, partial(fold, field="speaker")),
        roles=_each(role, read_role),
        metadata={str(key): _alternatives(wanted) for key, wanted in (metadata or {}).items()},
        since=None if since is None else moment(since, "since").micros,
        until=None if until is None else moment(until, "until").micros,
    )


def _each(given: object, read: Callable[[object], str]) -> list[str] | None:
    return None if given is None else list(map(read, _alternatives(given)))


def _alternatives(given: object) -> list[Any]:
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        return [given]
    return list(given)
