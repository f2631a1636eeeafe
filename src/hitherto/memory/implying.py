"""A turn's claims as statements, with those that they imply."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from hitherto.backends.turns import StoredTurn
from hitherto.memory.claims import Claim, Kind
from hitherto.memory.records import short_id
from hitherto.memory.stages.values import alike
from hitherto.memory.statement import Statement
from hitherto.memory.vocabulary import Vocabulary
from hitherto.model.fact import authority_of
from hitherto.model.turn import MASK

_HOLDING = (Kind.STATE, Kind.BEGAN, Kind.PLAN)


def statements_of(
    stored: StoredTurn, claims: Iterable[Claim], vocabulary: Vocabulary, *, supplied: bool
) -> list[Statement]:
    turn = stored.turn
    stated = {
        (id_ := short_id(turn.id, claim)): Statement(
            id_, claim, turn.id, stored.number, turn.session, turn.at, turn.offset, turn.speaker or turn.role,
            turn.role, authority_of(turn), supplied, by=turn.by,
        )
        for claim in claims
        if MASK not in claim.value
    }  # fmt: skip
    hosts = {each.claim.span: each for each in stated.values() if vocabulary.slot(each.slot).ties}
    statements = [_tied(each, hosts.get(each.claim.span), vocabulary) for each in stated.values()]
    for parent in stated.values():
        for claim in _implied(parent, vocabulary):
            # What the turn says outright comes before what it implies: "I'm vegetarian, but I eat fish".
            if not any(_on_one_point(claim, other.claim) for other in statements):
                statements.append(
                    replace(parent, id=short_id(parent.id, claim), claim=claim, implied_by=parent.id)
                )
    return statements


def _tied(statement: Statement, host: Statement | None, vocabulary: Vocabulary) -> Statement:
    """A post that is named with its employer ends with that job. What someone says that they are does not."""
    if host is None or host.is_end or statement.slot not in vocabulary.slot(host.slot).ties:
        return statement
    lasting = statement.claim.kind == Kind.STATE and vocabulary.slot(statement.slot).decay == "pinned"
    return statement if lasting else replace(statement, tied_to=host.id)


def _implied(parent: Statement, vocabulary: Vocabulary) -> Iterator[Claim]:
    claim = parent.claim
    if claim.negated or parent.hearsay:
        return
    if claim.kind in _HOLDING:
        for slot, value, negated in vocabulary.implied(claim.slot, claim.value):
            yield replace(
                claim, slot=slot, value=value, negated=negated, names=vocabulary.slot(slot).names, detail=""
            )
    elif claim.kind in (Kind.ENDED, Kind.ENDING):
        for slot in vocabulary.slot(claim.slot).ends_with:
            yield replace(claim, slot=slot, value="", names=False, detail="")


def _on_one_point(one: Claim, other: Claim) -> bool:
    return one.slot == other.slot and one.subject == other.subject and alike(one.value, other.value)
