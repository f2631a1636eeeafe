"""Match a clause against the vocabulary's patterns."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from hitherto.memory.claims import Claim, Kind
from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.fitting import Fitter, is_action
from hitherto.memory.extract.local.phrases import Phrase
from hitherto.memory.extract.local.tokens import Token
from hitherto.memory.vocabulary import Vocabulary
from hitherto.memory.vocabulary.patterns import Pattern, parse_pattern

# Whatever follows one of these is about its object, not about the verb: "work near a friend at Larch".
_OPAQUE = words.listed("about near like than without instead against except")


@dataclass(frozen=True, slots=True)
class Frame:
    """A clause as patterns see it. `thing` is its subject, unless that is only a pronoun for a person.

    Each set holds words, pairs of words, their classes as "<name>", and "@" if there is a time phrase.
    """

    verb: str
    phrases: list[Phrase]
    thing: Phrase | None
    personal: bool
    said: set[str]
    turn: set[str]
    context: set[str]
    behind: Sequence[Token]  # the words before the clause, where "it" finds its meaning


@dataclass(slots=True)
class Match:
    """`given` holds the words of each capture, and `source` is the phrase that gave the value."""

    pattern: Pattern
    source: Phrase | None = None
    given: dict[str, list[Token]] = field(default_factory=dict)
    negated: bool = False
    partner: list[Token] = field(default_factory=list)  # the second value, if the source is one of a pair


class Matcher:
    def __init__(self, vocabulary: Vocabulary, classes: Classes) -> None:
        self._vocabulary = vocabulary
        self._classes = classes
        self._fitter = Fitter(classes)
        self._by_verb: dict[str, list[Pattern]] = defaultdict(list)
        self._ends_by_verb: dict[str, list[Pattern]] = defaultdict(list)
        slots = (*vocabulary.slots.values(), *vocabulary.ways.values())
        every = [parse_pattern(slot.name, text) for slot in slots for text in slot.said]
        for pattern in sorted(every, key=lambda each: -each.strictness):
            by_verb = self._ends_by_verb if vocabulary.slot(pattern.slot).closes else self._by_verb
            for verb in pattern.verbs:
                for word in vocabulary.classes[verb[1:-1]] if verb[0] == "<" else (verb,):
                    by_verb[word].append(pattern)

    def claims(self, frame: Frame, claim_of: Callable[[Match], Claim | None]) -> list[Claim]:
        return self._claims(self._by_verb.get(frame.verb, ()), frame, claim_of)

    def ends(self, frame: Frame, claim_of: Callable[[Match], Claim | None]) -> list[Claim]:
        """The claims of the slots that only close others."""
        return self._claims(self._ends_by_verb.get(frame.verb, ()), frame, claim_of)

    def _claims(
        self, patterns: Sequence[Pattern], frame: Frame, claim_of: Callable[[Match], Claim | None]
    ) -> list[Claim]:
        """Strictest pattern first. A phrase gives one value at most, and a slot of one value gets one."""
        claims, taken = [], set[object]()
        for pattern in patterns:
            for match in self._match(pattern, frame) if _applies(pattern, frame) else ():
                claim = None if match.source in taken else claim_of(match)
                if claim is None or (place := (claim.slot, claim.kind, claim.negated)) in taken:
                    continue
                claims.append(claim)
                if match.source:
                    taken.add(match.source)
                if not match.source or (
                    claim.kind is not Kind.PAST and self._vocabulary.slot(claim.slot).cardinality == "one"
                ):
                    taken.add(place)
        return claims

    def _match(self, pattern: Pattern, frame: Frame) -> Iterator[Match]:
        match, used, values = Match(pattern), list[Phrase](), list[tuple[Phrase, list[Token]]]()
        wanted = [(each, frame.phrases) for each in pattern.phrases]
        if pattern.subject and frame.thing:
            wanted.insert(0, (pattern.subject, [frame.thing]))
        for shape, phrases in wanted:
            found = [
                (phrase, tokens)
                for phrase in phrases
                if phrase.lead in shape.leads and phrase.first not in used
                if (tokens := self._fitter.fit(shape, phrase, frame.behind, frame.said)) is not None
            ]
            # In "I like the idea of tea or cake", the cake is no more liked than the tea.
            if not found or (found[0][0].listed_after and shape.gives and not (shape.wanted or shape.after)):
                return
            used.append(found[0][0].first)
            if shape.gives == "value":
                values = [each for each in found if each[0].first is used[-1]]
            else:
                match.negated |= found[0][0].negated
                match.given[shape.gives] = found[0][1]
        if not self._attached(used, frame):
            return
        if not values:
            yield match
        for phrase, tokens in values:
            given = match.given | {"value": tokens}
            partner = values[1][1] if len(values) == 2 and phrase is values[0][0] else []
            yield Match(pattern, phrase, given, match.negated or phrase.negated, partner)

    def _attached(self, used: list[Phrase], frame: Frame) -> bool:
        """Whether the matched phrases belong to the verb, and the verb has no object left over."""
        waiting = [phrase for phrase in used if phrase is not frame.thing]
        for phrase in frame.phrases:
            if phrase in waiting:
                waiting.remove(phrase)
                if not waiting:
                    break
            elif phrase.listed_after or not phrase.tokens:
                continue
            elif phrase.lead in _OPAQUE or (phrase.lead == "to" and is_action(phrase)):
                return not waiting
            elif not phrase.lead and "manner" not in self._classes.of_head(phrase.tokens):
                return False
        return True


def _applies(pattern: Pattern, frame: Frame) -> bool:
    return (
        (frame.thing is not None if pattern.subject else frame.personal or pattern.of_anyone)
        and not any(choice.isdisjoint(frame.said) for choice in pattern.needs)
        and not any(choice.isdisjoint(frame.context) for choice in pattern.context)
        and all(choice.isdisjoint(frame.said) for choice in pattern.bars)
        and all(choice.isdisjoint(frame.turn) for choice in pattern.not_context)
    )
