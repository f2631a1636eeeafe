"""The small language in which a slot lists the ways that it is said. docs/extraction.md describes it.

began: move|relocate to {value:proper}
[address|place] be {value:street}
be <occupation> at|for {value} -tonight
"""

import re
from dataclasses import dataclass, field
from typing import Literal, cast

Change = Literal["", "began", "ended", "habit", "always", "past", "request", "off"]

PREPOSITIONS = frozenset(
    [
        "about",
        "above",
        "across",
        "after",
        "against",
        "along",
        "apart",
        "around",
        "as",
        "at",
        "away",
        "back",
        "before",
        "behind",
        "below",
        "beside",
        "besides",
        "between",
        "by",
        "called",
        "despite",
        "down",
        "due",
        "during",
        "except",
        "for",
        "from",
        "in",
        "inside",
        "instead",
        "into",
        "like",
        "named",
        "near",
        "of",
        "off",
        "on",
        "onto",
        "out",
        "outside",
        "over",
        "per",
        "since",
        "than",
        "through",
        "throughout",
        "till",
        "to",
        "toward",
        "towards",
        "under",
        "until",
        "up",
        "upon",
        "via",
        "with",
        "within",
        "without",
    ]
)
SHAPES = frozenset(
    {
        "proper",
        "name",
        "person",
        "capitalised",
        "number",
        "phone",
        "email",
        "street",
        "date",
        "adjective",
        "gerund",
        "action",
        "figure",
    }
)

_TELLING = frozenset({"phone", "email", "street"})
_PATTERN = re.compile(
    r"(?:(?P<change>began|ended|habit|always|past|request|off): *)?(?:\[(?P<subject>[^\]]+)\] *)?"
    r"(?P<verbs>[^\s{}\[\]:]+)(?P<rest>(?: [^=]*)?)(?:= *(?P<constant>.+))?"
)
_CAPTURE = re.compile(r"\{(value|who|kind|detail)(?::([\w|!]+))?\}")

# A choice holds words, and classes of words as "<name>".
Choice = frozenset[str]


@dataclass(slots=True)
class Phrase:
    """What one phrase of a clause must be: its preposition, words that it holds, and what it gives."""

    leads: Choice = frozenset({""})
    before: list[Choice] = field(default_factory=list)
    gives: str = ""
    wanted: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()
    after: list[Choice] = field(default_factory=list)


@dataclass(slots=True)
class Pattern:
    """One way to say a slot."""

    slot: str
    change: Change
    subject: Phrase | None
    verbs: Choice
    constant: str  # the value, where it is not just the words captured
    denies: bool  # the words say the opposite: who avoids meat does not eat it
    phrases: list[Phrase] = field(default_factory=list)
    needs: list[Choice] = field(default_factory=list)  # +word: somewhere in the clause
    bars: list[Choice] = field(default_factory=list)  # -word: nowhere in the clause
    context: list[Choice] = field(default_factory=list)  # ?word: in the turn, or just before it
    not_context: list[Choice] = field(default_factory=list)  # !word: nowhere in the turn

    @property
    def strictness(self) -> int:
        """How much the pattern asks for. Of two that match a phrase, the stricter has it."""
        return len(self.needs) + sum(
            2 * (len(phrase.before) + len(phrase.after) + bool(set(phrase.wanted) - SHAPES))
            + bool(SHAPES.intersection(phrase.wanted))
            + 3 * bool(_TELLING.intersection(phrase.wanted))
            for phrase in self._all_phrases()
        )

    @property
    def of_anyone(self) -> bool:
        """Whether the clause's subject does not matter, as in "they promoted me"."""
        return self.change == "request" or any(phrase.gives == "who" for phrase in self.phrases)

    def classes(self) -> set[str]:
        """The classes of words that the pattern names."""
        named, choices = set[str](), [self.verbs, *self.needs, *self.bars, *self.context, *self.not_context]
        for phrase in self._all_phrases():
            named.update(phrase.wanted, phrase.unwanted)
            choices += phrase.before + phrase.after
        return named.union(word[1:-1] for choice in choices for word in choice if word[0] == "<") - SHAPES

    def _all_phrases(self) -> list[Phrase]:
        return [*self.phrases, self.subject] if self.subject else self.phrases


def parse_pattern(slot: str, text: str) -> Pattern:
    """Raises ValueError if the text is not a pattern."""
    found = _PATTERN.fullmatch(text.strip())
    if not found:
        raise ValueError(f'{text!r} is not a pattern. Start with a bare verb, as in "work at {{value}}".')
    subject = Phrase() if found["subject"] else None
    for word in (found["subject"] or "").split():
        _add(cast(Phrase, subject), word, text)
    change = cast(Change, found["change"] or "")
    constant = found["constant"] or ""
    pattern = Pattern(
        slot,
        change,
        subject,
        _choice(found["verbs"]),
        constant.removeprefix("not "),
        constant.startswith("not "),
    )
    conditions = {"+": pattern.needs, "-": pattern.bars, "?": pattern.context, "!": pattern.not_context}
    for word in found["rest"].split():
        if word[0] in conditions:
            conditions[word[0]].append(_choice(word[1:]))
        elif word == "," or (_choice(word) <= PREPOSITIONS | {"@"} and not _joins(word, pattern)):
            pattern.phrases.append(Phrase(_choice(word.strip(","))))
        else:
            pattern.phrases = pattern.phrases or [Phrase()]
            _add(pattern.phrases[-1], word, text)
    return pattern


def _joins(word: str, pattern: Pattern) -> bool:
    """ "Of" stays inside the phrase before it, as it does in a clause."""
    return word == "of" and bool(pattern.phrases)


def _add(phrase: Phrase, word: str, text: str) -> None:
    if capture := _CAPTURE.fullmatch(word):
        classes = capture[2].split("|") if capture[2] else []
        phrase.gives = capture[1]
        phrase.wanted = tuple(name for name in classes if not name.startswith("!"))
        phrase.unwanted = tuple(name[1:] for name in classes if name.startswith("!"))
    elif "{" in word or "}" in word:
        raise ValueError(f"{text!r} has {word!r}. Write {{value}}, or {{value:CLASS}}.")
    elif word != "_":
        (phrase.after if phrase.gives else phrase.before).append(_choice(word))


def _choice(word: str) -> Choice:
    return frozenset(
        each if each[:1] == "<" else each.replace("_", " ") for each in word.casefold().split("|")
    )
