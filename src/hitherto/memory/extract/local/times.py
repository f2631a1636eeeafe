"""Mark the words that date a statement, and say which of its bounds they give."""

from collections.abc import Iterator, Sequence
from typing import Literal

from hitherto.memory.claims import Kind, Span, When
from hitherto.memory.extract.local.tokens import Sentence, Token, span_of
from hitherto.memory.extract.local.words import DETERMINERS, listed
from hitherto.model.instant import Instant
from hitherto.text.times import DurationPhrase, TimePhrase, find_durations, find_times

# Only the place of each phrase is wanted here, so any moment will do.
_ANY_MOMENT = Instant.parse("2024-06-15T12:00Z")
_OPENS = listed("since from starting after effective")
_CLOSES = listed("until till before through")
_LEADS = (
    _OPENS | _CLOSES | listed("in on at for of as back around about during over by almost nearly like the")
)
_BY_EVENT = listed("before after since until")
_EVENT_WORDS = 3


def mark_times(sentence: Sentence, text: str) -> None:
    """Give each token of a time phrase, its preposition included, the span of that phrase."""
    offset = sentence[0].start
    said = text[offset : sentence[-1].end]
    phrases: list[TimePhrase | DurationPhrase] = [*find_times(said, now=_ANY_MOMENT), *find_durations(said)]
    for phrase in phrases:
        start, end = (offset + place for place in phrase.span)
        inside = [index for index, token in enumerate(sentence) if start <= token.start < end]
        if inside and not any(sentence[index].time for index in inside):
            first = inside[0]
            while sentence.at(first - 1).word in _LEADS and not _is_taken(sentence, first - 1):
                first -= 1
            # In "Friday meetings", the day dates nothing.
            describes = (
                first == inside[0] == inside[-1]
                and sentence[first].word.endswith("day")
                and sentence.at(first - 1).word in DETERMINERS
            )
            if sentence[first].word == "for" or (isinstance(phrase, TimePhrase) and not describes):
                _mark(sentence[first : inside[-1] + 1])
    for index, token in enumerate(sentence):
        if token.word in _BY_EVENT and not token.time and sentence.at(index + 1).word in DETERMINERS:
            _mark_event(sentence, index)


def _is_taken(sentence: Sentence, index: int) -> bool:
    """Whether a word that could lead a time phrase has another job: "I'm starting in May", "moved back"."""
    token, previous = sentence[index], sentence.at(index - 1)
    if token.word in ("in", "on", "over") and sentence[index + 1].word in ("in", "on", "at"):
        return True
    return bool(token.time) or (
        token.word == "starting" and not previous.content and previous.shape != "mark"
    )


def _mark_event(sentence: Sentence, index: int) -> None:
    """Mark "before the move", unless it begins a clause, as "before the baby came" does."""
    end = index + 2
    while end < index + 2 + _EVENT_WORDS and sentence.at(end).content:
        if end > index + 2 and sentence[end].entry.form in ("past", "s"):
            return
        end += 1
    if end > index + 2 and not sentence.at(end).entry.verb:
        _mark(sentence[index:end])


def _mark(tokens: Sequence[Token]) -> None:
    span = span_of(tokens)
    for token in tokens:
        token.time, token.content, token.proper, token.counts = span, False, False, False


def dating(tokens: Sequence[Token], kind: Kind, text: str) -> Iterator[When]:
    """The time phrases among the tokens, for a statement of that kind."""
    phrases: dict[Span, list[str]] = {}
    for token in tokens:
        if token.time:
            phrases.setdefault(token.time, []).append(token.word)
    for span, said in phrases.items():
        yield When(text[span.start : span.end], _bound(said, kind), span)


def _bound(said: list[str], kind: Kind) -> Literal["start", "end", "during"]:
    opens, closes = _OPENS.intersection(said[:2]) or said[:2] == ["as", "of"], _CLOSES.intersection(said[:2])
    if "between" in said or ("from" in said and {"to", "until", "till"}.intersection(said)):
        return "during"
    if said[0] == "for":
        return "start" if kind is Kind.STATE else "during"
    if kind in (Kind.ENDED, Kind.ENDING) or (closes and kind is not Kind.EVENT):
        return "end"
    return "start" if opens or kind in (Kind.BEGAN, Kind.PLAN) else "during"
