"""A run of names, dates and words, and what their order says of each."""

from dataclasses import dataclass, field

from hitherto.plans import Edge
from hitherto.questions.english import thesaurus
from hitherto.questions.english import words as english
from hitherto.questions.english.mentions import Item, Mention
from hitherto.questions.english.words import (
    BE,
    GRAMMAR,
    POSSESSIVE,
    Word,
    is_past,
    stem,
)

_ADJECTIVES = english.FIRST | english.LAST | english.NOW | english.FORMER | english.PREVIOUS
NAME, DATE = "<name>", "<date>"


class Unreadable(Exception):
    """This cut of the question can't be read. The message says why, to the person who asked."""


@dataclass
class Clause:
    items: list[Item]
    texts: list[str] = field(init=False)
    mentions: list[Mention] = field(init=False)
    content: list[Word] = field(init=False)

    def __post_init__(self) -> None:
        self.texts = list(map(text_of, self.items))
        self.mentions = [item for item in self.items if isinstance(item, Mention)]
        self.content = [item for item in self.items if isinstance(item, Word) and item.text not in GRAMMAR]

    def says(self, words: frozenset[str] | set[str]) -> bool:
        return not words.isdisjoint(self.texts)

    def uses(self, stems: frozenset[str]) -> bool:
        return any(stem(word.text) in stems for word in self.content)

    def before(self, item: Item) -> str:
        """The word before an item, but for articles."""
        earlier = self.texts[: self.items.index(item)]
        return next((text for text in reversed(earlier) if text not in ("the", "a", "an")), "")

    def after(self, item: Item) -> str:
        return (*self.texts, "")[self.items.index(item) + 1]

    def owns(self, mention: Mention) -> bool:
        return self.after(mention) == POSSESSIVE or mention.text in ("my", "our")

    def is_kind(self, word: Word) -> bool:
        """Whether it is the noun in "which city" or "the first city that", which says what sort is wanted."""
        if is_past(word.text) or word.text.endswith("ing"):
            return False
        place = self.items.index(word)
        earlier = [text for text in self.texts[:place] if text not in ("other", "different", "the")]
        if earlier and earlier[-1] in {"which", "what", "many"}:
            return True
        return bool(earlier) and earlier[-1] in english.FIRST | english.LAST and NAME not in earlier

    @property
    def edge(self) -> Edge | None:
        """The bound of a term that the verb speaks of: joining is a start, and leaving an end."""
        verbs = [word.text for word in self.content if self.is_verb(word)]
        if any(stem(verb) in thesaurus.ENDS for verb in verbs):
            return "end"
        # To be married is a state, and to get married is not.
        state = self.says(BE) and not self.says({"did", "get", "got"})
        starts = [
            verb for verb in verbs if stem(verb) in thesaurus.STARTS and not (state and verb == "married")
        ]
        return "start" if starts else None

    def is_verb(self, word: Word) -> bool:
        """False for "owner", "which award" and "the first award"."""
        if is_past(word.text):
            return True
        if (
            self.says(BE)
            and not self.says({"do", "does", "did", "to"})
            and not (word.text.endswith("ing") or english.is_plural(word.text))
        ):
            return False
        earlier = [text for text in self.texts[: self.items.index(word)] if text not in _ADJECTIVES]
        if earlier and (stem(earlier[-1]), stem(word.text)) in thesaurus.COMPOUNDS:
            return False
        marked = bool(earlier) and earlier[-1] in english.DETERMINERS - {"that"} | {POSSESSIVE}
        return not (marked or self.is_kind(word) or english.root(word.text) != stem(word.text))

    def acts(self, mention: Mention, word: Word) -> bool:
        """Whether the mention is who does or is the word, as in "Ada manages" and not "Ada's manager"."""
        at, place = self.items.index(mention), self.items.index(word)
        passive = is_past(word.text) and not BE.isdisjoint(self.texts[:place])
        if passive and any(text in ("that", "who", "which") for text in self.texts[1:place]):
            opening = max(n for n in range(place) if self.texts[n] in ("that", "who", "which"))
            passive = not BE.isdisjoint(self.texts[opening:place])
        if at > place:
            return (passive or self.before(mention) == "by") or self.before(word) == "whose"
        if (
            self.owns(mention)
            or self.before(word) in ("its", "his", "her", "their")
            or passive
            or (
                {"have", "has", "had"} & {*self.texts[at + 1 : place]}
                and not is_past(word.text)
                and not word.text.endswith("ing")
                and "been" not in self.texts
            )
        ):
            return False
        # "Who is the Acme director?" and not "What is Ada director of?"
        compound = self.before(mention) in BE and not word.text.endswith("ing") and not is_past(word.text)
        return not (compound and place == at + 1 and self.after(word) not in ("of", "at", "for"))


def text_of(item: Item) -> str:
    return item.text if isinstance(item, Word) else NAME if isinstance(item, Mention) else DATE
