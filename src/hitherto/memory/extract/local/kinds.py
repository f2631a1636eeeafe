"""What kind of statement a clause makes, from its tense and from the change that its pattern tells of."""

from hitherto.memory.claims import Kind
from hitherto.memory.extract.local.verbs import Verb
from hitherto.memory.extract.local.words import listed
from hitherto.memory.vocabulary.patterns import Change

_NO_MORE = frozenset({"anymore", "longer", "any more"})
# With one of these, "I'm drinking tea" tells of a habit and not of this moment.
_LASTING = listed("now again nowadays still always currently lately since days <frequency>") | _NO_MORE


def kind_of(verb: Verb, change: Change, said: set[str], negated: bool) -> tuple[Kind, bool] | None:
    """The kind, and whether the claim is negated. None if the clause states no such fact."""
    if (
        change == "began"
        and negated
        and verb.tense != "past"
        and (verb.progressive or verb.tense == "future")
    ):
        return Kind.STATE, True  # "I'm not moving to Rome" calls a plan off
    if change == "off":
        return None if negated or verb.modal else (Kind.PLAN, True)
    if change == "began" and negated and "decided not" in said:
        return Kind.PLAN, True
    if change in ("began", "ended"):
        kind = None if negated else _of_change(verb, change == "began", said)
        return (kind, False) if kind else None
    if change in ("always", "request"):
        return None if verb.tense == "future" else (Kind.STATE, negated)
    if change == "past":
        return None if negated or verb.tense == "future" else (Kind.PAST, False)
    if verb.phase in ("began", "ended"):
        kind = None if negated else _of_change(verb, verb.phase == "began", said)
        return (kind, False) if kind else None
    if change == "habit" and not _is_habit(verb, said, negated):
        return None
    if verb.tense == "future":
        return (Kind.ENDING if negated else Kind.PLAN, False) if not negated or said & _NO_MORE else None
    if verb.phase == "used" or (verb.tense == "past" and verb.phase != "kept"):
        return None if negated else (Kind.PAST, False)
    if negated and (said & _NO_MORE or (verb.perfect and "since" in said)):
        return Kind.ENDED, False
    if verb.perfect and not (verb.progressive or negated or said & {"since", "for", "always", "now"}):
        return (Kind.STATE if verb.lemma == "be" else Kind.PAST), False
    return Kind.STATE, negated


def _of_change(verb: Verb, begins: bool, said: set[str]) -> Kind | None:
    if verb.phase in ("obliged", "used", "kept") or verb.modal:
        return None
    done = verb.tense == "past" or (verb.perfect and verb.tense != "future")
    if verb.lemma == "be" and verb.tense == "present" and not verb.progressive:
        done = said.isdisjoint({"first day", "last day"}) or "today" in said
    if done:
        return None if verb.progressive and not verb.phase else Kind.BEGAN if begins else Kind.ENDED
    if verb.tense == "future" or verb.progressive or ("@" in said and "<frequency>" not in said):
        return Kind.PLAN if begins else Kind.ENDING
    return None


def _is_habit(verb: Verb, said: set[str], negated: bool) -> bool:
    """Tell "I drink tea" from "I drank a tea" and "I'm drinking a tea"."""
    if verb.phase in ("used", "kept") or "<frequency>" in said:
        return verb.tense != "future"
    if verb.tense != "present":
        return verb.tense == "past" and "for" in said and bool(said & {"years", "decade", "decades"})
    if verb.perfect:
        return verb.progressive or (negated and bool(said & {"since", "for", "in"})) or "since" in said
    return not verb.progressive or bool(said & _LASTING)
