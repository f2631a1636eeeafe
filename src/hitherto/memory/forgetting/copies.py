"""Where else a value is written. The more common the words, the more it takes for them to be a copy."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from hitherto.memory.extract.personal import STREET
from hitherto.model.turn import MASK
from hitherto.text.mentions import AFTER_AN_ESCAPED_GAP, with_escapes
from hitherto.text.terms import STOP_WORDS, term
from hitherto.text.tokenizer import tokens

_SHORTEST_COPY = 3
# An address, an email address or a long number is the same thing wherever it stands. A date is not.
_IDENTIFYING = re.compile(rf"{STREET}|@|(?:\d\W{{0,2}}){{6}}")
_PIECE = re.compile(r"\d|[^\W\d]+")
_FIGURE = re.compile(r"\d")
_SENTENCE = re.compile(r"(?:[^.!?\n]|[.!?](?=\S))+")
_WORD_START = rf"(?:(?<![^\W_])|{AFTER_AN_ESCAPED_GAP.pattern})"
_AFTER_NO_NUMBER = "".join(rf"(?<!\d{letter}{gap})" for letter in ("", "[a-z]") for gap in ("[ +]", "%20"))
_OWNED = re.compile(r"(?i)\b(?:my|your) $")


class Spellings:
    """Finds some values in any text, whatever their spaces, dashes or escapes. `names` keep their case."""

    def __init__(self, values: Iterable[str], names: Iterable[str] = ()) -> None:
        patterns = {value: f"(?i:{_pattern(value)})" for value in values}
        patterns |= {name: _pattern(name) for name in names if name not in patterns}
        longest_first = "|".join(patterns[each] for each in sorted(patterns, key=len, reverse=True))
        self._pattern = re.compile(rf"{_WORD_START}(?:{longest_first or '(?!)'})(?![^\W_])")

    def spans(self, text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
        return [
            found.span() for found in self._pattern.finditer(text, start, len(text) if end is None else end)
        ]

    def are_in(self, *texts: str | None) -> bool:
        return any(text and self._pattern.search(text) for text in texts)

    def mask(self, value: Any) -> Any:
        """Any JSON value, with its texts masked."""
        if isinstance(value, str):
            return self._pattern.sub(lambda found: MASK * len(found[0]), value)
        if isinstance(value, dict):
            return {self.mask(name): self.mask(each) for name, each in value.items()}
        return list(map(self.mask, value)) if isinstance(value, list) else value


def _pattern(value: str) -> str:
    pieces = _PIECE.findall(value)
    if len("".join(pieces)) < _SHORTEST_COPY:
        return "(?!)"
    # Will is no name at the start of a sentence, and High Street with another number is another address.
    guard = r"(?<=[\w,] )" if value.lower() in STOP_WORDS else ""
    guard += _AFTER_NO_NUMBER if re.search(STREET, f"1 {value}") and value[0].isalpha() else ""
    spellings = *map(re.escape, sorted(with_escapes(value) - {value})), r"\W{0,3}".join(pieces)
    return f"{guard}(?:{'|'.join(spellings)})"


class Copies:
    """`codes` identify in any shape, as a password does. `cues` are the terms that ask for the slots."""

    def __init__(self, values: set[str], codes: set[str], cues: set[int]) -> None:
        identifying = codes | set(filter(_IDENTIFYING.search, values))
        parts = {part.strip() for value in identifying for part in value.split(",")}
        identifying |= set(filter(_IDENTIFYING.search, parts))
        streets = {found[1] for each in identifying if (found := re.fullmatch(r"\d+\w? (\D+ \D+)", each))}
        words = {value for value in values if not _FIGURE.search(value)}
        names = {value for value in words if not value.islower()}
        self._cues = cues
        self.identifying = Spellings(identifying, streets)
        self.distinctive = Spellings(identifying | {name for name in names if " " in name}, names | streets)
        self.words = Spellings((words - names) | streets | parts, names)
        self.all = Spellings(values | parts | streets)

    def in_context(self, text: str) -> Iterator[tuple[int, int]]:
        """The copies that their sentence ties to the fact: "my asthma", "born on 4 May"."""
        for sentence in _SENTENCE.finditer(text) if self.all.are_in(text) else ():
            around = map(term, tokens(self.all.mask(sentence[0])))
            cued = self.identifying.are_in(sentence[0]) or not self._cues.isdisjoint(around)
            for start, end in self.all.spans(text, *sentence.span()):
                owned = _OWNED.search(text, max(0, start - 6), start) and self.words.are_in(text[start:end])
                if cued or owned:
                    yield start, end
