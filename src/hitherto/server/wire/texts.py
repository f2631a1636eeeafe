"""Assertions from text: `relation:: value` lines, and the turns of a conversation."""

from typing import Any

from hitherto import api, limits
from hitherto.access import Caller
from hitherto.api.core import conversations_of, store_of
from hitherto.errors import InvalidInput
from hitherto.model.fact import Fact
from hitherto.model.instant import Instant
from hitherto.model.keys import utf8_length
from hitherto.server.wire import asserting, bounds
from hitherto.server.wire.fields import KEY, SWITCH, TEXT, TIME, WORDS, Given, record, required, several
from hitherto.server.wire.replies import Reply, tally, time, unless_empty
from hitherto.store.admission import Admission
from hitherto.text.triples import Triple, triples

EXTRACT = {"source": required(WORDS), "text": required(WORDS), "subject": KEY, "at": TIME}
INGEST = EXTRACT | {"at": required(TIME)}
_TURN = {"speaker": required(KEY), "text": required(WORDS), "id": WORDS, "partner": TEXT, "at": TIME}
CONVO = {
    "source": required(WORDS),
    "at": required(TIME),
    "turns": required(several(record(_TURN), bounds.TURNS)),
    "dry_run": SWITCH,
}


def extract(caller: Caller, given: Given) -> Reply:
    store = store_of(caller.db)
    admission, now = Admission(store.clock, source=given["source"]), store.clock()
    accepted, refused = [], []
    for triple in _triples(given):
        listed: Reply = {"subject": triple.subject, "predicate": triple.predicate, "object": triple.object}
        listed |= {**unless_empty(names=triple.names), "section": triple.section}
        try:
            admission.admit(_stated(triple, given), now)
        except InvalidInput as error:
            refused.append(listed | {"reason": error.message})
        else:
            accepted.append(listed)
    return {"triples": accepted, **unless_empty(refused=refused)}


def ingest(caller: Caller, given: Given) -> Reply:
    if not (found := _triples(given)):
        raise InvalidInput("The text has no line of the form `relation:: value`.", "nothing_stated")
    return asserting.file(caller, [_stated(triple, given) | {"at": time(given["at"])} for triple in found])


def _triples(given: Given) -> list[Triple]:
    text = given["text"]
    utf8_length(text, "text")
    if len(text) > limits.DOCUMENT_CHARACTERS or text.count("\n") > limits.DOCUMENT_LINES:
        raise InvalidInput(
            f"text has over {limits.DOCUMENT_CHARACTERS:,} characters or {limits.DOCUMENT_LINES:,} lines. "
            "Split it.",
            "too_long",
        )
    return triples(text, given["subject"] or "")


def _stated(triple: Triple, given: Given) -> dict[str, Any]:
    source = given["source"].strip()
    return {
        "entity": triple.subject,
        "relation": triple.predicate,
        "value": triple.object,
        "names": triple.names,
        "source": source,
        "evidence": f"{source}#{triple.section}",
        "confidence": 1,
    }


def convo(caller: Caller, given: Given) -> Reply:
    if not (assertions := _told(caller, given)):
        raise InvalidInput("The turns state no fact that the extractor can read.", "nothing_stated")
    filed = tally(0, 0, [], []) if given["dry_run"] else asserting.file(caller, assertions)
    return filed | {"assertions": assertions}


def _told(caller: Caller, given: Given) -> list[Reply]:
    """The API keeps no turns, so they go through our stages in a store that is then thrown away."""
    turns, source = given["turns"], given["source"].strip()
    messages = [
        {"name": turn["speaker"], "content": turn["text"], "at": turn["at"], "id": str(place)}
        for place, turn in enumerate(turns)
    ]
    now = Instant(store_of(caller.db).clock())
    with api.open(
        ":memory:",
        clock=now.to_datetime,
        embedder=False,
        extractor="local",
        vocabulary=conversations_of(caller.db).settings.vocabulary,
        forget="ask",
    ) as scratch:
        if reasons := scratch.remember(messages, at=given["at"]).reasons:
            raise InvalidInput(f"turns[{reasons[0].index}]: {reasons[0].message}", reasons[0].code)
        places = {turn.id: int(turn.message_id or 0) for turn in scratch.turns()}
        told = [
            (places[turn], fact)
            for fact in scratch.facts(all=True)
            if (turn := fact.evidence[0].turn) and fact.slot != "note"
        ]
    return [
        _assertion(fact, source, turns[place]["id"] or place)
        for place, fact in sorted(told, key=lambda each: each[0])
    ]


def _assertion(fact: Fact, source: str, turn: object) -> Reply:
    return {
        "entity": fact.entity,
        "relation": fact.relation,
        "value": fact.value,
        **unless_empty(names=fact.names),
        "at": time(fact.at),
        **unless_empty(until=fact.until and time(fact.until)),
        "source": source,
        "evidence": f"{source}#{turn}",
        **unless_empty(confidence=fact.confidence),
    }
