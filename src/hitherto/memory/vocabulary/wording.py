"""A fact as a sentence, from its slot's `reads`."""

import re
from typing import Literal

Tense = Literal["present", "past", "future"]

_BE = {"present": "is", "past": "was", "future": "will be"}
_BE_NOT = {"present": "is not", "past": "was not", "future": "will not be"}
_DO_NOT = {"present": "does not", "past": "did not", "future": "will not"}
_PAST = {"have": "had", "eat": "ate", "drink": "drank", "drive": "drove", "speak": "spoke", "take": "took"}
_PAST |= {"do": "did", "go": "went", "get": "got", "prefer": "preferred", "keep": "kept", "wear": "wore"}
_TAKES_NO_ARTICLE = re.compile(
    r"^(?:[Aa]n?|[Tt]he|one|two|three|four|five|six|seven|eight|nine|ten|\d\d?) |\b[a-z]+[^su\W]s$"
)
_ARTICLE = re.compile(r"\ba(?= \{value\})")


def sentence(reads: str, subject: str, value: str, *, negated: bool, tense: Tense) -> str:
    """`reads` starts with a bare verb ("work at {value}"), or with "'s" or ":" and has "be" for its verb."""
    if _TAKES_NO_ARTICLE.search(value):
        reads = reads.replace(" a {value}", " {value}")
    elif value[:1].lower() in tuple("aeio"):
        reads = _ARTICLE.sub("an", reads)
    if reads.startswith(("'s", ":")):
        said = subject + reads.replace(" be ", f" {(_BE_NOT if negated else _BE)[tense]} ", 1)
    else:
        verb, _, rest = reads.partition(" ")
        said = f"{subject} {_conjugated(verb, negated, tense)} {rest}"
    return said.replace("{value}", value).strip()


def _conjugated(verb: str, negated: bool, tense: Tense) -> str:
    if verb == "be":
        return (_BE_NOT if negated else _BE)[tense]
    if negated:
        return f"{_DO_NOT[tense]} {verb}"
    if tense == "future":
        return f"will {verb}"
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", verb)
    if tense == "past":
        return _PAST.get(verb, stem.removesuffix("e") + "ed")
    return "has" if verb == "have" else stem + ("es" if stem.endswith(("s", "sh", "ch", "x", "o")) else "s")
