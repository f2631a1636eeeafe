"""Remembering and recalling conversations."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeAlias

from hitherto.api.core import Core
from hitherto.memory.remember import Call, Remembered
from hitherto.model.instant import When
from hitherto.model.turn import Turn
from hitherto.providers.models import EmbedderSpec, RerankerSpec, reranker_for
from hitherto.retrieval.results import Recall
from hitherto.store.handle import known_bound, moment
from hitherto.store.turn_fields import read_session
from hitherto.store.turns import list_turns

OneOrMore: TypeAlias = str | Iterable[str] | None


@dataclass(frozen=True)
class Reembedded:
    embedder: str
    embedded: int

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class Conversations(Core):
    def remember(
        self,
        messages: Iterable[Any] | Mapping[str, Any] | str,
        *,
        session: str | int = "default",
        at: When | None = None,
        metadata: Mapping[str, Any] | None = None,
        wait: bool = True,
    ) -> Remembered:
        """Store chat messages as one write, then derive their facts and embed them.

        Sending a transcript again adds what is new. `at` and `metadata` serve the messages that have none of
        their own. Without `wait`, no model is called: `process` does the rest.
        """
        return self._conversations.remember(self._store, Call(messages, session, at, metadata, wait))

    def recall(
        self,
        query: str,
        k: int = 10,
        *,
        now: When | None = None,
        as_of: When | None = None,
        as_known: When | None = None,
        by: Literal["turn", "session"] = "turn",
        session: OneOrMore | int = None,
        speaker: OneOrMore = None,
        role: OneOrMore = None,
        metadata: Mapping[str, Any] | None = None,
        since: When | None = None,
        until: When | None = None,
        scopes: OneOrMore = None,
        reranker: RerankerSpec = None,
        weights: Mapping[str, float] | None = None,
    ) -> Recall:
        """Find the `k` turns and facts that bear most on a query, or the best turn of the `k` best sessions.

        Time words in the query are read against `now`. Only turns said by `as_of` and stored by `as_known`
        are seen, and the filters apply before the cut to `k`.
        """
        # Here, so that numpy is loaded only by those who recall.
        from hitherto.retrieval import request
        from hitherto.retrieval.signals import weights_with

        checked = request.Request(
            query=request.read_query_text(query),
            k=request.read_k(k),
            by_session=request.read_by_session(by),
            scopes=request.read_scopes(scopes, self._store.scope),
            filters=request.read_filters(session, speaker, role, metadata, since, until),
            now=request.read_now(now),
            as_of=None if as_of is None else moment(as_of, "as_of"),
            as_known=known_bound(as_known),
            reranker=reranker_for(reranker),
            weights=weights_with(weights),
        )
        return self._conversations.recall(self._store, checked)

    def turns(self, session: str | int | None = None, *, as_known: When | None = None) -> Iterator[Turn]:
        """The turns of the scope, or of one session, in the order in which they were stored."""
        name = None if session is None else read_session(session)
        return list_turns(self._store, self._store.pin(as_known), name)

    def reembed(
        self, embedder: EmbedderSpec = None, *, on_progress: Callable[[int, int], None] | None = None
    ) -> Reembedded:
        """Give all the tenant's turns vectors from `embedder`, or from the one that it was opened with.

        The old vectors serve until the new ones are complete, and a run that was stopped goes on from
        there. `on_progress` gets the turns done and the turns to do.
        """
        return Reembedded(*self._conversations.reembed(embedder, on_progress or (lambda done, total: None)))
