"""What a query asks: its topic, the time that it names, and whose words it is after."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from hitherto.model.instant import Instant
from hitherto.retrieval.index import Snapshot
from hitherto.text.terms import STOP_WORDS, term
from hitherto.text.times import TimePhrase, find_times
from hitherto.text.tokenizer import tokens

# Times and names have generators of their own, so as keywords they count for less.
_SIDE_WORD = 0.3

_WORDS_OF_TALK = """
    anything ask chat conversation cover discuss discussion everything happen mention please recap remind
    say show speak summarise summarize summary talk tell thing topic
"""
_BROWSING = frozenset(map(term, tokens(_WORDS_OF_TALK)))
_AS_NOUN = re.compile(r"\b(my|the|a|his|her|their|what|which) (talk|show)s?\b", re.IGNORECASE)
_NAME_OR_CODE = re.compile(r"\d|\w\W+[A-Z]\w|[^\x00-\x7f\W]")
_FIRST_PERSON = frozenset(["i", "me", "my", "mine", "myself", "user"])
_ASSISTANT_SAID = re.compile(
    r"\b(you (\w+ )?(said|told|gave|wrote|made|\w{2,}[^e]ed)|(did|have|had) you|your)\b", re.IGNORECASE
)
_ASKS_WHEN = re.compile(
    r"\b(when|how long|how many (days|weeks|months|years)|(what|which) (year|month|date|day|time))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Query:
    # The text to embed: without times and speakers' names, which would drown the topic. Empty for no topic.
    topic: str
    terms: dict[int, float]
    times: list[TimePhrase]
    speakers: frozenset[str]
    # Whose words are wanted when no speaker is named: "I" is the user, "you said" the assistant.
    role: str | None
    asks_when: bool
    # It asks what was said in a span of time, and nothing else.
    browses: bool
    # To hold all of its words means much. Not so for "where do I live?", whose one word has many uses.
    is_specific: bool


def read_query(text: str, parts: Iterable[Snapshot], *, now: Instant, offset: int) -> Query:
    times = find_times(text, now=now, offset=offset)
    timeless = _without(text, times)
    words = tokens(timeless)
    speakers = _as_names(
        {name: found for part in parts for name, found in _speakers_in(timeless, words, part)}, text
    )
    # A name in lower case, such as an agent's, may be the topic too.
    names = {word for name, found in speakers.items() if not name.islower() for word in found}
    content = [word for word in words if word not in STOP_WORDS and word not in names]
    side = [word for word in tokens(text) if word not in STOP_WORDS]
    terms = dict.fromkeys(map(term, side), _SIDE_WORD) | dict.fromkeys(map(term, content), 1.0)
    topic = " ".join(piece for piece in timeless.split() if names.isdisjoint(tokens(piece)))
    only_time = bool(times) and all(term(word) in _BROWSING for word in content) and not _AS_NOUN.search(text)
    return Query(
        topic="" if only_time else topic if content else text.strip() if words else "",
        terms=terms or dict.fromkeys(map(term, words), 1.0),
        times=times,
        speakers=frozenset(speakers),
        role=_wanted_role(text, words),
        asks_when=bool(_ASKS_WHEN.search(text)),
        browses=only_time and bool(content),
        is_specific=len(content) > 1 or content == words or bool(_NAME_OR_CODE.search(timeless)),
    )


def as_mention(query: Query) -> Query:
    """A browse, asked instead of the turns that speak of its time."""
    words = [word for phrase in query.times for word in tokens(phrase.text)]
    telling = [word for word in words if word not in STOP_WORDS] or words
    return replace(query, terms=dict.fromkeys(map(term, telling), 1.0), times=[], browses=False)


def _without(text: str, times: list[TimePhrase]) -> str:
    edges = [0, *(edge for phrase in times for edge in phrase.span), len(text)]
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _speakers_in(text: str, words: list[str], part: Snapshot) -> Iterable[tuple[str, list[str]]]:
    """The speakers that the text names, in full or by first name, with the words that do it."""
    present, labels = set(words), part.labels
    for word in present:
        # "Will" is a name only with its capital, and not as a question's first word.
        if word not in labels.names or (word in STOP_WORDS and f" {word.title()}" not in text):
            continue
        # Codes are given in order, so a speaker who was not known yet has a higher one than any here.
        newest = part.turns["speaker"].max(initial=-1)
        candidates = [each for each in labels.names[word] if labels.speakers.of[each[0]] <= newest]
        in_full = [(name, parts) for name, parts in candidates if present.issuperset(parts)]
        yield from in_full or [(name, [word]) for name, _ in candidates if name[0].isupper()]


def _as_names(speakers: dict[str, list[str]], text: str) -> dict[str, list[str]]:
    """Where one name has its capital, another that lacks it is the word: "what mark did Ann get?"."""
    capitalised = set(tokens(" ".join(piece for piece in text.split() if not piece.islower())))
    named = {name for name, found in speakers.items() if found[0] in capitalised}
    return {name: found for name, found in speakers.items() if not named or name in named or name.islower()}


def _wanted_role(text: str, words: list[str]) -> str | None:
    if _ASSISTANT_SAID.search(text):
        return "assistant"
    return None if _FIRST_PERSON.isdisjoint(words) else "user"
