"""JSON and JSON Lines, one item at a time, each with its line.

Code fences, `//` lines and a comma after an item are passed over, as pasted files have them.
"""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from hitherto import limits
from hitherto.errors import FileError, shown
from hitherto.formats.source import Source

LINES_SUFFIXES = (".jsonl", ".ndjson")

_FILLER = re.compile(r"(?:[\s\ufeff]++|(?://|```)[^\r\n]*+)*+")
_OPENING = re.compile(r'\{\s*["}]|\[\s*(?:[\[\]{"]|//)')
_LINE = re.compile(r"[^\r\n]*")
# An error this near the end of the text so far may be a token that is cut, such as `-Infini`.
_LONGEST_TOKEN = 16


@dataclass(frozen=True, slots=True)
class Malformed:
    """A line of JSON Lines that is not JSON. The lines after it can still be read."""

    text: str
    why: str


def is_json(source: Source) -> bool:
    """Whether the text is JSON or JSON Lines, by how it starts, else by its name."""
    opening = _OPENING.match(source.head, _past_filler(source.head))
    return bool(opening) or source.suffix in (".json", *LINES_SUFFIXES)


def read_json(source: Source, *, within: Collection[str] = ()) -> Iterator[tuple[int, Any]]:
    """Yield (line, item): each line of JSON Lines, each element of a list, or the file's one object.

    If that object holds a list under a key in `within`, the items are that list's elements. A broken line
    of JSON Lines is yielded as `Malformed`; broken JSON raises, as nothing after it can be trusted.
    """
    return _read_lines(source) if _is_lines(source) else _Document(source).items(within)


def _exact_number(text: str) -> float | str:
    """A number as a float, or as its text where a float would lose digits."""
    number = float(text)
    digits, has_exponent, _ = text.lower().partition("e")
    if has_exponent and not digits.strip("-0."):
        return number
    if has_exponent and not 1e-300 < abs(number) < 1e300:
        return text
    return number if len(text) < 16 or Decimal(repr(number)) == Decimal(text) else text


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        key = next(key for (key, _), kept in zip(pairs, [*members, None], strict=False) if key != kept)
        raise ValueError(f"the key {shown(key)} is there twice")
    return members


_DECODER = json.JSONDecoder(parse_float=_exact_number, object_pairs_hook=_object, strict=False)


def _past_filler(text: str, start: int = 0) -> int:
    filler = _FILLER.match(text, start)
    return filler.end() if filler else start


def _explain(why: Exception) -> str:
    if isinstance(why, RecursionError):
        return "it is nested too deeply"
    return why.msg.removesuffix(" at").lower() if isinstance(why, json.JSONDecodeError) else str(why)


def _parse_line(text: str) -> Any:
    try:
        return _DECODER.decode(text.removesuffix(","))
    except (ValueError, RecursionError) as why:
        return Malformed(text, _explain(why))


def _is_lines(source: Source) -> bool:
    head = source.head
    line = _LINE.match(head, _past_filler(head))
    assert line is not None
    first = line[0].strip()
    if isinstance(_parse_line(first), Malformed):
        opens_document = first.startswith("[") or first.endswith(("{", "[", ","))
        named_so, rows_follow = source.suffix in LINES_SUFFIXES, head.startswith('\n{"', line.end())
        return (named_so and rows_follow and first[0] == "{") or (
            not opens_document and (named_so or rows_follow)
        )
    return _past_filler(head, line.end()) < len(head)


def _read_lines(source: Source) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(source.lines(), 1):
        text = line.lstrip("\ufeff").strip()
        if text and not text.startswith(("//", "```")):
            yield number, _parse_line(text)


class _Document:
    """Walks the outer list or object by hand, and leaves each item to the standard decoder."""

    def __init__(self, source: Source) -> None:
        self._name = source.name
        self._chunks = source.chunks()
        self._line_end = "\r" if "\r" in source.head and "\n" not in source.head else "\n"
        self._text = ""
        self._at = 0
        self._line = 1

    def items(self, within: Collection[str]) -> Iterator[tuple[int, Any]]:
        while opening := self._peek():
            if opening == "[":
                yield from self._elements()
            elif opening == "{":
                yield from self._unwrapped(within)
            else:
                raise self._broken("expecting a list or an object")
            self._take(",")

    def _elements(self) -> Iterator[tuple[int, Any]]:
        for _ in self._entries("[", "]"):
            yield self._line, self._value()

    def _unwrapped(self, within: Collection[str]) -> Iterator[tuple[int, Any]]:
        line, members, is_wrapper = self._line, {}, False
        for _ in self._entries("{", "}"):
            key = self._value()
            if not isinstance(key, str) or not self._take(":"):
                raise self._broken("expecting a key in double quotes, and a colon")
            if key in members:
                raise self._broken(f"the key {shown(key)} is there twice")
            if self._peek() == "[" and key in within:
                is_wrapper = True
                yield from self._elements()
            else:
                members[key] = self._value()
        if not is_wrapper:
            yield line, members

    def _entries(self, opening: str, closing: str) -> Iterator[None]:
        """Stop at the start of each entry of a list or an object, for the caller to read it."""
        self._take(opening)
        while not self._take(closing):
            yield
            if not self._take(",") and self._peek() != closing:
                raise self._broken(f"expecting ',' or '{closing}'")

    def _value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as why:
                may_be_cut = why.msg.startswith("Unterminated") or self._near_end(why.pos)
                if not (may_be_cut and self._read_more()):
                    self._move(why.pos)
                    raise self._broken(_explain(why)) from None
            except (ValueError, RecursionError) as why:
                raise self._broken(_explain(why)) from None
            else:
                if not (self._near_end(end) and self._read_more()):
                    self._move(end)
                    return value

    def _peek(self) -> str:
        """The next character that counts, or nothing at the end of the file."""
        while self._near_end(end := _past_filler(self._text, self._at)) and self._read_more():
            pass
        self._move(end)
        return self._text[end : end + 1]

    def _take(self, mark: str) -> bool:
        found = self._peek() == mark
        self._at += found
        return found

    def _move(self, to: int) -> None:
        self._line += self._text.count(self._line_end, self._at, to)
        self._at = to

    def _near_end(self, position: int) -> bool:
        return position + _LONGEST_TOKEN > len(self._text)

    def _read_more(self) -> bool:
        """At least double the unread text, so that decoding a long item again stays linear."""
        unread = len(self._text) - self._at
        if unread > limits.LINE_CHARS:
            raise FileError(
                f"{self._name}, line {self._line}: one item is longer than {limits.LINE_CHARS:,} characters. "
                "Make the file a list of rows, or JSON Lines.",
                "line_too_long",
            )
        more = ""
        while len(more) <= unread and (chunk := next(self._chunks, None)) is not None:
            more += chunk
        if more:
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _broken(self, why: str) -> FileError:
        if self._at >= len(self._text):
            why = "the file is cut short"
        return FileError(f"{self._name}, line {self._line}: this is not JSON ({why}). Fix it.", "bad_json")
