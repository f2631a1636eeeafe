"""Erases facts with all that holds their words: spans of turns, copies, rows and decision records."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from hitherto.backends.base import Transaction
from hitherto.backends.decisions import Record
from hitherto.backends.turns import StoredTurn
from hitherto.memory.forgetting.requests import Place, Request
from hitherto.memory.outcomes import Erased
from hitherto.memory.records import encode, is_statement, statement_of
from hitherto.memory.stages.values import alike, within
from hitherto.memory.statement import Statement
from hitherto.model.entry import ENTITY, EVIDENCE, RELATION, VALUE, Entry, address
from hitherto.model.fact import SAME, Fact, Filed, cited
from hitherto.model.turn import MASK
from hitherto.store.erasure import Erasure, masked
from hitherto.store.handle import Store

_PAGE = 1000
_SHORTEST_COPY = 3
# A value with these in it, such as an address or a phone number, can only be the same thing elsewhere.
_UNIQUE = re.compile(r"\d.*\w{3}|\w{3}.*\d|\d{3}|@")
_PIECE = re.compile(r"\d|[^\W\d]+")


class _Spellings:
    """Finds some values in any text, whatever their case and the spaces or dashes within them."""

    def __init__(self, values: set[str]) -> None:
        pieces = (_PIECE.findall(value) for value in sorted(values, key=len, reverse=True))
        patterns = [r"\W{0,3}".join(each) for each in pieces if len("".join(each)) >= _SHORTEST_COPY]
        self._pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(patterns) or '(?!)'})(?![^\W_])", re.IGNORECASE)

    def spans(self, text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
        return [
            found.span() for found in self._pattern.finditer(text, start, len(text) if end is None else end)
        ]

    def are_in(self, *texts: str | None) -> bool:
        return any(text and self._pattern.search(text) for text in texts)

    def mask(self, value: Any) -> Any:
        """Any JSON value, with its texts masked."""
        if isinstance(value, str):
            return self._pattern.sub(lambda found: MASK * len(found[0]), value)
        if isinstance(value, dict):
            return {self.mask(name): self.mask(each) for name, each in value.items()}
        return list(map(self.mask, value)) if isinstance(value, list) else value


def _forms(value: str) -> set[str]:
    """A value, and for an address also its street, with and without the number."""
    if not _UNIQUE.search(value):
        return {value}
    street = next((part.strip() for part in value.split(",") if len(part.split()) > 2), value.split(",")[0])
    unnumbered = re.sub(r"^\d+\w? (?=[^\W\d]+ [^\W\d])", "", street)
    return {value, *(each for each in (street, unnumbered) if " " in each)}


class Erasing:
    """One erasure, in a transaction of its own. What a user said after `said_by` is theirs to say again."""

    def __init__(
        self, store: Store, transaction: Transaction, facts: Sequence[Fact], request: Request, said_by: Place
    ) -> None:
        self._store, self._transaction, self._facts = store, transaction, facts
        self._request, self._said_by = request, said_by
        self._records = list(self._all_records())
        self._statements = [statement_of(record) for record in self._records if is_statement(record)]
        self._targets = [each for each in self._statements if self._is_target(each)]
        values = {fact.value for fact in facts} | {each.claim.value for each in self._targets}
        self._names = {fact.value for fact in facts if fact.names}
        values |= {
            name for each in self._statements for name, entity in each.resolved.links if entity in self._names
        }
        forms = {form for value in values for form in _forms(value)}
        unique = {form for value in values if _UNIQUE.search(value) for form in _forms(value)}
        personal = {fact.value for fact in facts if fact.personal}
        self.spellings, self._unique = _Spellings(forms), _Spellings(unique)
        # A common word such as "vegan" is a copy only in the sessions where it was told or taken back.
        self._distinctive = _Spellings(unique | personal | {form for form in forms if not form.islower()})
        self._sessions = {request.session, *(each.session for each in self._targets)}
        # The turns that were masked, by id.
        self.rewritten: dict[str, tuple[StoredTurn, str]] = {}

    def run(self) -> Erased:
        erasure = Erasure(self._store, self._transaction)
        by_turn: dict[str, list[Statement]] = {}
        for statement in self._statements:
            by_turn.setdefault(statement.turn, []).append(statement)
        for stored in self._all_turns():
            text = (
                masked(stored.turn.text, spans)
                if (spans := self._spans(stored, by_turn.get(stored.turn.id, [])))
                else stored.turn.text
            )
            metadata = self._distinctive.mask(dict(stored.turn.metadata))
            if (text, metadata) != (stored.turn.text, stored.turn.metadata):
                self.rewritten[stored.turn.id] = stored, text
                erasure.rewrite(stored, text, metadata)
        gone = {each.id for each in self._statements if self._goes(each)}
        gone |= {each.id for each in self._statements if each.implied_by in gone}
        places = {(each.turn, each.claim.span, each.slot): False for each in self._statements}
        places |= {
            (each.turn, each.claim.span, each.slot): True for each in self._statements if each.id in gone
        }
        kept = {row for each in self._statements if each.id not in gone for row in each.rows}
        rows = erasure.delete_rows(lambda entry: self._row_goes(entry, places, kept))
        self._rewrite_records(gone)
        return Erased(len(self._facts), rows, len(self.rewritten), len(gone))

    def _is_target(self, statement: Statement) -> bool:
        spared = statement.role == "user" and statement.order[:3] > self._said_by
        return not spared and self._is_a_fact(
            statement.entity, statement.slot, statement.value, statement.claim.steps
        )

    def _is_a_fact(self, entity: str, slot: str, value: str, steps: tuple[str, ...] = ()) -> bool:
        return any(
            (fact.entity, fact.slot) == (entity, slot)
            and (alike(fact.value, value) or (bool(steps) and fact.value.startswith(f"{value}: ")))
            for fact in self._facts
        )

    def _stands_apart(self, statement: Statement) -> bool:
        """Whether it is another fact that only shares a word, as a sister may live in the same town."""
        if statement in self._targets or statement.is_told or statement.hearsay or statement.implied_by:
            return False
        return statement.entity not in self._names and not self._unique.are_in(statement.claim.value)

    def _spans(self, stored: StoredTurn, statements: list[Statement]) -> list[tuple[int, int]]:
        turn, spans = stored.turn, []
        if turn.role == "user" and (turn.at.micros, stored.number, 0) > self._said_by:
            return []
        apart = [each for each in statements if self._stands_apart(each)]
        for target in (each for each in statements if each in self._targets):
            start, end = span = target.claim.span
            shares = any(
                each.claim.span.start < end
                and start < each.claim.span.end
                and not within(each.claim.value, target.claim.value)
                for each in apart
            )
            # Where one clause states two facts, only this one's words go.
            spans += (shares and self.spellings.spans(turn.text, start, end)) or [span]
        near = turn.role == "agent" or stored.number == self._request.turn or turn.session in self._sessions
        theirs = [each.claim.span for each in apart if self.spellings.are_in(each.claim.value)]
        copies = (self.spellings if near else self._distinctive).spans(turn.text)
        spans += (copy for copy in copies if not any(start <= copy[0] < end for start, end in theirs))
        return spans + self._unique.spans(turn.text)

    def _goes(self, statement: Statement) -> bool:
        if statement in self._targets or (
            statement.entity in self._names
            and statement.order[:3] <= self._said_by
            and statement.entity != statement.speaker
        ):
            return True
        if statement.turn not in self.rewritten:
            return False
        stored, text = self.rewritten[statement.turn]
        before, after = (each[slice(*statement.claim.span)].casefold() for each in (stored.turn.text, text))
        words = [
            each.casefold()
            for each in (statement.claim.value, statement.claim.subject.name, *statement.claim.steps)
            if each
        ]
        lost = any(each in before and each not in after for each in words) or not after.strip(MASK)
        return lost or (not self._stands_apart(statement) and self.spellings.are_in(encode(statement.claim)))

    def _row_goes(self, entry: Entry, places: dict[Any, bool], kept: set[str]) -> bool:
        slot, source = Filed.under(entry[RELATION]).slot, cited(entry[EVIDENCE])
        if source is None:
            if entry[RELATION] == SAME:
                return entry[VALUE] in self._names
            texts = entry[ENTITY], entry[VALUE], entry[EVIDENCE]
            return self._is_a_fact(entry[ENTITY], slot, entry[VALUE]) or self._unique.are_in(*texts)
        goes = places.get((*source, slot))
        if goes is None:
            # An earlier extractor filed it, and it was withdrawn since.
            return source[0] in self.rewritten and self.spellings.are_in(entry[ENTITY], entry[VALUE])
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
                writer.enqueue([job._replace(claims=encode(self.spellings.mask(json.loads(job.claims))))], 0)

    def _cleaned(self, record: Record, gone: set[str]) -> str:
        if not is_statement(record):
            request = Request.of(record)
            return request._replace(target=self.spellings.mask(request.target)).record(record.known).body
        statement = statement_of(record)
        if statement.ruling.ended_by in gone:
            # It stays ended, though what ended it is gone.
            statement = replace(statement, ends_by=statement.ruling.ends)
        if statement.turn in self.rewritten:
            mask, claim = self.spellings.mask, statement.claim
            when = tuple(replace(each, words=mask(each.words)) for each in claim.when)
            statement = replace(statement, claim=replace(claim, detail=mask(claim.detail), when=when))
        return encode(statement)

    def _all_records(self) -> Iterator[Record]:
        reader, after = self._store.backend.decisions(self._store.tenant, self._store.scope), ""
        while page := reader.page(after, _PAGE):
            yield from page
            after = page[-1].id

    def _all_turns(self) -> Iterator[StoredTurn]:
        reader, after = self._store.backend.turns(self._store.tenant, self._store.scope), 0
        while page := reader.page(after, _PAGE):
            yield from page
            after = page[-1].number
