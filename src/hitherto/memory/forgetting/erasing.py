"""Erases facts with all that holds their words: spans of turns, copies, rows and decision records."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hitherto.backends.base import Transaction
from hitherto.backends.decisions import Record
from hitherto.backends.turns import StoredTurn
from hitherto.memory.forgetting.copies import Copies
from hitherto.memory.forgetting.requests import Place, Request, all_records
from hitherto.memory.forgetting.statements import outlasting
from hitherto.memory.outcomes import Erased
from hitherto.memory.records import encode, is_statement, statement_of
from hitherto.memory.stages.values import alike, within
from hitherto.memory.statement import Statement
from hitherto.model.entry import ENTITY, EVIDENCE, RELATION, VALUE, Entry, address
from hitherto.model.fact import SAME, Fact, Filed, cited
from hitherto.model.turn import MASK, Turn
from hitherto.retrieval.facts.lexicon import Lexicon, phrase
from hitherto.store.erasure import Erasure, all_turns, masked
from hitherto.store.handle import Store
from hitherto.text.terms import STOP_WORDS

_CODES = ("address", "secret", "financial", "government_id")
_CALLED = re.compile(r"\b(?:named|called) (.+)")


class Erasing:
    """One erasure, in a transaction of its own. What a user said after `said_by` is theirs to say again."""

    def __init__(
        self,
        store: Store,
        transaction: Transaction,
        lexicon: Lexicon,
        facts: Sequence[Fact],
        request: Request,
        said_by: Place,
    ) -> None:
        self._store, self._transaction, self._request, self._said_by = store, transaction, request, said_by
        self._values: dict[tuple[str, str], set[str]] = {}
        for fact in facts:
            self._values.setdefault((fact.entity, fact.slot), set()).add(fact.value)
        self._entities = {fact.entity for fact in facts}
        self._records = list(all_records(store))
        self._statements = [statement_of(record) for record in self._records if is_statement(record)]
        self._targets = {each.id: each for each in self._statements if self._is_target(each)}
        self._sessions = {request.session, *(each.session for each in self._targets.values())}
        self._personal = any(fact.personal for fact in facts)
        # Who is to be forgotten, with what was said of them. An employer or a town is only a value.
        roles = set(lexicon.role_slots.values())
        self._names = {
            name
            for fact in facts
            if fact.slot in roles
            for name in _CALLED.findall(fact.value) or [fact.value] * fact.names
        }
        values = {fact.value for fact in facts} | {each.claim.value for each in self._targets.values()}
        values |= self._names | {
            name for each in self._statements for name, entity in each.resolved.links if entity in self._names
        }
        cues = {cue for _, slot in self._values for cue in (slot, *lexicon.slot(slot).asked)} - STOP_WORDS
        self.copies = Copies(
            values,
            {fact.value for fact in facts if fact.personal in _CODES},
            {terms[0] for terms in map(phrase, cues) if len(terms) == 1},
        )
        # Whether the words themselves are to go, even from a note or an event that tells something else.
        self._by_name = bool(self._names) or self.copies.all.are_in(request.target)
        # The turns that were masked, by id.
        self.rewritten: dict[str, tuple[StoredTurn, str]] = {}

    def run(self) -> Erased:
        erasure = Erasure(self._store)
        self._mask_turns(erasure)
        gone = {each.id for each in self._statements if self._goes(each)}
        gone |= {each.id for each in self._statements if each.implied_by in gone}
        erased = [each for each in self._statements if each.id in gone]
        places = {(each.turn, each.claim.span, each.slot): False for each in self._statements}
        places |= {(each.turn, each.claim.span, each.slot): True for each in erased}
        kept = {row for each in self._statements if each.id not in gone for row in each.rows}
        facts = {(each.entity, each.relation, each.value.casefold()) for each in erased}

        def goes(entry: Entry) -> bool:
            if (found := self._row_goes(entry, places, kept)) and entry[RELATION] != SAME:
                facts.add((entry[ENTITY], entry[RELATION], entry[VALUE].casefold()))
            return found

        erasure.change_rows(lambda entry: None if goes(entry) else entry)
        erasure.apply(self._transaction)
        self._rewrite_records(gone)
        return Erased(sum(all(fact) for fact in facts), len(erasure.rows), len(self.rewritten), len(gone))

    def _mask_turns(self, erasure: Erasure) -> None:
        by_turn: dict[str, list[Statement]] = {}
        for statement in self._statements:
            by_turn.setdefault(statement.turn, []).append(statement)
        # Whether each session's last user turn told the fact or asked to forget it.
        told: dict[str, bool] = {}
        for stored in all_turns(self._store):
            turn, statements = stored.turn, by_turn.get(stored.turn.id, [])
            echoes = asks = stored.number == self._request.turn
            if turn.role == "user":
                told[turn.session] = asks or any(each.id in self._targets for each in statements)
                if (turn.at.micros, stored.number, 0) > self._said_by:
                    continue
            else:
                echoes = told.get(turn.session, False)
            text = masked(turn.text, self._spans(stored, statements, echoes=echoes))
            spellings = self.copies.distinctive if text == turn.text else self.copies.all
            metadata = spellings.mask(dict(turn.metadata))
            if (text, metadata) != (turn.text, turn.metadata):
                self.rewritten[turn.id] = stored, text
                erasure.change_turn(stored, replace(turn, text=text, metadata=metadata))

    def _is_later(self, statement: Statement) -> bool:
        return statement.role == "user" and statement.order[:3] > self._said_by

    def _is_target(self, statement: Statement) -> bool:
        return not self._is_later(statement) and self._is_a_fact(
            statement.entity, statement.slot, statement.value, statement.claim.steps
        )

    def _is_a_fact(self, entity: str, slot: str, value: str, steps: tuple[str, ...] = ()) -> bool:
        values = self._values.get((entity, slot), set())
        return value in values or any(
            alike(each, value) or (bool(steps) and each.startswith(f"{value}: ")) for each in values
        )

    def _is_about_the_forgotten(self, statement: Statement) -> bool:
        others = statement.role == "user" and statement.speaker != self._request.speaker
        return statement.entity in self._names and not others and not self._is_later(statement)

    def _stands_apart(self, statement: Statement) -> bool:
        """Whether it is another fact that only shares a word, as a sister may live in the same town."""
        if self._is_later(statement):
            return True
        if statement.id in self._targets or statement.implied_by or self._is_about_the_forgotten(statement):
            return False
        value, own = statement.claim.value, statement.entity in self._entities
        if self.copies.identifying.are_in(value) and (own or statement.role != "user"):
            return False
        if statement.is_told or (own and statement.hearsay):
            return statement.role == "user" and not self._by_name and not any(self.copies.in_context(value))
        return True

    def _spans(
        self, stored: StoredTurn, statements: list[Statement], *, echoes: bool
    ) -> list[tuple[int, int]]:
        text, spans = stored.turn.text, []
        apart = [each for each in statements if self._stands_apart(each)]
        for target in (each for each in statements if each.id in self._targets):
            start, end = span = target.claim.span
            shared = [each for each in apart if each.claim.span.start < end and start < each.claim.span.end]
            # An address's town is part of it. Where a clause states two facts, only this one's words go.
            parts = {each.id for each in shared if within(each.claim.value, target.claim.value)}
            apart = [each for each in apart if each.id not in parts] if parts else apart
            spans += (len(shared) > len(parts) and self.copies.all.spans(text, start, end)) or [span]
        theirs = [
            each.claim.span
            for each in apart
            if self.copies.all.are_in(
                each.claim.value, each.claim.subject.name, *(w.words for w in each.claim.when)
            )
        ]
        copies = self.copies.all.spans(text) if echoes else self._copies_in(stored.turn)
        return spans + [copy for copy in copies if not any(start <= copy[0] < end for start, end in theirs)]

    def _copies_in(self, turn: Turn) -> list[tuple[int, int]]:
        if turn.role == "user" and (turn.speaker or turn.role) != self._request.speaker:
            return self.copies.identifying.spans(turn.text)
        spans = [*self.copies.distinctive.spans(turn.text), *self.copies.in_context(turn.text)]
        near = turn.role == "agent" or self._personal or turn.session in self._sessions
        return spans + (self.copies.words.spans(turn.text) if near and turn.role != "user" else [])

    def _goes(self, statement: Statement) -> bool:
        if statement.id in self._targets or self._is_about_the_forgotten(statement):
            return True
        if statement.turn not in self.rewritten:
            return False
        stored, text = self.rewritten[statement.turn]
        before, after = (each[slice(*statement.claim.span)].casefold() for each in (stored.turn.text, text))
        if before == after:
            return False
        words = [
            each.casefold()
            for each in (statement.claim.value, statement.claim.subject.name, *statement.claim.steps)
            if each
        ]
        lost = any(each in before and each not in after for each in words) or not after.strip(MASK)
        return lost or (not self._stands_apart(statement) and self.copies.all.are_in(encode(statement.claim)))

    def _row_goes(self, entry: Entry, places: dict[Any, bool], kept: set[str]) -> bool:
        slot, source = Filed.under(entry[RELATION]).slot, cited(entry[EVIDENCE])
        if source is None:
            if entry[RELATION] == SAME:
                return entry[VALUE] in self._names
            return self._is_a_fact(entry[ENTITY], slot, entry[VALUE]) or (
                entry[ENTITY] in self._entities
                and self.copies.identifying.are_in(entry[VALUE], entry[EVIDENCE])
            )
        goes = places.get((*source, slot))
        if goes is None:
            # An earlier extractor filed it, and it was withdrawn since.
            return source[0] in self.rewritten and self.copies.all.are_in(entry[ENTITY], entry[VALUE])
        return goes and address(entry).hex() not in kept

    def _rewrite_records(self, gone: set[str]) -> None:
        writer = self._transaction.decisions(self._store.scope)
        for record in self._records:
            if record.id in gone:
                writer.remove(record.id)
            elif (body := self._cleaned(record, gone)) != record.body:
                writer.put(record._replace(body=body))
        reader = self._store.backend.decisions(self._store.tenant, self._store.scope)
        for job in reader.jobs_for([stored.number for stored, _ in self.rewritten.values()]):
            if job.claims is not None and writer.finish(job.turn):
                writer.enqueue([job._replace(claims=encode(self.copies.all.mask(json.loads(job.claims))))], 0)

    def _cleaned(self, record: Record, gone: set[str]) -> str:
        if not is_statement(record):
            request = Request.of(record)
            return request._replace(target=self.copies.all.mask(request.target)).record(record.known).body
        statement = outlasting(statement_of(record), gone)
        if statement.turn in self.rewritten:
            text, claim = self.rewritten[statement.turn][1], statement.claim

            def mask(words: str) -> str:
                return words if words in text[slice(*claim.span)] else str(self.copies.all.mask(words))

            when = tuple(replace(each, words=mask(each.words)) for each in claim.when)
            statement = replace(statement, claim=replace(claim, detail=mask(claim.detail), when=when))
        return encode(statement)
