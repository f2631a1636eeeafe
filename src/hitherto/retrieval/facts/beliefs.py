"""Rows read as facts: the store's effective intervals, with the repeats of a value joined into one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import Any

from hitherto.backends.base import Selection
from hitherto.backends.turns import StoredTurn
from hitherto.model import timeline
from hitherto.model.document import is_bookkeeping
from hitherto.model.entry import AT, ENTITY, EVIDENCE, RELATION, UNTIL, VALUE, Entry
from hitherto.model.fact import SAME, USER, Evidence, Fact, Filed, Status, cited
from hitherto.model.instant import END_OF_TIME, UNKNOWN, Instant
from hitherto.model.resolution import (
    Cardinality,
    by_pair,
    cardinality_of,
    not_withdrawn,
    resolve,
    standing,
    strongest_first,
)
from hitherto.model.row import Bounds, Interval, Row, end_of, start_of, text_or_none
from hitherto.model.schema import is_declaration
from hitherto.retrieval.facts.lexicon import Lexicon
from hitherto.retrieval.facts.worked_out import WorkedOut, worked_out_for
from hitherto.store.conclusions import may_be_filed, still_lasting
from hitherto.store.handle import Store

# Of a pair with more rows than this, a recall reads the newest, and those that its words lead to.
RECALLED_ROWS = 256

_PAGE_ROWS = 2000
_TENSES = {"superseded": "past", "ended": "past", "planned": "future"}
_WORD_BREAKS = re.compile(r"_|(?<=[a-z])(?=[A-Z])")


class Believed(list[Fact]):
    """Facts, with the instants under which the read can be repeated."""

    def __init__(self, facts: Iterable[Fact], as_of: Instant, as_known: Instant) -> None:
        super().__init__(facts)
        self.as_of, self.as_known = as_of, as_known

    def to_json(self) -> dict[str, Any]:
        facts = [fact.to_json() for fact in self]
        return {"facts": facts, "as_of": str(self.as_of), "as_known": str(self.as_known)}


def spaced(relation: str) -> str:
    """A relation's name as words: worksAt and works_at are "works at"."""
    return _WORD_BREAKS.sub(" ", relation).lower()


