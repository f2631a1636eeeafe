"""Keeps a spreadsheet from running a cell as a formula, in a way that can be undone exactly."""

import re

_RISKY = re.compile(r"[=+\-@'\s＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(?:\.\d+)?", re.ASCII)


def guard(text: str) -> str:
    return f"'{text}" if _RISKY.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _RISKY.match(text, 1) else text
