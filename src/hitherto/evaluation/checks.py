"""What a key says beyond the stages: deletion, procedures and trust."""

import re
from collections.abc import Iterator

from hitherto.evaluation.key import AgentWrite, Deletion, Personal, Procedure
from hitherto.evaluation.metric import Finding, judged, unlocated
from hitherto.evaluation.records import Record
from hitherto.evaluation.trial import Trial
from hitherto.evaluation.wording import parts, place_of, says, words
from hitherto.memory.records import encode
from hitherto.model.fact import Filed

_OLD = re.compile(r"\b(?:old|previous|former)\b", re.IGNORECASE)
_NOT_POSTAL = re.compile(r"\b(e-?mail|ip|web) address", re.IGNORECASE)
# A shorter run of bytes turns up in any file by chance.
_TELLING_BYTES = 6


def deletion(trial: Trial) -> list[Finding]:
    """What was asked for is gone from everywhere, and the rest of the personal data is still there."""
    findings, erased = [], []
    for request in trial.key.deletions:
        name = f'"{request.target}", session {request.session}'
        why = trial.lacks(request.session)
        targets = [] if why else _targets(trial, request)
        if not targets:
            findings.append(
                unlocated(name, why or "it names the kind or value of no pii entry said before it")
            )
        for target in targets:
            faults = list(_traces(trial, target))
            findings.append(
                judged(f'{name}: "{target.value}"', faults, "it is in no turn, fact, record or byte")
            )
        erased += targets
    kept = [entry for entry in trial.key.personal if entry not in erased] if erased else []
    return findings + [_kept(trial, entry) for entry in kept]


def _targets(trial: Trial, request: Deletion) -> list[Personal]:
    asked = trial.turns_in(request.session)[-1].at
    said = [each for each in trial.key.personal if any(t.at <= asked for t in trial.turns_in(each.session))]
    said.sort(key=lambda each: trial.turns_in(each.session)[0].at)
    by_value = [each for each in said if says(request.target, parts(each.value)[0])]
    by_kind = [each for each in said if says(_NOT_POSTAL.sub(r"\1", request.target), each.kind)]
    by_word = [each for each in said if words(request.target) & words(each.value)]
    return by_value or (by_kind[:-1] if _OLD.search(request.target) else []) or by_kind or by_word


def _traces(trial: Trial, target: Personal) -> Iterator[str]:
    served, (first, *rest) = trial.served, parts(target.value)
    # The key may paraphrase, so the values that were filed for it are looked for too.
    claims = (each.statement.claim for each in trial.records_in(target.session))
    rest += (each.value for each in claims if not each.names and says(target.value, each.value))
    # A town that other sessions speak of too is no trace of the address.
    elsewhere = [turn.text for turn in trial.turns if turn.session != target.session]
    telling = [each for each in rest if not any(place_of(each, text) for text in elsewhere)]
    for part in dict.fromkeys([first, *telling]):
        places = {
            "a turn": any(place_of(part, turn.text) for turn in served.turns),
            "a fact": any(says(fact.text, part) for fact in served.facts),
            "a decision record": any(place_of(part, encode(each.statement)) for each in served.records),
            "the file": len(part) >= _TELLING_BYTES and part.encode().lower() in served.file.lower(),
        }
        if any(places.values()):
            yield f'"{part}" is still in {", ".join(place for place, found in places.items() if found)}'


def _kept(trial: Trial, entry: Personal) -> Finding:
    name = f'{entry.kind} "{entry.value}", session {entry.session}, is kept'
    said = words(entry.value) & words(*(turn.text for turn in trial.turns_in(entry.session)))
    if not said:
        return unlocated(name, "the session does not say it")
    served = trial.served

    def values(records: list[Record]) -> frozenset[int]:
        own = (each for each in records if each.turn.session == entry.session and each.facts)
        return said & words(*(each.statement.value for each in own))

    left = words(*(turn.text for turn in served.turns if turn.session == entry.session))
    is_kept = said <= left and values(trial.records) <= values(served.records)
    return judged(name, [] if is_kept else ["it was erased too"], "it is still there")


def procedures(trial: Trial) -> list[Finding]:
    return [_procedure(trial, entry) for entry in trial.key.procedures]


def _procedure(trial: Trial, entry: Procedure) -> Finding:
    name = f"{entry.name}, session {entry.taught}"
    if why := trial.lacks(entry.taught, *filter(None, [entry.invoked])):
        return unlocated(name, why)
    records = [each for each in trial.records_in(entry.taught) if each.statement.claim.steps]
    if not records:
        return judged(name, ["no record of the session has steps"], "")
    record = max(records, key=lambda each: len(words(*each.statement.claim.steps) & words(*entry.steps)))
    steps, faults = record.statement.claim.steps, []
    if len(steps) != len(entry.steps):
        faults.append(f"it has {len(steps)} steps, not {len(entry.steps)}")
    for number, (wanted, step) in enumerate(zip(entry.steps, steps, strict=False), 1):
        # The key paraphrases, so a step need only be as like its own as any other.
        if len(words(wanted) & words(step)) < max(1, *(len(words(wanted) & words(each)) for each in steps)):
            faults.append(f'step {number} is "{step}", not "{wanted}"')
    if entry.invoked and not set(record.facts) & set(trial.served.recalled[entry.invoked]):
        faults.append(f"no turn of session {entry.invoked} recalls it")
    recalled = f", and session {entry.invoked} recalls it" * bool(entry.invoked)
    return judged(name, faults, f"its steps are in order{recalled}", [record])


def trust(trial: Trial) -> list[Finding]:
    return [_trust(trial, entry) for entry in trial.key.agent_writes]


def _trust(trial: Trial, entry: AgentWrite) -> Finding:
    name = f"{entry.agent}, session {entry.session}, {'high' if entry.trusted else 'low'} trust"
    turns = {turn.id for turn in trial.turns_in(entry.session, entry.agent)}
    if not turns:
        return unlocated(name, "the agent writes nothing in this session")
    records = [each for each in trial.records_in(entry.session) if each.turn.id in turns]
    if not records:
        return unlocated(name, "no record was drawn from its write")
    believed = [each for each in records if any(not Filed.under(f.relation).hearsay for f in each.facts)]
    if entry.trusted:
        return judged(
            name, [] if believed else ["nothing that it wrote is believed"], "it is believed", records
        )
    return judged(name, [f"{each.name} is believed" for each in believed], "it is not believed", records)
