"""Claims that a caller or a model proposes, checked against the words of the turn.

Small models invent values beside real quotes, so each part of a claim must be found in the turn.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from hitherto import limits
from hitherto.errors import InvalidInput, shown
from hitherto.memory.claims import SPEAKER, Claim, Extraction, Kind, Mention, Refusal, Span, Utterance, When
from hitherto.memory.extract.personal import Labeller
from hitherto.memory.extract.requests import forget_requests, with_few_requests
from hitherto.memory.vocabulary import Slot, Vocabulary

_TEXTS = ("subject", "slot", "value", "quote", "kind", "when", "since", "until", "detail", "personal")
_FIELDS: dict[str, type | tuple[type, ...]] = dict.fromkeys(_TEXTS, str) | {
    **dict.fromkeys(("negated", "hearsay", "names"), bool),
    **dict.fromkeys(("steps", "span"), (list, tuple)),
    "confidence": (int, float),
}
_SYNONYMS = {"entity": "subject", "relation": "slot"}
_SLOT = re.compile(r"\w{1,64}")
_SELF = ("", "i", "me", "we", "user", "the user", "speaker")
_PRONOUNS = {"he": "he", "him": "he", "she": "she", "her": "she", "they": "they", "them": "they"}
_ROLE = re.compile(r"(?:(?:my|our|(?:the )?user['’]s) |(?P<owner>.+?)['’]s )?(?P<rest>.+)", re.I | re.S)
_ENDS = (Kind.ENDED, Kind.ENDING)
_LONGEST_PATTERN = 200
_WORD = re.compile(r"\S+")
# İ is the one letter whose lower case is longer.
_PLAIN = str.maketrans("“”’İ", '""\'i')


class Checker:
    """Turns maps into claims. docs/extraction.md lists their fields."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._label = Labeller(vocabulary)
        self._roles = {word: role.name for role in vocabulary.roles.values() for word in role.words}

    def __call__(
        self, turn: Utterance, proposed: Iterable[object], also: Callable[[Claim], None] | None = None
    ) -> Extraction:
        """A bad claim is refused alone. `also` is a further check, which raises `InvalidInput`."""
        claims, refused = [], []
        for index, given in enumerate(islice(proposed, limits.CLAIMS_PER_TURN + 1)):
            try:
                if index >= limits.CLAIMS_PER_TURN:
                    raise InvalidInput(
                        f"A turn has at most {limits.CLAIMS_PER_TURN:,} claims, so this and any after it "
                        "are left out. Split the turn.",
                        "too_many_claims",
                    )
                claim = self._claim(turn, _fields(given))
                if also:
                    also(claim)
                claims.append(claim)
            except InvalidInput as error:
                refused.append(Refusal(index, error.code, f"Claim {index + 1}: {error.message}"))
        requests = tuple(forget_requests(turn.text)) if turn.role == "user" else ()
        return with_few_requests(Extraction(tuple(dict.fromkeys(claims)), requests, tuple(refused)))

    def _claim(self, turn: Utterance, given: dict[str, Any]) -> Claim:
        slot = self._slot(given.get("slot", ""))
        kind = _kind(given.get("kind", ""), slot)
        slot = (
            self._vocabulary.slot(kind.value)
            if kind in (Kind.EVENT, Kind.NOTE) and not given.get("slot")
            else slot
        )
        subject = self._subject(turn, given.get("subject", ""))
        quote = _quote(turn.text, given)
        value, place = _value(turn.text, quote, given.get("value", ""), slot, kind)
        steps = sorted(_located(turn.text, step, "step", quote) for step in given.get("steps", ()))
        parts = [span for span in (quote, place, *steps) if span]
        span = Span(min(part.start for part in parts), max(part.end for part in parts))
        span = span if quote else _sentence_around(turn.text, span)
        if given.get("detail"):
            _located(turn.text, given["detail"], "detail", span)
        claim = Claim(
            subject,
            slot.name,
            value,
            span,
            kind,
            names=bool(value) and given.get("names", slot.names and not value.islower()),
            negated=given.get("negated", False),
            confidence=float(given.get("confidence", 0.9)),
            hearsay=given.get("hearsay", False),
            when=tuple(_times(turn.text, given, kind, span)),
            detail=given.get("detail", ""),
            steps=tuple(turn.text[step.start : step.end] for step in steps),
        )
        return replace(claim, personal=given.get("personal") or self._label(subject, slot.name, value))

    def _slot(self, said: str) -> Slot:
        name = "_".join(said.lower().replace("-", " ").split()) or "note"
        if not _SLOT.fullmatch(name):
            raise InvalidInput(
                f"the slot {shown(said)} is not a name of up to 64 letters, digits and _.", "bad_claim"
            )
        return self._vocabulary.slot(name)

    def _subject(self, turn: Utterance, said: str) -> Mention:
        if said.lower() in _SELF or (said == turn.speaker and turn.role == "user"):
            if turn.role not in ("user", "agent"):
                raise InvalidInput(
                    f"the words of the {turn.role} make no facts about the user.", "not_first_hand"
                )
            return (
                SPEAKER
                if turn.role == "user" or said.lower() in ("i", "me", "we")
                else Mention("name", "user", "user")
            )
        if pronoun := _PRONOUNS.get(said.lower()):
            return Mention("pronoun", pronoun)
        parts = _ROLE.fullmatch(said)
        words = parts["rest"].split() if parts else []
        size = next((size for size in (2, 1) if " ".join(words[:size]).lower() in self._roles), 0)
        name = " ".join(words[size:]) if size else said
        if not any(_find(each.text, name or " ".join(words)) for each in (turn, *turn.earlier)):
            raise InvalidInput(
                f"the subject {shown(said)} is not in the turn. Use its words.", "subject_not_in_turn"
            )
        if not (size and parts):
            return Mention("name", said, said)
        owner = self._subject(turn, parts["owner"]) if parts["owner"] else None
        return Mention("role", said, name, self._roles[" ".join(words[:size]).lower()], owner)


