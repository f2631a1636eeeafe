"""Matches and ranks rows by BM25. It is done here, above the back ends, so that they rank alike."""

from collections.abc import Sequence
from math import log

from hitherto.model import entry as e
from hitherto.model.entry import Entry
from hitherto.text.tokenizer import tokens

_K1, _B = 1.2, 0.75
# A term that most rows have would otherwise count against them.
_LEAST_WEIGHT = 1e-6


class Term:
    """Words that follow each other in one field. The last may be only the start of one."""

    def __init__(self, words: list[str]) -> None:
        self._words, self._spelled = words, " " + " ".join(words)
        # An unspaced script gives its characters and then their pairs, which are in no such order.
        self._in_order = all(len(tokens(word)) == 1 for word in words)

    def count(self, text: str) -> int:
        if self._in_order:
            return text.count(self._spelled)
        return min(text.count(f" {word}") for word in self._words)


class Ranking:
    """`sample` stands for the whole scope: it gives each term's rarity, and the usual length of a row."""

    def __init__(self, query: str, sample: Sequence[Entry]) -> None:
        self._terms = [Term(words) for words in map(tokens, dict.fromkeys(query.split())) if words]
        texts = list(map(self._text, sample))
        self._usual_length = max(sum(text.count(" ") for text in texts), 1) / max(len(texts), 1)
        self._weights = [
            max(log((len(texts) - having + 0.5) / (having + 0.5)), _LEAST_WEIGHT)
            for having in (sum(term.count(text) > 0 for text in texts) for term in self._terms)
        ]

    def best_first(self, entries: Sequence[Entry]) -> list[Entry]:
        """Those that match every term. Equals keep their order."""
        scored = [(score, entry) for entry in entries if (score := self._score(entry))]
        return [entry for _, entry in sorted(scored, key=lambda each: -each[0])]

    def _score(self, entry: Entry) -> float:
        text = self._text(entry)
        counts = [term.count(text) for term in self._terms]
        if not all(counts):
            return 0
        damping = _K1 * (1 - _B + _B * text.count(" ") / self._usual_length)
        return sum(
            weight * count * (_K1 + 1) / (count + damping)
            for weight, count in zip(self._weights, counts, strict=True)
        )

    def _text(self, entry: Entry) -> str:
        """The searched fields, a line each, with a space before each word."""
        source = e.unpack_provenance(entry[e.PROVENANCE])[0]
        searched = entry[e.ENTITY], entry[e.RELATION], entry[e.VALUE], source, entry[e.EVIDENCE] or ""
        return "\n".join("".join(f" {word}" for word in tokens(field)) for field in searched)
