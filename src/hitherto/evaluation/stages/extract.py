"""Extract: whether a record from the source session holds each piece of personal data. It is recall only."""

from hitherto.evaluation.key import Personal
from hitherto.evaluation.metric import Finding, judged, unlocated
from hitherto.evaluation.records import Record
from hitherto.evaluation.trial import Trial
from hitherto.evaluation.wording import parts, words
from hitherto.memory.vocabulary import Vocabulary

# A value with more words than this beyond the key's is a copy of the turn, not a fact drawn from it.
SPARE_WORDS = 4


def score(trial: Trial) -> list[Finding]:
    return [_finding(trial, entry) for entry in trial.key.personal]


def _finding(trial: Trial, entry: Personal) -> Finding:
    name = f'{entry.kind} "{entry.value}", session {entry.session}'
    if why := trial.lacks(entry.session):
        return unlocated(name, why)
    records = trial.records_in(entry.session)
    concise = [
        record
        for record in records
        if len(words(record.statement.claim.value) - words(entry.value)) <= SPARE_WORDS
    ]
    holders = {
        part: [record for record in concise if _holds(record, part, trial.vocabulary)]
        for part in parts(entry.value)
    }
    if missing := [part for part, found in holders.items() if not found]:
        return judged(name, [f'no record of the session holds "{part}"' for part in missing], "", records)
    return judged(name, [], "a record holds it", (record for found in holders.values() for record in found))


def _holds(record: Record, wanted: str, vocabulary: Vocabulary) -> bool:
    """Only what the claim says counts. The words that it quotes would hold any value."""
    claim = record.statement.claim
    slot, subject = vocabulary.slot(claim.slot), claim.subject
    spellings = slot.values[claim.value].words if claim.value in slot.values else ()
    value = words(claim.value, *spellings)
    who = (subject.words, subject.name, subject.role, record.statement.entity)
    about = words(*who, claim.detail, claim.slot, slot.reads.replace("{value}", ""), *slot.asked)
    return bool(words(wanted) & value) and words(wanted) <= value | about
