"""A procedure that the user teaches: its name, and its steps in order."""

import re

from hitherto.memory.claims import SPEAKER, Claim, Kind, Span
from hitherto.memory.extract.local.words import DETERMINERS, OBJECT_PRONOUNS, listed, look_up
from hitherto.memory.vocabulary.patterns import PREPOSITIONS

PROCEDURE_STEPS = 50

_NAME = r"[\w'’ -]{2,60}?"
_KIND = r"(?:process|routine|procedure|workflow|checklist|recipe|ritual|method|steps)"
_END = r"(?=\s*(?:[:,.;\n—–]| - ))"
_OPENING = re.compile(
    rf"\b(?:(?:here(?:['’]?s| is)|this is|remember|memori[sz]e|note) (?:how|the way) (?:I|we|to) "
    rf"(?:(?:do|run|handle) )?(?:(?:my|our|the|a) )?(?P<how>{_NAME}){_END}"
    rf"|(?:my|our|the) {_KIND} (?:for|to|when) (?P<purpose>{_NAME})(?: (?:is|are|goes)\b|{_END})"
    rf"|(?:my|our) (?P<named>(?:[\w'’-]+ ){{1,4}}{_KIND})(?: (?:is|are|goes)\b|{_END})"
    rf"|(?:^|(?<=[.!?] ))to (?P<aim>{_NAME})[,:] (?=(?:I |we )?(?:always |first\b))"
    rf"|(?:when(?:ever)?|every time) (?:I|we) (?P<occasion>{_NAME})[,:] (?=(?:I |we )?(?:always|first)\b))",
    re.IGNORECASE,
)
_BREAK = re.compile(
    r":?\s+(?:step )?\d{1,2}[.):]\s|\n\s*[-*•]?|[;:→]\s|->|[.!]+(?:\s|$)|(?P<soft>,\s| and (?!then)| [—–-] )"
    r"|\b(?:and )?(?:then|after that|afterwards|finally|lastly)\b",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"(?:(?:and|first(?:ly)?|second(?:ly)?|third(?:ly)?|next|last|always|i|we|you|to)\b[ ,]*)*", re.I
)
_AFTER_A_VERB = DETERMINERS | OBJECT_PRONOUNS | PREPOSITIONS
_ABOUT_IT = listed("memorise memorize remember")
_CLOSING = re.compile(
    r"\b(?:in (?:that|this) order|like this|as follows|this|that['’]?s it)$|\?", re.IGNORECASE
)


def read_procedure(text: str) -> Claim | None:
    opening = _OPENING.search(text)
    if not opening:
        return None
    steps = _steps(text, opening.end())
    if len(steps) < 2:
        return None
    name = opening[opening.lastgroup or 0].strip()
    said = tuple(text[step.start : step.end] for step in steps)
    return Claim(SPEAKER, "procedure", name, Span(opening.start(), steps[-1].end), Kind.PROCEDURE, steps=said)


def _steps(text: str, start: int) -> list[Span]:
    """Pieces between breaks. After a comma or "and", only a verb starts a new step."""
    steps: list[Span] = []
    opened_by = ""
    for found in (*_BREAK.finditer(text, start), None):
        end = found.start() if found else len(text)
        start += len(text[start:end]) - len(text[start:end].lstrip())
        lead_in = _LEAD_IN.match(text, start, end)
        piece = text[lead_in.end() if lead_in else start : end].rstrip(" ,")
        first, second, *_ = [*piece.lower().split(), "", ""]
        verb = look_up(first).verb == first or (not look_up(first).known and second in _AFTER_A_VERB)
        ordered = bool(re.search(r"\d|then|after|final|last|[→>*•;:-]", opened_by, re.IGNORECASE))
        if piece and first not in _ABOUT_IT and not _CLOSING.search(piece):
            span = Span(text.index(piece, start), text.index(piece, start) + len(piece))
            soft = opened_by.strip() in (",", "and", "—", "–", "-")
            if (
                steps
                and soft
                and not (verb and " " in piece and (opened_by[0] == "," or not look_up(first).noun))
            ):
                steps[-1] = Span(steps[-1].start, span.end)
            elif verb or (ordered and first not in ("what", "how", "can", "it", "is")):
                steps.append(span)
            elif steps:
                break
        elif steps and piece:
            break
        if found is None or len(steps) == PROCEDURE_STEPS:
            break
        start, opened_by = found.end(), found[0] if piece else opened_by + found[0]
    return steps
