"""A file's items as conversations.

Invariant: every item ends up in a chat or is refused with its line.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import PurePath
from typing import Any, TypeAlias

from hitherto.errors import Error, FileError, InvalidInput, shown
from hitherto.formats.chats.archives import open_sources
from hitherto.formats.chats.exports import exported_messages
from hitherto.formats.chats.messages import Fields, messages_of, unwrapped
from hitherto.formats.chats.stamps import Stamps
from hitherto.formats.dates import Undecided
from hitherto.formats.json_stream import Malformed, is_json, read_json
from hitherto.formats.options import DateOrder
from hitherto.formats.source import File, Progress, Source
from hitherto.store.turn_fields import read_metadata

OnRefused: TypeAlias = Callable[[int, Error], None]

# Keys under which one object may hold all the file's conversations.
_WRAPPERS = ("conversations", "chats", "sessions", "threads", "data", "items")


@dataclass(frozen=True, slots=True)
class Chat:
    """Messages of one session, in order.

    Each has `role` and `content`, and where known `name`, `id`, `at`, `authority` and `metadata`.
    """

    session: str
    messages: list[dict[str, Any]]


@dataclass(frozen=True, slots=True)
class _Place:
    line: int
    session: str
    # Which of a conversation's messages, as a whole export can be one line.
    number: int | None = None


_Said: TypeAlias = tuple[_Place, dict[str, Any]]


def read_chats(
    file: File,
    *,
    session: str | None = None,
    date_order: DateOrder | None = None,
    encoding: str | None = None,
    on_refused: OnRefused | None = None,
    progress: Progress | None = None,
) -> Iterator[Chat]:
    """Read a path, `-` for standard input, or a stream. Messages of a session that lie together are one chat.

    `session` names what the file leaves unnamed; by default the file's name does. A bad line goes to
    `on_refused(line, error)`, and without that raises. `progress` gets the bytes read and the total.
    """
    with open_sources(file, encoding, progress) as sources:
        for source in sources:
            yield from _Reader(source, session, Stamps(date_order), on_refused).chats()


class _Reader:
    def __init__(
        self, source: Source, session: str | None, stamps: Stamps, on_refused: OnRefused | None
    ) -> None:
        self._source = source
        self._session = session or PurePath(source.name.removesuffix(".gz")).stem
        self._stamps = stamps
        self._on_refused = on_refused
        self._conversations = 0

    def chats(self) -> Iterator[Chat]:
        if not self._source.head.strip():
            raise FileError(f"{self._source.name} is empty. Export or write it again.", "empty_file")
        if not is_json(self._source):
            raise FileError(
                f"{self._source.name} is not JSON or JSON Lines. Write each message as a line such as "
                '{"role": "user", "content": "Hello"}.',
                "not_json",
            )
        for session, said in groupby(self._dated(self._said()), lambda said: said[0].session):
            messages = list(self._distinct(said))
            fill_times(messages)
            yield Chat(session, messages)

    def _said(self) -> Iterator[_Said]:
        for line, item in read_json(self._source, within=_WRAPPERS):
            fields = Fields(item if isinstance(item, dict) else {})
            listed = item if isinstance(item, list) else exported_messages(fields.item)
            if listed is None and fields.get("content", str) is None:
                listed = fields.get("messages", list)
            if listed is None:
                yield from self._messages(_Place(line, self._session), item)
            else:
                yield from self._conversation(line, fields, listed)

    def _conversation(self, line: int, fields: Fields, items: list[Any]) -> Iterator[_Said]:
        self._conversations += 1
        unnamed = self._session if self._conversations == 1 else f"{self._session}-{self._conversations}"
        session = fields.label("session") or fields.label("id") or unnamed
        began, shared = fields.at, fields.get("metadata", dict)
        # Checked once here, or a huge map would be copied into every message before any was refused.
        fault = _fault_in(shared)
        for number, item in enumerate(items, 1):
            for place, message in self._messages(_Place(line, session, number), item):
                if fault:
                    self._refuse(place, fault)
                    continue
                if began is not None:
                    message.setdefault("at", began)
                    began = None
                if shared:
                    message["metadata"] = shared | message.get("metadata", {})
                yield place, message

    def _messages(self, place: _Place, item: Any) -> list[_Said]:
        try:
            if isinstance(item, Malformed):
                raise InvalidInput(f"It is not JSON ({item.why}). Fix it.", "bad_json")
            if not isinstance(item, dict):
                why = f'{shown(item)} is not a message. Give an object with "role" and "content".'
                raise InvalidInput(why, "not_a_message")
            if item.keys() >= {"kind", "id", "known"}:
                raise FileError(
                    f"{self._source.name} is an export of a store. Load it with `hitherto import`, "
                    "which keeps its scopes and stamps.",
                    "is_export",
                )
            fields = unwrapped(item)
            place = replace(place, session=fields.label("session") or place.session)
            return [(place, message) for message in messages_of(fields)]
        except InvalidInput as error:
            self._refuse(place, error)
            return []

    def _dated(self, said: Iterator[_Said]) -> Iterator[_Said]:
        """A date such as 03/04/2025 waits, with all that follows it, until another shows the file's order."""
        waiting: deque[_Said] = deque()
        for place, message in said:
            try:
                if self._date(place, message):
                    waiting.append((place, message))
            except Undecided:
                waiting.append((place, message))
            yield from self._decided(waiting)
        self._stamps.dates.all_seen = True
        yield from self._decided(waiting)

    def _decided(self, waiting: deque[_Said]) -> Iterator[_Said]:
        while waiting:
            try:
                is_good = self._date(*waiting[0])
            except Undecided:
                return
            said = waiting.popleft()
            if is_good:
                yield said

    def _date(self, place: _Place, message: dict[str, Any]) -> bool:
        """Put the message's time in ISO form, or refuse it and return False."""
        try:
            if "at" in message and (at := self._stamps.read(message["at"])):
                message["at"] = at
            else:
                message.pop("at", None)
        except InvalidInput as error:
            self._refuse(place, error)
            return False
        except FileError as error:
            raise self._located(place, error) from None
        return True

    def _distinct(self, said: Iterator[_Said]) -> Iterator[dict[str, Any]]:
        """An id is a turn's identity, so a second message under it would pass for a duplicate and be lost."""
        contents: dict[str, Any] = {}
        for place, message in said:
            if (
                "id" in message
                and contents.setdefault(message["id"], message["content"]) != message["content"]
            ):
                why = f"An earlier message has its id, {shown(message['id'])}. Give each its own id, or none."
                self._refuse(place, InvalidInput(why, "repeated_id"))
            else:
                yield message

    def _refuse(self, place: _Place, error: Error) -> None:
        if self._on_refused is None:
            raise self._located(place, error) from None
        self._on_refused(place.line, self._located(place, error))

    def _located(self, place: _Place, error: Error) -> FileError:
        within = f", message {place.number} of session {shown(place.session)}" if place.number else ""
        return FileError(f"{self._source.name}, line {place.line}{within}: {error.message}", error.code)


def _fault_in(metadata: object) -> Error | None:
    try:
        read_metadata(metadata)
    except InvalidInput as error:
        return error
    return None


def fill_times(messages: list[dict[str, Any]]) -> None:
    """Among dated messages, one with no time was sent with its neighbour, not on the day of the import."""
    at = next((message["at"] for message in messages if "at" in message), None)
    if at is not None:
        for message in messages:
            at = message.setdefault("at", at)
