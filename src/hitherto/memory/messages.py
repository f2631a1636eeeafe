"""Chat messages in the shapes that OpenAI, Anthropic and their kin use, read without being changed."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from hitherto import limits
from hitherto.errors import InvalidInput, shown
from hitherto.memory.content import CALLS, as_mapping, is_result, texts
from hitherto.model.document import OWN
from hitherto.model.instant import Instant
from hitherto.store.turn_fields import (
    read_authority,
    read_metadata,
    read_name,
    read_role,
    read_session,
    read_text,
    read_time,
)

# LangChain gives a message's role as its type.
_ROLE_TYPES = ("ai", "assistant", "function", "system", "tool")


@dataclass(frozen=True, slots=True)
class Said:
    """A turn before it has an identity and a stamp."""

    role: str
    speaker: str | None
    text: str
    at: Instant | None
    offset: int
    message_id: str | None
    authority: float | None
    metadata: dict[str, Any]
    # The JSON of the claims that its sender supplied.
    claims: str | None = None


def read_message(
    given: object, session: str, at: tuple[Instant, int] | None, metadata: dict[str, Any]
) -> list[Said]:
    """A message's turn. One that mixes a tool's results with its sender's words gives a turn for each."""
    message = {"content": given} if isinstance(given, str) else as_mapping(given, "A message")
    role = read_role(message.get("role") or _role_of_type(message.get("type")))
    if role.startswith(OWN):
        raise InvalidInput(f"A message's role can't start with {OWN!r}, which is reserved.", "bad_name")
    if message.get("session") is not None and (own := read_session(message["session"])) != session:
        raise InvalidInput(
            f"The message names the session {shown(own)}, but the call is for {shown(session)}. "
            "Send each session in a call of its own, with session=.",
            "other_session",
        )
    if message.get("at") is not None:
        at = read_time(message["at"])
    speaker = read_name(message.get("name"), "name")
    message_id = read_name(message.get("id"), "id")
    authority = read_authority(message.get("authority"))
    metadata = read_metadata(metadata | read_metadata(message.get("metadata")))
    claims = _read_claims(message.get("claims"))
    return [
        Said(
            role="tool" if from_tool else role,
            speaker=None if (from_tool and role != "tool") or message.get("type") in CALLS else speaker,
            text=read_text(text),
            at=at[0] if at else None,
            offset=at[1] if at else 0,
            message_id=f"{message_id}#{place}" if message_id and place else message_id,
            authority=authority,
            metadata=metadata,
            claims=None if from_tool and role != "tool" else claims,
        )
        for place, (from_tool, text) in enumerate(texts(message))
    ]


def _read_claims(given: object) -> str | None:
    if given is None:
        return None
    if isinstance(given, list | tuple):
        with suppress(TypeError, ValueError, RecursionError):
            # One past the limit is kept, to be refused for itself and the rest.
            return json.dumps(given[: limits.CLAIMS_PER_TURN + 1], allow_nan=False)
    raise InvalidInput(
        f"claims must be a list of maps that are fit for JSON, not {shown(given)}.", "bad_claims"
    )


def _role_of_type(kind: str | None) -> str:
    if kind in CALLS or kind == "reasoning":
        return "assistant"
    if is_result(kind):
        return "tool"
    return kind if kind and kind in _ROLE_TYPES else "user"
