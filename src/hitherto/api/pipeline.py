"""The facts that conversations give: reading them, explaining them, and the queue that makes them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from hitherto.api.core import Core
from hitherto.errors import InvalidInput, NotFound, shown
from hitherto.memory.outcomes import ForgetRequest, Processed
from hitherto.memory.settings import ExtractorSpec
from hitherto.model.fact import Fact
from hitherto.model.instant import Instant, When
from hitherto.model.keys import fold
from hitherto.retrieval.context import estimate_tokens
from hitherto.retrieval.facts.beliefs import Beliefs, Believed
from hitherto.retrieval.facts.profile import Profile, profile
from hitherto.store.handle import COMMON_SCOPE, Store, moment
from hitherto.store.turn_fields import read_session

if TYPE_CHECKING:
    from hitherto.memory.explanation import Explanation
    from hitherto.memory.statement import Statement


class Pipeline(Core):
    def facts(
        self,
        entity: str | None = None,
        *,
        as_of: When | None = None,
        as_known: When | None = None,
        all: bool = False,
    ) -> Believed:
        """The facts that held at `as_of`, as known at `as_known`, whether they were said, added or imported.

        With `all`, also those that had ended or were planned, and hearsay. Each has its `status`.
        """
        view = self._beliefs(as_of, as_known)
        found = view.every(None if entity is None else view.meant_by(fold(entity, "entity")))
        facts = view.quoted([fact for fact in found if all or fact.status == "current"])
        return Believed(facts, view.as_of, view.as_known)

    def profile(
        self,
        budget: int = 300,
        *,
        entity: str = "user",
        as_of: When | None = None,
        as_known: When | None = None,
        count: Callable[[str], int] = estimate_tokens,
    ) -> Profile:
        """Text for a prompt that has no query yet: the pinned facts, then the most salient that fit."""
        view = self._beliefs(as_of, as_known)
        decay = self._conversations.settings.reading.decay
        return profile(view, view.meant_by(fold(entity, "entity")), decay, budget, count)

    def explain(
        self, fact: Fact | str, *, as_of: When | None = None, as_known: When | None = None
    ) -> Explanation:
        """Show where a fact came from. Give the fact, the id of one of its rows, or words that find it."""
        from hitherto.memory import explaining

        view, wanted = self._beliefs(as_of, as_known), fact.id if isinstance(fact, Fact) else fact
        if not isinstance(wanted, str):
            raise InvalidInput(f"Give a fact, its id or words that find it, not {shown(fact)}.", "bad_id")
        reading = self._conversations.settings.reading
        if explaining.ROW_ID.fullmatch(wanted):
            found = explaining.fact_with_row(view, wanted)
        else:
            from hitherto.retrieval.facts.finding import best_fact

            if (best := best_fact(view, reading, wanted)) is None:
                raise NotFound(
                    f"No fact matches {shown(wanted)}. db.facts() or `hitherto facts` lists them.",
                    "no_such_fact",
                )
            found = best
        return explaining.explain(
            view, found, reading.decay(found, reading.lexicon.slot(found.slot).decay, view.as_of)
        )

    def decisions(self, session: str | int | None = None) -> Iterator[Statement]:
        """The decision record of each claim, as it stands now: the claim, and what each stage made of it."""
        from hitherto.memory.explaining import decisions

        return decisions(self._store, None if session is None else read_session(session))

    def process(self, limit: int | None = None, *, retry: bool = False) -> Processed:
        """Make the facts and vectors of the turns that wait, or of `limit` of them. Workers may share this.

        On the store itself it serves all scopes. With `retry`, turns that failed too often are tried too.
        """
        if limit is not None and (isinstance(limit, bool) or not isinstance(limit, int) or limit < 0):
            raise InvalidInput(f"limit must be a whole number, not {shown(limit)}.", "bad_limit")
        return self._conversations.process(self._stores(), limit, retry=retry)

    def reprocess(self, extractor: ExtractorSpec = None, *, session: str | int | None = None) -> Processed:
        """Read stored turns again, with `extractor` or the store's own. No `as_known` answer changes."""
        name = None if session is None else read_session(session)
        return self._conversations.reprocess(self._stores(), extractor, name)

    def forget_requests(self) -> list[ForgetRequest]:
        """The requests to forget that wait for `confirm_forget`, each with the facts that it may mean."""
        return self._conversations.work(self._store).forgetting.pending()

    def confirm_forget(
        self, request: ForgetRequest | str, facts: Iterable[Fact | str] | None = None
    ) -> ForgetRequest:
        """Erase all of a pending request's candidates, or those given. An empty list declines it."""
        chosen = [facts] if isinstance(facts, Fact | str) else facts
        ids = None if chosen is None else [each.id if isinstance(each, Fact) else each for each in chosen]
        id_ = request.id if isinstance(request, ForgetRequest) else str(request)
        return self._conversations.work(self._store).forgetting.confirm(id_, ids)

    def _beliefs(self, as_of: When | None, as_known: When | None) -> Beliefs:
        store = self._store
        pinned = store.pin(as_known)
        now = (
            Instant(max(store.clock(), store.log.latest_stamp())) if as_of is None else moment(as_of, "as_of")
        )
        return Beliefs(store, self._conversations.settings.reading.lexicon, now, pinned)

    def _stores(self) -> list[Store]:
        store = self._store
        return (
            list(map(self._store_in, store.backend.scopes(store.tenant)))
            if store.scope == COMMON_SCOPE
            else [store]
        )
