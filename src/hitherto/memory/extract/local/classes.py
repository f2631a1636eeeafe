"""Look words up in the vocabulary's classes."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from hitherto.memory.extract.local.tokens import Token
from hitherto.memory.vocabulary import Vocabulary

_ENTRY_WORDS = 3
_ENDING_LETTERS = range(3, 9)
_NONE: frozenset[str] = frozenset()


class Classes:
    """An entry is up to three words, in the singular, or an ending such as "*ologist"."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.roles = {word: role.name for role in vocabulary.roles.values() for word in role.words}
        self.pronouns = {role.name: role.pronoun for role in vocabulary.roles.values()}
        self._of: dict[str, frozenset[str]] = {}
        for name, entries in vocabulary.classes.items():
            for entry in entries:
                self._of[entry] = self._of.get(entry, _NONE) | {name}
        self._of_word = lru_cache(maxsize=50_000)(self._look_up)
        self._last_words = {entry.rpartition(" ")[2] for entry in self._of if " " in entry}

    def has(self, name: str, word: str) -> bool:
        return name in self._of.get(word, _NONE)

    def of(self, token: Token) -> frozenset[str]:
        """The classes of one word. A name is in no class by its ending alone."""
        return self._of_word(token.word, token.entry.noun, token.content and not token.capital)

    def _look_up(self, word: str, noun: str, by_ending: bool) -> frozenset[str]:
        found = self._of.get(word, _NONE) | self._of.get(noun, _NONE)
        if found or not by_ending:
            return found
        stem = noun or word
        return _NONE.union(
            *(self._of.get(f"*{stem[-size:]}", _NONE) for size in _ENDING_LETTERS if len(stem) > size + 1)
        )

    def ending_at(self, tokens: Sequence[Token], end: int) -> frozenset[str]:
        """The classes of the entries that end just before `end`."""
        last = tokens[end - 1]
        found = self.of(last)
        if last.word in self._last_words or last.entry.noun in self._last_words:
            for start in range(max(0, end - _ENTRY_WORDS), end - 1):
                first = " ".join(token.word for token in tokens[start : end - 1])
                found |= self._of.get(f"{first} {last.word}") or self._of.get(
                    f"{first} {last.entry.noun}", _NONE
                )
        return found

    def of_head(self, tokens: Sequence[Token]) -> frozenset[str]:
        """The classes of what a phrase names: a "dog bed" is no dog, but a "Honda Jazz 1.3" is a Honda."""
        of = next((index for index, token in enumerate(tokens) if token.word == "of" and index), len(tokens))
        found = _NONE
        for end in range(of, 0, -1):
            found |= self.ending_at(tokens, end)
            token = tokens[end - 1]
            if not (
                token.capital
                or not token.word.isalpha()
                or self.has("model", token.word)
                or (token.proper and len(token.word) < 7)
            ):
                break
        return found

    def said(self, tokens: Iterable[Token]) -> set[str]:
        """All that a pattern's conditions can ask about some words. See `Frame`."""
        run, said = list(tokens), set[str]()
        for index, token in enumerate(run):
            said.update(
                (token.word, token.entry.verb, f"{run[index - 1].word} {token.word}" if index else "")
            )
            said.update(f"<{name}>" for name in self.ending_at(run, index + 1))
            if token.time:
                said.add("@")
        return said
