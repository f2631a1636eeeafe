"""Resolve: whether all the mentions of a person have one entity, which no one else has."""

from collections.abc import Iterator
from typing import NamedTuple

from hitherto.evaluation.key import Entity
from hitherto.evaluation.metric import Finding, judged, unlocated
from hitherto.evaluation.records import Record
from hitherto.evaluation.trial import Trial
from hitherto.evaluation.wording import words
from hitherto.memory.claims import Mention
from hitherto.memory.vocabulary import Vocabulary
from hitherto.text.tokenizer import tokens

_PRONOUNS = {"her": "she", "hers": "she", "him": "he", "his": "he", "them": "they", "their": "they"}
_TITLES = words("dr mr mrs ms miss prof")


class _Use(NamedTuple):
    """A mention as it was extracted, and the entity that it was given."""

    mention: Mention
    entity: str
    record: Record

    @property
    def words(self) -> str:
        return self.mention.words or self.mention.name or "the speaker"

    def __str__(self) -> str:
        return f'session {self.record.turn.session}: "{self.words}" is {self.entity or "no one"}'


def score(trial: Trial) -> list[Finding]:
    uses = [use for record in trial.records for use in _uses(record, trial.vocabulary)]
    claimed = {
        entry: {
            use
            for use in uses
            if use.record.turn.session in entry.sessions and _is_form(use, entry, trial.vocabulary)
        }
        for entry in trial.key.entities
    }
    findings = []
    for entry in trial.key.entities:
        others = {use for other, theirs in claimed.items() if other != entry for use in theirs}
        # The key does not say whose a "she" is in a session that two of its people share.
        own = [use for use in uses if use in claimed[entry] and use not in others]
        strangers = [
            use
            for use in uses
            if use not in claimed[entry] and (use in others or _is_stranger(use, entry, trial.key.user))
        ]
        findings.append(_finding(entry, own, strangers))
    return findings


def _finding(entry: Entity, own: list[_Use], strangers: list[_Use]) -> Finding:
    name = f"{entry.canonical}, sessions {', '.join(entry.sessions)}"
    if not own:
        return unlocated(name, "no record of these sessions mentions any of its forms")
    entities = dict.fromkeys(use.entity for use in own)
    faults = [f'"{use.words}" is linked to no one' for use in own if not use.entity]
    if len(named := list(filter(None, entities))) > 1:
        faults.append(f"its mentions are split between {' and '.join(named)}")
    faults += (f'it is merged with "{use.words}"' for use in strangers if use.entity in named)
    return judged(
        name, list(dict.fromkeys(faults)), "its mentions have one entity, and no one else has it", own
    )


def _uses(record: Record, vocabulary: Vocabulary) -> Iterator[_Use]:
    own, claim = record.statement, record.statement.claim
    yield _Use(claim.subject, own.entity, record)
    if claim.names and claim.value and claim.slot not in ("name", "nickname"):
        role = claim.slot if claim.slot in vocabulary.roles else ""
        yield _Use(Mention("name", claim.value, claim.value, role), own.value, record)


def _is_form(use: _Use, entry: Entity, vocabulary: Vocabulary) -> bool:
    mention = use.mention
    if mention.form == "speaker":
        return False
    if mention.form == "pronoun":
        pronouns = {_PRONOUNS.get(form.lower(), form.lower()) for form in entry.forms}
        return mention.words.lower() in pronouns and not use.record.statement.claim.hearsay
    spellings = [mention.words, mention.name]
    if not mention.name and not mention.owner and (role := vocabulary.roles.get(mention.role)):
        spellings += role.words
    return not set(map(_bare, filter(None, spellings))).isdisjoint(map(_bare, entry.forms))


def _bare(form: str) -> object:
    """A form without "my", "the" or a title."""
    return words(form) - _TITLES or tuple(tokens(form))


def _is_stranger(use: _Use, entry: Entity, user: str) -> bool:
    """The speaker, or a name that is like none of the forms. An unlisted role may be the same person."""
    forms = words(*entry.forms) - _TITLES
    if use.mention.form == "speaker":
        return words(user) not in map(_bare, entry.forms) and {"i", "me"}.isdisjoint(
            map(str.lower, entry.forms)
        )
    return bool(use.mention.name) and forms.isdisjoint(words(use.mention.name))
