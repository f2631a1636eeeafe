"""What makes a turn a likely answer whatever the topic. These signals propose nothing."""

import numpy as np

from hitherto.retrieval.columns import Mask
from hitherto.retrieval.corpus import Corpus
from hitherto.retrieval.query import Query
from hitherto.retrieval.signals import Signal
from hitherto.text.terms import term

_USUAL_WORDS = 60
_WORDS_OF_TIME = """
    ago last next recently since today tomorrow tonight yesterday week weekend month year
    monday tuesday wednesday thursday friday saturday sunday
"""
_TIME_TERMS = tuple(map(term, _WORDS_OF_TIME.split()))


def priors(corpus: Corpus, query: Query) -> dict[str, Signal]:
    signals = {}
    if query.speakers or query.role == "user":
        length = np.log((corpus.words + 1) / _USUAL_WORDS)
        # People tell their news first, in more words than a courtesy takes and fewer than a pasted text.
        signals["opening"] = Signal((corpus.previous[:-1] == corpus.size) * 1.0)
        signals["short"] = Signal(np.maximum(-length, 0))
        signals["long"] = Signal(length.clip(0, 2))
    if query.asks_when:
        signals["dated"] = Signal(corpus.holding(_TIME_TERMS) * 1.0)
    return signals


def wanted_speaker(corpus: Corpus, query: Query) -> Mask:
    """The turns by the one whose words the query is after."""
    if query.speakers:
        return corpus.where("speaker", lambda labels: map(labels.speakers.of.get, query.speakers))
    return corpus.where("role", lambda labels: [labels.roles.of.get(query.role or "")])