class Beliefs:
    """One scope's facts of all times as known at one stamp, each with its status at `as_of`."""

    def __init__(self, store: Store, lexicon: Lexicon, as_of: Instant, as_known: Instant) -> None:
        self.store, self.lexicon, self.as_of, self.as_known = store, lexicon, as_of, as_known
        self._recent: dict[tuple[str, str, int], list[Fact]] = {}
        self._by_value: dict[tuple[str, str, str], list[Fact]] = {}
        self._cardinality: dict[str, Cardinality | None] = {}
        self.turns: dict[str, StoredTurn] = {}

    def every(self, entity: str | None = None, relation: str | None = None) -> Iterator[Fact]:
        entries: list[Entry] = []
        after, selection = 0, Selection(entity, relation)
        while page := self.store.log.page(selection, self.as_known.micros, after, _PAGE_ROWS):
            entries += (entry for _, entry in page)
            after = page[-1][0]
        for pair in by_pair(entries):
            yield from self._of_pair(pair)

    def meant_by(self, name: str) -> str:
        """The entity that a link makes this another name of, or else the name."""
        links = self.store.log.entries(name, SAME, "out", self.as_known.micros)[2]
        held, _ = resolve(links, "many", as_of=self.as_of.micros)
        return held[0][VALUE] if held else name

    def recent(self, entity: str, relation: str, begun_by: int = END_OF_TIME) -> list[Fact]:
        key = entity, relation, begun_by
        if key not in self._recent:
            newest = partial(self.store.log.newest, *key, self.as_known.micros)
            entries = newest(RECALLED_ROWS)[2]
            if len(entries) == RECALLED_ROWS:
                # The cut may have parted a row from the note that withdraws it.
                entries = [entry for entry in entries if entry[AT] > entries[-1][AT]] or newest(None)[2]
            self._recent[key] = self._of_pair(entries)
        return self._recent[key]

    def with_value_of(self, row: Entry) -> list[Fact]:
        """The facts that have a row's entity, relation and value."""
        entity, relation, value = key = row[:3]
        if key not in self._by_value:
            whole = self._recent.get((entity, relation, END_OF_TIME), [])
            found = [fact for fact in whole if fact.value.casefold() == value.casefold()]
            if not found and cardinality_of(row, self._declared(relation)) == "many":
                # Only a retraction can touch one value of many, so the rest of the pair is not read.
                rows = (
                    self.store.log.of_value(entity, relation, each, self.as_known.micros)
                    for each in {value, ""}
                )
                found = self._of_pair(list(chain(*rows)))
            elif not found:
                found = [fact for fact in self.recent(entity, relation) if fact.value == value]
            self._by_value[key] = found
        return self._by_value[key]

    def _of_pair(self, entries: list[Entry]) -> list[Fact]:
        if (
            not entries
            or entries[0][RELATION] == SAME
            or is_bookkeeping(entries[0][RELATION])
            or is_declaration(entries[0][ENTITY], entries[0][RELATION])
        ):
            return []
        declared = self._declared(entries[0][RELATION])
        if may_be_filed(entries):
            # What a conclusion is worth depends on other pairs, so it is not kept.
            return self._work_out(entries, declared)
        # A status changes only when `as_of` passes a start or an end.
        now = self.as_of.micros
        passed = sum(
            (entry[AT] <= now) + ((until := entry[UNTIL]) is not None and until <= now) for entry in entries
        )
        key = tuple(entries), declared, passed, self.lexicon
        if (facts := self._worked_out.get(key)) is None:
            facts = self._work_out(entries, declared)
            self._worked_out.keep(key, facts, rows=len(entries))
        return list(facts)

    @cached_property
    def _worked_out(self) -> WorkedOut:
        return worked_out_for(self.store, self._revision)

    def _work_out(self, entries: list[Entry], declared: Cardinality | None) -> list[Fact]:
        single = cardinality_of(entries[0], declared) == "one"
        runs = _runs(still_lasting(self.store, _intervals(entries, declared, single), self.as_known.micros))
        said = _by_value(entry for entry in not_withdrawn(entries) if cited(entry[EVIDENCE]))
        starts = {run[0].at.micros for run in runs}
        latest = max((start for start in starts if start <= self.as_of.micros), default=None)
        facts = []
        for run in runs:
            until = _end_of(run)
            succeeded = until is not None and (
                until.micros in starts or (single and latest != run[0].at.micros)
            )
            facts.append(self._fact(run, until, said.get(run[0].value.casefold(), []), succeeded))
        return facts

    def is_single(self, fact: Fact) -> bool:
        return (self._declared(fact.relation) or ("many" if fact.names else "one")) == "one"

    def _declared(self, relation: str) -> Cardinality | None:
        if relation not in self._cardinality:
            shape = self.store.shapes.since(self._revision, relation)
            self._cardinality[relation] = shape.cardinality(self.as_known.micros)
        return self._cardinality[relation]

    @cached_property
    def _revision(self) -> int:
        return self.store.log.profile(SAME).revision

    def _fact(
        self, run: list[Interval], until: Instant | None, said: list[Interval], succeeded: bool
    ) -> Fact:
        first, filed = run[0], Filed.under(run[0].relation)
        status: Status = "current"
        if until is not None and until <= self.as_of:
            status = "superseded" if succeeded else "ended"
        elif filed.hearsay:
            status = "hearsay"
        elif filed.plan or first.at > self.as_of:
            status = "planned"
        starts = {held.row.at.micros for held in run}
        # Statements with one start hide each other in the store, but each is evidence.
        rows = [*(held.row for held in run), *(row for row in said if row.at.micros in starts)]
        once = {row.evidence or row.id: row for row in reversed(rows)}
        evidence = sorted(
            map(_evidence, once.values()), key=lambda each: (each.said.micros, each.reference or "")
        )
        return Fact(
            first.entity, first.relation, first.value, self._text(first, status), first.at, until, status,
            tuple(evidence), first.names, max(row.confidence for row in rows),
            run[-1].contested and status == "current", self.lexicon.slot(filed.slot).personal,
        )  # fmt: skip

    def _text(self, row: Row, status: Status) -> str:
        filed = Filed.under(row.relation)
        subject = (
            "U" + row.entity[1:] if row.entity == USER or row.entity.startswith(f"{USER}'s ") else row.entity
        )
        if filed.slot not in self.lexicon.slots and not cited(row.evidence):
            return f"{subject} {spaced(row.relation)}: {row.value}"
        tense = "future" if filed.plan else _TENSES.get(status, "present")
        text = self.lexicon.sentence(subject, filed.slot, row.value, negated=filed.negated, tense=tense)
        return f"Unconfirmed: {text}" if filed.hearsay else text

    def load_turns(self, facts: Sequence[Fact]) -> None:
        wanted = {each.turn for fact in facts for each in fact.evidence if each.turn} - self.turns.keys()
        if wanted:
            reader = self.store.backend.turns(self.store.tenant, self.store.scope)
            self.turns |= {stored.turn.id: stored for stored in reader.with_ids(list(wanted))}

    def quoted(self, facts: Sequence[Fact]) -> list[Fact]:
        """The same facts with the session and the words of each piece of evidence."""
        self.load_turns(facts)
        return [replace(fact, evidence=tuple(map(self._with_words, fact.evidence))) for fact in facts]

    def _with_words(self, evidence: Evidence) -> Evidence:
        stored = self.turns.get(evidence.turn or "")
        if stored is None or evidence.span is None:
            return evidence
        turn = stored.turn
        return replace(evidence, said=turn.at, session=turn.session, quote=turn.text[slice(*evidence.span)])


