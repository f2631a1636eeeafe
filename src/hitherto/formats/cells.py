"""Splits lines into cells as RFC 4180 says, and so that a stray quote costs one row at most.

The `csv` module alone would drop the quotes of `"Weird Al" Yankovic`, or run on through the rows after it.
"""

from __future__ import annotations

import csv
import re
from collections import deque
from collections.abc import Iterator
from typing import TypeAlias

from hitherto import limits

_TO_CLOSING_QUOTE = re.compile(r'(?:[^"]++|"")*+')
_OPENING_QUOTE = re.compile(r' *+"')

Line: TypeAlias = tuple[int, str]


class Splitter:
    """Splits the lines that hold a quote. `ahead` has those that it read too far, to be read next."""

    def __init__(self, separator: str, lines: Iterator[Line], width: int) -> None:
        self._separator = separator
        self._lines = lines
        self._width = width
        self._dialect = csv.reader((), delimiter=separator, strict=True, skipinitialspace=True).dialect
        mark = re.escape(separator)
        self._bare = re.compile(rf"[^{mark}\r\n]*+")
        self._after_quote = re.compile(rf'" *?(?={mark}|[\r\n]|\Z)')
        self._quoted_words = re.compile(rf' *"[^"\\{mark}]+"[^"{mark}]+(?:"[^"{mark}]+"[^"{mark}]*)*')
        self.ahead: deque[Line] = deque()

    def split(self, line: str) -> list[str] | None:
        """The cells of the row that starts on this line, or None if its quotes make no sense."""
        try:
            return next(csv.reader((line,), self._dialect))
        except csv.Error:
            pass
        taken: list[Line] = []
        cells = self._split_by_hand(line, taken)
        if self._separator == "\t" and (cells is None or self._are_rows(line, taken)):
            # Most programs write TSV with no quoting at all.
            cells = [_unquoted(cell) for cell in line.rstrip("\r\n").split("\t")]
        elif cells is not None:
            return cells
        self.ahead.extendleft(reversed(taken))
        return cells

    def _are_rows(self, line: str, taken: list[Line]) -> bool:
        return bool(taken) and all(text.count("\t") >= self._width - 1 for text in (line, taken[-1][1]))

    def _split_by_hand(self, line: str, taken: list[Line]) -> list[str] | None:
        cells, at = [], 0
        while True:
            opening = _OPENING_QUOTE.match(line, at)
            end = _end_of(self._bare, line, at)
            if not opening or (
                self._quoted_words.fullmatch(line, at, end) and line[at:end].strip()[-1] != '"'
            ):
                cells.append(line[at:end])
            elif quoted := self._quoted(line, opening.end(), taken):
                cell, line, end = quoted
                cells.append(cell)
            else:
                return None
            if not line.startswith(self._separator, end):
                return cells
            if taken and len(cells) > self._width:
                # Quotes that close and open again on each line would otherwise run to the end of the file.
                return None
            at = end + 1

    def _quoted(self, line: str, at: int, taken: list[Line]) -> tuple[str, str, int] | None:
        """A quoted cell's text, the line on which it closes, and the place after it."""
        parts, size = [], 0
        while (end := _end_of(_TO_CLOSING_QUOTE, line, at)) == len(line):
            parts.append(line[at:])
            size += end - at
            following = self.ahead.popleft() if self.ahead else next(self._lines, None)
            if following:
                taken.append(following)
            if not following or size > limits.QUOTED_CHARS:
                return None
            line, at = following[1], 0
        closing = self._after_quote.match(line, end)
        return closing and ("".join([*parts, line[at:end]]).replace('""', '"'), line, closing.end())


def _end_of(run: re.Pattern[str], line: str, at: int) -> int:
    found = run.match(line, at)
    return found.end() if found else at


def _unquoted(cell: str) -> str:
    is_quoted = len(cell) > 1 and cell[0] == '"' and _end_of(_TO_CLOSING_QUOTE, cell, 1) == len(cell) - 1
    return cell[1:-1].replace('""', '"') if is_quoted else cell
