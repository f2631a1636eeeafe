"""The shape of a question: what it wants, in which tense and order, and which clause anchors it in time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from hitherto.plans import Edge
from hitherto.questions.english import thesaurus
from hitherto.questions.english import words as english
from hitherto.questions.english.mentions import Item, Mention
from hitherto.questions.english.moments import Moment, Placing
from hitherto.questions.english.words import (
    AUXILIARIES,
    BE,
    COMMA,
    GRAMMAR,
    POSSESSIVE,
    WH,
    Word,
    is_past,
    stem,
)

Wants = Literal["what", "when", "how long", "how many", "how often", "whether"]
_UNITS = {unit + ending for unit in ("year", "month", "week", "day") for ending in ("", "s")}
_BY_BOUND: dict[str, Placing] = {"start": "before", "begin": "before", "end": "after", "finish": "after"}
_ADJECTIVES = english.FIRST | english.LAST | english.NOW | english.FORMER | english.PREVIOUS
_SUCCESSION = {
    "predecessor",
    "successor",
    "preceded",
    "succeeded",
    "replaced",
    "followed",
    "succeed",
    "replace",
}
NAME, DATE = "<name>", "<date>"


class Unreadable(Exception):
    """This cut of the question can't be read. The message says why, to the person who asked."""


@dataclass
class Clause:
    items: list[Item]
    texts: list[str] = field(init=False)
    mentions: list[Mention] = field(init=False)
    content: list[Word] = field(init=False)

    def __post_init__(self) -> None:
        self.texts = list(map(text_of, self.items))
        self.mentions = [item for item in self.items if isinstance(item, Mention)]
        self.content = [item for item in self.items if isinstance(item, Word) and item.text not in GRAMMAR]

    def says(self, words: frozenset[str] | set[str]) -> bool:
        return not words.isdisjoint(self.texts)

    def uses(self, stems: frozenset[str]) -> bool:
        return any(stem(word.text) in stems for word in self.content)

    def before(self, item: Item) -> str:
        """The word before an item, but for articles."""
        earlier = self.texts[: self.items.index(item)]
        return next((text for text in reversed(earlier) if text not in ("the", "a", "an")), "")

    def after(self, item: Item) -> str:
        return (*self.texts, "")[self.items.index(item) + 1]

    def owns(self, mention: Mention) -> bool:
        return self.after(mention) == POSSESSIVE or mention.text in ("my", "our")

    def is_kind(self, word: Word) -> bool:
        """Whether it is the noun in "which city" or "the first city that", which says what sort is wanted."""
        if is_past(word.text) or word.text.endswith("ing"):
            return False
        place = self.items.index(word)
        earlier = [text for text in self.texts[:place] if text not in ("other", "different", "the")]
        if earlier and earlier[-1] in {"which", "what", "many"}:
            return True
        return bool(earlier) and earlier[-1] in english.FIRST | english.LAST and NAME not in earlier

    @property
    def edge(self) -> Edge | None:
        """The bound of a term that the verb speaks of: joining is a start, and leaving an end."""
        verbs = [word.text for word in self.content if self.is_verb(word)]
        if any(stem(verb) in thesaurus.ENDS for verb in verbs):
            return "end"
        # To be married is a state, and to get married is not.
        state = self.says(BE) and not self.says({"did", "get", "got"})
        starts = [
            verb for verb in verbs if stem(verb) in thesaurus.STARTS and not (state and verb == "married")
        ]
        return "start" if starts else None

    def is_verb(self, word: Word) -> bool:
        """False for "owner", "which award" and "the first award"."""
        if is_past(word.text):
            return True
        if (
            self.says(BE)
            and not self.says({"do", "does", "did", "to"})
            and not (word.text.endswith("ing") or english.is_plural(word.text))
        ):
            return False
        earlier = [text for text in self.texts[: self.items.index(word)] if text not in _ADJECTIVES]
        if earlier and (stem(earlier[-1]), stem(word.text)) in thesaurus.COMPOUNDS:
            return False
        marked = bool(earlier) and earlier[-1] in english.DETERMINERS - {"that"} | {POSSESSIVE}
        return not (marked or self.is_kind(word) or english.root(word.text) != stem(word.text))

    def acts(self, mention: Mention, word: Word) -> bool:
        """Whether the mention is who does or is the word, as in "Ada manages" and not "Ada's manager"."""
        at, place = self.items.index(mention), self.items.index(word)
        passive = is_past(word.text) and not BE.isdisjoint(self.texts[:place])
        if passive and any(text in ("that", "who", "which") for text in self.texts[1:place]):
            opening = max(n for n in range(place) if self.texts[n] in ("that", "who", "which"))
            passive = not BE.isdisjoint(self.texts[opening:place])
        if at > place:
            return (passive or self.before(mention) == "by") or self.before(word) == "whose"
        if (
            self.owns(mention)
            or self.before(word) in ("its", "his", "her", "their")
            or passive
            or (
                {"have", "has", "had"} & {*self.texts[at + 1 : place]}
                and not is_past(word.text)
                and not word.text.endswith("ing")
                and "been" not in self.texts
            )
        ):
            return False
        # "Who is the Acme director?" and not "What is Ada director of?"
        compound = self.before(mention) in BE and not word.text.endswith("ing") and not is_past(word.text)
        return not (compound and place == at + 1 and self.after(word) not in ("of", "at", "for"))


