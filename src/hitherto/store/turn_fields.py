"""The fields of a turn, checked and brought to their stored form, from a message or from an export."""

import json
import re
from collections.abc import Mapping
from numbers import Real
from typing import Any
from uuid import UUID

from hitherto import limits
from hitherto.errors import InvalidInput, shown
from hitherto.model.instant import END_OF_TIME, FIRST, Instant, parse_with_offset
from hitherto.model.keys import fold, within
from hitherto.store.handle import exact_name

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system", "function": "tool"}
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def read_session(given: object) -> str:
    numbered = isinstance(given, int | UUID) and not isinstance(given, bool)
    return exact_name(str(given) if numbered else given, "session")


def read_role(given: object) -> str:
    role = within(fold(given, "role").lower(), limits.ROLE_BYTES, "role")
    return _ROLES.get(role, role or "user")


def read_time(given: object) -> tuple[Instant, int]:
    at, offset = parse_with_offset(given, "at")
    if not FIRST <= at.micros < END_OF_TIME:
        raise InvalidInput(f"A turn can't be said at {shown(given)}. Give a date, or omit at.", "bad_instant")
    return at, offset


def read_authority(given: object) -> float | None:
    if given is None:
        return None
    if isinstance(given, bool) or not isinstance(given, Real) or not 0 <= float(given) <= 1:
        raise InvalidInput(f"authority must be a number from 0 to 1, not {shown(given)}.", "bad_authority")
    return float(given)


def read_metadata(given: object) -> dict[str, Any]:
    """A copy in JSON's own types. Dates, UUIDs and the like become their text."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InvalidInput(f"metadata must be a map, not {shown(given)}.", "bad_metadata")
    if len(given) > limits.METADATA_KEYS:
        raise InvalidInput(
            f"metadata has {len(given):,} keys; the limit is {limits.METADATA_KEYS}.", "bad_metadata"
        )
    try:
        text = json.dumps(dict(given), ensure_ascii=False, allow_nan=False, default=str)
        return dict(json.loads(within(text, limits.METADATA_BYTES, "metadata")))
    except InvalidInput:
        raise
    except (TypeError, ValueError, RecursionError) as why:
        raise InvalidInput(f"metadata must be fit for JSON ({why}).", "bad_metadata") from None


def read_text(text: str) -> str:
    if len(text) > limits.MESSAGE_CHARACTERS:
        raise InvalidInput(
            f"The message has {len(text):,} characters; the limit is {limits.MESSAGE_CHARACTERS:,}. "
            "Send it in parts.",
            "too_long",
        )
    return _NOT_TEXT.sub("\ufffd", text)


def read_name(given: object, field: str) -> str | None:
    if given is None:
        return None
    return (
        within(fold(str(given) if isinstance(given, UUID) else given, field), limits.NAME_BYTES, field)
        or None
    )
