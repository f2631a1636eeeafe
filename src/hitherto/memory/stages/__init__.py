"""The stages between a claim and a ranked fact. Each is one function over plain values.

A write stage gets a statement, the stored statements that may bear on it in the order in which they were
said, and the vocabulary. It must depend on nothing else: it is run again whenever a neighbour arrives, and
that is why conversations give the same facts in any order.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeAlias, TypeVar

from hitherto.errors import InvalidInput, shown
from hitherto.memory.stages.anchor import anchor
from hitherto.memory.stages.arbitrate import arbitrate
from hitherto.memory.stages.dedupe import dedupe
from hitherto.memory.stages.resolve import resolve
from hitherto.memory.statement import Anchored, Deduped, Resolved, Ruling, Statement, Term
from hitherto.memory.vocabulary import Vocabulary
from hitherto.retrieval.facts.decay import Decay, decay
from hitherto.retrieval.facts.rank import Candidate, Rank, rank

__all__ = [
    "Anchored", "Candidate", "Deduped", "Resolved", "Ruling", "Statement", "Term",
    "anchor", "arbitrate", "decay", "dedupe", "rank", "resolve",
]  # fmt: skip

_Decision = TypeVar("_Decision")
Stage: TypeAlias = Callable[[Statement, Sequence[Statement], Vocabulary], _Decision]


@dataclass(frozen=True)
class Stages:
    resolve: Stage[Resolved] = resolve
    anchor: Stage[Anchored] = anchor
    dedupe: Stage[Deduped] = dedupe
    arbitrate: Stage[Ruling] = arbitrate
    decay: Decay = decay
    rank: Rank = rank


def stages_with(replaced: Mapping[str, Callable[..., Any]] | None) -> Stages:
    names = [field.name for field in fields(Stages)]
    if not isinstance(replaced, Mapping | None):
        raise InvalidInput(f"stages must map names to functions, not {shown(replaced)}.", "bad_stage")
    for name, function in (replaced or {}).items():
        if name not in names or not callable(function):
            raise InvalidInput(
                f"Can't use {shown(function)} as the stage {shown(name)}. Give a function for any of: "
                f"{', '.join(names)}. An extractor is given as extractor=.",
                "bad_stage",
            )
    return Stages(**replaced or {})
