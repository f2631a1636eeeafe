"""Decisions and conventions. Each topic of a subject is a document of one passage."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from hitherto import limits
from hitherto.errors import InvalidInput, NotFound, shown
from hitherto.memory.documents.reading import Point, terms
from hitherto.memory.documents.revision import Revision, Revisions, Start, passage_id
from hitherto.model.document import NOTE, NOTE_PREFIX
from hitherto.model.instant import Instant
from hitherto.model.keys import as_text, fold, within
from hitherto.model.turn import Turn
from hitherto.store import documents
from hitherto.store.handle import Store
from hitherto.store.turn_fields import read_name, read_text
from hitherto.text.sections import Section

_SEPARATORS = re.compile(r"[\s_-]+")
_AFTER_SUBJECT, _AFTER_TOPIC, _BEFORE_REASON = ", ", ": ", "\nReason: "


@dataclass(frozen=True)
class Note:
    subject: str
    topic: str
    text: str
    reason: str | None = field(repr=False)
    author: str | None = field(repr=False)
    at: Instant = field(repr=False)
    until: Instant | None = field(repr=False)
    id: str = field(repr=False)
    # Its session, by which it is erased.
    key: str = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"at": str(self.at), "until": self.until and str(self.until)}


@dataclass(frozen=True)
class Noted:
    """`note` is None after a removal. `similar` are the subject's notes that may be on the same matter."""

    note: Note | None
    superseded: list[Note]
    similar: list[Note]
    # False if the store had just this already.
    recorded: bool = field(repr=False)
    known: Instant = field(repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)

    def to_json(self) -> dict[str, Any]:
        return {
            "note": self.note and self.note.to_json(),
            "superseded": [note.to_json() for note in self.superseded],
            "similar": [note.to_json() for note in self.similar],
            "recorded": self.recorded,
            "known": str(self.known),
            "notes": list(self.notes),
        }


class Notes(list[Note]):
    """Notes, with the instants under which the read can be repeated."""

    def __init__(self, notes: list[Note], point: Point) -> None:
        super().__init__(notes)
        self.as_of, self.as_known = point

    def to_json(self) -> dict[str, Any]:
        return {"notes": [note.to_json() for note in self], **Point(self.as_of, self.as_known).to_json()}


@dataclass(frozen=True)
class Draft:
    """A note's fields, checked."""

    subject: str
    topic: str
    text: str
    reason: str | None
    author: str | None

    @staticmethod
    def read(subject: object, topic: object, text: object, reason: object, author: object) -> "Draft":
        words = _words(text, "text")
        if not words:
            raise InvalidInput("The note's text is blank. To end a note, use remove_note.", "blank_field")
        why = None if reason is None else _words(reason, "reason") or None
        return Draft(
            _name(subject, "subject"), _name(topic, "topic"), words, why, read_name(author, "author")
        )

    @property
    def passage(self) -> str:
        """Its subject, topic and reason are in it, so that recall finds them and erasure masks them."""
        reason = _BEFORE_REASON + self.reason if self.reason else ""
        return f"{self.subject}{_AFTER_SUBJECT}{self.topic}{_AFTER_TOPIC}{self.text}{reason}"

    @property
    def metadata(self) -> dict[str, Any]:
        return {"lengths": [len(self.subject), len(self.topic), len(self.text)]}


def _words(given: object, field: str) -> str:
    text = as_text(given, field).strip()
    if len(text) > limits.NOTE_CHARACTERS:
        raise InvalidInput(
            f"The note's {field} has {len(text):,} characters; the limit is {limits.NOTE_CHARACTERS:,}. "
            "Put it in a document.",
            "too_long",
        )
    return read_text(text)


def _name(given: object, field: str) -> str:
    name = within(" ".join(fold(given, field).split()), limits.TOPIC_BYTES, field)
    if not _SEPARATORS.sub("", name):
        raise InvalidInput(f"The note's {field} is blank.", "blank_field")
    return name


def _spelled(given: object, field: str) -> str:
    """Names that differ in case, or in spaces, hyphens and underscores, are one."""
    name = _SEPARATORS.sub(" ", _name(given, field).casefold()).strip()
    # No hyphen is left in it, so none can be confused with a slash that it had.
    return name.replace("/", "-")


def key_of(subject: object, topic: object | None) -> str:
    """Without a topic, what the keys of the subject's notes start with."""
    return f"{NOTE_PREFIX}{_spelled(subject, 'subject')}/{'' if topic is None else _spelled(topic, 'topic')}"


