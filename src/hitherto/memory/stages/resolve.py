"""Resolve: which entity each name, role and pronoun means. In doubt, two people stay two."""

from collections.abc import Sequence
from functools import cached_property

from hitherto.memory.claims import Mention
from hitherto.memory.stages.people import SELF, Named, People, named_as_value, named_by, person_slots
from hitherto.memory.statement import Resolved, Statement
from hitherto.memory.vocabulary import Vocabulary

_PRONOUNS = ("he", "she")


def resolve(statement: Statement, others: Sequence[Statement], vocabulary: Vocabulary) -> Resolved:
    reader = _Reader(statement, others, vocabulary)
    entity, why = reader.who(statement.claim.subject)
    value = statement.claim.value
    named = named_as_value(statement, vocabulary)
    if named and named.slot != SELF:
        value, _ = reader.by_name(named)
    return Resolved(entity, value, why, tuple(reader.links), reader.is_another_speaker(entity))


class _Reader:
    def __init__(self, statement: Statement, others: Sequence[Statement], vocabulary: Vocabulary) -> None:
        self._statement, self._others, self._vocabulary = statement, others, vocabulary
        self.links: list[tuple[str, str]] = []

    @cached_property
    def _people(self) -> People:
        return People([self._statement, *self._others], self._vocabulary)

    def who(self, mention: Mention | None) -> tuple[str, str]:
        if mention is None or mention.form == "speaker":
            return self._statement.speaker, "the speaker"
        if named := named_by(mention, self._statement.speaker, self._vocabulary):
            return self.by_name(named)
        return self._by_role(mention) if mention.form == "role" else self._by_pronoun(mention.words.lower())

    def is_another_speaker(self, entity: str) -> bool:
        own = self._statement
        if own.role != "user" or entity == own.speaker:
            return False
        # A pronoun sees only the statement that named its person.
        by_pronoun = own.claim.subject.form == "pronoun"
        return any(
            (other.role, other.speaker) == ("user", entity)
            or (by_pronoun and other.entity == entity and other.resolved.second_hand)
            for other in self._others
        )

    def by_name(self, named: Named) -> tuple[str, str]:
        entity, why = self._people.entity(named, self._statement.speaker)
        # A name that two people bear is no other name of the second.
        if entity != named.name and not entity.startswith(f"{named.name} ("):
            self.links.append((named.name, entity))
        return entity, why

    def _by_role(self, mention: Mention) -> tuple[str, str]:
        owner, why = self.who(mention.owner)
        if not owner:
            return "", why
        role = self._vocabulary.roles.get(mention.role)
        holders = [
            other
            for other in self._others
            if role
            and (other.entity, other.relation) == (owner, role.slot)
            and other.claim.names
            and self._role_of(other) in ("", role.name)
        ]
        if role and self._vocabulary.slot(role.slot).cardinality == "one":
            holders = self._at_the_time(holders)
        if len(names := {other.resolved.value for other in holders} - {""}) == 1:
            return names.pop(), "one person has this role"
        return f"{owner}'s {mention.role or mention.words}", "no one name is known for this role"

    def _role_of(self, other: Statement) -> str:
        """In a slot that several roles share, the role that a statement names."""
        if self._vocabulary.slot(other.slot).cardinality == "one":
            return ""
        roles = self._vocabulary.roles.values()
        return next((role.name for role in roles if other.claim.detail in (role.name, *role.words)), "")

    def _at_the_time(self, holders: list[Statement]) -> list[Statement]:
        """Who had a role when the turn was said, or else the first who is named after it."""
        said = self._statement.said
        begun = [each for each in holders if each.start <= said]
        latest = max(begun, key=lambda each: (each.start, each.order), default=None)
        if latest and not latest.is_end:
            return [latest]
        return [each for each in holders if each.start > said and each.anchored.at is None][:1]

    def _by_pronoun(self, pronoun: str) -> tuple[str, str]:
        own = self._statement
        earlier = [
            other for other in self._others if other.session == own.session and other.order < own.order
        ]
        mentioned = [person for other in earlier for person in self._mentioned(other)]
        unlike = {entity for entity, theirs in mentioned if theirs in _PRONOUNS and theirs != pronoun}
        for entity, _ in reversed(mentioned):
            if entity and entity != own.speaker and (entity not in unlike or pronoun not in _PRONOUNS):
                return entity, "the last person mentioned in the session whom the pronoun fits"
        return "", "the session mentions no one whom the pronoun fits"

    def _mentioned(self, other: Statement) -> list[tuple[str, str]]:
        """The people of a statement, each with their pronoun if it shows."""
        subject, roles = other.claim.subject, self._vocabulary.roles
        found = []
        if subject.form != "speaker":
            role = roles.get(subject.role)
            found.append((other.entity, role.pronoun if role else subject.words.lower()))
        if other.claim.names and other.slot in person_slots(self._vocabulary):
            role = next(
                (each for each in roles.values() if other.claim.detail in (each.name, *each.words)), None
            )
            found.append((other.resolved.value, role.pronoun if role else ""))
        return found
