"""Parts a question into its main clause and the one that places it in time."""

from hitherto.questions.english import words as english
from hitherto.questions.english.mentions import Mention
from hitherto.questions.english.moments import Placing
from hitherto.questions.english.syntax import DATE, NAME, Clause, Unreadable
from hitherto.questions.english.words import (
    AUXILIARIES,
    COMMA,
    WH,
    stem,
)

BY_BOUND: dict[str, Placing] = {"start": "before", "begin": "before", "end": "after", "finish": "after"}
SUCCESSION = {
    "predecessor",
    "successor",
    "preceded",
    "succeeded",
    "replaced",
    "followed",
    "succeed",
    "replace",
}


def split(whole: Clause) -> tuple[Clause, Placing | None, Clause | None]:
    """The main clause, and the one that starts with "before", "while" or the like."""
    items, texts = whole.items, whole.texts
    for at, text in enumerate(texts):
        if (placing := _placing(whole, at)) is None:
            continue
        if text in SUCCESSION:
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
    if bounded and stem(text) in BY_BOUND:
        return BY_BOUND[stem(text)]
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
