"""What `explain` gives back."""

from dataclasses import dataclass
from typing import Any

from hitherto.memory.statement import Statement
from hitherto.model.fact import Fact
from hitherto.model.instant import Instant
from hitherto.model.row import text_or_none


@dataclass(frozen=True)
class Decision:
    """A statement with the words that make it."""

    statement: Statement
    quote: str

    @property
    def session(self) -> str:
        return self.statement.session

    @property
    def speaker(self) -> str:
        return self.statement.speaker

    @property
    def said(self) -> Instant:
        return self.statement.said

    def summary(self) -> dict[str, tuple[str, str]]:
        """For each write stage in turn, what it decided and why."""
        own, claim = self.statement, self.statement.claim
        at, until, why = own.anchored
        bounds = " ".join(f"{word} {bound}" for word, bound in (("from", at), ("until", until)) if bound)
        source = (
            "implied by the claim" if own.implied_by else "supplied with" if own.supplied else "stated in"
        )
        stated = f"{claim.slot} {'is not' if claim.negated else 'is'} {claim.value or 'anything'}"
        return {
            "extract": (f"{stated} ({claim.kind})", f"{source} {'of ' * bool(own.implied_by)}these words"),
            "resolve": (own.entity or "no one", own.resolved.why),
            "anchor": (bounds or "undated", why),
            "dedupe": ("repeat" if own.deduped.repeats else "new", own.deduped.why),
            "arbitrate": (own.ruling.action, own.ruling.why),
        }

    def to_json(self) -> dict[str, Any]:
        own = self.statement
        return {
            "turn": own.turn,
            "session": own.session,
            "span": list(own.claim.span),
            "quote": self.quote,
            "speaker": own.speaker,
            "by": own.by,
            "said": str(own.said),
            "at": text_or_none(own.anchored.at),
            "until": text_or_none(own.anchored.until),
            "stages": {name: {"decided": what, "why": why} for name, (what, why) in self.summary().items()},
        }


@dataclass(frozen=True)
class Explanation:
    """`decisions` are of the statements that speak for the fact, and `ended_by` of any that ended it."""

    fact: Fact
    decisions: tuple[Decision, ...]
    replaced: tuple[Fact, ...]
    replaced_by: tuple[Fact, ...]
    ended_by: tuple[Decision, ...]
    salience: float

    def to_json(self) -> dict[str, Any]:
        lists = {name: held for name, held in vars(self).items() if isinstance(held, tuple)}
        plain = {name: [each.to_json() for each in held] for name, held in lists.items()}
        return {"fact": self.fact.to_json(), **plain, "salience": self.salience}