def _fields(given: object) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise InvalidInput(f"it must be a map with a slot and a value, not {shown(given)}.", "bad_claim")
    fields = {_SYNONYMS.get(key, str(key)): value for key, value in given.items() if value is not None}
    if type(fields.get("value")) in (int, float):
        fields["value"] = str(fields["value"])
    for key, value in fields.items():
        if key not in _FIELDS:
            raise InvalidInput(
                f"it has no field {shown(key)}. Use any of: {', '.join(_FIELDS)}.", "bad_claim"
            )
        if not isinstance(value, _FIELDS[key]) or (key == "confidence" and not 0 <= value <= 1):  # type: ignore[operator]
            raise InvalidInput(f"{key} can't be {shown(value)}.", "bad_claim")
    return {key: value.strip() if isinstance(value, str) else value for key, value in fields.items()}


def _kind(said: str, slot: Slot) -> Kind:
    if slot.name in (Kind.EVENT, Kind.PROCEDURE) or (slot.name == Kind.NOTE and said.lower() != Kind.EVENT):
        return Kind(slot.name)
    try:
        return Kind(said.lower() or Kind.STATE)
    except ValueError:
        raise InvalidInput(f"the kind {shown(said)} is not one of: {', '.join(Kind)}.", "bad_claim") from None


def _quote(text: str, given: dict[str, Any]) -> Span | None:
    if span := given.get("span"):
        if (
            len(span) != 2
            or not all(type(end) is int for end in span)
            or not 0 <= span[0] < span[1] <= len(text)
        ):
            raise InvalidInput(
                f"the span {shown(span)} is not within the turn's {len(text)} characters.", "bad_claim"
            )
        return Span(*span)
    return _located(text, given["quote"], "quote", None) if given.get("quote") else None


def _value(text: str, quote: Span | None, said: str, slot: Slot, kind: Kind) -> tuple[str, Span | None]:
    if not said:
        if quote and kind in _ENDS:
            return "", None
        raise InvalidInput("it has no value. Only an end with a quote can do without.", "bad_claim")
    value = slot.spelled(said)
    for spelling in slot.values[value].words if value in slot.values else ():
        if place := _find(text, spelling, quote):
            return value, place
    return value, _located(text, said, "value", quote)


def _times(text: str, given: dict[str, Any], kind: Kind, near: Span) -> Iterable[When]:
    for field in ("when", "since", "until"):
        if given.get(field):
            span = _located(text, given[field], "time", near)
            words = text[span.start : span.end]
            if field == "until" or (
                field == "when" and (kind in _ENDS or re.match(r"(?i)until|till|before", words))
            ):
                yield When(words, "end", span)
            else:
                starts = (
                    field == "since" or kind in (Kind.BEGAN, Kind.PLAN) or words.lower().startswith("since")
                )
                yield When(words, "start" if starts else "during", span)


def _located(text: str, words: object, part: str, near: Span | None) -> Span:
    if span := _find(text, words, near) if isinstance(words, str) else None:
        return span
    raise InvalidInput(f"the {part} {shown(words)} is not in the turn. Use its words.", f"{part}_not_in_turn")


def _find(text: str, words: str, near: Span | None = None) -> Span | None:
    """Whole words, whatever their case, spacing and style of quotes. Those within `near` come first."""
    words = words.strip().rstrip(".") if len(words) <= 2 * len(text) else ""
    if not words:
        return None
    if len(words) > _LONGEST_PATTERN:
        return (near and _find_passage(text, words, near)) or _find_passage(text, words, Span(0, len(text)))
    pattern = r"\s+".join(
        re.sub('["“”]', '["“”]', re.sub("['’]", "['’]", re.escape(word))) for word in words.split()
    )
    # Scripts without spaces have no word edges to respect.
    edged = re.compile(rf"(?<![A-Za-z0-9À-ɏ]){pattern}(?:e?s)?(?![A-Za-z0-9À-ɏ])", re.IGNORECASE)
    found = (edged.search(text, near.start, near.end) if near else None) or edged.search(text)
    return Span(*found.span()) if found else None


def _find_passage(text: str, words: str, within: Span) -> Span | None:
    """In linear time, where a pattern would try all its words at each place."""
    spans = [word.span() for word in _WORD.finditer(text, *within)]
    sought = _plain(words)
    if (place := (plain := _plain(text[within.start : within.end])).find(sought)) < 0:
        return None

    def in_text(index: int) -> int:
        return spans[plain.count(" ", 0, index)][0] + index - plain.rfind(" ", 0, index) - 1

    return Span(in_text(place), in_text(place + len(sought) - 1) + 1)


def _plain(text: str) -> str:
    return " ".join(text.translate(_PLAIN).lower().split())


def _sentence_around(text: str, span: Span) -> Span:
    start = max(
        text.rfind(stop, 0, span.start) + len(stop) if stop in text[: span.start] else 0
        for stop in (". ", "! ", "? ", "\n")
    )
    stop = re.compile(r"[.!?](?:\s|$)|\n|$").search(text, span.end)
    return Span(start, stop.start() if stop else len(text))
