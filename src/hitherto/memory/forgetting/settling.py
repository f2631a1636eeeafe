"""Carries out the requests to forget that are due, or leaves them pending, and takes the answer to those."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from hitherto.errors import InvalidInput, NotFound, shown
from hitherto.memory.forgetting.candidates import Meant, meant_by
from hitherto.memory.forgetting.erasing import Erasing
from hitherto.memory.forgetting.requests import DUE, PENDING, STANDING, Place, Request
from hitherto.memory.forgetting.scrubbing import scrub
from hitherto.memory.outcomes import ForgetRequest, Status
from hitherto.memory.settings import Settings
from hitherto.model.fact import Fact
from hitherto.model.instant import END_OF_TIME, UNKNOWN, Instant
from hitherto.retrieval.facts.beliefs import Beliefs
from hitherto.store.erasure import OnHold
from hitherto.store.handle import Store, Write

_EARLIER_TURNS = 8


class Forgetting:
    """`embed_again` is given the numbers of the turns that were masked."""

    def __init__(self, store: Store, settings: Settings, embed_again: Callable[[list[int]], None]) -> None:
        self._store, self._settings, self._embed_again = store, settings, embed_again
        self._records = store.backend.decisions(store.tenant, store.scope)

    def settle_due(self) -> list[ForgetRequest]:
        due = sorted(self._records.under(DUE), key=lambda record: (record.said, record.turn))
        return list(filter(None, (self._settle(record.id) for record in due)))

    def pending(self) -> list[ForgetRequest]:
        requests = sorted(map(Request.of, self._records.under(PENDING)), key=lambda request: request.said)
        return [
            replace(self._view(each, "pending"), candidates=tuple(self._meant(each).facts))
            for each in requests
        ]

    def confirm(self, id_: str, chosen: Iterable[str] | None) -> ForgetRequest:
        with self._store.write() as current:
            request = self._stored(id_, PENDING)
            if request is None:
                raise NotFound(
                    f"No request to forget with the id {shown(id_)} is pending. db.forget_requests() or "
                    "`hitherto requests` lists them.",
                    "no_such_request",
                )
            facts = _chosen(self._meant(request).facts, chosen)
            if not facts:
                return self._keep(current, request, frozenset(), "declined")
            done, turns = self._erase(current, request, facts, (END_OF_TIME, 0, 0), stands=False)
        return self._finished(done, turns)

    def _settle(self, id_: str) -> ForgetRequest | None:
        with self._store.write() as current:
            request = self._stored(id_, DUE)
            if request is None:
                return None
            meant = self._meant(request)
            if not meant.facts:
                unmatched = self._keep(current, request, frozenset([STANDING]), "unmatched")
                return unmatched if request.sure and STANDING not in request.keys else None
            if not (request.sure and meant.clear) or self._settings.forget == "ask":
                pending = self._keep(current, request, frozenset([STANDING, PENDING]), "pending")
                return replace(pending, candidates=tuple(meant.facts))
            try:
                done, turns = self._erase(
                    current, request, meant.facts, request.place, stands=not meant.by_value
                )
            except OnHold:
                # Nothing was changed yet. It can be confirmed once the hold is lifted.
                held = self._keep(current, request, frozenset([STANDING, PENDING]), "held")
                return replace(held, candidates=tuple(meant.facts))
        return self._finished(done, turns)

    def _stored(self, id_: str, state: int) -> Request | None:
        return next((Request.of(record) for record in self._records.get([id_]) if state in record.keys), None)

    def _meant(self, request: Request) -> Meant:
        store = self._store
        earlier = store.backend.turns(store.tenant, store.scope).before(
            request.session, request.turn, _EARLIER_TURNS
        )
        own = [each.turn.id for each in earlier if (each.turn.speaker or each.turn.role) == request.speaker]
        beliefs = Beliefs(store, self._settings.reading.lexicon, Instant(request.said), store.pin(None))
        return meant_by(request, beliefs, own[-1] if own else None)

    def _erase(
        self, current: Write, request: Request, facts: Sequence[Fact], said_by: Place, *, stands: bool
    ) -> tuple[ForgetRequest, list[int]]:
        lexicon = self._settings.reading.lexicon
        erasing = Erasing(self._store, current.transaction, lexicon, facts, request, said_by)
        erased = erasing.run()
        since = max(request.erased_since or UNKNOWN, *(fact.at.micros for fact in facts))
        slots = sorted({*request.erased_slots, *(fact.slot for fact in facts)})
        target = erasing.copies.all.mask(request.target)
        request = request._replace(target=target, erased_since=since, erased_slots=slots)
        done = self._keep(current, request, frozenset([STANDING] if stands else []), "done")
        return replace(done, erased=erased), [stored.number for stored, _ in erasing.rewritten.values()]

    def _finished(self, done: ForgetRequest, turns: list[int]) -> ForgetRequest:
        self._embed_again(turns)
        return replace(done, erased=replace(done.erased, scrubbed=not scrub(self._store.backend)))

    def _keep(
        self, current: Write, request: Request, states: frozenset[int], status: Status
    ) -> ForgetRequest:
        transaction = current.transaction
        transaction.decisions(self._store.scope).put(
            request._replace(keys=states).record(transaction.latest_stamp)
        )
        transaction.commit(transaction.latest_stamp)
        return self._view(request, status)

    def _view(self, request: Request, status: Status) -> ForgetRequest:
        return ForgetRequest(request.id, status, request.target, request.session, self._store.scope)


def _chosen(candidates: list[Fact], ids: Iterable[str] | None) -> list[Fact]:
    if ids is None:
        return candidates
    by_id = {fact.id: fact for fact in candidates}
    wanted = [ids] if isinstance(ids, str) else list(ids)
    if unknown := [id_ for id_ in wanted if id_ not in by_id]:
        raise InvalidInput(f"{shown(unknown[0])} is not the id of one of the request's candidates.", "bad_id")
    return [by_id[id_] for id_ in wanted]
