"""What the vocabulary knows of each slot, value and role."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from hitherto.memory.vocabulary.wording import Tense, sentence


class Implied(NamedTuple):
    """A fact that follows from another, about the same subject and for as long."""

    slot: str
    value: str
    negated: bool


@dataclass(frozen=True, slots=True)
class Value:
    """How one value stands to others of its slot. It can't hold beside one that it refines or excludes."""

    words: tuple[str, ...] = ()  # other ways to spell it
    covers: tuple[str, ...] = ()  # its kinds, which are denied with it
    refines: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    implies: tuple[Implied, ...] = ()


@dataclass(frozen=True, slots=True)
class Slot:
    """One attribute of a person. docs/extraction.md describes each field."""

    name: str
    reads: str
    cardinality: Literal["one", "many"] = "many"
    names: bool = False
    denies: bool = False  # to stop is to deny: who gives up meat does not eat it
    personal: str = ""
    decay: Literal["pinned", "state", "event", "procedure"] = "state"
    asked: tuple[str, ...] = ()
    said: tuple[str, ...] = ()
    things: tuple[str, ...] = ()  # the classes of its values, by which the common endings find the slot
    implies: tuple[Implied, ...] = ()
    excludes: tuple[str, ...] = ()  # slots that can't hold the same value: likes and dislikes
    ends_with: tuple[str, ...] = ()  # slots that are stale once this one ends: an employer's occupation
    ties: tuple[str, ...] = ()  # slots that last only as long as this one, where one clause fills both
    hangs_on: str = ""  # a slot whose next value ends this one: an address does not survive a move
    closes: tuple[str, ...] = ()  # it is a way to end, which files nothing, and ends values of these slots
    families: tuple[str, ...] = ()  # classes of things that stand in for each other, as editors do
    values: Mapping[str, Value] = field(default_factory=dict)

    def spelled(self, value: str) -> str:
        """The slot's own spelling of a value: "vegetarian" for "veggie"."""
        folded = value.casefold()
        return next((name for name, known in self.values.items() if folded in (name, *known.words)), value)


@dataclass(frozen=True, slots=True)
class Role:
    """What someone is to a person. `words` are the ways to say it, and `slot` is where it is filed."""

    name: str
    slot: str
    words: tuple[str, ...] = ()
    pronoun: str = ""


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Slots, roles, and the classes of words that patterns name. `ways` only close other slots."""

    slots: Mapping[str, Slot]
    roles: Mapping[str, Role]
    classes: Mapping[str, tuple[str, ...]]
    ways: Mapping[str, Slot]

    def slot(self, name: str) -> Slot:
        """The slot so named. One that only a caller knows has many values and reads as its name.

        A slot named "favourite_*" stands for "favourite_colour" and all its like.
        """
        if known := self.slots.get(name) or self.ways.get(name):
            return known
        prefix, _, kind = name.replace("_", " ").partition(" ")
        if family := self.slots.get(f"{prefix}_*"):
            return replace(family, name=name, reads=family.reads.replace("*", kind), asked=(kind,))
        return Slot(name, f"have {name.replace('_', ' ')} {{value}}")

    def closers(self, slot: str) -> list[Slot]:
        """The ways to end that reach a slot."""
        return [each for each in self.ways.values() if slot in each.closes]

    def dependants(self, slot: str) -> list[str]:
        return [each.name for each in self._hanging if each.hangs_on == slot]

    def families(self, way: Slot, value: str) -> set[str]:
        """Those of its families that hold a word of the value."""
        words = value.casefold().split() if way.families else []
        spellings = {*words, *(f"*{word[cut:]}" for word in words for cut in range(2, len(word)))}
        return {name for name in way.families if not spellings.isdisjoint(self.classes.get(name, ()))}

    @cached_property
    def _hanging(self) -> list[Slot]:
        return [each for each in self.slots.values() if each.hangs_on]

    def implied(self, slot: str, value: str) -> tuple[Implied, ...]:
        """What follows from a fact that is not negated: a vegetarian eats no meat."""
        known = self.slot(slot)
        rules = known.implies + known.values.get(value.casefold(), Value()).implies
        return tuple(rule._replace(value=rule.value.replace("{value}", value)) for rule in rules)

    def sentence(
        self, subject: str, slot: str, value: str, *, negated: bool = False, tense: Tense = "present"
    ) -> str:
        """A fact in words: "Ada works at Larch", "Ada did not eat meat"."""
        return sentence(self.slot(slot).reads, subject, value, negated=negated, tense=tense)
