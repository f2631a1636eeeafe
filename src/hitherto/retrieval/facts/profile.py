"""What a prompt should know of a person before there is a query."""

from collections.abc import Callable
from typing import Any, Self

from hitherto.model.fact import Fact
from hitherto.retrieval.context import Briefing, context
from hitherto.retrieval.facts.beliefs import Beliefs
from hitherto.retrieval.facts.decay import Decay
from hitherto.text.prompts import one_line

# Personal data of these kinds is recalled when it is asked for, and is not put in every prompt.
_WITHHELD = frozenset({"secret", "financial", "government_id"})


class Profile(str):
    """Text for a prompt, marked as recalled. `facts` are those in it, the most prominent first."""

    facts: list[Fact]

    def __new__(cls, text: str, facts: list[Fact]) -> Self:
        made = super().__new__(cls, text)
        made.facts = facts
        return made

    def to_json(self) -> dict[str, Any]:
        return {"text": str(self), "facts": [fact.to_json() for fact in self.facts]}


def profile(beliefs: Beliefs, entity: str, decay: Decay, budget: int, count: Callable[[str], int]) -> Profile:
    def prominence(fact: Fact) -> tuple[bool, bool, float, int]:
        kind = beliefs.lexicon.slot(fact.slot).decay
        return kind == "pinned", kind != "event", decay(fact, kind, beliefs.as_of), fact.at.micros

    current = (
        fact for fact in beliefs.every(entity) if fact.status == "current" and fact.personal not in _WITHHELD
    )
    # An allergy and the food that it rules out come from the same words, and are said once.
    once: dict[tuple[str, str], Fact] = {}
    for fact in sorted(current, key=prominence, reverse=True):
        once.setdefault((fact.value, fact.evidence[0].reference or fact.id), fact)
    facts = list(once.values())
    text = context(Briefing(facts), [], budget, count)
    shown = [fact for fact in facts if f"- {one_line(fact.text)}" in text]
    return Profile(text, beliefs.quoted(shown))
