"""Writing and reading assertions."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal

from hitherto.api.core import Core
from hitherto.errors import InvalidInput
from hitherto.model.assertion import Assertion
from hitherto.model.instant import Instant, When
from hitherto.model.keys import fold
from hitherto.model.row import Row
from hitherto.model.schema import subject_for
from hitherto.store import listing, mistakes, reading, writing
from hitherto.store.answers import Answer, Timeline
from hitherto.store.listing import Listing
from hitherto.store.mistakes import Amended
from hitherto.store.receipt import Receipt, raise_reason


class Facts(Core):
    def add(
        self,
        rows: Iterable[Mapping[str, Any] | Assertion | Row],
        *,
        known: When | None = None,
        replay: bool = False,
    ) -> Receipt:
        """File rows as one write. A bad row is refused with a reason, and the rest are written.

        `known` gives all rows the date on which they were received. `replay` writes each at its own
        `known`, else at its start. Either needs those dates to lie after the tenant's last write.
        """
        return writing.write(self._store, rows, known=known, replay=replay)

    def declare(
        self,
        relation: str,
        *,
        cardinality: Literal["one", "many", ""] | None = None,
        domain: str | None = None,
        range: str | None = None,
    ) -> Receipt:
        """Say how many values a relation holds at a time, or what types it links. "" lifts a declaration."""
        declared = _given(cardinality=cardinality, domain=domain, range=range)
        if not declared or not (relation := fold(relation, "relation")):
            raise InvalidInput(
                "Name a relation, and give its cardinality, domain or range.", "bad_declaration"
            )
        rows = [
            {"entity": subject_for(relation), "relation": kind, "value": declared[kind]} for kind in declared
        ]
        return writing.write(self._store, rows, on_refused=raise_reason)

    def withdraw(self, id: str) -> Amended:
        """Note that a row was never true. Reads as known before the note still see it."""
        return self._relinked(mistakes.withdraw(self._store, id), id)

    def restore(self, id: str) -> Amended:
        """Undo a withdrawal."""
        return self._relinked(mistakes.restore(self._store, id), id)

    def _relinked(self, receipt: Amended, id: str) -> Amended:
        """If the row links two names, the facts that were filed through it follow."""
        stamp = self._conversations.work(self._store).relink(id) if receipt.recorded else None
        return receipt if stamp is None else replace(receipt, known=Instant(stamp))

    def correct(self, id: str, **changes: Any) -> Amended:
        """Withdraw a row and file it again with some fields changed, in one write."""
        return mistakes.correct(self._store, id, changes)

    def end(
        self,
        entity: str,
        relation: str,
        value: str,
        *,
        until: When | None = None,
        through: When | None = None,
        source: str | None = None,
        evidence: str | None = None,
    ) -> Receipt:
        """Close the terms of a value that hold just before the end, which is now unless given."""
        ending = _given(until=until, through=through, source=source, evidence=evidence)
        return mistakes.end(self._store, entity, relation, value, ending)

    def resolve(
        self,
        entity: str,
        relation: str,
        *,
        as_of: When | None = None,
        as_known: When | None = None,
        direction: Literal["out", "in"] = "out",
        merge: bool = True,
    ) -> Answer:
        """What was so at `as_of`, as the store knew it at `as_known`. With "in", who points at `entity`.

        Names that `same` links are read as one entity, here and in every other read, unless `merge` is off.
        """
        return reading.resolve(self._store, entity, relation, direction, as_of, as_known, merge)

    def history(
        self,
        entity: str,
        relation: str,
        *,
        as_known: When | None = None,
        direction: Literal["out", "in"] = "out",
        merge: bool = True,
    ) -> Timeline:
        """Every interval in which the pair held a value. A superseded one ends where the next starts."""
        return reading.history(self._store, entity, relation, direction, as_known, merge)

    def touch(self, entity: str, *, as_known: When | None = None, merge: bool = True) -> Timeline:
        """Every interval into or out of an entity, of any relation."""
        return reading.touch(self._store, entity, as_known, merge)

    def during(
        self,
        entity: str,
        relation: str,
        start: When,
        through: When | None = None,
        *,
        until: When | None = None,
        as_known: When | None = None,
        direction: Literal["out", "in"] = "out",
        merge: bool = True,
    ) -> Timeline:
        """The intervals that overlap a period: from `start` to its end, or just `start`'s year or month."""
        period = reading.period(start, through, until)
        return reading.during(self._store, entity, relation, direction, period, as_known, merge)

    def log(
        self,
        entity: str | None = None,
        relation: str | None = None,
        value: str | None = None,
        *,
        as_known: When | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> Listing:
        """The raw rows and notes, in the order of writing."""
        return listing.listing(self._store, listing.by_keys(entity, relation, value), as_known, limit, cursor)

    def search(
        self,
        text: str,
        *,
        relation: str | None = None,
        as_known: When | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> Listing:
        """The raw rows in which each word of `text` starts a word of some field. No text is search syntax."""
        return listing.listing(self._store, listing.by_words(text, relation), as_known, limit, cursor)


def _given(**arguments: object) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}
