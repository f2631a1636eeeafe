"""The grammar reads plain spaces and whole letters, however a text was pasted. Spans are then put back."""

import re
import unicodedata
from bisect import bisect
from dataclasses import replace

from hitherto.memory.claims import Claim, Extraction, Mention, Span

_NO_BREAK = str.maketrans("\xa0\u2007\u202f", "   ")
_ACCENTED = re.compile(r"\w[\u0300-\u036f\u3099\u309a]{1,4}")


class PlainText:
    def __init__(self, original: str) -> None:
        # Where each joined letter ends in `text`, and how many characters were lost up to there.
        self._ends, self._lost = [0], [0]
        self.text = (
            original if original.isascii() else _ACCENTED.sub(self._joined, original.translate(_NO_BREAK))
        )

    def in_original(self, found: Extraction) -> Extraction:
        if not self._lost[-1]:
            return found
        forget = tuple(replace(each, span=self._span(each.span)) for each in found.forget)
        return replace(found, claims=tuple(map(self._claim, found.claims)), forget=forget)

    def _joined(self, letter: re.Match[str]) -> str:
        joined = unicodedata.normalize("NFC", letter[0])
        if len(joined) >= len(letter[0]):
            return letter[0]
        self._lost.append(self._lost[-1] + len(letter[0]) - len(joined))
        self._ends.append(letter.end() - self._lost[-1])
        return joined

    def _claim(self, claim: Claim) -> Claim:
        when = tuple(replace(each, span=self._span(each.span)) for each in claim.when)
        return replace(claim, subject=self._mention(claim.subject), span=self._span(claim.span), when=when)

    def _mention(self, mention: Mention) -> Mention:
        owner = mention.owner and self._mention(mention.owner)
        return replace(mention, owner=owner, span=mention.span and self._span(mention.span))

    def _span(self, span: Span) -> Span:
        return Span(*(place + self._lost[bisect(self._ends, place) - 1] for place in span))
