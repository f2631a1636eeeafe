"""Cut text into the tokens that rules match. A run of digits and separators is one token, told by shape."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from hitherto.text.times.words import ABBREVIATIONS, KINDS


class Token(NamedTuple):
    """`tags` holds the token's own word and each kind that it is of, with its value as that kind."""

    word: str
    start: int
    end: int
    tags: Mapping[str, object]


_TOKEN = re.compile(
    r"""[0-9]{4}-[0-9]{2}-[0-9]{2}[t\ ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?
        (?:\ ?(?:z|utc)\b|[+-][0-9]{2}:?[0-9]{2})?(?!\ ?[ap]\.?m\b|[0-9]|:[0-9])
    | (?<!\w)['’]?(?:[0-9]{2})?[0-9]0['’]?s\b
    | (?<!\w)['’][0-9]{2}(?![\w'’])
    | [0-9]+(?:st|nd|rd|th)\b
    | [0-9]{1,4}(?=[-,][0-9]{1,2}(?:st|nd|rd|th)\b)
    | [0-9]{1,2}(?:/[0-9]{1,4}){1,2}(?=-[0-9]{1,2}/)
    | [0-9]+(?:[./:-][0-9]+|,[0-9]{3}\b)*
    | [ap]\.m\b\.? | b\.c\.(?:e\.)? | a\.d\. | c\.e\.
    | (?<![a-z])[qh][1-4](?![0-9])
    | ['’]s\b
    | [^\W\d_]+
    | [\S\n]""",
    re.VERBOSE | re.IGNORECASE,
)
_SHAPES = [
    (kind, re.compile(shape))
    for kind, shape in {
        "NUMBER": r"([0-9]{1,4})",
        "YEAR": r"(1[0-9]{3}|2[01][0-9]{2})",
        "SHORTYEAR": r"'([0-9]{2})",
        "ORDINAL": r"([0-9]{1,2})(?:st|nd|rd|th)",
        "DECADE": r"'?((?:1[0-9]|20)?[0-9]0)'?s",
        "QUARTER": r"q([1-4])",
        "HALF": r"h([12])",
        # A shape with no group has its text as its value.
        "DECIMAL": r"[0-9]{1,4}\.[0-9]{1,3}",
        "CLOCK": r"[0-9]{1,2}:[0-5][0-9](?::[0-5][0-9])?",
        "PAIR": r"[0-9]{1,2}/[0-9]{1,2}",
        "DASHED": r"[0-9]{1,2}-[0-9]{1,2}",
        "YEARMONTH": r"(?:19|20)[0-9]{2}[-/][0-9]{1,2}|[0-9]{1,2}[-/](?:19|20)[0-9]{2}",
        "YEARS": r"[12][0-9]{3}-(?:[12][0-9])?[0-9]{2}",
        "DATE": r"[12][0-9]{3}(?:-[0-9]{1,2}-|/[0-9]{1,2}/|\.[0-9]{1,2}\.)[0-9]{1,2}"
        r"|[0-9]{1,2}(?:-[0-9]{1,2}-|/[0-9]{1,2}/)(?:[12][0-9])?[0-9]{2}"
        r"|[0-9]{1,2}\.[0-9]{1,2}\.(?:19|20)[0-9]{2}",
        "STAMP": r"[0-9]{4}-[0-9]{2}-[0-9]{2}[t ].+",
    }.items()
]
_PLAIN = str.maketrans("’–—", "'--")
_WORD_TAGS = {
    word: {word: word} | {kind: values[word] for kind, values in KINDS.items() if word in values}
    for table in KINDS.values()
    for word in table
}


def tokenize(text: str, start: int, end: int) -> list[Token]:
    tokens: list[Token] = []
    for found in _TOKEN.finditer(text, start, end):
        word = found[0].lower()
        if not word.isascii():
            word = word.translate(_PLAIN)
        if word == "." and tokens and tokens[-1].word in ABBREVIATIONS:
            continue
        if "." in word and word[0].isalpha():
            word = word.replace(".", "")
        tokens.append(Token(word, found.start(), found.end(), _WORD_TAGS.get(word) or _tags(word)))
    return tokens


def _tags(word: str) -> dict[str, object]:
    tags: dict[str, object] = {word: word}
    if not word.isalpha() and (word[-1].isdigit() or len(word) > 2):
        for kind, shape in _SHAPES:
            if found := shape.fullmatch(word):
                tags[kind] = int(found[1]) if shape.groups else word
    return tags