def text_of(item: Item) -> str:
    return item.text if isinstance(item, Word) else NAME if isinstance(item, Mention) else DATE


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
    main, placing, anchor = _moved_from(whole) or _split(whole)
    if placing == "during" and anchor and len(anchor.mentions) == len(anchor.content) == 1:
        # "When the war ended" is not the whole of the war.
        placing = _BY_BOUND.get(stem(anchor.content[0].text), placing)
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
    frame.succession = whole.says(_SUCCESSION)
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


def _split(whole: Clause) -> tuple[Clause, Placing | None, Clause | None]:
    """The main clause, and the one that starts with "before", "while" or the like."""
    items, texts = whole.items, whole.texts
    for at, text in enumerate(texts):
        if (placing := _placing(whole, at)) is None:
            continue
        if text in _SUCCESSION:
            return _succession(whole, at, placing)
        if texts[at + 1 : at + 2] == [DATE] or texts[at + 1 : at + 3] in (["to", DATE], ["the", DATE]):
            if placing == "during":
                continue
            return Clause(items[:at] + items[at + 1 :]), placing, None
        end = _clause_end(texts, at)
        anchor = Clause(items[at + 1 : end])
        main = Clause(items[:at] + items[end:])
        return main, placing, anchor if anchor.mentions or anchor.content else None
    return whole, None, None


def _succession(whole: Clause, at: int, placing: Placing) -> tuple[Clause, Placing, Clause]:
    """ "Who succeeded Ada as mayor?", "Who was Ada's successor?" and "Whom did Ada succeed?"."""
    earlier = [item for item in whole.items[:at] if isinstance(item, Mention)]
    later = [item for item in whole.items[at:] if isinstance(item, Mention)]
    if not (earlier or later):
        raise Unreadable("It names nothing that the store knows.")
    owned = bool(earlier) and whole.owns(earlier[-1])
    follows = whole.texts[at + 1 : at + 2] in ([NAME], ["of"], ["to"], ["by"]) and later
    who = later[0] if follows and not owned else (earlier or later)[-1]
    if (who in earlier and not owned and whole.texts[at + 1 : at + 2] != ["by"]) or whole.before(who) == "by":
        placing = "after" if placing == "before" else "before"
    return (
        Clause([item for item in whole.items if item not in (who, whole.items[at])]),
        placing,
        Clause([who]),
    )


def _placing(whole: Clause, at: int) -> Placing | None:
    texts, text = whole.texts, whole.texts[at]
    ahead = texts[at + 1 :]
    if text in english.BEFORE:
        return "before"
    if text in english.AFTER:
        return "after"
    bounded = texts[at - 2 : at] == ["at", "the"] and ahead[:1] == ["of"] and DATE not in ahead
    if bounded and stem(text) in _BY_BOUND:
        return _BY_BOUND[stem(text)]
    if text in ("since", "until") and ahead[:1] not in (["when"], [DATE], []) and NAME in ahead:
        return "after" if text == "since" else "before"
    if text in english.DURING:
        return "during" if NAME in ahead or not english.PRONOUNS.isdisjoint(ahead) else None
    if text == "when" and ahead and ahead[0] not in AUXILIARIES:
        # Not in "the year when", nor in "When Ada was mayor?", which has no other question in it.
        asked = any(each in WH - {"when"} for each in ahead) if at == 0 else NAME in texts[:at]
        return "during" if asked and texts[at - 1] not in english.TIME_NOUNS - {"time"} else None
    if (
        text in ("time", "year")
        and texts[at - 1] in ("the", "same")
        and NAME in texts[:at]
        and DATE not in ahead
    ):
        joined = texts[at - 1] == "same" or texts[at - 2] in ("at", "in", "around")
        return "during" if joined and (NAME in ahead or not english.PRONOUNS.isdisjoint(ahead)) else None
    return None


def _clause_end(texts: list[str], at: int) -> int:
    opens = not any(text in WH or text == NAME for text in texts[:at])
    for place in range(at + 2, len(texts)):
        if texts[place] == COMMA or (texts[place] in WH and (opens or place == len(texts) - 1)):
            return place
    if opens and NAME in texts[at:]:
        return texts.index(NAME, at) + 1
    return len(texts)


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
