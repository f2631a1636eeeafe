"""Chat files into a store: read ahead, put together by session, and remembered a session at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any

from hitherto import limits
from hitherto.api import Memory
from hitherto.errors import Error, shown
from hitherto.formats.options import DateOrder
from hitherto.memory.outcomes import Processed
from hitherto.memory.remember import Remembered
from hitherto.store.turn_fields import read_time

# How much text is read before any is stored. A file below this that can't be read stores nothing, and
# sessions whose lines are interleaved in it are each one call, so loading it again finds its duplicates.
READ_AHEAD_CHARACTERS = 256_000_000

Messages = list[dict[str, Any]]


@dataclass(frozen=True)
class Refusal:
    """Its message names the file and the place."""

    code: str
    message: str


@dataclass
class Loaded:
    """The receipts of some files, added up. The counts are of messages."""

    recorded: int = 0
    duplicate: int = 0
    refused: int = 0
    sessions: int = 0
    unembedded: int = 0
    reasons: list[Refusal] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    facts: Processed = field(default_factory=Processed)

    def refuse(self, refusal: Refusal) -> None:
        self.refused += 1
        if len(self.reasons) < limits.IMPORT_REASONS:
            self.reasons.append(refusal)

    def add(self, receipt: Remembered, file: str, session: str) -> None:
        self.recorded += receipt.recorded
        self.duplicate += receipt.duplicate
        # Each receipt tells how the whole scope stands.
        self.facts.add(receipt.facts)
        own = [note for note in receipt.notes if note not in receipt.facts.notes]
        self.unembedded, self.notes = receipt.unembedded, own + self.facts.notes
        for reason in receipt.reasons:
            place = f"{file}, message {reason.index + 1} of session {shown(session)}"
            self.refuse(Refusal(reason.code, f"{place}: {reason.message}"))

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"reasons": list(map(asdict, self.reasons)), "facts": self.facts.to_json()}


def remember_files(
    open_store: Callable[[], Memory],
    files: Iterable[str],
    *,
    session: str | None,
    at: str | None,
    date_order: DateOrder | None,
    encoding: str | None,
    on_progress: Callable[[int, int], None],
    wait: bool = True,
) -> Loaded:
    """The store is opened only once there is something to put in it."""
    from hitherto.formats.chats import fill_times, read_chats

    if at is not None:
        read_time(at)
    loaded, db = Loaded(), cache(open_store)

    def refuse(_line: int, error: Error) -> None:
        loaded.refuse(Refusal(error.code, error.message))

    def chats() -> Iterator[tuple[str, str, Messages]]:
        for file in files:
            for chat in read_chats(
                file, session=session, date_order=date_order, encoding=encoding, on_refused=refuse
            ):
                yield file, chat.session, chat.messages

    names: set[str] = set()
    done = total = 0
    for group in _by_session(chats()):
        total += sum(map(len, group.values()))
        for (file, name), messages in group.items():
            on_progress(done, total)
            fill_times(messages)
            loaded.add(db().remember(messages, session=name, at=at, wait=wait), file, name)
            names.add(name)
            done += len(messages)
    loaded.sessions = len(names)
    return loaded


def _by_session(chats: Iterable[tuple[str, str, Messages]]) -> Iterator[dict[tuple[str, str], Messages]]:
    group: dict[tuple[str, str], Messages] = {}
    size = 0
    for file, session, messages in chats:
        group.setdefault((file, session), []).extend(messages)
        size += sum(len(str(message.get("content"))) for message in messages)
        if size > READ_AHEAD_CHARACTERS:
            yield group
            group, size = {}, 0
    yield group
