"""Interned texts and the full-text index over them."""

import json
from collections.abc import Iterable, Mapping, Sequence

import apsw

from hitherto.text.tokenizer import tokens

# The cache is emptied past this many bytes, so that memory does not grow with a write.
_CACHE_BYTES = 24 * 2**20
_BYTES_PER_TERM = 140


def words_starting_with(scope: int, prefixes: Sequence[str]) -> str:
    """An FTS5 query. Tokens have only letters, digits and marks, so none can be read as syntax."""
    return " ".join(f'"{_marker(scope)}{prefix}"*' for prefix in prefixes)


def words_matching(scope: int, words: Sequence[str]) -> str:
    """An FTS5 query for whole tokens, or for prefixes where they end in *."""
    return " ".join(f'"{_marker(scope)}{word.rstrip("*")}"{"*" * word.endswith("*")}' for word in words)


def indexed_words(scope: int, text: str) -> str:
    """What the index is given for a term, and must be given again to delete it."""
    gap, words = " " + _marker(scope), tokens(text)
    return gap + gap.join(words) if words else ""


def _marker(scope: int) -> str:
    # Each scope has its own words in the index, so a search never walks another's.
    return f"{scope}x"


class Terms:
    """The ids of one scope's terms, for the length of one transaction."""

    def __init__(self, connection: apsw.Connection, scope: int, *, none_stored: bool) -> None:
        self._connection = connection
        self._scope = scope
        self._ids: dict[str, int] = {}
        self._cached_bytes = 0
        self._cache_has_all = none_stored

    def find(self, text: str) -> int | None:
        if text in self._ids or self._cache_has_all:
            return self._ids.get(text)
        return dict(self._stored([text])).get(text)

    def intern(self, texts: set[str], searched_as: Mapping[str, str]) -> dict[str, int]:
        """A map that has the id of each of `texts`, valid until the next call.

        A text is found by its own words, unless `searched_as` gives others.
        """
        if self._cached_bytes > _CACHE_BYTES:
            self._ids, self._cached_bytes, self._cache_has_all = {}, 0, False
        # In order, so that look-ups and inserts walk the index once.
        missing = sorted(texts.difference(self._ids))
        self._cached_bytes += sum(map(len, missing)) + len(missing) * _BYTES_PER_TERM
        if missing and not self._cache_has_all:
            self._ids.update(self._stored(missing))
            missing = [text for text in missing if text not in self._ids]
        if missing:
            self._insert(missing, searched_as)
        return self._ids

    def _stored(self, texts: list[str]) -> Iterable[tuple[str, int]]:
        found = self._connection.execute(
            "SELECT key, term.id FROM json_each(?) CROSS JOIN term ON scope = ? AND text = value",
            (json.dumps(texts, ensure_ascii=False), self._scope),
        )
        return [(texts[place], term) for place, term in found]

    def _insert(self, texts: list[str], searched_as: Mapping[str, str]) -> None:
        first = self._connection.execute("SELECT coalesce(max(id), 0) + 1 FROM term").get
        numbered = list(enumerate(texts, first))
        self._connection.executemany(f"INSERT INTO term VALUES (?, {self._scope}, ?)", numbered)
        self._connection.executemany(
            "INSERT INTO term_words (rowid, words) VALUES (?, ?)",
            [
                (term, words)
                for term, text in numbered
                if (words := indexed_words(self._scope, searched_as.get(text, text)))
            ],
        )
        self._ids.update(zip(texts, range(first, first + len(texts)), strict=True))
