"""Keeps a spreadsheet from running a cell as a formula, in a way that can be undone exactly."""

import re

_RISKY = re.compile(r"[=+\-@'\s＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(?:\.\d+)?", re.ASCII)
# Where the list separator is a semicolon, a spreadsheet ignores our quotes and starts a cell after these.
_INNER_CELL = re.compile(r"""([;\t\r\n])(?=['" ]*[=+\-@])""")
_GUARDED_INNER_CELL = re.compile(r"""([;\t\r\n])'(?=['" ]*[=+\-@])""")


def guard(text: str) -> str:
    text = _INNER_CELL.sub(r"\1'", text)
    return f"'{text}" if _RISKY.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    text = text[1:] if text.startswith("'") and _RISKY.match(text, 1) else text
    return _GUARDED_INNER_CELL.sub(r"\1", text) if "'" in text else text
