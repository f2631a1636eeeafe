"""A folder of conversation, agents' writes and key."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from hitherto.errors import FileError
from hitherto.evaluation.key import Key, Question, read_key
from hitherto.evaluation.wording import place_of
from hitherto.formats.chats import read_chats
from hitherto.formats.source import printable_path
from hitherto.model.instant import Instant

_CORPUS, _AGENT_WRITES = ("corpus.jsonl", "corpus.json"), ("agent_writes.jsonl", "agent_writes.json")
_KEY = ("gold.yml", "gold.yaml", "gold.json")


class Message(NamedTuple):
    at: Instant
    session: str
    fields: dict[str, Any]


@dataclass(frozen=True)
class Folder:
    """`messages` are in order of time, without the exam. `end` is the time of the last, exam included."""

    key: Key
    messages: list[Message]
    asked_at: Instant
    end: Instant


def read_folder(folder: str | os.PathLike[str]) -> Folder:
    name = printable_path(folder)
    try:
        files = {path.name.lower(): path for path in sorted(Path(folder).iterdir())}
    except OSError as why:
        raise FileError(
            f"Can't read the folder {name}: {why.strerror}. Give one that holds {_CORPUS[0]} and {_KEY[0]}.",
            "no_folder",
        ) from None

    def one_of(names: tuple[str, ...], *, needed: bool = True) -> list[Path]:
        found = [files[each] for each in names if each in files]
        if len(found) > 1:
            raise FileError(f"{name} has both {found[0].name} and {found[1].name}. Remove one.", "two_files")
        if needed and not found:
            raise FileError(f"{name} has no {names[0]}. Add it, or check the path.", "no_file")
        return found

    key = read_key(*one_of(_KEY))
    writes = [path for path in one_of(_AGENT_WRITES, needed=False) if not _is_blank(path)]
    messages = [message for path in (*one_of(_CORPUS), *writes) for message in _messages(path)]
    if not messages:
        raise FileError(f"The corpus in {name} has no messages. Add some.", "empty_file")
    messages.sort(key=lambda message: message.at)
    exam = _exam(messages, key.question) if key.question else []
    taught = [message for message in messages if not any(message is each for each in exam)]
    return Folder(key, taught, (exam or messages[-1:])[0].at, messages[-1].at)


def _is_blank(path: Path) -> bool:
    return path.is_file() and path.stat().st_size < 16 and not path.read_bytes().strip(b"\xef\xbb\xbf \r\n")


def _messages(path: Path) -> list[Message]:
    messages: list[Message] = []
    for chat in read_chats(path):
        if any("at" not in fields for fields in chat.messages):
            raise FileError(
                f"{printable_path(path)}: session {chat.session} has no times, and dates are counted from "
                'them. Give each turn one, such as "ts": "2025-03-14T09:30:00Z".',
                "undated_turns",
            )
        messages += (Message(Instant.parse(fields["at"]), chat.session, fields) for fields in chat.messages)
    return messages


def _exam(messages: list[Message], question: Question) -> list[Message]:
    """The question and what follows it in its session, which may give the answer away."""
    session = [message for message in messages if message.session == question.session]
    asking = (n for n, each in enumerate(session) if place_of(question.asks, str(each.fields["content"])))
    return session[next(asking, 0) :]
