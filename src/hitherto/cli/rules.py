"""Shows rules and proofs to people."""

from hitherto.cli.commands import show
from hitherto.cli.facts import when
from hitherto.cli.terminal import say, table
from hitherto.graph.rules.derivation import Derivation
from hitherto.graph.rules.proofs import Step
from hitherto.model.rules.syntax import written
from hitherto.model.schema import RULE_PREFIX
from hitherto.operations.rules import RuleList


@show.register
def _rules(listed: RuleList) -> None:
    if rows := [[row.entity.removeprefix(RULE_PREFIX), row.value] for row in listed.rules]:
        table(["name", "rule"], rows)
    else:
        say("No rules.")


@show.register
def _derivation(derivation: Derivation) -> None:
    if not derivation.conclusions:
        say("Nothing new follows.")
    for step in derivation.conclusions:
        _proof(step)
    if lemmas := derivation.lemmas:
        say("On the way:")
        for step in lemmas:
            _proof(step)
    for change, steps in (("lost", derivation.lost), ("gained", derivation.gained)):
        for step in steps:
            say(f"Without those rows, {change}: {step}")
    if derivation.truncated:
        bound = f"{derivation.limit:,} conclusions" if derivation.cut == "limit" else "its bound on steps"
        say(f"Cut at {bound}, so more may follow. Raise --limit, or narrow the rules.")
    say(f"As of {derivation.as_of}, as known at {derivation.as_known}.", dim=True)


def _proof(step: Step) -> None:
    start = "from an unknown start" if step.at.unknown else f"from {step.at}"
    end = "" if step.until is None else f" until {step.until}"
    say(f"{step}  {start}{end}, by {step.rule.entity if step.rule else ''}")
    for support in step.supports:
        if (fact := support.fact) is None:
            say(f"    {support}  concluded", dim=True)
        else:
            weakest = fact is step.weakest and fact.confidence and len(step.supports) > 1
            note = f", weakest at {fact.confidence:g}" if weakest else ""
            say(f"    {support}  {when(fact)}, {fact.id}{note}", dim=True)
    for absence in step.absent:
        say(f"    not {written(*absence)}", dim=True)
