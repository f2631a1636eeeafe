"""Arbitrate: for how long a statement holds, judged by slot, cardinality and anchored time.

The store does most of it: in a slot of one value, the latest start wins. This stage adds what the store
can't see: the end that another statement gives, and that a later word outranks a vague or backdated start.
"""

from collections.abc import Sequence

from hitherto.memory.claims import Kind
from hitherto.memory.stages.closing import as_end, closes, is_habit, outlived
from hitherto.memory.stages.values import alike, within
from hitherto.memory.statement import Action, Ruling, Statement, Term
from hitherto.memory.vocabulary import Value, Vocabulary
from hitherto.model.calendar import DAY
from hitherto.model.instant import UNKNOWN, Instant, period_end
from hitherto.model.resolution import Cardinality

_UNKNOWN = Instant(UNKNOWN)
# A job that begins this soon before a notice ends is the next job, not the one that the notice ends.
_OVERLAP = 60 * DAY
# A start that is dated this long before another value's is history, not a loose date for the latest change.
_LOOSE_DATE = 365 * DAY
# News that a plan is off may come this long after its date.
_LATE_NEWS = 60 * DAY


def arbitrate(statement: Statement, others: Sequence[Statement], vocabulary: Vocabulary) -> Ruling:
    statement, *others = (as_end(each, vocabulary) for each in (statement, *others))
    only_closes = statement.slot in vocabulary.ways
    if statement.hearsay and only_closes:
        return Ruling("none", why="it is not first-hand, so it ends nothing")
    if statement.hearsay:
        return Ruling("hearsay", _as_stated(statement), why="it is not first-hand, so it is filed apart")
    if statement.is_told and not is_habit(statement):
        return Ruling("add", (Term(statement.start),), why="events and most notes are never retired")
    dispute = _Dispute([statement, *others], vocabulary)
    if only_closes or dispute.only_ends(statement):
        return dispute.of_denial(statement)
    return dispute.of_end(statement) if statement.is_end else dispute.of_state(statement)


def _as_stated(statement: Statement) -> tuple[Term, ...]:
    at, until, _ = statement.anchored
    if not statement.value:
        return ()
    if statement.claim.kind in (Kind.ENDED, Kind.PAST):
        return (Term(at or _UNKNOWN, until or statement.said),)
    return (Term(statement.start, until),)


def _attested(statement: Statement) -> Instant:
    """The latest time at which it is said to hold."""
    return max(statement.start, statement.said)


def _is_history(state: Statement, rivals: list[Statement]) -> bool:
    """Whether it only tells of a start, and another value began long after that and before the telling."""
    return state.claim.kind == Kind.BEGAN and any(
        not each.is_end
        and each.start <= state.said
        and each.start.micros - period_end(state.start) > _LOOSE_DATE
        for each in rivals
    )


def _reach(state: Statement, rivals: list[Statement]) -> Instant:
    """The time up to which it outranks other values."""
    return state.start if _is_history(state, rivals) else _attested(state)


