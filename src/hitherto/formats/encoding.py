"""Bytes to text. No byte is ever replaced or dropped, and a code page is guessed only on good evidence."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from itertools import chain, islice

from hitherto.errors import FileError, InvalidInput, shown
from hitherto.formats.code_pages import guess_code_page

# UTF-32 comes first, as its little-endian mark starts with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
# Without a mark, the zero bytes of the first two characters tell a wide encoding.
_WIDE = {
    re.compile(rb"([^\0]\0\0\0){2}"): "utf-32-le",
    re.compile(rb"(\0\0\0[^\0]){2}"): "utf-32-be",
    re.compile(rb"([^\0]\0){2}"): "utf-16-le",
    re.compile(rb"(\0[^\0]){2}"): "utf-16-be",
}
_SAMPLE_BLOCKS = 4


class Decoder:
    """Decodes one file. While its bytes are ASCII the encoding stays open, so no pass is repeated."""

    def __init__(self, name: str, encoding: str | None) -> None:
        if encoding is not None:
            _check_name(encoding)
        self._name = name
        self._encoding = encoding
        self._line = 1
        self.guessed: str | None = None

    def decode(self, blocks: Iterator[bytes]) -> Iterator[str]:
        first = next(blocks, b"")
        # No code page starts with UTF-8's mark, and our own file of refused rows does.
        encoding = "utf-8" if first.startswith(codecs.BOM_UTF8) else self._encoding or _declared(first)
        blocks = chain([first], blocks)
        if encoding is None:
            for block in blocks:
                if not block.isascii():
                    sample = [block, *islice(blocks, _SAMPLE_BLOCKS - 1)]
                    encoding = self._choose(b"".join(sample))
                    blocks = chain(sample, blocks)
                    break
                self._line += _line_ends(text := block.decode("ascii"))
                yield text
        if encoding is not None:
            yield from self._decode_as(encoding, blocks)

    def _decode_as(self, encoding: str, blocks: Iterator[bytes]) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(encoding)()
        try:
            for block in chain(blocks, [b""]):
                text = decoder.decode(block, final=not block)
                if self._line == 1:
                    text = text.lstrip("\ufeff")
                self._line += _line_ends(text)
                yield text
        except UnicodeError as why:
            place = ""
            if isinstance(why, UnicodeDecodeError):
                before = why.object[: why.start].decode(encoding, errors="replace")
                place = f", line {self._line + _line_ends(before)}"
            raise FileError(
                f"{self._name}{place}: this is not {encoding} text. "
                "Save the file as UTF-8, or name its encoding with --encoding.",
                "bad_encoding",
            ) from None

    def _choose(self, sample: bytes) -> str:
        text = codecs.getincrementaldecoder("utf-8")("replace").decode(sample)
        broken = text.count("\ufffd") - sample.count("\ufffd".encode())
        whole = len(text) - len(text.encode("ascii", errors="ignore")) - broken
        # UTF-8 with a few bad bytes is still UTF-8: the error then names their line.
        if whole and whole >= broken:
            return "utf-8"
        self.guessed = guess_code_page(self._name, sample)
        return self.guessed


def _declared(start: bytes) -> str | None:
    marked = (encoding for mark, encoding in _MARKS.items() if start.startswith(mark))
    wide = (encoding for zeros, encoding in _WIDE.items() if zeros.match(start))
    return next(chain(marked, wide), None)


def _line_ends(text: str) -> int:
    return text.count("\n") or text.count("\r")


def _check_name(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise InvalidInput(
            f"There is no encoding {shown(encoding)}. Try utf-8, utf-16, cp1252 or shift_jis.",
            "unknown_encoding",
        ) from None
