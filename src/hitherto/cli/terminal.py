"""Printing for people. Whatever comes from a store or a file is shown as text, never run by the terminal."""

import shutil
import sys
from collections.abc import Sequence
from typing import TextIO

import click

# Control characters, line separators, and the marks that reorder a line.
_UNSAFE = [
    *range(0x20),
    *range(0x7F, 0xA0),
    *range(0x2028, 0x202F),
    *range(0x2066, 0x206A),
    *range(0xD800, 0xE000),
]
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _UNSAFE}
_GAP = "  "
_WIDEST_ALIGNED = 48


def inert(text: str) -> str:
    return text.translate(_ESCAPES)


def say(line: str = "", *, err: bool = False, dim: bool = False) -> None:
    click.secho(inert(line), err=err, dim=dim or None)


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def can_show(text: str) -> bool:
    return "?" not in text.encode(getattr(sys.stdout, "encoding", None) or "utf-8", "replace").decode(
        "latin-1"
    )


def width() -> int:
    return shutil.get_terminal_size().columns if is_terminal(sys.stdout) else 120


def column_widths(rows: Sequence[Sequence[str]]) -> list[int]:
    """A cell that is wider than its column pushes the rest of its own line only. Nothing is cut."""
    return [
        max((length for length in map(_cells, column) if length <= _WIDEST_ALIGNED), default=0)
        for column in zip(*rows, strict=True)
    ]


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Aligned columns, one line to a row, so that `grep` works on it. Empty columns are left out."""
    used = [place for place in range(len(header)) if any(row[place] for row in rows)]
    lines = [[inert(row[place]) for place in used] for row in (header, *rows)]
    widths = column_widths(lines)
    text = [
        _GAP.join(
            cell + " " * (wide - _cells(cell)) for cell, wide in zip(line, widths, strict=True)
        ).rstrip()
        for line in lines
    ]
    click.secho(text[0], bold=True)
    click.echo("\n".join(text[1:]))


def _cells(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