def _note(turn: Turn, at: Instant, until: Instant | None) -> Note:
    subject, topic, text = turn.metadata.get("lengths") or (0, 0, len(turn.text))
    topic_start = subject + len(_AFTER_SUBJECT) * bool(subject)
    text_start = topic_start + topic + len(_AFTER_TOPIC) * bool(topic)
    whole, reason_start = turn.text, text_start + text + len(_BEFORE_REASON)
    return Note(
        whole[:subject], whole[topic_start : topic_start + topic], whole[text_start : text_start + text],
        whole[reason_start:] or None, turn.speaker, at, until, turn.id, turn.session,
    )  # fmt: skip


def names_of(turn: Turn) -> tuple[str, str]:
    """A note's subject and topic, as they were written."""
    note = _note(turn, turn.at, None)
    return note.subject, note.topic


def _end(revision: Revision) -> list[Note]:
    ended = _held(revision)
    if ended:
        revision.file_version(None)
        revision.file_passages([])
    return ended


def _held(revision: Revision) -> list[Note]:
    return [_note(turn, life.at, revision.at) for life, turn in revision.replaced()]


def file(store: Store, draft: Draft, replaces: list[object], start: Start | None) -> Noted:
    """`replaces` has other topics of the subject, or the ids of notes, which end where this one starts."""
    key = key_of(draft.subject, draft.topic)
    digest = passage_id(NOTE, key, draft.author, draft.passage, 1)
    others = {_key_named(store, draft.subject, given): given for given in replaces}
    with store.write() as current:
        write = Revisions(store, current)
        revision = Revision(write, key, NOTE, start)
        repeated = revision.repeats(digest)
        if repeated:
            revision.confirm(digest, "")
            superseded, note = [], replace(_held(revision)[0], until=revision.until)
        else:
            superseded = _held(revision)
            revision.file_version(digest)
            [id_] = revision.file_passages([Section("", draft.passage, 0)], draft.author, draft.metadata)
            note = _note(write.turns.find([id_])[0], revision.at, revision.until)
        for other, given in others.items():
            ended = [] if other == key else _end(Revision(write, other, NOTE, start))
            # A call that is sent again finds its work done.
            if not ended and other != key and not repeated:
                raise _no_note(draft.subject, given, "replace")
            superseded += ended
        return Noted(note, superseded, [], not repeated or bool(superseded), write.commit())


def _key_named(store: Store, subject: str, given: object) -> str:
    if isinstance(given, str) and re.fullmatch(r"[0-9a-f]{32}", given):
        for stored in store.backend.turns(store.tenant, store.scope).with_ids([given]):
            if stored.turn.role == NOTE:
                return stored.turn.session
    return key_of(subject, _name(given, "topic"))


def remove(store: Store, subject: object, topic: object, start: Start | None) -> Noted:
    key = key_of(subject, _name(topic, "topic"))
    with store.write() as current:
        write = Revisions(store, current)
        if not (ended := _end(Revision(write, key, NOTE, start))):
            raise _no_note(subject, topic, "remove")
        return Noted(None, ended, [], True, write.commit())


def _no_note(subject: object, topic: object, verb: str) -> NotFound:
    return NotFound(
        f"{shown(subject)} has no note on {shown(topic)} at that time to {verb}, so nothing was written. "
        "`notes` lists its topics.",
        "no_such_note",
    )


def listed(store: Store, subject: object, topic: object, point: Point, *, history: bool) -> Notes:
    as_known = point.as_known.micros
    prefix = NOTE_PREFIX if subject is None else key_of(subject, None)
    ending = "" if topic is None else f"/{_spelled(topic, 'topic')}"
    found = []
    for key, versions in documents.all_versions(store.log, NOTE, as_known).items():
        if key.startswith(prefix) and key.endswith(ending):
            # A note's digest is its turn's id, so its versions are enough to list it.
            for version, until in terms(versions):
                if version.at <= point.as_of and (history or until is None or point.as_of < until):
                    found.append((version.digest or "", version.at, until))
    stored = store.backend.turns(store.tenant, store.scope).with_ids([id_ for id_, _, _ in found])
    turns = {each.turn.id: each.turn for each in stored}
    return Notes([_note(turns[id_], at, until) for id_, at, until in found if id_ in turns], point)
