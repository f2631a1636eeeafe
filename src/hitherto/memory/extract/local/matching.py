"""Match a clause against the vocabulary's patterns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.phrases import Phrase
from hitherto.memory.extract.local.tokens import Token
from hitherto.memory.vocabulary import Vocabulary, patterns
from hitherto.memory.vocabulary.patterns import Choice, Pattern, parse_pattern

VALUE_WORDS = 8

# Whatever follows one of these is about its object, not about the verb: "work with a friend at Larch".
_OPAQUE = words.listed("about near like than without instead against except")


@dataclass(frozen=True, slots=True)
class Frame:
    """A clause as patterns see it. `thing` is its subject, unless that is only a person."""

    verb: str
    phrases: list[Phrase]
    thing: Phrase | None
    personal: bool
    said: set[str]  # the clause's words, and their classes as "<name>"
    turn: set[str]
    context: set[str]
    behind: Sequence[Token] = ()  # the words before the clause, where "it" finds its meaning


@dataclass(slots=True)
class Match:
    """`given` holds the words of each capture, and `source` is the phrase that gave the value."""

    pattern: Pattern
    source: Phrase | None = None
    given: dict[str, list[Token]] = field(default_factory=dict)
    negated: bool = False


class Matcher:
    def __init__(self, vocabulary: Vocabulary, classes: Classes) -> None:
        self._classes = classes
        self._by_verb: dict[str, list[Pattern]] = defaultdict(list)
        every = [parse_pattern(slot.name, text) for slot in vocabulary.slots.values() for text in slot.said]
        for pattern in sorted(every, key=lambda each: -each.strictness):
            for verb in pattern.verbs:
                for word in vocabulary.classes[verb[1:-1]] if verb[0] == "<" else (verb,):
                    self._by_verb[word].append(pattern)

    def matches(self, frame: Frame) -> Iterator[Match]:
        """Strictest first. A phrase gives one value at most."""
        taken: set[Phrase | str] = set()
        for pattern in self._by_verb.get(frame.verb, ()):
            if self._applies(pattern, frame):
                for match in self._match(pattern, frame):
                    if (key := match.source or pattern.slot) not in taken and pattern.slot not in taken:
                        taken.add(key)
                        yield match

    def _applies(self, pattern: Pattern, frame: Frame) -> bool:
        anyone = any(phrase.gives == "who" for phrase in pattern.phrases) or pattern.change == "request"
        return (
            (frame.thing is not None if pattern.subject else frame.personal or anyone)
            and all(choice & frame.said for choice in pattern.needs)
            and all(choice & frame.context for choice in pattern.context)
            and not any(choice & frame.said for choice in pattern.bars)
            and not any(choice & frame.turn for choice in pattern.not_context)
        )

    def _match(self, pattern: Pattern, frame: Frame) -> Iterator[Match]:
        match, used, values = Match(pattern), list[Phrase](), list[tuple[Phrase, list[Token]]]()
        wanted = [(each, frame.phrases) for each in pattern.phrases]
        if pattern.subject and frame.thing:
            wanted.insert(0, (pattern.subject, [frame.thing]))
        for shape, phrases in wanted:
            found = [
                (phrase, tokens)
                for phrase in phrases
                if phrase.lead in shape.leads and (phrase.listed_after or phrase) not in used
                if (tokens := self._fit(shape, phrase, frame)) is not None
            ]
            if not found:
                return
            first = found[0][0].listed_after or found[0][0]
            used.append(first)
            if shape.gives == "value":
                values = [each for each in found if (each[0].listed_after or each[0]) is first]
            else:
                match.negated |= found[0][0].negated
                match.given[shape.gives] = found[0][1]
        if not self._attached(used, frame):
            return
        if not values:
            yield match
        for phrase, tokens in values:
            yield replace(
                match,
                source=phrase,
                given=match.given | {"value": tokens},
                negated=match.negated or phrase.negated,
            )

    def _attached(self, used: list[Phrase], frame: Frame) -> bool:
        """Whether the matched phrases belong to the verb, and the verb has no object left over."""
        waiting = [phrase for phrase in used if phrase is not frame.thing]
        for phrase in frame.phrases:
            if phrase in waiting:
                waiting.remove(phrase)
            elif phrase.listed_after or not phrase.tokens or (used and not waiting):
                continue
            elif phrase.lead in _OPAQUE or (phrase.lead == "to" and _is_action(phrase)):
                return not waiting
            elif not phrase.lead and "manner" not in self._classes.of_head(phrase.tokens):
                return False
        return True

    def _fit(self, shape: patterns.Phrase, phrase: Phrase, frame: Frame) -> list[Token] | None:
        """The words that the phrase gives, if it has the shape."""
        tokens, start, end = phrase.tokens, 0, len(phrase.tokens)
        for choice in shape.before:
            if phrase.determiner.word in choice and not start:
                continue
            start = self._find(choice, tokens, start) + 1
            if not start:
                return None
        for choice in reversed(shape.after):
            end = self._find(choice, tokens[:end], start)
            if end < 0:
                return None
        if not shape.gives:
            # The words asked for must end the phrase: "a job interview" is no job.
            rest = tokens[start:] if shape.before else []
            return None if rest and rest[0].content and not rest[0].proper and rest[0].shape == "word" else []
        given = tokens[start:end]
        if shape.gives == "who":
            return given or ([phrase.determiner] if phrase.determiner.word == "her" else None)
        if len(given) == 1 and (given[0].word == "it" or _is_number(given[0])) and shape.gives == "value":
            given = self._meant(shape, frame, given[0]) or given
        return given if self._is_wanted(shape, phrase, given) else None

    def _find(self, choice: Choice, tokens: list[Token], start: int) -> int:
        for index in range(start, len(tokens)):
            if self._classes.fits(tokens[index], choice) or any(
                f"<{name}>" in choice
                for _, names in self._classes.ending_at(tokens, index + 1)
                for name in names
            ):
                return index
        return -1

    def _meant(self, shape: patterns.Phrase, frame: Frame, token: Token) -> list[Token] | None:
        """What "it", or a count with no noun, stands for: the last thing of the wanted class."""
        if token.word == "it" or "<frequency>" in frame.said:
            for earlier in reversed(frame.behind):
                if self._classes.of(earlier).intersection(shape.wanted) - patterns.SHAPES:
                    return [earlier]
        return None

    def _is_wanted(self, shape: patterns.Phrase, phrase: Phrase, tokens: list[Token]) -> bool:
        if not 0 < len(tokens) <= VALUE_WORDS or not any(
            token.content or token.time or _is_number(token) for token in tokens
        ):
            return False
        kinds = self._classes.of_head(tokens) | _shapes(phrase, tokens)
        if kinds.intersection(shape.unwanted) or (
            not shape.wanted and "vague" in kinds and "proper" not in kinds
        ):
            return False
        return not shape.wanted or bool(kinds.intersection(shape.wanted))


def _is_number(token: Token) -> bool:
    return (
        token.shape == "number"
        or token.word in words.NUMBERS
        or token.word.partition("-")[0] in words.NUMBERS
    )


def _is_action(phrase: Phrase) -> bool:
    first = phrase.tokens[0]
    bare = not phrase.determiner.word and not first.capital
    return bare and first.word == first.entry.verb and (len(phrase.tokens) > 1 or not first.entry.noun)


def _shapes(phrase: Phrase, tokens: list[Token]) -> set[str]:
    first = tokens[0]
    proper = tokens[-1].proper or first.capital or (first.proper and len(tokens) < 3)
    tests = {
        "proper": proper,
        "person": proper and not phrase.determiner.word and first.proper and len(tokens) <= 3,
        "number": all(map(_is_number, tokens)),
        "figure": any(token.shape != "word" or not token.word.isalpha() for token in tokens),
        "date": bool(first.time),
        "gerund": first.entry.form == "ing" and not phrase.determiner.word,
        "action": first.word == first.entry.verb and not phrase.determiner.word,
    }
    return {name for name, passed in tests.items() if passed} | {first.shape} - {"number"}
