"""The operations on questions: in words, and as typed plans."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, cast

from hitherto.api import Memory
from hitherto.api.core import store_of
from hitherto.errors import InvalidInput
from hitherto.operations import reads
from hitherto.operations.table import AsKnown, Entity, Help, Inbound, Relation, operation
from hitherto.plans import (
    After,
    Anchor,
    At,
    Before,
    During,
    Event,
    First,
    Held,
    Last,
    PairPlan,
    Period,
    Plan,
    When,
)
from hitherto.questions.asked import Asked
from hitherto.questions.reads import Direction
from hitherto.questions.stored import PlanAnswer
from hitherto.store.hints import unknown_names

_ANCHORED: dict[str, type[Before | After | During]] = {"before": Before, "after": After, "during": During}
_TAKES = {"at": {"as_of"}, "when": {"value", "pick"}, "first": set(), "last": set()}
_ANCHOR_ARGUMENTS = {"value", "anchor_entity", "anchor_relation", "event", "start", "through"}


@dataclass(frozen=True)
class Answered:
    """A plan's answer and, if it is empty, what may have been meant."""

    found: PlanAnswer
    hints: list[str]

    def to_json(self) -> dict[str, Any]:
        return {**self.found.to_json(), "hints": self.hints}


@operation()
def ask(
    db: Memory,
    question: Annotated[str, Help("In plain English, such as: Who was CEO of Acme in 2016?")],
    *,
    now: Annotated[str | None, Help("The instant that 'now' and 'last year' count from.")] = None,
    as_known: AsKnown = None,
    consult: Annotated[
        bool, Help("Let a language model, if one is set up, try what is not understood.")
    ] = True,
) -> Asked:
    """Answer a question in plain words from the facts, with its plan and evidence."""
    return db.ask(question, now=now, as_known=as_known, consult=consult)


@operation()
def answer(
    db: Memory,
    kind: Annotated[
        Literal["at", "when", "first", "last", "before", "after", "during"], Help("What to ask of the pair.")
    ],
    entity: Entity,
    relation: Relation,
    value: Annotated[
        str | None, Help("For when, the value to date. Else the value that is the anchor.")
    ] = None,
    *,
    inbound: Inbound = False,
    as_of: Annotated[str | None, Help("For at: an instant, year or month. Now, if left out.")] = None,
    pick: Annotated[
        Literal["first", "last"] | None, Help("For when: only the first start or last end.")
    ] = None,
    anchor_entity: Annotated[
        str | None, Help("The anchor is the time in which this entity had VALUE.")
    ] = None,
    anchor_relation: Annotated[str | None, Help("The anchor's relation, if it is not RELATION.")] = None,
    event: Annotated[str | None, Help("The anchor is the time that this entity's facts span.")] = None,
    start: Annotated[str | None, Help("The anchor is this year, month, day or instant.")] = None,
    through: Annotated[str | None, Help("With a start: the anchor's last one, included.")] = None,
    as_known: AsKnown = None,
) -> Answered:
    """Answer when, first, last, or before, after or during another fact, an event or a period."""
    given = {
        "value": value, "as_of": as_of, "pick": pick, "anchor_entity": anchor_entity,
        "anchor_relation": anchor_relation, "event": event, "start": start, "through": through,
    }  # fmt: skip
    given = {name: argument for name, argument in given.items() if argument is not None}
    plan = _plan(kind, entity, relation, "in" if inbound else "out", given)
    found = db.answer(plan, as_known=as_known)
    return Answered(found, [] if found.values else _hints(db, found))


def _plan(kind: str, entity: str, relation: str, direction: Direction, given: dict[str, Any]) -> Plan:
    if kind in _ANCHORED:
        _refuse_others(given, _ANCHOR_ARGUMENTS, kind)
        return _ANCHORED[kind](
            entity, relation, _anchor(entity, relation, direction, given), direction=direction
        )
    _refuse_others(given, _TAKES[kind], kind)
    make: type[PairPlan] = {"at": At, "when": When, "first": First, "last": Last}[kind]
    return make(entity, relation, direction=direction, **given)


def _anchor(entity: str, relation: str, direction: Direction, given: dict[str, Any]) -> Anchor:
    if "start" in given:
        _refuse_others(given, {"start", "through"}, "A period")
        return Period(**given)
    if "event" in given:
        _refuse_others(given, {"event", "anchor_relation", "value"}, "An event")
        return Event(given["event"], given.get("anchor_relation"), given.get("value"))
    if "value" not in given:
        raise InvalidInput("The anchor is missing. Give a VALUE, an --event or a --start.", "bad_plan")
    _refuse_others(given, {"value", "anchor_entity", "anchor_relation"}, "An anchor that is a fact")
    relation = given.get("anchor_relation", relation)
    if direction == "in" and "anchor_entity" not in given:
        return Held(given["value"], relation, entity)
    return Held(given.get("anchor_entity", entity), relation, given["value"])


def _refuse_others(given: dict[str, Any], taken: set[str], taker: str) -> None:
    if others := [
        "VALUE" if name == "value" else f"--{name.replace('_', '-')}" for name in given.keys() - taken
    ]:
        advice = " For a time, use --as-of." if taker == "at" else ""
        raise InvalidInput(
            f"{taker} takes no {' or '.join(sorted(others))}. Leave it out.{advice}", "bad_plan"
        )


def _hints(db: Memory, found: PlanAnswer) -> list[str]:
    plan, store = cast(PairPlan, found.plan), store_of(db)
    pair = reads.history(db, plan.entity, plan.relation, inbound=plan.direction == "in")
    if pair.hints or found.anchors:
        return pair.hints
    named = getattr(plan, "anchor", plan)
    if not isinstance(named, Held | Event | When):
        return []
    hints = unknown_names(store, named.entity, named.relation)
    # A plain value is no entity, however it is spelled.
    if not hints and named.value and all(row.names for row in db.log(named.entity, named.relation, limit=1)):
        hints = unknown_names(store, named.value, None)
    return hints
