"""A later clause can amend an earlier claim of its turn: give its date, or take it back."""

from dataclasses import replace

from hitherto.memory.claims import Claim, Kind, Span
from hitherto.memory.extract.local.statements import Statement
from hitherto.memory.extract.local.times import dating
from hitherto.memory.extract.local.words import listed

_REACH = 4
_CORRECTING = listed("actually sorry correction wait oops mean meant typo new")
_STARTS = (Kind.BEGAN, Kind.PLAN, Kind.STATE)
_ENDS = (Kind.ENDED, Kind.ENDING)


def redate(claims: list[Claim], statement: Statement, text: str) -> bool:
    """Date the last change by "I start on Monday" or "my last day is Friday". Say whether that was done."""
    frame, verb = statement.frame, statement.clause.verb
    if "@" not in frame.said or any(
        phrase.tokens for phrase in frame.phrases if phrase.lead not in ("@", "in")
    ):
        return False
    if (
        "since" in frame.said
        and frame.verb in ("do", "be", "have")
        and claims
        and claims[-1].kind is Kind.STATE
    ):
        # "I live in Porto, and have done since 2017."
        when = tuple(dating(statement.tokens, Kind.STATE, text))
        claims[-1] = replace(claims[-1], when=when, span=Span(claims[-1].span.start, statement.span.end))
        return True
    if frame.verb in ("leave", "quit") and verb.tense == "past" and not verb.negated:
        return _close(claims, statement, text)
    starts = (frame.verb in ("start", "begin", "move") and frame.personal) or not frame.said.isdisjoint(
        {"first day", "start date"}
    )
    if verb.negated or not (starts or "last day" in frame.said):
        return False
    over = verb.tense == "past" or verb.perfect
    kinds, kind = (
        (_STARTS, Kind.BEGAN if over else Kind.PLAN)
        if starts
        else (_ENDS, Kind.ENDED if over else Kind.ENDING)
    )
    slots = (
        ("home", "address", "dwelling")
        if frame.verb == "move"
        else ("employer", "occupation", "school", "studies")
    )
    recent = range(max(0, len(claims) - _REACH), len(claims))
    places = [index for index in recent if claims[index].kind in kinds and claims[index].slot in slots]
    when, last = tuple(dating(statement.tokens, kind, text)), claims[places[-1]].span if places else None
    for index in places:
        if claims[index].span == last:
            claims[index] = replace(
                claims[index], kind=kind, when=when, span=Span(last.start, statement.span.end)
            )
    return bool(places)


def _close(claims: list[Claim], statement: Statement, text: str) -> bool:
    """Make one past spell of "I moved to Oslo in 2005, and left in 2009"."""
    when = tuple(dating(statement.tokens, Kind.ENDED, text))
    begun = [
        index
        for index in range(max(0, len(claims) - _REACH), len(claims))
        if claims[index].span == claims[-1].span
        and claims[index].kind is Kind.BEGAN
        and claims[index].when
        and claims[index].subject == statement.stance.subject.person
    ]
    for index in begun:
        claim = claims[index]
        span = Span(claim.span.start, statement.span.end)
        claims[index] = replace(claim, kind=Kind.PAST, when=claim.when + when, span=span)
    return bool(begun)


def take_back(claims: list[Claim], new: list[Claim], statement: Statement) -> None:
    """Drop what "I'm 40. Sorry, I mean I'm 41" corrects."""
    if _CORRECTING.isdisjoint(token.word for token in statement.sentence[: statement.clause.verb.end]):
        return
    corrected = {(claim.subject, claim.slot, claim.kind, claim.negated) for claim in new}
    claims[-_REACH:] = [
        claim
        for claim in claims[-_REACH:]
        if claim.slot == "note" or (claim.subject, claim.slot, claim.kind, claim.negated) not in corrected
    ]
