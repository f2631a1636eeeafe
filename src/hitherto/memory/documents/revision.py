"""One version of one document, filed inside a write as the difference from what held at its start.

A version holds until the next one that is stored, so versions may arrive in any order. One with the start of
a stored version corrects that.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from hitherto import limits
from hitherto.errors import InvalidInput
from hitherto.memory.identity import address as turn_address
from hitherto.model import entry as e
from hitherto.model.document import MARKS, PASSAGE, SOURCE_PREFIX, VERSION, entity_of, source_of
from hitherto.model.entry import Act, Entry, address, unpack_provenance, with_act
from hitherto.model.instant import Instant
from hitherto.model.resolution import standing
from hitherto.model.row import end_of, start_of
from hitherto.model.schema import TYPE
from hitherto.model.turn import Turn
from hitherto.store import documents
from hitherto.store.admission import Admission
from hitherto.store.constraints import Constraints
from hitherto.store.documents import NONE_BEFORE, life_value
from hitherto.store.handle import Store, Write
from hitherto.text.packing import pack
from hitherto.text.sections import Section


class Stated(NamedTuple):
    """What a row says, without its time."""

    entity: str
    relation: str
    value: str
    names: bool
    evidence: str | None


class Start(NamedTuple):
    """When a version began, and the UTC offset there."""

    at: Instant
    offset: int


def clipped(text: str) -> str | None:
    """As much of a heading or citation as a row's evidence holds."""
    return text.encode()[: limits.EVIDENCE_BYTES].decode(errors="ignore").strip() or None


def passage_id(role: str, key: str, speaker: str | None, text: str, nth_equal: int) -> str:
    return turn_address(role, key, speaker, text, nth_equal)


class Revisions:
    """The rows that one write files for documents. It numbers them, so a write has only one of these."""

    def __init__(self, store: Store, current: Write) -> None:
        self.store, self.current = store, current
        self.log = current.transaction.log(store.scope)
        self.turns = current.transaction.turns(store.scope)
        self._filed = 0

    def append(self, entries: Sequence[Entry]) -> None:
        """A row that is stored already is filed again, as its document has come back to it."""
        batch: list[tuple[int, bytes, Entry]] = []
        for entry in entries:
            content = address(entry)
            again = e.act_of(entry) == Act.FACT and self.log.find(content)
            filed = with_act(entry, Act.REFILE, entry[e.KNOWN]) if again else entry
            batch.append((self._filed + len(batch), content, filed))
        self.log.append(batch)
        self._filed += len(batch)

    def commit(self) -> Instant:
        """The stamp as known at which the write is seen. One that files nothing takes none."""
        if not self._filed:
            return Instant(self.current.transaction.latest_stamp)
        self.current.transaction.commit(self.current.stamp)
        return Instant(self.current.stamp)


