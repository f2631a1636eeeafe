"""Look words up in the vocabulary's classes."""

from collections.abc import Iterator, Sequence

from hitherto.memory.extract.local.tokens import Token
from hitherto.memory.vocabulary import Vocabulary
from hitherto.memory.vocabulary.patterns import Choice

_ENTRY_WORDS = 3
_ENDING_LETTERS = range(3, 9)
_NONE: frozenset[str] = frozenset()


class Classes:
    """An entry is up to three words, in the singular, or an ending such as "*ologist"."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.roles = {word: role.name for role in vocabulary.roles.values() for word in role.words}
        self._of: dict[str, frozenset[str]] = {}
        for name, entries in vocabulary.classes.items():
            for entry in entries:
                self._of[entry] = self._of.get(entry, _NONE) | {name}

    def has(self, name: str, word: str) -> bool:
        return name in self._of.get(word, _NONE)

    def of(self, token: Token) -> frozenset[str]:
        """The classes of one word."""
        found = self._of.get(token.word, _NONE) | self._of.get(token.entry.noun, _NONE)
        if not found and token.content:
            stem = token.entry.noun or token.word
            for size in _ENDING_LETTERS:
                if len(stem) > size + 1:
                    found |= self._of.get("*" + stem[-size:], _NONE)
        return found

    def ending_at(self, tokens: Sequence[Token], end: int) -> Iterator[tuple[int, frozenset[str]]]:
        """For the entries that end just before `end`, longest first: where they start, and their classes."""
        last = tokens[end - 1]
        for start in range(max(0, end - _ENTRY_WORDS), end - 1):
            first = " ".join(token.word for token in tokens[start : end - 1])
            if found := self._of.get(f"{first} {last.word}") or self._of.get(f"{first} {last.entry.noun}"):
                yield start, found
        yield end - 1, self.of(last)

    def of_head(self, tokens: Sequence[Token]) -> frozenset[str]:
        """The classes of what a phrase names: a "dog bed" is no dog, but a "Honda Jazz 1.3" is a Honda."""
        found = _NONE
        of = next((index for index, token in enumerate(tokens) if token.word == "of" and index), len(tokens))
        for end in range(of, 0, -1):
            found = found.union(*(classes for _, classes in self.ending_at(tokens, end)))
            token = tokens[end - 1]
            if not (token.proper or token.shape == "number" or self.has("model", token.word)):
                break
        if of < len(tokens):
            found = found.union(*(classes for _, classes in self.ending_at(tokens, len(tokens))))
        return found

    def fits(self, token: Token, choice: Choice) -> bool:
        if token.word in choice or token.entry.noun in choice:
            return True
        return any(f"<{name}>" in choice for name in self.of(token))
