"""Which relation a question's words speak of, and from which end."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from rapidfuzz.distance import OSA

from hitherto.providers.failure import ModelError
from hitherto.providers.models import Embedder
from hitherto.questions.english import thesaurus
from hitherto.questions.english.names import Names, Side
from hitherto.questions.english.words import (
    AUXILIARIES,
    BE,
    GRAMMAR,
    PREPOSITIONS,
    is_past,
    relation_words,
    root,
    stem,
)

NEGATED, PLANNED = "not:", "plan:"
# How conversations mark what was denied, intended or only heard.
_MOOD = re.compile(r"(hearsay:)?(plan:)?(not:)?")
OWN, KIN, SYNONYM, LISTED, LOOSE, KIND = 1.0, 0.95, 0.8, 0.79, 0.6, 0.5
_PLURAL = re.compile(r"(ers|ors|ees|ss|us|ies)$")
_VERB_IN_IES = re.compile(r"(plies|fies|pies|rries|udies|relies)$")
_LEAST_LIKENESS = 0.5
_EMBEDDED_RELATIONS = 2000
_KEPT_WORDS = 4096


class Match(NamedTuple):
    """How one word of a question stands to one relation."""

    strength: float
    # The word of the relation's name that it matches.
    head: str = ""
    # Whether the relation's subject is who does or is that word. None if there is no telling.
    subject_acts: bool | None = None
    guessed: bool = False
    # Whether it is said of the other end than the head is, as "prize" is to "winner".
    converse: bool = False


@dataclass(frozen=True)
class Wording:
    """One name of a relation."""

    content: tuple[str, ...]
    preposition: str
    subject_acts: bool
    is_verb: bool


def mood_of(relation: str) -> str:
    marks = _MOOD.match(relation)
    return marks[0] if marks else ""


def _wording(name: str) -> Wording:
    words = relation_words(name.removeprefix(mood_of(name)))
    content = tuple(word for word in words if word not in GRAMMAR) or tuple(words)
    preposition = words[-1] if words and words[-1] in PREPOSITIONS else ""
    if not content:
        return Wording((), "", subject_acts=True, is_verb=False)
    senses = thesaurus.SENSES.get(stem(content[0]), [])
    first, helped = content[0], words[0] in AUXILIARIES
    plural = root(first) != stem(first) or (_PLURAL.search(first) and not _VERB_IN_IES.search(first))
    # "Registered" in registered_office is no verb, but "won" in has_won_prize is.
    participle = is_past(content[-1]) or (is_past(first) and (helped or bool(preposition)))
    verb = participle or (first.endswith("s") and not plural and not helped)
    passive = preposition == "by" or (
        bool(preposition) and is_past(content[0]) and (words[0] in BE or all(s.second for s in senses))
    )
    if len(content) > 1 and stem(first) in thesaurus.BEARERS and stem(content[-1]) not in thesaurus.COUNTS:
        content = content[1:]
    return Wording(content, preposition, (verb or bool(preposition)) and not passive, verb)


def _wordings(names: list[str]) -> list[Wording]:
    """A long title is also known by its initials. The name that is preferred comes last."""
    wordings = list(map(_wording, names))
    titles = [each for each in wordings if len(each.content) > 2 and not each.is_verb]
    initials = [replace(each, content=("".join(word[0] for word in each.content),)) for each in titles]
    return [*(each for each in initials if each.content[0] not in GRAMMAR), *wordings]


class Relations:
    """`asked` gives the words that a vocabulary lists for a relation."""

    def __init__(
        self, names: Names, asked: Callable[[str], Iterable[str]], embedder: Embedder | None
    ) -> None:
        self.names, self.version, self._embedder = names, names.version, embedder
        self.wordings = {r: _wordings(names.relation_names(r)) for r in names.relations}
        self._by_stem: dict[str, dict[str, Match]] = {}
        self._kinds: dict[Side, set[str]] = {}
        self._guesses: dict[str, dict[str, Match]] = {}
        self._vectors: Any = None
        for relation, wordings in self.wordings.items():
            for wording in wordings:
                self._enter(relation, wording)
            for phrase in asked(relation.removeprefix(mood_of(relation))):
                words = [stem(word) for word in relation_words(phrase) if word not in GRAMMAR]
                for word in words:
                    if not any(
                        frozenset((word, stem(own))) in thesaurus.CONTRASTS for own in wordings[0].content
                    ):
                        self._offer(word, relation, Match(LISTED if len(words) == 1 else KIND))

    def _enter(self, relation: str, wording: Wording) -> None:
        # The "chief" of chief_financial_officer is no CEO. Its initials have the right synonyms.
        titled = len(wording.content) > 2 and "".join(w[0] for w in wording.content) in thesaurus.TITLES
        for word in wording.content:
            own, acts = stem(word), wording.subject_acts
            self._offer(own, relation, Match(OWN, word, acts))
            self._offer(root(word), relation, Match(KIN, word, acts))
            for sense in () if titled else thesaurus.SENSES.get(own, ()):
                for other, second in thesaurus.LINES[sense.line]:
                    if frozenset((own, other)) not in thesaurus.CONTRASTS:
                        converse = second != sense.second
                        strength = LOOSE if sense.loose else SYNONYM
                        match = Match(strength, word, acts != converse, sense.loose, converse)
                        self._offer(other, relation, match)

    def _offer(self, key: str, relation: str, match: Match) -> None:
        matches = self._by_stem.setdefault(key, {})
        known = matches.get(relation, Match(0))
        if (match.strength, known.converse) > (known.strength, match.converse):
            matches[relation] = match

    def is_ordinary(self, word: str) -> bool:
        key = stem(word)
        lists = (self._by_stem, thesaurus.SENSES, thesaurus.LIGHT, thesaurus.KINDS)
        return any(key in each for each in lists) or root(word) in self._by_stem

    def matches(self, word: str, *, guess: bool) -> dict[str, Match]:
        """With `guess`, a word that matches nothing is tried as a misspelling, and then by its meaning."""
        found = self._by_stem.get(stem(word), {})
        if root(word) != stem(word):
            kin = self._by_stem.get(root(word), {})
            found = {r: m._replace(strength=KIN * m.strength) for r, m in kin.items()} | found
        if found or not guess or stem(word) in thesaurus.LIGHT:
            return found
        if word not in self._guesses:
            if len(self._guesses) >= _KEPT_WORDS:
                self._guesses.clear()
            self._guesses[word] = self._misspelled(word) or self._alike(word)
        return self._guesses[word]

    def _misspelled(self, word: str) -> dict[str, Match]:
        if len(word) < 4 or self.is_ordinary(word):
            return {}
        return {
            relation: match._replace(strength=0.75 * match.strength, guessed=True)
            for key, matches in self._by_stem.items()
            for relation, match in matches.items()
            if len(key) > 3 and key[0] == word[0]
            and min(OSA.distance(stem(word), key), OSA.distance(word, match.head)) == 1
        }  # fmt: skip

    def _alike(self, word: str) -> dict[str, Match]:
        relations = list(self.wordings)[:_EMBEDDED_RELATIONS]
        if self._embedder is None or not relations:
            return {}
        # A question that words alone can't read is reported as such, so a model that is down loses nothing.
        with suppress(ModelError):
            if self._vectors is None:
                self._vectors = self._embedder(
                    [" ".join(self.wordings[r][-1].content) or r for r in relations]
                )
            likeness = self._vectors @ self._embedder([word])[0]
            return {
                relation: Match(min(0.7, float(alike)), guessed=True)
                for relation, alike in zip(relations, likeness, strict=True)
                # Opposites lie close together. If both words are in the thesaurus, it has said no.
                if alike >= max(_LEAST_LIKENESS, likeness.max() - 0.1)
                and not (stem(word) in thesaurus.SENSES and self._listed(relation))
            }
        return {}

    def _listed(self, relation: str) -> bool:
        return self.speaks_of(relation, thesaurus.SENSES.keys())

    def speaks_of(self, relation: str, stems: Iterable[str]) -> bool:
        own = {stem(word) for wording in self.wordings[relation] for word in wording.content}
        return not own.isdisjoint(stems)

    def is_mutual(self, relation: str) -> bool:
        return relation in self.names.edges and self.speaks_of(relation, thesaurus.MUTUAL)

    def is_kind(self, word: str, relation: str) -> bool:
        """Whether things at either end of the relation are often called so."""
        for side in (Side(relation, "in"), Side(relation, "out")):
            if side not in self._kinds:
                self._kinds[side] = set(map(stem, self.names.kind_words(side)))
            if stem(word) in self._kinds[side]:
                return True
        return False

    def unsaid(self, relation: str, heads: Sequence[str], said: Sequence[str] = ()) -> float:
        """The share of the relation's name that the question has no word for."""
        # "Role" says all of job_title.
        senses = {sense for word in said for sense in thesaurus.SENSES.get(stem(word), ())}
        return min(
            sum(
                w not in heads and senses.isdisjoint(thesaurus.SENSES.get(stem(w), ()))
                for w in wording.content
            )
            / (len(wording.content) or 1)
            for wording in self.wordings[relation]
        )

    def joins_likes(self, relation: str) -> bool:
        """Whether both ends are the same kind of thing, so that only grammar can tell them apart."""
        names = self.names
        own = names.bit(relation, "out") | names.bit(relation, "in")
        ends = [[names.bits(each) for each in names.samples[Side(relation, end)]] for end in ("out", "in")]
        if 10 * sum(bits & own == own for end in ends for bits in end) > sum(map(len, ends)):
            return True
        subjects, values = (_union(end) & ~own & ~names.naming_bits for end in ends)
        return 2 * (subjects & values).bit_count() > (subjects | values).bit_count()


def _union(numbers: list[int]) -> int:
    union = 0
    for number in numbers:
        union |= number
    return union
