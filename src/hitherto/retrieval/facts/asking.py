"""What a query asks of the facts, part by part: about whom, which slots, and at what time."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from hitherto.model.fact import USER
from hitherto.model.instant import END_OF_TIME, FIRST, Instant
from hitherto.retrieval.facts.lexicon import Lexicon, Phrase, phrase
from hitherto.text.terms import STOP_WORDS, term
from hitherto.text.times import find_times
from hitherto.text.tokenizer import tokens

# Of a longer query, facts are sought for the last characters, and for this many parts.
ASKED_CHARACTERS = 2000
MOST_PARTS = 8

Tense: TypeAlias = Literal["present", "past", "former", "future"]
Cues: TypeAlias = Mapping[int, list[tuple[Phrase, str]]]

_OPENERS = "what|where|who|whom|when|which|how|why|do|does|did|am|is|are|was|were|can|should|have|has|my|our"
_PARTS = re.compile(
    rf"[?;!\n]|\.\s(?=[A-Z][a-z]*\s)|(?:,|\band\b|\balso\b|\bplus\b)\s*(?=(?:{_OPENERS})\b)", re.I
)
_OPENS = re.compile(rf"(?:{_OPENERS})\b", re.I)
_FORMER = re.compile(
    r"\b(used? to|before|previous(ly)?|former(ly)?|old|ex|prior|earlier|originally|first)\b", re.I
)
_PAST = re.compile(r"\b(did|was|were|had|ever|ago|been|history)\b|\bwho \w+ed\b", re.I)
_PRESENT = re.compile(r"\b(now|currently|current|these days|nowadays|still|at the moment)\b", re.I)
_FUTURE = re.compile(r"\b(will|going to|plan(s|ning)?|next|upcoming|soon)\b", re.I)
_DENIAL = re.compile(r"\b(not|never|avoid\w*|cannot|no)\b|n['’]t\b", re.I)
_LANDMARK = re.compile(r"\b(before|prior to|after)\s+(.+)", re.I | re.S)
_WHAT_THEY_DO = re.compile(
    r"(\bwhat (?:do|does|did) [\w'’ ]{1,40}?) do(?: for (?:work|a living)\b|(?=(?: now| these days)?\s*$))",
    re.I,
)
_TENSE_WORDS = re.compile(r"\b(my|our|s) old\b|\bused? to\b", re.I)
_ABOUT_ONESELF = re.compile(r"\babout (me|myself|the user)\s*$", re.I)
_NAMING = ("name", "names", "named", "called")
_FIRST_PERSON = frozenset(["i", "me", "my", "mine", "myself", "we", "our", "us", "user"])
# Words of asking, which no fact is expected to hold.
_WORDS_OF_ASKING = """
    user tell remind know remember please quick one currently current now still days used previous previously
    former formerly prior earlier originally kind type sort follow special really exactly nowadays moment
"""
_FILLER = STOP_WORDS | frozenset(_WORDS_OF_ASKING.split())


@dataclass(frozen=True, slots=True)
class Asked:
    """One part of a query."""

    text: str
    # Its words, but for those of time and of asking.
    words: tuple[str, ...]
    # Each slot asked for, with the terms that ask for it.
    slots: Mapping[str, frozenset[int]]
    # The roles that lead to whom it is about: "my wife's brother" has two. Each one's slot is in `slots`.
    roles: tuple[str, ...]
    first_person: bool
    tense: Tense
    period: tuple[int, int] | None
    # "before" or "after", and the terms of the fact to count from.
    landmark: tuple[str, frozenset[int]] | None
    negated: bool
    # It asks where or who, so the answer is a name.
    wants_name: bool
    # It joins things to ask for: "my job and city".
    lists: bool


def read_parts(query: str, lexicon: Lexicon, relations: Cues, now: Instant, offset: int) -> list[Asked]:
    """`relations` are the cues of the scope's own relations, beside those of the lexicon."""
    texts = [text.strip() for text in _PARTS.split(query[-ASKED_CHARACTERS:]) if tokens(text)]
    parts = [read_part(text, lexicon, relations, now, offset) for text in texts[-MOST_PARTS:]]
    # A greeting or an aside beside a question is no part of it.
    return [part for part in parts if part.slots or _OPENS.match(part.text)] or parts


