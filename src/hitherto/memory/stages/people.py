"""The people whom statements name, and which of them a name means."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hitherto.memory.claims import Mention
from hitherto.memory.stages.names import likeness
from hitherto.memory.statement import Statement
from hitherto.memory.vocabulary import Vocabulary
from hitherto.model.fact import USER

SELF = "self"
# A colleague may become a friend or a partner. A sister or a dog with the same name is someone else.
_TIES = "partner ex friend best_friend acquaintance colleague manager mentor client neighbour housemate"
_CHANGEABLE = frozenset(_TIES.split())
_KINDS_OF_ONE = (
    {"child", "son", "daughter"},
    {"sibling", "sister", "brother"},
    {"parent", "mother", "father"},
)


class Named(NamedTuple):
    """A name in a statement. `slot` is what its bearer is to `owner`: "" if not said, or `SELF`."""

    name: str
    slot: str = ""
    owner: str = ""


def person_slots(vocabulary: Vocabulary) -> set[str]:
    return {role.slot for role in vocabulary.roles.values()}


def named_by(mention: Mention, speaker: str, vocabulary: Vocabulary) -> Named | None:
    name = mention.name or (mention.words if mention.form == "name" else "")
    if not name:
        return None
    role = vocabulary.roles.get(mention.role)
    return Named(name, role.slot, _spelled(mention.owner, speaker)) if role else Named(name)


def named_as_value(statement: Statement, vocabulary: Vocabulary) -> Named | None:
    claim = statement.claim
    if (
        claim.slot in ("name", "nickname")
        and claim.subject.form == "speaker"
        and claim.value
        and not claim.negated
    ):
        return Named(claim.value, SELF, statement.speaker)
    if claim.names and claim.value and claim.slot in person_slots(vocabulary):
        return Named(claim.value, claim.slot, _spelled(claim.subject, statement.speaker))
    return None


def _spelled(mention: Mention | None, speaker: str) -> str:
    return speaker if mention is None or mention.form == "speaker" else mention.name or mention.words


def names_in(statement: Statement, vocabulary: Vocabulary) -> Iterator[Named]:
    mention: Mention | None = statement.claim.subject
    while mention:
        yield from filter(None, [named_by(mention, statement.speaker, vocabulary)])
        mention = mention.owner
    yield from filter(None, [named_as_value(statement, vocabulary)])


def speaker_of(statement: Statement) -> Named | None:
    named = statement.role == "user" and statement.speaker != USER
    return Named(statement.speaker, SELF, statement.speaker) if named else None


class _Person(NamedTuple):
    entity: str
    introductions: list[Named]


class People:
    """Everyone whom some statements name. A person is known by the name under which they were introduced."""

    def __init__(self, statements: Sequence[Statement], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._turns: dict[str, set[str]] = {}
        self._people: list[_Person] = []
        ordered = sorted(statements, key=lambda each: each.order)
        found = [(each, named) for each in ordered for named in names_in(each, vocabulary)]
        for statement, named in found:
            self._turns.setdefault(named.name, set()).add(statement.turn)
        speakers = filter(None, map(speaker_of, ordered))
        for named in dict.fromkeys([*speakers, *(named for each, named in found if not each.is_passed_on)]):
            if named.slot:
                self._introduce(named)

    def _introduce(self, named: Named) -> None:
        for person in self._people:
            if any(self._is_same(named, other) for other in person.introductions):
                person.introductions.append(named)
                return
        entity = named.owner if named.slot == SELF else named.name
        if any(person.entity == entity for person in self._people):
            entity = f"{entity} ({named.slot.replace('_', ' ')})"
        self._people.append(_Person(entity, [named]))

    def _is_same(self, one: Named, other: Named) -> bool:
        if SELF in (one.slot, other.slot):
            return one[1:] == other[1:]
        like = self._likeness(one.name, other.name)
        if one.owner != other.owner:
            return like == 3
        if one.slot != other.slot:
            slots = {one.slot, other.slot}
            return like == 3 and any(slots <= group for group in (_CHANGEABLE, *_KINDS_OF_ONE))
        return like >= (1 if self._vocabulary.slot(one.slot).cardinality == "one" else 2)

    def _likeness(self, one: str, other: str) -> int:
        like = likeness(one, other)
        # No one calls a person by two names in one breath.
        together = not self._turns.get(one, set()).isdisjoint(self._turns.get(other, ()))
        return 0 if like == 1 and together else like

    def entity(self, named: Named, speaker: str) -> tuple[str, str]:
        """Who is meant, and why."""
        for person in self._people:
            if named in person.introductions:
                return person.entity, "the name is given with a role"
        likes = {
            person.entity: max(self._likeness(named.name, each.name) for each in person.introductions)
            for person in self._people
            # People do not speak of themselves by name, or by a name like theirs.
            if person.entity != speaker
        }
        best = max(likes.values(), default=0)
        closest = [entity for entity, like in likes.items() if like == best]
        if best == 3:
            return closest[0], "someone was introduced by this name"
        if best and len(closest) == 1 and (best > 1 or not self._has_rival(named.name, closest[0])):
            return closest[0], "it is a form of the name of one known person, and of no other"
        if best:
            return named.name, "the name could be that of more than one person, so it is kept apart"
        return self._among_strangers(named.name)

    def _has_rival(self, name: str, short: str) -> bool:
        """Sam could be Samira or Samuel, so neither is Sam."""
        return any(
            self._likeness(other, short) == 1 and not self._likeness(other, name) and len(other) > len(short)
            for other in self._turns
        )

    def _among_strangers(self, name: str) -> tuple[str, str]:
        alike = [other for other in self._turns if self._likeness(name, other) >= 2]
        if len(alike) > 1 and all(self._likeness(one, other) >= 2 for one in alike for other in alike):
            return alike[0], "it is a form of one name that was used before"
        return name, "the name is taken as it stands"
