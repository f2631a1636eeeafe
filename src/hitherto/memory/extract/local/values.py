"""The words of a claim's value, and those that qualify it."""

from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.matching import Frame, Match
from hitherto.memory.extract.local.tokens import Sentence, Token, span_of

_ACTIVITY_WORDS = 4
_COMPLETING = words.listed("to with in on at for")


class Values:
    def __init__(self, classes: Classes, text: str) -> None:
        self._classes = classes
        self._text = text

    def tokens(self, frame: Frame, match: Match) -> list[Token]:
        """The capture without its padding. In "a new car, a Polo", the second phrase is the better one."""
        tokens = self._trimmed(match.given.get("value", []))
        if len(tokens) > 1 and tokens[0].counts and "<frequency>" in frame.said:
            tokens = tokens[1:]
        if (
            len(tokens) == 2
            and tokens[1].capital
            and "role" in self._classes.of(tokens[0])
            and not tokens[0].capital
        ):
            tokens = tokens[1:]  # "our cat Smokey"
        if self.is_generic(tokens) and match.source in frame.phrases:
            for phrase in frame.phrases[frame.phrases.index(match.source) + 1 :][:3]:
                apposed = phrase.lead in ("", "aside") and phrase.determiner.word in ("a", "an")
                if apposed and phrase.tokens and phrase.tokens[-1].proper:
                    return self._trimmed(phrase.tokens)
        return tokens

    def name(self, tokens: list[Token]) -> list[Token]:
        """A name ends with its last capital, unless the rest says what it is: "Leeds council"."""
        last = max((index for index, token in enumerate(tokens) if token.capital), default=len(tokens))
        rest = tokens[last + 1 :]
        kept = rest and (
            rest[0].word in ("'s", "of") or rest[-1].proper or "body" in self._classes.of(rest[-1])
        )
        return tokens if kept else tokens[: last + 1]

    def _trimmed(self, tokens: list[Token]) -> list[Token]:
        while len(tokens) > 1 and not tokens[0].capital and self._is_padding(tokens[0]):
            tokens = tokens[1:]
        return tokens

    def _is_padding(self, token: Token) -> bool:
        return self._classes.has("padding", token.word) or token.word in words.DETERMINERS | {"on", "in"}

    def is_generic(self, tokens: list[Token]) -> bool:
        """Whether the words name only the kind of thing, as "car" does."""
        named = any(token.proper or "vehicle" in self._classes.of(token) for token in tokens[:-1])
        return bool(tokens) and not named and "generic" in self._classes.of(tokens[-1])

    def value(self, frame: Frame, match: Match, tokens: list[Token], *, whole: bool) -> str:
        """With `whole`, a pair stays one value: "Marks and Spencer", "red and gold"."""
        form = match.pattern.constant or "{value}"
        if "{verb}" in form:
            return form.replace("{verb}", words.gerund(frame.verb))
        if not tokens:
            return form.replace("{value}", "")
        start, end = span_of(tokens)
        if whole and match.partner and self._text[end : match.partner[0].start] == " and ":
            end = match.partner[-1].end
        if match.source and match.source.determiner.text == "The" and not match.source.determiner.first:
            start = min(start, match.source.determiner.start)
        return form.replace("{value}", self._text[start : self._completed(frame, match, tokens) or end])

    def _completed(self, frame: Frame, match: Match, tokens: list[Token]) -> int | None:
        """Where an activity ends that is nothing without its next phrase: "going to the cinema"."""
        if match.source not in frame.phrases[:-1] or not self._classes.has("light", tokens[0].entry.verb):
            return None
        following = frame.phrases[frame.phrases.index(match.source) + 1]
        short = 0 < len(following.tokens) <= _ACTIVITY_WORDS - len(tokens)
        completes = short and following.lead in _COMPLETING and not following.listed_after
        return following.tokens[-1].end if completes else None

    def kind(self, match: Match) -> str:
        """What fills the star of a slot's name: "film" for "my all-time favourite kind of film"."""
        said = [token.entry.noun or token.word for token in match.given.get("kind", ())]
        if "of" in said:
            cut = said.index("of")
            said = said[cut + 1 :] if said[0] in ("kind", "type", "sort") else said[:cut]
        return "_".join(word for word in said if not self._classes.has("padding", word))

    def detail(self, sentence: Sentence, frame: Frame, match: Match) -> str:
        """The pattern's own capture, or else how often: "three a day"."""
        if given := match.given.get("detail"):
            return self._text[slice(*span_of(given))]
        often = next((phrase.tokens for phrase in frame.phrases if phrase.lead == "every"), None)
        if often is None:
            return ""
        first = sentence.index(often[0])
        first -= sentence.at(first - 1).word in ("times", "days", "cups")
        first -= sentence.at(first - 1).counts or sentence.at(first - 1).word in ("once", "twice")
        return self._text[sentence[first].start : often[-1].end]