def read_part(text: str, lexicon: Lexicon, relations: Cues, now: Instant, offset: int) -> Asked:
    tense = _tense(text)
    times = find_times(text, now=now, offset=offset, prefer="future" if tense == "future" else "past")[:1]
    period, timeless = None, text
    for time in times:
        timeless = f"{text[: time.span[0]]} {text[time.span[1] :]}"
        period = time.start.micros if time.start else FIRST, time.until.micros if time.until else END_OF_TIME
    timeless = _WHAT_THEY_DO.sub(r"\1 occupation", timeless)
    timeless = _TENSE_WORDS.sub(r"\1", timeless)
    mark = _LANDMARK.search(timeless)
    words = tokens(timeless[: mark.start()] if mark and tense != "present" else timeless)
    if any(_longest(tuple(map(term, words)), lexicon.roles)):
        # To ask what someone is called is to ask who they are.
        words = [word for word in words if word not in _NAMING]
    terms = tuple(map(term, words))
    telling = tuple(dict.fromkeys(word for word in words if word not in _FILLER))
    slots: dict[str, frozenset[int]] = {}
    for start, end, slot in _longest(terms, lexicon.cues, relations):
        if not _is_other_form(words[start:end], lexicon.slot(slot).asked):
            slots[slot] = slots.get(slot, frozenset()).union(terms[start:end])
    # A role that lies within a longer cue is part of that, and leads to no one.
    roles = tuple(role for _, _, role in _longest(terms, lexicon.roles) if lexicon.role_slots[role] in slots)
    return Asked(
        text=text,
        words=telling or (USER,) * bool(_ABOUT_ONESELF.search(text)),
        slots=slots,
        roles=roles,
        first_person=not _FIRST_PERSON.isdisjoint(words),
        tense=tense,
        period=period,
        landmark=("after" if mark[1].lower() == "after" else "before", _telling(mark[2])) if mark else None,
        lists="," in text or not {"and", "or"}.isdisjoint(words),
        negated=bool(_DENIAL.search(text)),
        wants_name=not {"where", "who", "whom"}.isdisjoint(words),
    )


def _is_other_form(words: list[str], cues: tuple[str, ...]) -> bool:
    """Whether words share only their stem with a noun in -ing: to live is not to make a living."""
    said = " ".join(words)
    alike = [cue for cue in cues if phrase(cue) == phrase(said)]
    return bool(alike) and all(cue.endswith("ing") and said not in (cue, f"{cue}s") for cue in alike)


def _telling(words: str) -> frozenset[int]:
    return frozenset(phrase(" ".join(word for word in tokens(words) if word not in STOP_WORDS)))


def _tense(text: str) -> Tense:
    if _PRESENT.search(text):
        return "present"
    past = _PAST.search(text)
    if _FORMER.search(text) and (
        past or re.search(r"\b(previous|former|my old|my ex|used to)\b", text, re.I)
    ):
        return "former"
    return "past" if past else "future" if _FUTURE.search(text) else "present"


def _longest(terms: Phrase, *indexes: Cues) -> Iterator[tuple[int, int, str]]:
    """The phrases in some terms that lie within no longer one: "get to work" does not ask about work."""
    found = [
        (start, start + len(words), meaning)
        for start, first in enumerate(terms)
        for index in indexes
        for words, meaning in index.get(first, ())
        if terms[start : start + len(words)] == words
    ]
    spans = {(start, end) for start, end, _ in found}
    for start, end, meaning in found:
        if not any(a <= start and end <= b and b - a > end - start for a, b in spans):
            yield start, end, meaning
