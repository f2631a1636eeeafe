"""The shape of a question: what it wants, in which tense and order, and which clause anchors it in time."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from hitherto.questions.english import thesaurus
from hitherto.questions.english import words as english
from hitherto.questions.english.mentions import Item
from hitherto.questions.english.moments import Moment, Placing
from hitherto.questions.english.splitting import BY_BOUND, SUCCESSION, split
from hitherto.questions.english.syntax import DATE, Clause, Unreadable
from hitherto.questions.english.words import (
    AUXILIARIES,
    BE,
    COMMA,
    WH,
    Word,
    is_past,
    stem,
)

Wants = Literal["what", "when", "how long", "how many", "how often", "whether"]
_UNITS = {unit + ending for unit in ("year", "month", "week", "day") for ending in ("", "s")}


@dataclass
class Frame:
    main: Clause
    wants: Wants
    wh: str
    tense: Literal["past", "present", "future"]
    order: Literal["first", "last", "previous", "former", "now", "next", None]
    placing: Placing | None = None
    anchor: Clause | None = None
    moment: Moment | None = None
    in_years: bool = False
    plural: bool = False
    negated: bool = False
    nth: int = 1
    # Whether it asks who took the anchor's place, and not who was there afterwards.
    succession: bool = False


def frame_of(items: Sequence[Item]) -> Frame:
    whole = Clause(list(items))
    odd = [text for text in whole.texts if text in english.UNSUPPORTED]
    if odd and (odd != ["most"] or not whole.says({"recent", "recently"})):
        raise Unreadable(f"No plan can say {odd[0]!r}.")
    for word in items:
        if isinstance(word, Word) and word.proper and word.text in english.ORDINALS:
            raise Unreadable(f"{word.text.title()!r} seems part of a name that the store does not know.")
    for unit, text in pairwise(whole.texts):
        if (
            unit in _UNITS
            and text in english.BEFORE | english.AFTER
            and not whole.says(english.FIRST | english.LAST)
        ):
            raise Unreadable("No plan can count a length of time from another fact.")
    moments = [item for item in items if isinstance(item, Moment)]
    if len(moments) > 1:
        raise Unreadable("It has more than one date. Give one date or one period.")
    main, placing, anchor = _moved_from(whole) or split(whole)
    if placing == "during" and anchor and len(anchor.mentions) == len(anchor.content) == 1:
        # "When the war ended" is not the whole of the war.
        placing = BY_BOUND.get(stem(anchor.content[0].text), placing)
    moment = moments[0] if moments else None
    if moment and anchor:
        raise Unreadable("It has both a date and another fact to place it by. Give one of the two.")
    if moment:
        lead = whole.before(moment)
        placing = placing or (
            "since" if lead == "since" else "until" if lead in ("until", "by") else moment.placing
        )
    wants, wh = _wants(main)
    frame = Frame(main, wants, wh, _tense(whole), _order(main), placing, anchor, moment)
    frame.in_years = wants == "when" and main.says({"year", "years"})
    if places := [english.ORDINALS[text] for text in whole.texts if text in english.ORDINALS]:
        if len(places) > 1 or frame.order or wants != "what" or not main.says(set(english.ORDINALS)):
            raise Unreadable("A place in order, such as 'second', can only choose what is asked for.")
        frame.order, frame.nth = "first", places[0]
    frame.succession = whole.says(SUCCESSION)
    frame.negated = main.says(english.NEGATIONS)
    frame.plural = main.says({"all", "every", "list"}) or any(
        main.is_kind(word) and english.is_plural(word.text) for word in main.content
    )
    if anchor and anchor.says(english.NEGATIONS):
        raise Unreadable("No plan can place a fact by what was not so.")
    if placing and not (anchor or moment):
        # "Where did I live before?"
        frame.placing, frame.order = None, "previous" if placing == "before" else "next"
    return frame


def _moved_from(whole: Clause) -> tuple[Clause, Placing, Clause] | None:
    """ "Where did Ada move to from Acme?" asks what came after Acme."""
    moves = [word for word in whole.content if stem(word.text) in thesaurus.MOVES]
    if len(whole.mentions) != 2 or not moves or _wants(whole)[0] != "what":
        return None
    origin = whole.mentions[1]
    if whole.before(origin) != "from" or whole.items[-1] is not origin:
        return None
    # Beside a noun for what is wanted, the verb may speak of some other relation.
    spare = moves if any(map(whole.is_kind, whole.content)) else []
    return Clause([item for item in whole.items[:-1] if item not in spare]), "after", Clause([origin])


def _wants(main: Clause) -> tuple[Wants, str]:
    texts = [text for text in main.texts if text not in (COMMA, DATE, "so", "and", "please")]
    if texts[:3] in (
        ["do", "you", "know"],
        ["can", "you", "tell"],
        ["do", "you", "remember"],
        ["could", "you", "tell"],
    ):
        texts = texts[3:]
    line = f" {' '.join(texts)} "
    wh = next((text for text in texts if text in WH), "")
    if " how long " in line or any(f" how many {unit} " in line for unit in ("years", "months", "days")):
        if " ago " in line:
            return "when", wh
        return "how long", wh
    if " how many times " in line or " how often " in line:
        return "how often", wh
    if " how many " in line or " the number of " in line or texts[:1] == ["count"]:
        return "how many", wh
    if wh == "when" or texts[-1:] == ["when"] or _asks_for_time(texts, wh):
        return "when", "when"
    if not wh and texts and texts[0] in AUXILIARIES:
        return "whether", wh
    return "what", wh


def _asks_for_time(texts: list[str], wh: str) -> bool:
    for at, text in enumerate(texts):
        if text in english.TIME_NOUNS and wh not in ("who", "whom", "where"):
            lead = [each for each in texts[:at] if each not in english.FIRST | english.LAST | {"the", "very"}]
            if not lead or lead[-1] in ("what", "which") or (lead[-1] in BE and len(lead) == 2):
                return True
            if text != "time" and (not wh or (lead[0] == "what" and lead[1:2] in (["is"], ["was"]))):
                return True
    return False


def _tense(whole: Clause) -> Literal["past", "present", "future"]:
    if "will" in whole.texts:
        return "future"
    if whole.says({"did", "was", "were", "had", "been", "ever"}):
        return "past"
    for word in whole.content:
        earlier = whole.texts[: whole.items.index(word)]
        # "Is based" is present, but "who founded" and "who is the one that founded" are not.
        relative = any(text in ("that", "who", "which") for text in earlier[1:])
        if is_past(word.text) and (BE.isdisjoint(earlier) or (relative and earlier[-1] not in BE)):
            return "past"
    return "present" if whole.says(AUXILIARIES | WH) else "past"


def _order(main: Clause) -> Literal["first", "last", "previous", "former", "now", "next", None]:
    if main.says(english.FIRST) and main.says(english.LAST):
        raise Unreadable("It asks for both the first and the last. Ask for one at a time.")
    career = main.edge if main.says({"career"}) else None
    if main.says(english.FIRST) or (career == "start" and not main.says(english.LAST)):
        return "first"
    if main.says(english.LAST) or career == "end":
        return "last"
    if main.says(english.PREVIOUS):
        return "previous"
    if main.says(english.FORMER):
        return "former"
    return "now" if main.says(english.NOW) else "next" if "next" in main.texts else None
