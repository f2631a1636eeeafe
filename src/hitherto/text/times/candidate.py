"""A reading's tokens among their neighbours, as the guards see them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hitherto.text.times import cues
from hitherto.text.times.tokens import Token

_GLUED_BEFORE = re.compile(r"(?:[A-Za-z0-9_/\\#$£€¥@=]|[A-Za-z0-9]-)\Z")
_GLUED_AFTER = re.compile(r"[A-Za-z0-9_\\@=%]|[./][a-z0-9]|\(\)|-[0-9]")


@dataclass(frozen=True, slots=True)
class Candidate:
    """The tokens from `first` to just before `end`, among their neighbours."""

    text: str
    row: Sequence[Token]
    first: int
    end: int
    # Where the last phrase that was accepted in this row ended.
    last_end: int | None

    @property
    def tokens(self) -> Sequence[Token]:
        return self.row[self.first : self.end]

    @property
    def span(self) -> tuple[int, int]:
        return self.row[self.first].start, self.row[self.end - 1].end

    @property
    def before(self) -> str:
        return self.row[self.first - 1].word if self.first else ""

    @property
    def second_before(self) -> str:
        return self.row[self.first - 2].word if self.first > 1 else ""

    @property
    def after(self) -> str:
        return self.row[self.end].word if self.end < len(self.row) else ""

    @property
    def words(self) -> list[str]:
        return [token.word for token in self.tokens]

    @property
    def alone(self) -> bool:
        """Whether the text says nothing else, as an answer to "when?" does."""
        return self.first == 0 and self.end >= len(self.row) - 1 and not self.after.isalnum()

    @property
    def ends_cleanly(self) -> bool:
        return self.after not in cues.MEASURES and (not self.after.isalpha() or self.after in cues.FOLLOWERS)

    def has(self, *kinds: str) -> bool:
        return any(kind in token.tags for token in self.tokens for kind in kinds)

    def cued(self, wanted: frozenset[str]) -> bool:
        """Whether a wanted word leads it, or it goes on from a phrase, as in "in March and April"."""
        listed = self.last_end == self.first - 1 and self.before in ("and", "or", ",")
        return listed or self.alone or self.before in wanted or not wanted.isdisjoint(self.words)

    def capitalised(self, place: int) -> bool:
        return place < len(self.row) and self.text[self.row[place].start].isupper()

    @property
    def before_a_name(self) -> bool:
        return self.capitalised(self.end) and self.after not in cues.FOLLOWERS

    @property
    def glued(self) -> bool:
        """Whether it is part of an identifier, a path, an address or a price."""
        start, end = self.span
        lead = self.text[max(start - 2, 0) : start]
        dotted = len(lead) == 2 and lead[0].isalnum() and lead[1] == "." and not self.text[start].isupper()
        return dotted or bool(_GLUED_BEFORE.search(lead) or _GLUED_AFTER.match(self.text, end))
