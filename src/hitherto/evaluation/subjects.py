"""Which of our slots a key's subject means.

A key has its own names: "beverage" for `drinks`, "sister_job" for someone's `occupation`. They are matched to
the words by which the vocabulary says that a slot is asked about, so slots that a user adds are found too.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from hitherto.evaluation.records import Record
from hitherto.evaluation.trial import Trial
from hitherto.evaluation.wording import words
from hitherto.memory.vocabulary import Vocabulary

# Names that keys give to slots, but that no one uses in a question.
_HEADINGS = {
    "home": "residence location city town address housing",
    "address": "residence location home",
    "employer": "employment workplace organisation organization",
    "occupation": "employment seniority",
    "partner": "spouse",
    "school": "education",
    "commute": "transport",
    "vehicle": "transport",
    "phone": "contact mobile",
    "email": "contact",
    "hobby": "activity fitness workout",
    "response_style": "verbosity tone format length",
}


class Topic(NamedTuple):
    """One entity's slot. Slots that exclude each other, as likes and dislikes do, are one."""

    entity: str
    slot: str


def by_topic(records: Iterable[Record], vocabulary: Vocabulary) -> dict[Topic, list[Record]]:
    """Leaves out what nothing retires: events, notes and hearsay."""
    topics = defaultdict(list)
    for record in records:
        own = record.statement
        if own.entity and not own.is_told and not own.hearsay:
            topics[Topic(own.entity, min((own.slot, *vocabulary.slot(own.slot).excludes)))].append(record)
    return dict(topics)


class Subjects:
    def __init__(self, trial: Trial) -> None:
        self._trial, self._vocabulary = trial, trial.vocabulary
        self.topics = by_topic(trial.records, trial.vocabulary)
        self._speakers = {turn.speaker or turn.role for turn in trial.turns if turn.role == "user"}
        self._called: defaultdict[str, set[int]] = defaultdict(set)
        for record in trial.records:
            own, subject = record.statement, record.statement.claim.subject
            self._called[own.entity] |= words(own.entity, subject.name, subject.role)
            if own.claim.names and own.slot in self._vocabulary.roles:
                self._called[own.value] |= words(own.slot, own.claim.detail)

    def in_session(self, session: str) -> dict[Topic, list[Record]]:
        return by_topic(self._trial.records_in(session), self._vocabulary)

    def named(self, subject: str, among: Iterable[Topic]) -> list[Topic]:
        """All that the subject may name."""
        return [topic for topic in among if self._fit(subject, topic)[0]]

    def meant(self, subject: str, among: Iterable[Topic]) -> list[Topic]:
        """Those that the subject names best. One that names no slot at all may mean any that is not taken."""
        if not self.is_known(subject):
            key = self._trial.key
            others = {each.subject for each in (*key.additions, *(each.original for each in key.changes))}
            among = [topic for topic in among if not any(self._fit(each, topic)[0] for each in others)]
        else:
            # "sister_job" does not fall back on the user's own job when the sister's is missing.
            most = max((self._fit(subject, topic)[0] for topic in self.topics), default=0)
            among = [topic for topic in self.named(subject, among) if self._fit(subject, topic)[0] == most]
        best = max((self._fit(subject, topic) for topic in among), default=None)
        return [topic for topic in among if self._fit(subject, topic) == best]

    def is_known(self, subject: str) -> bool:
        slots = {*self._vocabulary.slots, *(topic.slot for topic in self.topics)} - {"event", "note"}
        return any(words(subject) & self._cues(slot) for slot in slots)

    def _fit(self, subject: str, topic: Topic) -> tuple[int, bool, bool]:
        """The subject's words that it explains, whether it is the user's, and whether its name is one."""
        wanted, is_own = words(subject), topic.entity in self._speakers
        of_entity = wanted & self._called[topic.entity]
        of_slot = (wanted - of_entity) & self._cues(topic.slot)
        return len(of_slot | of_entity) if of_slot else 0, is_own, bool(wanted & words(topic.slot))

    def _cues(self, name: str) -> frozenset[int]:
        slot = self._vocabulary.slot(name)
        return words(name, *slot.excludes, *slot.asked, _HEADINGS.get(name, ""))
