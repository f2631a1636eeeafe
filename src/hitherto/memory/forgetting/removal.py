"""All that one target takes out of one scope: turns first, then their statements, then rows.

Making a `Removal` only reads, so a dry run is a removal that is never applied.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from hitherto.backends.decisions import Job, Record
from hitherto.backends.turns import StoredTurn
from hitherto.errors import InvalidInput, shown
from hitherto.memory import ledger
from hitherto.memory.deriving import Deriving
from hitherto.memory.forgetting.keying import tells_its_words
from hitherto.memory.forgetting.masking import Masking
from hitherto.memory.forgetting.naming import Naming, naming_of_entity, naming_of_value
from hitherto.memory.forgetting.requests import PAGE, Request, all_records
from hitherto.memory.forgetting.statements import leaning_on, outlasting, struck, undecided
from hitherto.memory.forgetting.targets import Target
from hitherto.memory.records import encode, is_statement, statement_of
from hitherto.memory.settings import Settings
from hitherto.memory.statement import Statement
from hitherto.model.document import (
    NOTE,
    OWN,
    SOURCE_PREFIX,
    is_bookkeeping,
    source_of,
)
from hitherto.model.entry import (
    AT,
    ENTITY,
    EVIDENCE,
    FLAGS,
    NAMES,
    PROVENANCE,
    RELATION,
    VALUE,
    Entry,
    address,
    unpack_provenance,
)
from hitherto.model.fact import SAME, Filed, cited
from hitherto.model.rules.syntax import parse_rule
from hitherto.model.schema import RULE, declared_relation, is_declaration
from hitherto.model.turn import MASK, Turn
from hitherto.store import erasure
from hitherto.store.erasure import Erasure, all_entries, all_turns, masked
from hitherto.store.handle import Store, Write
from hitherto.text.mentions import Mentions


class Removal:
    def __init__(self, store: Store, settings: Settings, target: Target) -> None:
        self._store, self._settings, self._target = store, settings, target
        self.erasure = Erasure(store)
        self.naming = _naming(store, target)
        self._mentions = self.naming.mentions
        self._masking = Masking(self._mentions)
        # Masked turns whose ids an earlier erasure was stopped from keying.
        self.unkeyed: list[int] = []
        self._is_in_key = lru_cache(2**16)(self.naming.is_in_key)
        # Those whose own name holds the words.
        self.relations_left: list[str] = []
        # The keys of the documents and notes that have a version in the span of time.
        self.documents_left: set[str] = set()
        self._records = list(all_records(store))
        self._statements = [statement_of(record) for record in self._records if is_statement(record)]
        self._by_id = {each.id: each for each in self._statements}
        # The ids of the statements that go.
        self.gone = {each.id for each in self._statements if self._is_about_it(each)}
        self.gone |= {each.id for each in self._statements if each.implied_by in self.gone}
        self._change_turns()
        self._follow_turns()
        self._change_rows()
        self._jobs = list(self._struck_jobs()) if self.naming.keys else []

    @property
    def is_empty(self) -> bool:
        return not (self.erasure.rows or self.erasure.turns or self.gone or self._jobs)

    def _is_about_it(self, statement: Statement) -> bool:
        claim = statement.claim
        values = {claim.value, statement.resolved.value, statement.value}
        return (
            self._is_in_key(statement.entity)
            or (claim.names and any(map(self._is_in_key, values)))
            or self._mentions.are_in(*values, *claim.steps)
        )

    def _change_turns(self) -> None:
        by_turn = defaultdict(list)
        for statement in self._statements:
            by_turn[statement.turn].append(statement)
        # A topic's notes may spell it in several ways, and all must get the same new key.
        notes = []
        for stored in all_turns(self._store, self._target.session or self._target.document):
            turn = stored.turn
            if self._goes_whole(turn):
                self.erasure.change_turn(stored, None)
            elif self.naming.keys and turn.role == NOTE:
                notes.append(stored)
                self._masking.see_note(turn)
            elif self.naming.keys:
                self.erasure.change_turn(stored, self._masked(stored, by_turn[turn.id]))
            if self.naming.keys and tells_its_words(turn):
                self.unkeyed.append(stored.number)
        for stored in notes:
            self.erasure.change_turn(stored, self._masked(stored, []))

    def _goes_whole(self, turn: Turn) -> bool:
        target = self._target
        if turn.role.startswith(OWN):
            # A passage may serve many versions, so it goes only with its document.
            if target.turn and turn.id in target.turn:
                raise InvalidInput(
                    f"The turn {turn.id} is part of a document or note, so nothing was erased. "
                    f"Erase the document {shown(turn.session)}, or its words as a value.",
                    "bad_id",
                )
            return bool(target.session or target.document)
        if target.session or target.document:
            return bool(target.session)
        if target.turn:
            return turn.id in target.turn
        if target.expires and self.erasure.holds.on_turn(turn):
            return False
        if target.period:
            return turn.at.micros in target.period
        own = turn.speaker or (turn.role if turn.role == "user" else "")
        return bool(target.entity and own) and self.naming.is_it(own)

    def _masked(self, stored: StoredTurn, statements: list[Statement]) -> Turn:
        turn, spans = stored.turn, self._mentions.spans(stored.turn.text)
        kept = [each.claim.span for each in statements if each.id not in self.gone]
        # What was said of an entity goes with its name, also where a pronoun or a role stood for it.
        for each in statements:
            if self._is_in_key(each.entity) and (self._target.entity or self.naming.is_it(each.entity)):
                start, end = each.claim.span
                if any(other.start < end and start < other.end for other in kept):
                    words = Mentions([each.claim.value]).spans(turn.text[start:end])
                    spans += [(start + first, start + after) for first, after in words]
                else:
                    spans.append((start, end))
        return replace(self._masking.turn(turn), text=masked(turn.text, spans) if spans else turn.text)

    def _follow_turns(self) -> None:
        """Statements go with their turn. Those that took a name from it are decided again without it."""
        deleted = {id_ for id_, (_, turn) in self.erasure.turns.items() if turn is None}
        lost = [each for each in self._statements if each.turn in deleted]
        self.gone |= {each.id for each in lost}
        kept = [each for each in self._statements if each.id not in self.gone]
        self._deleted_turns = deleted
        self._orphans, self._leaning = leaning_on(lost, kept)
        refiled = {each.id for each in self._leaning}
        self._leaving = self.gone | refiled
        staying = [each for each in kept if each.id not in refiled]
        leaving = [each for each in self._statements if each.id in self._leaving]
        self._kept_rows = {row for each in staying for row in each.rows}
        self._lost_places = {(each.turn, each.claim.span, each.slot) for each in leaving}
        self._lost_links = {link for each in leaving for link in each.resolved.links}
        self._lost_links -= {link for each in staying for link in each.resolved.links}

    def _change_rows(self) -> None:
        if self._target.expires and not self.erasure.turns:
            return
        # What the store worked out for itself goes with the last row that called for it.
        own: list[tuple[int, Entry]] = []
        keys, relations = set[str](), set[str]()
        period = None if self._target.expires else self._target.period
        for position, entry in all_entries(self._store):
            new = None if self._row_goes(entry) else self._masking.row(entry) if self.naming.keys else entry
            if new is not entry:
                self.erasure.change_row(position, entry, new)
            if new is None:
                continue
            source = unpack_provenance(entry[PROVENANCE])[0]
            if is_bookkeeping(entry[RELATION]) and period and entry[AT] in period:
                self.documents_left.add(source.removeprefix(SOURCE_PREFIX))
            if source == RULE or (source == ledger.SOURCE and entry[RELATION] != SAME):
                own.append((position, entry))
            else:
                keys.update((entry[ENTITY], entry[VALUE]))
                relations.add(entry[RELATION])
        deleted = self.erasure.deleted_rows
        lost_keys = {key for entry in deleted for key in (entry[ENTITY], entry[VALUE])} - keys - {""}
        lost_relations = {entry[RELATION] for entry in deleted} - relations
        for position, entry in own:
            if is_declaration(entry[ENTITY], entry[RELATION]):
                if declared_relation(entry[ENTITY]) in lost_relations:
                    self.erasure.change_row(position, entry, None)
            elif not lost_keys.isdisjoint((entry[ENTITY], entry[VALUE])):
                self.erasure.change_row(position, entry, None)
        self.relations_left = sorted(filter(self._mentions.are_in, relations))

    def _row_goes(self, entry: Entry) -> bool:
        entity, relation, value, target = entry[ENTITY], entry[RELATION], entry[VALUE], self._target
        source, key = unpack_provenance(entry[PROVENANCE])[0], target.document or target.session
        if key and source == source_of(key):
            return True
        if is_bookkeeping(relation):
            return False
        if is_declaration(entity, relation):
            # With a name masked, a rule would mean something else.
            return relation == RULE and any(map(self._is_in_key, _names_in_rule(entity, value)))
        if self._is_in_key(entity) or (entry[FLAGS] & NAMES and self._is_in_key(value)):
            return True
        if citation := cited(entry[EVIDENCE]):
            turn, span = citation
            if turn in self._deleted_turns:
                return True
            if (turn, span, Filed.under(relation).slot) in self._lost_places:
                return address(entry).hex() not in self._kept_rows
            if self._is_orphaned(entry) and address(entry).hex() not in self._kept_rows:
                return True
            return self._mentions.are_in(value)
        if source == ledger.SOURCE:
            return (entity, value) in self._lost_links or self._is_orphaned(entry)
        if target.period:
            spared = target.expires or source == erasure.SOURCE or source.startswith(SOURCE_PREFIX)
            return not spared and entry[AT] in target.period
        if target.value and self.naming.is_it(value):
            return True
        # With only the name in it, a masked value would say nothing.
        return self._mentions.are_in(value) and not self._mentions.struck(value).strip(MASK + " ")

    def _is_orphaned(self, entry: Entry) -> bool:
        return entry[ENTITY].partition("'s ")[0] in self._orphans or entry[VALUE] in self._orphans

    def _struck_jobs(self) -> Iterator[Job]:
        """Supplied claims wait unchecked, so they may hold words that their turn does not."""
        queue, after = self._store.backend.decisions(self._store.tenant, self._store.scope), 0
        while page := queue.jobs(after, PAGE):
            for job in page:
                claims = json.loads(job.claims or "[]")
                if (left := [claim for claim in claims if self._mentions.struck(claim) == claim]) != claims:
                    yield job._replace(claims=encode(left))
            after = page[-1].turn

    def apply(self, current: Write) -> bool:
        """Make the changes, and say whether rows were filed again, which takes the write's stamp."""
        store, settings = self._store, self._settings
        self.erasure.apply(current.transaction)
        writer, moved = current.transaction.decisions(store.scope), self.erasure.new_addresses()
        for record in self._records:
            if record.id in self._leaving:
                writer.remove(record.id)
            elif (new := self._cleaned(record, moved)) != record and writer.get([record.id]):
                writer.put(new)
        writer.enqueue([job for job in self._jobs if writer.finish(job.turn)], 0)
        if not self._leaning:
            return False
        books = ledger.Ledger(store, current, settings.topics)
        deriving = Deriving(books, settings.topics, settings.stages, settings.vocabulary)
        deriving.add(undecided(struck(each, self._mentions, self._masking.label)) for each in self._leaning)
        deriving.run()
        return books.close() > 0

    def _cleaned(self, record: Record, moved: dict[str, str]) -> Record:
        if not is_statement(record):
            request = Request.of(record)
            target, speaker = map(self._mentions.struck, (request.target, request.speaker))
            request = request._replace(
                target=target, speaker=speaker, session=self._masking.label(request.session)
            )
            return request.record(record.known)
        before = self._by_id[record.id]
        statement = outlasting(before, self.gone)
        if self.naming.keys:
            statement = struck(statement, self._mentions, self._masking.label)
            statement = replace(statement, rows=tuple(moved.get(row, row) for row in statement.rows))
        if statement == before:
            return record
        row = bytes.fromhex(statement.rows[0]) if statement.rows else None
        return record._replace(keys=self._settings.topics.offered(statement), row=row, body=encode(statement))


def _names_in_rule(name: str, text: str) -> list[str]:
    if not text:
        return [name]
    rule = parse_rule(text)
    terms = [term for atom in (rule.head, *rule.positive, *rule.negative) for term in atom[1:3]]
    terms += (term for test in rule.tests for term in test[:2])
    return [name, *(term for term in terms if isinstance(term, str))]


def _naming(store: Store, target: Target) -> Naming:
    if target.entity:
        return naming_of_entity(store, target.entity, match_case=target.match_case, merge=target.merge)
    return naming_of_value(target.value, match_case=target.match_case) if target.value else Naming()
