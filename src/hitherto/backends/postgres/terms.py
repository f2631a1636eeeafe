"""The ids of texts, and the index of their words.

The words are the shared tokenizer's, in a B-tree led by the tenant: PostgreSQL's own parser would split text
another way, and its full-text indexes can't be led by a tenant without an extension.
"""

from collections.abc import Mapping, Sequence

from hitherto.backends.postgres.schema import digest
from hitherto.backends.postgres.tenant import LockedScope
from hitherto.text.tokenizer import tokens

# The cache is emptied past this many bytes, so that memory does not grow with a write.
_CACHE_BYTES = 24 * 2**20
_BYTES_PER_TERM = 140
# With the longest names of a tenant and a scope, this many characters still fit an index.
_INDEXED = 256
_LAST_CHARACTER = "\U0010ffff"

TERM_TYPES = ("text", "text", "bytea", "int8")
WORD_TYPES = ("text", "text", "text", "text", "int8")


def term(parameter: str) -> str:
    """SQL for the id of the text whose digest is the parameter."""
    return f"(SELECT id FROM @term WHERE tenant = $1 AND scope = $2 AND digest = {parameter})"


def having_word(word: str, parameters: list[object]) -> str:
    """SQL for the terms that have a word, or a prefix that ends in *. Adds to the parameters from $3 on."""
    bare, n = word.rstrip("*"), len(parameters) + 3
    head = bare[:_INDEXED]
    if len(bare) >= _INDEXED:
        parameters += (head, bare[_INDEXED:])
        rest = f"rest = ${n + 1}" if bare == word else f"starts_with(rest, ${n + 1})"
        condition = f"word = ${n} AND {rest}"
    elif bare == word:
        parameters.append(head)
        condition = f"word = ${n}"
    else:
        parameters += (head, head + _LAST_CHARACTER)
        condition = f"word >= ${n} AND word < ${n + 1}"
    return f"SELECT term FROM @word WHERE tenant = $1 AND scope = $2 AND {condition}"


def having_words(words: Sequence[str], parameters: list[object]) -> str:
    """The same for the terms that have them all, each once."""
    each = [having_word(word, parameters) for word in words]
    if len(each) == 1:
        return each[0].replace("SELECT", "SELECT DISTINCT", 1)
    return " INTERSECT ".join(each)


def word_rows(key: tuple[str, str], term_id: int, text: str) -> list[tuple[object, ...]]:
    return [(*key, word[:_INDEXED], word[_INDEXED:], term_id) for word in set(tokens(text))]


class Terms:
    """The ids of one scope's terms, for the length of one transaction."""

    def __init__(self, scope: LockedScope, *, none_stored: bool) -> None:
        self._scope = scope
        self._ids: dict[str, int] = {}
        self._cached_bytes = 0
        # While the tenant's last term is this one, the cache has all of the scope's.
        self._whole_through = scope.tenant.last["terms"] if none_stored else None

    def surely_lacks(self, text: str) -> bool:
        return self._cache_has_all() and text not in self._ids

    def intern(self, texts: set[str], searched_as: Mapping[str, str]) -> dict[str, int]:
        """A map that has the id of each of `texts`, valid until the next call.

        A text is found by its own words, unless `searched_as` gives others.
        """
        if self._cached_bytes > _CACHE_BYTES:
            self._ids, self._cached_bytes, self._whole_through = {}, 0, None
        # In order, as on SQLite: a search that is cut short takes the terms by their ids.
        missing = {digest(text): text for text in sorted(texts.difference(self._ids))}
        self._cached_bytes += sum(map(len, missing.values())) + len(missing) * _BYTES_PER_TERM
        whole = self._cache_has_all()
        if missing and not whole:
            sql = "SELECT digest, id FROM @term WHERE tenant = $1 AND scope = $2 AND digest = ANY($3)"
            for found, term_id in self._scope.rows(sql, list(missing)):
                self._ids[missing.pop(found)] = term_id
        self._insert(missing, searched_as)
        if whole:
            self._whole_through = self._scope.tenant.last["terms"]
        return self._ids

    def _cache_has_all(self) -> bool:
        return self._whole_through == self._scope.tenant.last["terms"]

    def _insert(self, missing: dict[bytes, str], searched_as: Mapping[str, str]) -> None:
        key, first = self._scope.key, self._scope.tenant.take("terms", len(missing))
        words = []
        for term_id, text in enumerate(missing.values(), first):
            self._ids[text] = term_id
            words += word_rows(key, term_id, searched_as.get(text, text))
        insert = self._scope.session.insert
        insert("term", TERM_TYPES, [(*key, each, term_id) for term_id, each in enumerate(missing, first)])
        insert("word", WORD_TYPES, words)
