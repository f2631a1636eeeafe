"""What reading facts needs to know of the slots: how they are asked for, and how they are said."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from hitherto.text.terms import term
from hitherto.text.tokenizer import tokens

Phrase = tuple[int, ...]


class SlotWords(NamedTuple):
    asked: tuple[str, ...] = ()
    decay: str = "state"
    personal: str = ""
    names: bool = False


@lru_cache(maxsize=16_384)
def phrase(words: str) -> Phrase:
    return tuple(map(term, tokens(words)))


def by_first_word(pairs: Iterable[tuple[str, str]]) -> dict[int, list[tuple[Phrase, str]]]:
    """Phrases, each with what it stands for, under the term with which they begin."""
    index: dict[int, list[tuple[Phrase, str]]] = {}
    for words, meaning in dict.fromkeys((phrase(words), meaning) for words, meaning in pairs):
        if words:
            index.setdefault(words[0], []).append((words, meaning))
    return index


@dataclass(frozen=True, eq=False)
class Lexicon:
    slots: Mapping[str, SlotWords]
    # Also for a slot that is not listed, as one of a family such as favourite_colour.
    slot: Callable[[str], SlotWords]
    # Each role's slot, and the role that each way of saying one means.
    role_slots: Mapping[str, str]
    role_words: Mapping[str, str]
    # Subject, slot and value, then `negated` and `tense` by keyword.
    sentence: Callable[..., str]

    @cached_property
    def cues(self) -> dict[int, list[tuple[Phrase, str]]]:
        own = ((words, name) for name, slot in self.slots.items() for words in (name, *slot.asked))
        of_roles = ((words, self.role_slots[role]) for words, role in self.role_words.items())
        return by_first_word([*own, *of_roles])

    @cached_property
    def roles(self) -> dict[int, list[tuple[Phrase, str]]]:
        return by_first_word(self.role_words.items())
