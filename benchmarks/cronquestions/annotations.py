"""From a question's annotation to a plan, and from an answer to a prediction."""

from benchmarks.cronquestions.data import OCCURRENCE, POSITION, SIGNIFICANT_EVENT, LaneError, Question
from hitherto.model.calendar import micros_of
from hitherto.model.instant import Instant, Precision
from hitherto.plans import After, At, Before, During, Event, First, Held, Last, Plan, When
from hitherto.questions.answering import ONGOING, Finding


def plan_of(question: Question) -> Plan:
    try:
        (relation,) = question["relations"]
        return _PLANNERS[question["type"]](question, question["annotation"], relation)
    except (KeyError, ValueError) as why:
        raise LaneError(
            f"No plan fits the {question['type']} question {question['question']!r} "
            f"with the annotation {question['annotation']}: {why!r}."
        ) from None


def prediction_of(plan: Plan, finding: Finding) -> list[str | int]:
    """The values as the gold spells them: a time is a year."""
    if not isinstance(plan, When):
        return finding.values
    return [value if value in (ONGOING, "unknown") else int(value) for value in finding.values]


def _pair(slots: dict[str, str]) -> tuple[str, str]:
    return (slots["head"], "out") if "head" in slots else (slots["tail"], "in")


def _event(slots: dict[str, str]) -> Event:
    return Event(slots["event_head"], SIGNIFICANT_EVENT, OCCURRENCE)


def _simple_entity(_: Question, slots: dict[str, str], relation: str) -> Plan:
    entity, direction = _pair(slots)
    midyear = Instant(micros_of(int(slots["time"]), 7, 1), Precision.DAY)
    return At(entity, relation, midyear, direction=direction)


def _simple_time(_: Question, slots: dict[str, str], relation: str) -> Plan:
    return When(slots["head"], relation, slots["tail"])


def _first_last(question: Question, slots: dict[str, str], relation: str) -> Plan:
    entity, direction = _pair(slots)
    if question["answer_type"] == "time":
        value = slots.get("tail") if direction == "out" else None
        return When(entity, relation, value, pick=slots["adj"], direction=direction)
    return {"first": First, "last": Last}[slots["adj"]](entity, relation, direction=direction)


def _before_after(_: Question, slots: dict[str, str], relation: str) -> Plan:
    plan = {"before": Before, "after": After}[slots["type"]]
    if "event_head" in slots:
        return plan(slots["tail"], relation, _event(slots), direction="in")
    # The same two slots ask for a position's other holder, but for a person's other team or employer.
    if relation == POSITION:
        return plan(slots["tail"], relation, slots["head"], direction="in")
    return plan(slots["head"], relation, slots["tail"])


def _time_join(question: Question, slots: dict[str, str], relation: str) -> Plan:
    if "event_head" in slots:
        return During(slots["tail"], relation, _event(slots), direction="in")
    # The annotation lacks `tail2`. With no third entity, the question is about `tail` itself.
    (asked,) = set(question["entities"]) - {slots["head"], slots["tail"]} or {slots["tail"]}
    return During(asked, relation, Held(slots["head"], relation, slots["tail"]), direction="in")


_PLANNERS = {
    "simple_entity": _simple_entity,
    "simple_time": _simple_time,
    "first_last": _first_last,
    "before_after": _before_after,
    "time_join": _time_join,
}
