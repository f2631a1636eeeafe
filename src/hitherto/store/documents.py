"""The versions of documents and the lives of their passages, as rows of the log.

Invariants: a version holds from its start to the start of the next, and every life starts and ends where
some version does. Each write that changes a life also files a version, so the versions tell what has changed.
A life names the passage before its own, which gives the order without numbers that an insertion would shift.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hitherto.backends.base import LogReader, Selection
from hitherto.model.document import MARKS, PASSAGE, SOURCE_PREFIX, VERSION, entity_of
from hitherto.model.entry import AT, EVIDENCE, KNOWN, PROVENANCE, UNTIL, VALUE, Entry, unpack_provenance
from hitherto.model.instant import Instant
from hitherto.model.resolution import standing, strongest_first
from hitherto.model.row import start_of

# In a life, for the passage before the first.
NONE_BEFORE = "-"
_LIFE = re.compile(r"([0-9a-f]{32}) ([0-9a-f]{32}|-) ([0-9]{1,7})")
_PAGE_ROWS = 2000


class Version(NamedTuple):
    key: str
    at: Instant
    known: Instant
    # Of its text. None where the document was removed.
    digest: str | None
    by: str
    # The name of the folder that it was ingested from, or "".
    folder: str


class Life(NamedTuple):
    """A stretch of time in which a passage stood at one place of its document."""

    turn: str
    after: str
    gap: int
    heading: str
    at: Instant
    until: int | None

    def covers(self, as_of: int) -> bool:
        return self.at.micros <= as_of and (self.until is None or as_of < self.until)


def life_value(turn: str, after: str, gap: int) -> str:
    return f"{turn} {after} {gap}"


def key_of(entry: Entry) -> str:
    return unpack_provenance(entry[PROVENANCE])[0].removeprefix(SOURCE_PREFIX)


def versions_in(entries: list[Entry]) -> list[Version]:
    """One document's versions, the earliest first."""
    versions = []
    for entry in reversed(strongest_first(standing(entries))):
        _, by, folder = unpack_provenance(entry[PROVENANCE])
        versions.append(
            Version(key_of(entry), start_of(entry), Instant(entry[KNOWN]), entry[EVIDENCE], by, folder)
        )
    return versions


def version_at(versions: list[Version], as_of: int) -> Version | None:
    return next((version for version in reversed(versions) if version.at.micros <= as_of), None)


def lives_in(entries: list[Entry]) -> list[Life]:
    """One document's lives, the earliest first."""
    lives = []
    for entry in sorted(standing(entries), key=lambda entry: entry[AT]):
        # Anyone who may write can add a row of this relation, and it must not stop every recall.
        if parts := _LIFE.fullmatch(entry[VALUE]):
            heading = entry[EVIDENCE] or ""
            lives.append(Life(parts[1], parts[2], int(parts[3]), heading, start_of(entry), entry[UNTIL]))
    return lives


def turns_named(entries: list[Entry]) -> set[str]:
    """The passages of these lives, withdrawn ones too."""
    return {parts[1] for entry in entries if (parts := _LIFE.fullmatch(entry[VALUE]))}


def joined_lives(lives: Iterable[Life]) -> list[Life]:
    """Lives of one passage that meet, as one with the place of the last. They come earliest first."""
    joined: list[Life] = []
    latest: dict[str, int] = {}
    for life in lives:
        if life.turn in latest and (last := joined[latest[life.turn]]).until == life.at.micros:
            joined[latest[life.turn]] = life._replace(at=last.at)
        else:
            latest[life.turn] = len(joined)
            joined.append(life)
    return joined


def standing_at(lives: Iterable[Life], as_of: int) -> list[Life]:
    """The passages of a moment in their order, each dated from when it last came into the document."""
    begun = joined_lives(life for life in lives if life.at.micros <= as_of)
    waiting = {life.turn: life for life in begun if life.covers(as_of)}
    following = {life.after: life.turn for life in waiting.values()}
    ordered = []
    for first in [life.turn for life in waiting.values() if life.after not in waiting]:
        turn: str | None = first
        while turn is not None and turn in waiting:
            ordered.append(waiting.pop(turn))
            turn = following.get(turn)
    return [*ordered, *waiting.values()]


def versions_of(log: LogReader, key: str, as_known: int) -> list[Version]:
    return versions_in(log.entries(entity_of(key), VERSION, "out", as_known)[2])


def life_rows(log: LogReader, key: str, as_known: int) -> list[Entry]:
    return log.entries(entity_of(key), PASSAGE, "out", as_known)[2]


def version_rows(log: LogReader, role: str, as_known: int, after: int = 0) -> Iterator[tuple[int, Entry]]:
    """The versions of all documents, or of all notes, in the order of writing and with their positions."""
    selection = Selection(relation=VERSION, value=MARKS[role])
    while page := log.page(selection, as_known, after, _PAGE_ROWS):
        yield from page
        if len(page) < _PAGE_ROWS:
            return
        after = page[-1][0]


def all_versions(log: LogReader, role: str, as_known: int) -> dict[str, list[Version]]:
    by_key: dict[str, list[Entry]] = {}
    for _, entry in version_rows(log, role, as_known):
        by_key.setdefault(key_of(entry), []).append(entry)
    return {key: versions_in(by_key[key]) for key in sorted(by_key)}
