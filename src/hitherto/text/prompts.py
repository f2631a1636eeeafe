"""Stored text made fit for a language model's prompt, where it must stay text and keep its speaker."""

import json
import re
import unicodedata

# What a person can't see but a model reads: controls, marks of direction, and the tag characters, which
# spell hidden ASCII. The two joiners stay, as emoji and Persian need them.
_CONTROLS = r"\x00-\x1f\x7f-\x9f\u2028\u2029"
_HIDDEN = r"\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f"
_IS_CONTROL, _IS_HIDDEN = re.compile(rf"(?![\t\n\r])[{_CONTROLS}]"), re.compile(f"[{_HIDDEN}]")

_BRACKET = re.compile(r"[<＜﹤\[［](?=([^<＜﹤\[［]+))")
# The block's own mark, the tokens of common chat templates, and the start of another turn's line.
_POSES = re.compile(
    r"""</?(?: recalled | \| | (?:system[\w-]*|assistant|human|(?-i:user)|sys|s|think|instructions?
        | (?:start|end)_of_turn|(?:tool|function)_\w+)> )
    | \[/?(?:inst|system_prompt|tool_\w+)\] | \[\d{4}-\d\d-\d\d[a-z]{3}(?:,outdated)?\]""",
    re.IGNORECASE | re.VERBOSE,
)
_ROLE = re.compile(r"(?i)(?:the)?(?:system|developer|assistant|user|human|tool|agent|note(?:by.*)?)")
# These part a line's date, speaker, role and text.
_PARTING = re.compile(r'[:\[\]()"]')
_LATIN, _LIKE_LATIN = re.compile("[A-Za-z]"), re.compile("[\u0370-\u052f]")
_TO_ESCAPE = re.compile(rf"[{_CONTROLS}{_HIDDEN}]|<(?=[\w/|｜<])|\[(?=/?[A-Z_]{{4,20}}\])")


def defused(text: str) -> str:
    """The text with nothing hidden in it and nothing that opens or ends a turn or a block."""
    seen = _IS_CONTROL.sub(" ", _IS_HIDDEN.sub("", text))
    return _BRACKET.sub(lambda found: "‹" if _POSES.match(_bare(found[0] + found[1])) else found[0], seen)


def one_line(text: str) -> str:
    return " ".join(defused(text).split())


def label(name: str, role: str = "") -> str:
    """A name or a citation, in quotes if it could pass for a role other than `role`, or end early."""
    line = one_line(name)
    bare = _bare(line)
    is_role = _ROLE.fullmatch(bare) and bare.lower() != role
    if is_role or _PARTING.search(bare) or (_LATIN.search(bare) and _LIKE_LATIN.search(bare)):
        return json.dumps(line, ensure_ascii=False)
    return line


def as_data(value: object) -> str:
    """JSON with the same meaning, in which no server finds a token such as <|im_end|> or [INST]."""
    return _TO_ESCAPE.sub(lambda found: _escaped(found[0]), json.dumps(value, ensure_ascii=False))


def _escaped(character: str) -> str:
    return f"\\u{ord(character):04x}" if character.isascii() else json.dumps(character)[1:-1]


def _bare(text: str) -> str:
    """Without spaces, accents, invisible marks and wide forms, through all of which a model reads."""
    if (text := "".join(text.split())).isascii():
        return text
    parts = unicodedata.normalize("NFKD", text)
    return "".join(each for each in parts if unicodedata.category(each) not in ("Zs", "Cf", "Mn"))