class Revision:
    def __init__(self, write: Revisions, key: str, role: str, start: Start | None) -> None:
        self._write, self._role, self.key = write, role, key
        self._stamp, self._dated = write.current.stamp, start is not None
        self._entity, self._source = entity_of(key), source_of(key)
        self._admission = Admission(write.store.clock, source=self._source, by=write.store.by)
        self.at, self._offset = start or Start(Instant(self._stamp), 0)
        versions = documents.versions_in(write.log.pair(self._entity, VERSION))
        self.before = documents.version_at(versions, self.at.micros)
        self.until = next((version.at for version in versions if version.at > self.at), None)
        self._life_rows = write.log.pair(self._entity, PASSAGE)
        self._lives = documents.standing_at(documents.lives_in(self._life_rows), self.at.micros)

    def replaced(self) -> list[tuple[documents.Life, Turn]]:
        """The passages that held at this version's start, in order."""
        turns = {turn.id: turn for turn in self._write.turns.find([life.turn for life in self._lives])}
        return [(life, turns[life.turn]) for life in self._lives if life.turn in turns]

    def repeats(self, digest: str | None) -> bool:
        """Whether this text holds already, and none of it was erased."""
        ids = [life.turn for life in self._lives]
        same = digest == (self.before.digest if self.before else None)
        return same and len(self._write.turns.numbers(ids)) == len(ids)

    @property
    def passages(self) -> int:
        return len(self._lives)

    def confirm(self, digest: str | None, folder: str) -> None:
        """Note that an unchanged text still held on a new date, where a version that comes late must end."""
        before = self.before
        if before and ((self._dated and before.at != self.at) or folder not in ("", before.folder)):
            self.file_version(digest, folder)

    def file_version(self, digest: str | None, folder: str = "") -> None:
        row = {"entity": self._entity, "relation": VERSION, "value": MARKS[self._role], "evidence": digest}
        origin = {"origin": (folder, 0)} if folder else {}
        self._write.append([self._admission.admit(row | origin | {"at": self.at}, self._stamp)[0]])

    def file_passages(
        self,
        sections: Sequence[Section],
        speaker: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> list[str]:
        """Store the passages that the document never had, and give the ids of all. Equal ones are counted."""
        blank = Turn(
            "", self.key, self._role, speaker, "", self.at, self._offset, Instant(self._stamp), self._dated,
            None, None, metadata or {}, self._write.store.by,
        )  # fmt: skip
        turns: dict[str, Turn] = {}
        equals: dict[str, int] = {}
        for section in sections:
            equals[section.text] = equals.get(section.text, 0) + 1
            id_ = passage_id(self._role, self.key, speaker, section.text, equals[section.text])
            turns[id_] = replace(blank, id=id_, text=section.text)
        ids = list(turns)
        stored = self._write.turns.numbers(ids)
        self._write.turns.append(
            [(turn, pack(turn.text)) for turn in turns.values() if turn.id not in stored]
        )
        wanted = [
            Stated(self._entity, PASSAGE, life_value(id_, after, each.gap), False, clipped(each.heading))
            for id_, after, each in zip(ids, [NONE_BEFORE, *ids], sections, strict=False)
        ]  # fmt: skip
        held = {_stated(row): row for row in self._covering(self._life_rows)}
        lasting = set(wanted)
        self._write.append(
            [
                *(row for each in held if each not in lasting for row in self._cut(held[each])),
                *(self._entry(each, self.at, self.until) for each in wanted if each not in held),
            ]
        )
        return ids

    def changes(self, ids: Sequence[str]) -> tuple[int, int]:
        """How many of these passages are new at this version's start, and how many end there."""
        old, new = {life.turn for life in self._lives}, set(ids)
        return len(new - old), len(old - new)

    def file_facts(
        self, old: Iterable[Stated], new: Sequence[Stated]
    ) -> tuple[int, int, dict[Stated, InvalidInput]]:
        """How many facts began, how many ended, and those that were refused."""
        pairs = {pair: self._write.log.pair(*pair) for pair in {each[:2] for each in (*old, *new)}}
        held = {
            _stated(row): row
            for pair in sorted(pairs)
            for row in self._covering([row for row in pairs[pair] if _source(row) == self._source])
        }
        lasting = set(new)
        ended = [row for each, row in held.items() if each not in lasting]
        filed = [cut for row in ended for cut in self._cut(row)]
        self._write.append(filed)
        refused: dict[Stated, InvalidInput] = {}
        begun = [each for each in new if each not in held]
        # Types go first, as a declared domain or range asks for them.
        for types in (True, False):
            admitted = list(self._admitted([f for f in begun if (f.relation == TYPE) == types], refused))
            self._write.append(admitted)
            filed += admitted
        self._keep_others(pairs, {row[: e.UNTIL]: row for row in filed if _ends(row)}.values())
        return len(begun) - len(refused), len(ended), refused

    def _admitted(self, facts: list[Stated], refused: dict[Stated, InvalidInput]) -> Iterator[Entry]:
        constraints = Constraints(self._write.log)
        for fact in facts:
            try:
                entry = self._entry(fact, self.at, self.until)
                constraints.check(entry)
            except InvalidInput as error:
                refused[fact] = error
            else:
                yield entry

    def _keep_others(self, pairs: Mapping[tuple[str, str], list[Entry]], ended: Iterable[Entry]) -> None:
        """A statement's last version stands whoever filed it, so those who still state one say so again."""
        again = []
        for row in ended:
            twins = [
                each for each in pairs[row[:2]] if (each[e.VALUE], each[e.AT]) == (row[e.VALUE], row[e.AT])
            ]
            stood = set(standing(twins))
            for source in sorted(set(map(_source, twins)) - {self._source}):
                again += [
                    with_act(twin, Act.REFILE, self._stamp)
                    for twin in standing([each for each in twins if _source(each) == source])
                    if source.startswith(SOURCE_PREFIX) or twin in stood
                ]
        self._write.append(again)

    def _covering(self, rows: list[Entry]) -> Iterator[Entry]:
        at = self.at.micros
        for row in standing(rows):
            if row[e.AT] <= at and ((until := row[e.UNTIL]) is None or at < until):
                yield row

    def _cut(self, row: Entry) -> Iterator[Entry]:
        """Take this version's time out of a row that covers it."""
        # Left standing under its shorter version, it would come back if that were corrected away.
        yield with_act(row, Act.WITHDRAW, self._stamp)
        if row[e.AT] < self.at.micros:
            yield self._entry(_stated(row), start_of(row), self.at)
        end = end_of(row)
        if self.until is not None and (end is None or self.until < end):
            yield self._entry(_stated(row), self.until, end)

    def _entry(self, stated: Stated, at: Instant, until: Instant | None) -> Entry:
        return self._admission.admit(stated._asdict() | {"at": at, "until": until}, self._stamp)[0]


def _stated(row: Entry) -> Stated:
    return Stated(row[e.ENTITY], row[e.RELATION], row[e.VALUE], bool(row[e.FLAGS] & e.NAMES), row[e.EVIDENCE])


def _ends(row: Entry) -> bool:
    return row[e.UNTIL] is not None or e.act_of(row) == Act.WITHDRAW


def _source(row: Entry) -> str:
    return unpack_provenance(row[e.PROVENANCE])[0]