class _Dispute:
    """The statements about one subject that may bear on each other."""

    def __init__(self, statements: list[Statement], vocabulary: Vocabulary) -> None:
        self._all = [each for each in statements if (is_habit(each) or not each.is_told) and not each.hearsay]
        self._vocabulary = vocabulary
        self._states = [each for each in self._all if not each.is_end and not self.only_ends(each)]

    def _calls_off(self, statement: Statement) -> bool:
        slot = self._vocabulary.slot(statement.slot)
        return statement.is_undated_plan and statement.claim.negated and slot.cardinality == "one"

    def only_ends(self, statement: Statement) -> bool:
        """Whether it is a denial that is no fact itself, as are all the diets that eating meat rules out."""
        if not statement.claim.negated:
            return False
        listed = statement.value.casefold() in self._vocabulary.slot(statement.slot).values
        rules_out = statement.implied_by and listed and not self._vocabulary.slot(statement.slot).denies
        return bool(rules_out) or self._calls_off(statement)

    def of_denial(self, denial: Statement) -> Ruling:
        closed = tuple(state.id for state in self._states if self._end_by(state, denial) is not None)
        if not closed:
            return Ruling("none", why="nothing was said that it ends, calls off or rules out")
        return Ruling("end", why="it ends, calls off or rules out what was said before", replaces=closed)

    def _cardinality(self, statement: Statement) -> Cardinality:
        apart = statement.claim.negated or statement.is_undated_plan
        return "many" if apart else self._vocabulary.slot(statement.slot).cardinality

    def of_end(self, end: Statement) -> Ruling:
        closed = tuple(state.id for state in self._states if self._end_by(state, end) is not None)
        if end.claim.kind == Kind.ENDING and end.anchored.until is None:
            return Ruling("none", why="an end with no date is not filed until it has happened")
        # The rows that it closes already tell the story, unless it gives a start too.
        terms = () if closed and end.anchored.at is None else _as_stated(end)
        if terms and terms[0].at.unknown:
            # The store keeps one version of a statement, so all that tell this past must give one end.
            twins = (each for each in self._all if each.is_end and self._is_twin(each, end))
            terms = (min(term for each in twins for term in _as_stated(each) if term.at.unknown),)
        why = "it ends what was said before" if closed else "it arrives already ended, and displaces nothing"
        return Ruling("end", terms, self._cardinality(end), why, closed, end.anchored.until)

    def _is_twin(self, one: Statement, other: Statement) -> bool:
        return one.relation == other.relation and alike(one.value, other.value)

    def _was_ended_since(self, state: Statement) -> bool:
        """Whether an earlier statement gave the same value and start, and was ended before this one."""
        earlier = [each for each in self._all if each.order < state.order]
        twins = (
            each
            for each in earlier
            if not each.is_end and each.start == state.start and self._is_twin(each, state)
        )
        return any(
            (end := self._end_by(twin, other)) and end <= state.said for twin in twins for other in earlier
        )

    def of_state(self, state: Statement) -> Ruling:
        ends = [(end, other.id) for other in self._all if (end := self._end_by(state, other)) is not None]
        ends += ((end, "") for end in (state.anchored.until, state.ends_by) if end is not None)
        ends += outlived(state, self._all, self._vocabulary)
        until, _ = min(ends, default=(None, ""))
        rivals = self._rivals(state)
        terms = self._terms(state, rivals, until)
        reach = _reach(state, rivals)
        successors = [(each.start, each.id) for each in rivals if each.start > reach and not each.is_end]
        last, ended_by = min([*ends, *successors], default=(None, ""))
        action, why, replaces = self._action(state, rivals)
        return Ruling(action, terms, self._cardinality(state), why, replaces, last, ended_by)

    def _action(self, state: Statement, rivals: list[Statement]) -> tuple[Action, str, tuple[str, ...]]:
        if state.is_undated_plan:
            return "add", "a plan with no date is filed apart, and displaces nothing", ()
        if any(
            each.start == state.start and not _corrects(each, state) and not _corrects(state, each)
            for each in rivals
        ):
            return "contest", "another value claims the same start", ()
        displaced = [other for other in self._states if self._end_by(other, state) is not None]
        reach = _reach(state, rivals)
        before = [each for each in rivals if (each.start, each.order) < (reach, state.order)]
        displaced += sorted(before, key=lambda each: (each.start, each.order))[-1:]
        since = max((each.order for each in displaced), default=())
        if any(each.id == state.deduped.repeats and each.order > since for each in self._states):
            return "repeat", "the value already holds", ()
        ids = tuple(dict.fromkeys(each.id for each in displaced if not each.is_undated_plan))
        if any(other.value.casefold() in self._rules(state).refines for other in displaced):
            return "refine", "it replaces an earlier value, and keeps what both imply", ids
        if ids:
            return "supersede", "it can't hold beside an earlier statement, and starts later", ids
        return "add", "nothing that holds conflicts with it", ()

    def _rivals(self, state: Statement) -> list[Statement]:
        """The other values of a slot that holds one, where they have a start."""
        if self._cardinality(state) == "many":
            return []
        return [
            other
            for other in self._all
            if other.relation == state.relation
            and (other.anchored.at or not other.is_end)
            and other.value
            and not alike(other.value, state.value)
            and not self._never_began(other)
        ]

    def _never_began(self, plan: Statement) -> bool:
        return plan.claim.kind == Kind.PLAN and any(
            (end := self._end_by(plan, other)) is not None and plan.said < plan.start and end <= plan.start
            for other in self._all
        )

    def _terms(self, state: Statement, rivals: list[Statement], until: Instant | None) -> tuple[Term, ...]:
        start, said = state.start, state.said
        if any(each.start <= start <= said and _corrects(each, state) for each in rivals):
            until = said
        if until is not None and until <= start:
            # Ended as it was said, so it held before. A plan that is called off never did.
            return (Term(_UNKNOWN, until),) if start <= said else ()
        if start < said and self._was_ended_since(state):
            start = said
        starts = [start]
        between = [each.start for each in rivals if start <= each.start <= said and each.turn != state.turn]
        if between and start < said and not _is_history(state, rivals):
            # It was said after another value began, so it holds from then whatever its stated start.
            vague_until = Instant(period_end(start), start.precision)
            starts = [min(vague_until, said)] if max(between) < vague_until else [start, said]
        starts += self._resumptions(state, rivals)
        return tuple(Term(at, until) for at in starts if until is None or at < until)

    def _resumptions(self, state: Statement, rivals: list[Statement]) -> list[Instant]:
        """A spell that is told in the past tense interrupts a value, but does not end it."""
        resumed = []
        for rival in sorted(
            (each for each in rivals if each.start > state.said), key=lambda each: each.start
        ):
            if rival.claim.kind != Kind.PAST or rival.anchored.until is None:
                break
            resumed.append(rival.anchored.until)
        return resumed

    def _rules(self, statement: Statement) -> Value:
        return self._vocabulary.slot(statement.slot).values.get(statement.value.casefold(), Value())

    def _excludes(self, one: Statement, other: Statement) -> bool:
        if one.slot != other.slot:
            return other.slot in self._vocabulary.slot(one.slot).excludes and alike(one.value, other.value)
        rules = self._rules(one)
        return other.value.casefold() in rules.excludes + rules.refines

    def _opposes(self, state: Statement, other: Statement) -> bool:
        """Whether `other` says that `state` does not hold."""
        negated, same_slot = other.claim.negated, other.slot == state.slot
        if other.slot in self._vocabulary.ways:
            return other.is_end and closes(other, state, self._vocabulary)
        if other.is_end:
            named = within(other.value, state.value) or within(state.value, other.value)
            # To quit a job is not to call off the next one.
            begun = bool(other.value) or (state.start <= other.said and not state.is_undated_plan)
            return same_slot and negated == state.claim.negated and named and begun
        if other.is_undated_plan:
            return False
        if negated != state.claim.negated:
            denied, held = (other, state) if negated else (state, other)
            covered = any(alike(kind, held.value) for kind in self._rules(denied).covers)
            return same_slot and (covered or within(denied.value, held.value))
        if same_slot and (state.is_undated_plan or state.claim.kind == Kind.PROCEDURE):
            return alike(state.value, other.value) and (
                state.is_undated_plan or state.claim.steps != other.claim.steps
            )
        return not negated and (self._excludes(state, other) or self._excludes(other, state))

    def _end_by(self, state: Statement, other: Statement) -> Instant | None:
        """When `other` ends `state`, if it does."""
        if self._calls_off(other):
            return self._called_off(state, other)
        if other is state or not self._opposes(state, other):
            return None
        if other.claim.kind == Kind.ENDING and other.anchored.until is None:
            return None
        end = (other.anchored.until or other.said) if other.is_end else other.start
        if (
            other.implied_by
            and other.is_end
            and state.anchored.at
            and end.micros - state.start.micros < _OVERLAP
        ):
            return None
        if other.turn == state.turn or other.order < state.order:
            return end if end > _attested(state) else None
        if end > _attested(state) and (end == other.said or end > self._last_attested(state, other)):
            return end
        vague_until = Instant(period_end(end), end.precision)
        if vague_until > state.start and end != other.said:
            return min(vague_until, other.said) if vague_until > state.said else other.said
        # It ended before this statement began: an earlier spell, unless the later word contradicts this one.
        earlier_spell = (
            other.is_end and end < other.said and (state.anchored.at or other.claim.kind == Kind.PAST)
        )
        return None if earlier_spell else other.said

    def _called_off(self, plan: Statement, news: Statement) -> Instant | None:
        """News with no value calls off any plan of its slot. Its detail, if any, is the value that stays."""
        stays = news.claim.detail
        if (
            plan.claim.kind != Kind.PLAN
            or plan.claim.negated
            or plan.slot != news.slot
            or plan.order > news.order
            or not (within(news.value, plan.value) or within(plan.value, news.value))
            or (stays and alike(stays, plan.value))
            or (
                stays
                and not any(each.slot == plan.slot and alike(stays, each.value) for each in self._states)
            )
        ):
            return None
        if plan.is_undated_plan:
            return news.said
        in_time = news.said.micros - period_end(plan.start) < _LATE_NEWS
        return min(news.said, plan.start) if in_time else None

    def _last_attested(self, state: Statement, end: Statement) -> Instant:
        """The last time within the vague date of an end at which the value was still said to hold."""
        vague_until = period_end((end.anchored.until if end.is_end else end.anchored.at) or end.said)
        repeats = (
            each.said
            for each in self._all
            if each.order < end.order
            and each.said.micros < vague_until
            and each.said < end.said
            and self._is_twin(each, state)
            and each.claim.kind not in (Kind.ENDED, Kind.PAST)
        )
        return max([_attested(state), *repeats])


def _corrects(later: Statement, earlier: Statement) -> bool:
    """Whether one follows the other in a transcript whose turns all carry the same time."""
    same_moment = later.said == earlier.said and later.session == earlier.session
    return same_moment and later.number > earlier.number and not later.is_end
