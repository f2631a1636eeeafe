"""Runs the write stages over new statements, and again over each stored one that they may change."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from hitherto.memory.ledger import Ledger
from hitherto.memory.stages import Stage, Stages
from hitherto.memory.stages.names import roots
from hitherto.memory.stages.values import alike, stems
from hitherto.memory.statement import Anchored, Deduped, Resolved, Ruling, Statement
from hitherto.memory.topics import Topics, key
from hitherto.memory.vocabulary import Slot, Vocabulary
from hitherto.providers.failure import ModelError, blamed_on

# Statements that settle each other, as "after A" and "before B" can, are given up on after this many rounds.
MOST_ROUNDS = 8

_Decision = TypeVar("_Decision")


class Deriving:
    def __init__(self, ledger: Ledger, topics: Topics, stages: Stages, vocabulary: Vocabulary) -> None:
        self._ledger, self._topics, self._stages, self._vocabulary = ledger, topics, stages, vocabulary
        self._unsettled: dict[str, Statement] = {}
        # The statements to rule on, each with whether its subject, value or bounds are new.
        self._unruled: dict[str, bool] = {}

    def add(self, statements: Iterable[Statement]) -> None:
        """Statements that are stored already are decided again."""
        for statement in statements:
            self._unsettled[statement.id] = statement
            self._unruled.setdefault(statement.id, False)

    def remove(self, statement: Statement) -> None:
        self._ledger.remove(statement)
        self._unsettled.pop(statement.id, None)
        self._unsettle(self._topics.waiting_for(statement) | self._topics.for_names(statement), statement)
        self._unrule(self._disputants(statement))

    def follow_withdrawal(self, statement: Statement) -> None:
        """A statement whose rows are withdrawn implies nothing and ends nothing, until they are restored."""
        ledger = self._ledger
        implied = [each for each in ledger.of_turns([statement.number]) if each.implied_by == statement.id]
        for each in (statement, *implied):
            withdrawn = ledger.has_lost_rows(statement) or ledger.has_lost_rows(each)
            if withdrawn != each.withdrawn:
                ledger.put(replace(each, withdrawn=withdrawn))
                self._unrule([each, *self._disputants(each)])

    def run(self) -> None:
        """Who and when come first, since dedupe and arbitration compare them."""
        for _ in range(MOST_ROUNDS):
            for statement in sorted(self._unsettled.values(), key=lambda each: each.order):
                del self._unsettled[statement.id]
                self._settle(statement)
        ledger = self._ledger
        waiting = filter(None, map(ledger.get, self._unruled))
        queue = deque(
            each.id for each in sorted(waiting, key=lambda each: (bool(each.implied_by), each.order))
        )
        while queue:
            queue += self._rule(ledger[queue.popleft()])

    def _settle(self, statement: Statement) -> None:
        ledger, topics = self._ledger, self._topics
        before = ledger.get(statement.id)
        statement = replace(before or statement, resolved=self._resolved(before or statement))
        anchored = self._run(
            "anchor",
            self._stages.anchor,
            Anchored,
            statement,
            ledger.near(topics.for_anchor(statement), statement),
        )
        statement = replace(statement, anchored=anchored)
        if before and _settled(before) == _settled(statement):
            ledger.put(statement)
            return
        if before:
            self._unrule(self._disputants(before))
            # What changed for one may change for those that are beyond the newcomer's reach.
            self._unsettle(topics.alike_in_waiting(statement), statement)
        ledger.put(replace(statement, deduped=Deduped("")))
        self._unruled[statement.id] = True
        self._unsettle(topics.waiting_for(statement) | self._new_names(statement), statement)

    def _resolved(self, statement: Statement) -> Resolved:
        ledger, topics = self._ledger, self._topics
        keys = topics.for_names(statement)
        others = ledger.near(keys, statement)
        if slots := topics.roles(statement):
            owners = {statement.speaker, *(name for each in others for name in each.resolved[:2])}
            keys |= {each for slot in slots for owner in owners for each in topics.for_role(owner, slot)}
            others = ledger.near(keys, statement)
        resolved = self._run("resolve", self._stages.resolve, Resolved, statement, others)
        undone = {entity: name for name, entity in resolved.links if ledger.is_undone((name, entity))}
        if undone:
            entity, value = (undone.get(each, each) for each in resolved[:2])
            why, second_hand = "the link from this name was withdrawn", resolved.second_hand
            return Resolved(entity, value, why, resolved.links, second_hand and entity == resolved.entity)
        return resolved

    def _new_names(self, statement: Statement) -> set[int]:
        """The keys of the names that are like those which no earlier statement spells as this one does."""
        keys = set()
        for named in self._topics.names(statement):
            others = self._ledger.near([key("spelled", *named)], statement, 2)
            if not others or others[0].order > statement.order:
                keys |= {key("named", role, root) for root in roots(named.name) for role in (True, False)}
        return keys

    def _unsettle(self, keys: set[int], beside: Statement) -> None:
        self._unsettled |= {other.id: other for other in self._ledger.near(keys, beside)}

    def _unrule(self, statements: Iterable[Statement]) -> list[str]:
        new = [each.id for each in statements if each.id not in self._unruled]
        self._unruled |= dict.fromkeys(new, False)
        return new

    def _disputants(self, statement: Statement) -> list[Statement]:
        others = self._ledger.near(self._topics.for_dispute(statement), statement)
        slot = self._vocabulary.slot

        def related(other: Statement) -> bool:
            if other.slot == statement.slot:
                return True
            one, two = slot(statement.slot), slot(other.slot)
            return _bears_on(one, two) or _bears_on(two, one)

        return [other for other in others if related(other) and not other.withdrawn]

    def _rule(self, before: Statement) -> list[str]:
        """Rule on one statement, and give the ids of those that must be ruled on because of it."""
        if not before.entity:
            self._ledger.put(replace(before, ruling=Ruling("none", why="no one is known to be meant")))
            return []
        if before.withdrawn and before.implied_by:
            self._ledger.put(replace(before, ruling=Ruling("none", why="it was withdrawn")))
            return []
        others = self._disputants(before)
        statement = replace(before, deduped=self._run("dedupe", self._stages.dedupe, Deduped, before, others))
        ruling = self._run("arbitrate", self._stages.arbitrate, Ruling, statement, others)
        statement = replace(statement, ruling=ruling)
        self._ledger.put(statement)
        if self._unruled[statement.id]:
            affected = self._unrule(other for other in others if _may_change(statement, other))
        else:
            changed = _outcome(before) != _outcome(statement)
            # Those that stood as this one did may be beyond the newcomer's reach, and must follow.
            affected = self._unrule(
                other for other in others if changed and _outcome(other) == _outcome(before)
            )
        return affected + (self._end_implied(statement) if ruling.ends != before.ruling.ends else [])

    def _end_implied(self, parent: Statement) -> list[str]:
        vocabulary = self._vocabulary
        if not (vocabulary.implied(parent.slot, parent.claim.value) or vocabulary.slot(parent.slot).ties):
            return []
        of_turn = self._ledger.of_turns([parent.number])
        children = [each for each in of_turn if parent.id in (each.implied_by, each.tied_to)]
        for child in children:
            self._ledger.put(replace(child, ends_by=parent.ruling.ends))
            self._unruled.setdefault(child.id, False)
        return [child.id for child in children]

    def _run(
        self,
        name: str,
        stage: Stage[_Decision],
        shape: type[_Decision],
        statement: Statement,
        others: Sequence[Statement],
    ) -> _Decision:
        with blamed_on(f"The stage {name}"):
            decision = stage(statement, others, self._vocabulary)
        if not isinstance(decision, shape):
            raise ModelError(f"The stage {name} must return a {shape.__name__}.", "bad_stage")
        return decision


def _bears_on(one: Slot, other: Slot) -> bool:
    return other.name in (*one.excludes, *one.closes, one.hangs_on)


def _settled(statement: Statement) -> tuple[object, ...]:
    return statement.resolved[:2], statement.hearsay, statement.anchored[:2]


def _outcome(statement: Statement) -> tuple[object, ...]:
    return statement.value, [term.until for term in statement.ruling.terms[-1:]]


def _may_change(new: Statement, old: Statement) -> bool:
    """False for the commonest case, a later statement beside one whose story is already told."""
    since = min(new.start, new.anchored.until or new.start)
    fuller = len(stems(new.value)) > len(stems(old.value)) and alike(new.value, old.value)
    if old.order > new.order or since <= old.said or fuller:
        return True
    if old.is_end:
        return (old.anchored.until or old.said) > new.said
    if all(term.until is not None and term.until <= since for term in old.ruling.terms):
        return False
    if new.is_end or new.relation != old.relation or new.claim.steps:
        return True
    return new.value != old.value and (old.ruling.ends is None or old.ruling.ends > since)
