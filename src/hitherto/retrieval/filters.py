"""Which turns a recall may return. Filters apply before the cut, so they never starve a result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from hitherto.retrieval.columns import Mask
from hitherto.retrieval.corpus import Corpus
from hitherto.retrieval.index import Labels
from hitherto.retrieval.passages import Passages


@dataclass(frozen=True, slots=True)
class Filters:
    """Each list is of alternatives, and None lets all pass. `since` is included and `until` is not."""

    sessions: Sequence[str] | None = None
    speakers: Sequence[str] | None = None
    roles: Sequence[str] | None = None
    metadata: Mapping[str, Sequence[object]] = field(default_factory=dict)
    since: int | None = None
    until: int | None = None

    @property
    def narrow(self) -> bool:
        return self != Filters()

    def allowed(self, corpus: Corpus, as_of: int, passages: Passages) -> Mask:
        at = corpus.column("at")
        # Whatever its stated time, a turn had been said by the time it was stored.
        allowed = passages.among(corpus, np.minimum(at, corpus.column("known")) <= as_of)
        if self.since is not None:
            allowed &= at >= self.since
        if self.until is not None:
            allowed &= at < self.until
        if (sessions := self.sessions) is not None:
            allowed &= corpus.where("session", lambda labels: map(labels.sessions.of.get, sessions))
        if (speakers := self.speakers) is not None:
            allowed &= corpus.where("speaker", lambda labels: map(labels.speakers.of.get, speakers))
        if (roles := self.roles) is not None:
            allowed &= corpus.where("role", lambda labels: map(labels.roles.of.get, roles))
        for key, values in self.metadata.items():
            allowed &= corpus.where("metadata", partial(_maps_with, key, values))
        return allowed


def _maps_with(key: str, values: Sequence[object], labels: Labels) -> list[int]:
    return [code for value in values for code in labels.metadata_with(key, value)]
