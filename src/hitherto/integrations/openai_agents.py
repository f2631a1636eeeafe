"""A session for the OpenAI Agents SDK. Its items are turns, so they are recalled and give facts.

An item's words are the turn's text, and the rest of it is in the turn's metadata. What is too long for that,
such as an image, goes on in turns with no text.
"""

import asyncio
import json
from collections.abc import Iterator, Mapping
from typing import Any
from uuid import uuid4

from hitherto import limits
from hitherto.api import Memory
from hitherto.errors import InvalidInput, missing_extra
from hitherto.model.turn import Turn

with missing_extra("openai-agents"):
    from agents import SessionSettings, TResponseInputItem

_WORDS = ("content", "text", "output")
_FIRST, _MORE, _LENGTH = "item", "item continued", "hitherto:length"
# The rest is ASCII, which at most doubles when it is quoted in the metadata's own JSON.
_PIECE = limits.METADATA_BYTES // 2 - 100


class HithertoSession:
    """Give it a `Memory`, or the scope of one end user. Without `wait`, `process` makes the facts later."""

    session_settings: SessionSettings | None = None

    def __init__(
        self,
        session_id: str,
        db: Memory,
        *,
        wait: bool = True,
        session_settings: SessionSettings | None = None,
    ) -> None:
        self.session_id, self.session_settings = session_id, session_settings
        self._db, self._wait = db, wait

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        if limit is None and self.session_settings:
            limit = self.session_settings.limit
        stored = await asyncio.to_thread(self._stored)
        return list(map(_item_of, stored if limit is None else stored[max(len(stored) - limit, 0) :]))

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        messages = [message for item in items for message in _messages_of(item)]
        receipt = await asyncio.to_thread(
            self._db.remember, messages, session=self.session_id, wait=self._wait
        )
        for reason in receipt.reasons:
            raise InvalidInput(f"An item was not stored. {reason.message}", reason.code)

    async def pop_item(self) -> TResponseInputItem | None:
        """Erase the last item, with the facts that only it gave."""
        if not (stored := await asyncio.to_thread(self._stored)):
            return None
        await asyncio.to_thread(self._db.erase, turn=[turn.id for turn in stored[-1]])
        popped: TResponseInputItem = _item_of(stored[-1])
        return popped

    async def clear_session(self) -> None:
        """Erase the session, with the facts that only it gave."""
        await asyncio.to_thread(self._db.erase, session=self.session_id)

    def _stored(self) -> list[list[Turn]]:
        """The turns of each item."""
        items: list[list[Turn]] = []
        for turn in self._db.turns(self.session_id):
            if _MORE in turn.metadata and items:
                items[-1].append(turn)
            elif _MORE not in turn.metadata:
                items.append([turn])
        return items


def _messages_of(item: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    words: list[str] = []

    def without_words(part: Any, key: str = "") -> Any:
        if isinstance(part, Mapping):
            return {name: without_words(each, name) for name, each in part.items()}
        if isinstance(part, list | tuple):
            return [without_words(each) for each in part]
        if key in _WORDS and isinstance(part, str):
            words.append(part)
            return {_LENGTH: len(part)}
        return part

    rest = json.dumps(without_words(item))
    role = item.get("role") or ("tool" if str(item.get("type")).endswith("_output") else "assistant")
    for start in range(0, len(rest), _PIECE):
        # With an id of its own, saying the same again is a new item.
        yield {
            "id": uuid4().hex,
            "role": "tool" if start else role,
            "content": "" if start else "\n".join(words),
            "metadata": {_MORE if start else _FIRST: rest[start : start + _PIECE]},
        }


def _item_of(turns: list[Turn]) -> Any:
    first, *more = turns
    if _FIRST not in first.metadata:
        return {
            "role": first.role if first.role in ("assistant", "system") else "user",
            "content": first.text,
        }
    start = 0

    def with_words(part: dict[str, Any]) -> Any:
        nonlocal start
        if _LENGTH not in part:
            return part
        words = first.text[start : start + part[_LENGTH]]
        start += part[_LENGTH] + 1
        return words

    rest = first.metadata[_FIRST] + "".join(turn.metadata[_MORE] for turn in more)
    return json.loads(rest, object_hook=with_words)
