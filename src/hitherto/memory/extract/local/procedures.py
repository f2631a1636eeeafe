"""A procedure that the user teaches: its name, its steps in order, and a later remark on one of them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hitherto.memory.claims import SPEAKER, Claim, Kind, Span, Utterance
from hitherto.memory.extract.local.words import DETERMINERS, OBJECT_PRONOUNS, listed, look_up
from hitherto.memory.vocabulary.patterns import PREPOSITIONS

_NAME = r"[\w'’ -]{2,60}?"
_KIND = r"(?:process|routine|procedure|workflow|checklist|recipe|ritual|method|steps)"
_END = r"(?=\s{0,3}(?:[:,.;\n—–]| - ))"
_OPENINGS = (
    rf"(?:here(?:['’]?s| is)|this is|remember|memori[sz]e|note) (?:how|the way) (?:I|we|to) "
    rf"(?:(?:do|run|handle) )?(?:(?:my|our|the|a) )?({_NAME}){_END}",
    rf"(?:my|our) {_KIND} (?:for|to|when) ({_NAME})(?: (?:is|are|goes)\b|{_END})",
    rf"(?:my|our) ((?:[\w'’-]{{1,30}} ){{1,4}}{_KIND})(?: (?:is|are|goes)\b|(?=:))",
    rf"(?:^|(?<=[.!?] ))to ({_NAME})[,:] (?=(?:I |we )?(?:always |first\b))",
    rf"(?:when(?:ever)?|every time) (?:I|we) ({_NAME})[,:] (?=(?:I |we )?(?:always|first)\b)",
)
_OPENING = re.compile(rf"\b(?:{'|'.join(_OPENINGS)})", re.IGNORECASE)
_BREAK = re.compile(
    r"(?P<ordered>:?\s{1,9}(?:step )?\d{1,2}[.):]\s|\n[ \t]{0,9}[-*•]|[;:→]\s|->"
    r"|\b(?:and )?(?:then|after that|afterwards|finally|lastly)\b)"
    r"|(?P<stop>[.!](?:\s|$)|\n)|(?P<comma>,\s| [—–-] )|(?P<and> and (?!then))",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(r"(?:\s|,|(?:and|(?:first|second|third)(?:ly)?|next|last|always|i|we|you|to)\b)*", re.I)
_CLOSING = re.compile(
    r"(?i)\b(?:in (?:that|this) order|as follows|this|that['’]?s it)$|\?|^(?:memori[sz]e|remember)"
)
_REMARK = re.compile(r"(?i)(?:^|(?<=[.!?] ))[^.!?\n]{0,100}\bstep\b[^.!?\n]{1,100}(?=[.!\n]|$)")
_AFTER_A_VERB = DETERMINERS | OBJECT_PRONOUNS | PREPOSITIONS
_NO_STEP = listed("what how can it is")


class _Piece(NamedTuple):
    span: Span
    words: list[str]
    breaks: set[str | None]  # the kinds of break before it


def read_procedure(text: str) -> Claim | None:
    opening = _OPENING.search(text)
    steps = _steps(text, opening.end()) if opening else []
    if not opening or len(steps) < 2:
        return None
    name, span = opening[opening.lastindex or 0].strip(), Span(opening.start(), steps[-1].end)
    said = tuple(text[step.start : step.end] for step in steps)
    return Claim(SPEAKER, "procedure", name, span, Kind.PROCEDURE, steps=said)


def read_remark(turn: Utterance) -> Claim | None:
    """A note such as "The second step matters most", just after the procedure that it is about."""
    remark = _REMARK.search(turn.text) if turn.earlier else None
    own = (each.text for each in reversed(turn.earlier) if each.role == turn.role)
    taught = read_procedure(next(own, "")) if remark else None
    if not (remark and taught):
        return None
    return Claim(SPEAKER, "note", remark[0], Span(*remark.span()), Kind.NOTE, detail=taught.value)


def _pieces(text: str, start: int) -> Iterator[_Piece]:
    breaks: set[str | None] = set()
    while start < len(text):
        found = _BREAK.search(text, start)
        end = found.start() if found else len(text)
        lead_in = _LEAD_IN.match(text, start, end)
        start = lead_in.end() if lead_in else start
        if said := text[start:end].rstrip(" ,."):
            yield _Piece(Span(start, start + len(said)), said.lower().split(), breaks)
            breaks = set()
        breaks.add(found.lastgroup if found else None)
        start = found.end() if found else end


def _steps(text: str, start: int) -> list[Span]:
    steps: list[Span] = []
    for piece in _pieces(text, start):
        if _CLOSING.search(" ".join(piece.words)) or not piece.words:
            if steps:
                break
        elif steps and piece.breaks <= {"comma", "and"} and not _is_a_step(piece):
            steps[-1] = Span(steps[-1].start, piece.span.end)
        elif _starts_with_a_verb(piece) or ("ordered" in piece.breaks and piece.words[0] not in _NO_STEP):
            steps.append(piece.span)
        else:
            break
    return steps


def _starts_with_a_verb(piece: _Piece) -> bool:
    first, entry = piece.words[0], look_up(piece.words[0])
    return entry.verb == first or (not entry.known and not _AFTER_A_VERB.isdisjoint(piece.words[1:2]))


def _is_a_step(piece: _Piece) -> bool:
    """After a comma or "and", it may be the rest of a list: "add salt, pepper and lemon juice"."""
    sure = "comma" in piece.breaks or not look_up(piece.words[0]).noun
    return len(piece.words) > 1 and sure and _starts_with_a_verb(piece)