def _evidence(row: Row) -> Evidence:
    turn, span = cited(row.evidence) or (None, None)
    said = row.seen or row.known
    reference = row.evidence or text_or_none(row.origin)
    return Evidence(row.id, row.source, row.known if said.unknown else said, reference, turn, span, by=row.by)


def _by_value(entries: Iterable[Entry]) -> dict[str, list[Interval]]:
    """Rows with their bounds as stated."""
    rows: dict[str, list[Interval]] = {}
    for entry in strongest_first(list(entries)):
        rows.setdefault(entry[VALUE].casefold(), []).append(Interval(entry))
    return rows


def _end_of(run: list[Interval]) -> Instant | None:
    ends = [held.until for held in run]
    return None if None in ends else max(filter(None, ends))


def _runs(intervals: list[Interval]) -> list[list[Interval]]:
    """The intervals of one value that overlap or meet. They come earliest first."""
    runs: list[list[Interval]] = []
    open_runs: dict[str, tuple[list[Interval], int]] = {}
    for held in intervals:
        end = held.until.micros if held.until else END_OF_TIME
        run, reach = open_runs.get(held.value.casefold(), ([], 0))
        if not run or held.at.micros > reach:
            run, reach = [], end
            runs.append(run)
        run.append(held)
        open_runs[held.value.casefold()] = run, max(reach, end)
    return runs


def _intervals(entries: list[Entry], declared: Cardinality | None, single: bool) -> list[Interval]:
    """The pair's timeline. Of past values told with no start it has room for one, but each is a fact."""
    told_past = {row for row in entries if single and row[AT] == UNKNOWN and cited(row[EVIDENCE])}
    if not told_past:
        return timeline.of_pair(entries, declared)
    rest = [row for row in entries if row not in told_past]
    pasts = standing(list(told_past))
    first = min((start_of(row) for row in standing(rest) if row[AT] != UNKNOWN), default=None)

    def rivals(row: Entry) -> tuple[Entry, ...]:
        return tuple(other for other in pasts if other[VALUE] != row[VALUE])

    intervals = [
        Interval(
            row, Bounds(start_of(row), min(filter(None, (end_of(row), first)), default=None), rivals(row))
        )
        for row in strongest_first(pasts)
    ]
    return timeline.in_order(intervals + timeline.of_pair(rest, declared))
