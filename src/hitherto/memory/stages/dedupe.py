"""Dedupe: which earlier statement this one repeats. It is still filed, at its own time, in one spelling."""

from collections.abc import Sequence

from hitherto.memory.stages.values import alike, stems
from hitherto.memory.statement import Deduped, Statement
from hitherto.memory.vocabulary import Vocabulary


def dedupe(statement: Statement, others: Sequence[Statement], vocabulary: Vocabulary) -> Deduped:
    own = statement.resolved.value
    same = [other for other in others if other.slot == statement.slot and alike(own, other.resolved.value)]
    if not own or not same:
        return Deduped(own, why="no other statement has this value")
    earlier = [other for other in same if other.order < statement.order]
    # What was said last before it comes first, since a short name most likely means that.
    spellings = [other.value for other in reversed(earlier)]
    spellings += (other.resolved.value for other in same[len(earlier) :])
    fullest = next((each for each in spellings if len(stems(each)) > len(stems(own))), None)
    value = fullest or next((each for each in spellings[: len(earlier)] if stems(each) == stems(own)), own)
    before = next((other for other in reversed(earlier) if other.turn != statement.turn), None)
    if before and not (before.is_end or statement.is_end) and before.relation == statement.relation:
        return Deduped(value, before.id, "it repeats an earlier statement, and is more evidence for it")
    return Deduped(value, why="the value is spelled as in other statements, but this one is no repeat")
