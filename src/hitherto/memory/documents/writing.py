"""Putting and removing a document, each as one write."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePosixPath
from typing import Any, Literal

from hitherto import limits
from hitherto.errors import InvalidInput, NotFound, shown
from hitherto.memory.documents.revision import Revision, Revisions, Start, Stated, clipped
from hitherto.memory.identity import address
from hitherto.model.assertion import Origin
from hitherto.model.document import DOCUMENT, NOTE_PREFIX, OWN, citation
from hitherto.model.instant import Instant
from hitherto.model.keys import fold, within
from hitherto.model.turn import Turn
from hitherto.store.documents import Life, version_at, versions_of
from hitherto.store.handle import LATEST, Store
from hitherto.store.receipt import Reason
from hitherto.store.turn_fields import read_text, read_time
from hitherto.text.outline import Outline, outline, with_plain_line_ends
from hitherto.text.sections import sections
from hitherto.text.triples import may_state, triples_in

# Declarations and rules are for an admin to write, whoever may put a document.
_NOT_SUBJECTS = ("relation:", "rule:", OWN)


@dataclass(frozen=True)
class Revised:
    """What a version changed. `added`, `ended` and `kept` count passages, and `reasons` are refused facts."""

    key: str
    outcome: Literal["new", "changed", "unchanged", "removed"]
    added: int
    ended: int
    kept: int
    at: Instant = field(repr=False)
    known: Instant = field(repr=False)
    facts_added: int = field(default=0, repr=False)
    facts_ended: int = field(default=0, repr=False)
    reasons: list[Reason] = field(default_factory=list, repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)

    @property
    def refused(self) -> int:
        return len(self.reasons)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "at": str(self.at),
            "known": str(self.known),
            "refused": self.refused,
            "reasons": [reason.to_json() for reason in self.reasons],
            "notes": list(self.notes),
        }


def read_key(given: object) -> str:
    key = within(fold(given, "key"), limits.DOCUMENT_KEY_BYTES, "key")
    if not key or key.startswith(NOTE_PREFIX):
        raise InvalidInput(
            f"A document's key can't be blank or start with {NOTE_PREFIX!r}, as {shown(given)} does.",
            "bad_name",
        )
    return key


def read_start(store: Store, at: object) -> Start | None:
    if at is None:
        return None
    start = Start(*read_time(at))
    if start.at.micros > store.clock() + limits.CLOCK_SKEW_SECONDS * 10**6:
        raise InvalidInput(f"at ({start.at}) is in the future. Give a past date, or omit it.", "future_start")
    return start


def read_document(text: object) -> str:
    if not isinstance(text, str):
        raise InvalidInput(f"A document must be text, not {shown(text)}. Decode it first.", "bad_type")
    if len(text) > limits.DOCUMENT_CHARACTERS:
        raise InvalidInput(
            f"The document has {len(text):,} characters; the limit is {limits.DOCUMENT_CHARACTERS:,}. "
            "Split it into several.",
            "too_long",
        )
    plain = with_plain_line_ends(read_text(text))
    if (lines := plain.count("\n")) > limits.DOCUMENT_LINES:
        raise InvalidInput(
            f"The document has {lines:,} lines; the limit is {limits.DOCUMENT_LINES:,}. Split it.",
            "too_long",
        )
    return plain


def joined(passages: Iterable[tuple[Life, Turn]]) -> str:
    return "".join(turn.text + "\n" * life.gap for life, turn in passages)


def remove(store: Store, key: str, start: Start | None) -> Revised:
    revised = revise(store, key, None, start, confirms=False)
    if revised.outcome == "unchanged":
        raise NotFound(
            f"There is no document {shown(key)} at {revised.at} to remove. `documents` lists them.",
            "no_such_document",
        )
    return revised


def revise(
    store: Store, key: str, text: str | None, start: Start | None, folder: str = "", *, confirms: bool = True
) -> Revised:
    """Make `text` the document from `start` on, or with None end it there."""
    digest = None if text is None else address(key, text)
    outlined = cache(outline)
    # Parsing is the slow part, so what will be needed is parsed before other writers are kept waiting.
    versions = versions_of(store.log, key, LATEST)
    expected = version_at(versions, start.at.micros if start else LATEST)
    if text is not None and (expected is None or expected.digest != digest):
        outlined(text)
    with store.write() as current:
        write = Revisions(store, current)
        revision = Revision(write, key, DOCUMENT, start)
        if revision.repeats(digest):
            if confirms:
                revision.confirm(digest, folder)
            return Revised(key, "unchanged", 0, 0, revision.passages, revision.at, write.commit())
        found, replaced = outlined(text or ""), joined(revision.replaced())
        facts, reasons = _facts(key, found)
        old = _facts(key, outline(replaced))[0] if may_state(replaced) else {}
        revision.file_version(digest, folder)
        ids = revision.file_passages(sections(found))
        added, ended = revision.changes(ids)
        facts_added, facts_ended, refused = revision.file_facts(list(old), list(facts))
        reasons += (_reason(key, facts[fact], error) for fact, error in refused.items())
        existed = revision.before is not None and revision.before.digest is not None
        return Revised(
            key, "removed" if text is None else "changed" if existed else "new", added, ended,
            len(ids) - added, revision.at, write.commit(), facts_added, facts_ended,
            sorted(reasons, key=lambda reason: reason.index),
        )  # fmt: skip


def _facts(key: str, found: Outline) -> tuple[dict[Stated, int], list[Reason]]:
    """The facts of a text with the line of each, and those that no document may state."""
    facts: dict[Stated, int] = {}
    reasons = []
    name = PurePosixPath(key).stem or key
    # Once for a heading, and not for each of the lines under it.
    subject_of = cache(_subject)
    for triple in triples_in(found, name, prose_links=True):
        if isinstance(subject := subject_of(triple.subject), InvalidInput):
            reasons.append(_reason(key, triple.line, subject))
            continue
        value = fold(triple.object, "value") if triple.names else triple.object
        evidence = clipped(citation(key, "" if subject == name else subject))
        facts.setdefault(
            Stated(subject, fold(triple.predicate, "relation"), value, triple.names, evidence), triple.line
        )
    return facts, reasons


def _subject(heading: str) -> str | InvalidInput:
    try:
        subject = within(fold(heading, "subject"), limits.ENTITY_BYTES, "entity")
    except InvalidInput as error:
        return error
    if subject.startswith(_NOT_SUBJECTS):
        return InvalidInput(f"A document can't state facts about {shown(subject)}.", "reserved_subject")
    return subject


def _reason(key: str, line: int, error: InvalidInput) -> Reason:
    return Reason(line - 1, error.code, error.message, Origin(key, line))
