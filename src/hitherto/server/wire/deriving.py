"""What the rules conclude, and the filing of it."""

from dataclasses import replace
from functools import cache

from hitherto import limits
from hitherto.access import Caller
from hitherto.api import Memory
from hitherto.api.core import store_of
from hitherto.errors import InvalidInput, NotFound
from hitherto.graph.rules import filing
from hitherto.graph.rules.derivation import Derivation
from hitherto.graph.rules.proofs import Step
from hitherto.server.wire import bounds
from hitherto.server.wire.fields import KEY, POINT, SWITCH, Given, required, several
from hitherto.server.wire.replies import Reply, point, tally, time, unless_empty

DERIVE = {"predicates": required(several(KEY)), "without": several(KEY), "file": SWITCH, **POINT}

_CUTS = {None: None, "limit": "tuples", "steps": "steps"}


def derive(caller: Caller, given: Given) -> Reply:
    if given["file"]:
        caller.require("admin", "file conclusions")
        if given["as_of"] or given["as_known"] or given["without"]:
            raise InvalidInput("file takes no as_of, as_known or without.", "bad_option")
    found = _derivation(caller.db, given)
    new = replace(found, conclusions=_not_yet_filed(caller.db, found))
    reply = {
        **point(found),
        "derived": list(map(_conclusion, new.conclusions)),
        "lemmas": list(map(_conclusion, new.lemmas)),
        "lost": list(map(_atom, found.lost)),
        "gained": list(map(_atom, found.gained)),
        "truncated": found.truncated,
        **unless_empty(cut=_CUTS[found.cut]),
        "bound": bounds.LISTED,
        "steps": limits.RULE_STEPS,
    }
    if given["file"]:
        caller.audit("call conclude")
        filed = filing.file(store_of(caller.db), found, from_now=True)
        reply["filed"] = tally(filed.recorded, filed.duplicate, filed.reasons, filed.ids)
    return reply


def _derivation(db: Memory, given: Given) -> Derivation:
    try:
        found = db.derive(
            given["predicates"],
            as_of=given["as_of"],
            as_known=given["as_known"],
            without=given["without"],
            limit=bounds.LISTED,
        )
    except NotFound as error:
        raise InvalidInput(error.message, error.code) from None
    if found.rows_read > bounds.ROWS_READ:
        raise InvalidInput(
            f"These rules read over {bounds.ROWS_READ:,} rows. Ask for fewer predicates, or use /v1/derive.",
            "too_many_premises",
        )
    return found


def _not_yet_filed(db: Memory, found: Derivation) -> list[Step]:
    """To the API a filed conclusion is asserted like any row. Our rules do not read it."""
    written = set(store_of(db).log.relations())

    @cache
    def held(subject: str, predicate: str) -> set[str]:
        return set(
            db.resolve(subject, predicate, as_of=found.as_of, as_known=found.as_known, merge=False).values
        )

    return [
        step
        for step in found.conclusions
        if step.predicate not in written or step.object not in held(step.subject, step.predicate)
    ]


def _atom(step: Step) -> Reply:
    return {"predicate": step.predicate, "subject": step.subject, **unless_empty(object=step.object)}


def _conclusion(step: Step) -> Reply:
    assert step.rule is not None
    decay = step.decay
    return {
        **_atom(step),
        "rule": step.rule.entity,
        "rule_id": step.rule.id,
        "supports": [
            _atom(each) | unless_empty(assertion=each.fact and each.fact.id) for each in step.supports
        ],
        "from": time(step.at),
        **unless_empty(until=step.until and time(step.until), decay=decay, weakest=decay and step.weakest.id),
    }
