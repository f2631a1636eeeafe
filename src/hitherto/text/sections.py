"""A document cut into the passages that are kept, ended and cited one by one.

Invariants: the passages with their gaps give the text again, but for blank lines at its start. Where a long
section is cut depends on the words there and not on their distance from its start, so an edit leaves the
passages that are far from it as they were.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple
from zlib import crc32

from hitherto import limits
from hitherto.text.outline import Outline

# A longer section is cut between blocks, and a block of over twice this between lines.
SECTION_CHARACTERS = 2000
_OPENING_CHARACTERS = 24


class Section(NamedTuple):
    """`heading` has the headings above it, as "Setup > Linux". `gap` counts the line ends after it."""

    heading: str
    text: str
    gap: int


def sections(found: Outline) -> list[Section]:
    offsets = [0, *accumulate(len(line) + 1 for line in found.lines)]
    whole, blocks = "\n".join(found.lines), set(found.blocks)
    pieces = []
    for heading, start, body, end in _under_headings(found):
        for first, last in pairwise([start, *_cuts(found.lines, offsets, blocks, start, body, end), end]):
            piece = whole[offsets[first] : offsets[last]]
            text = piece.rstrip("\n")
            pieces.append(Section(heading, text, len(piece) - len(text)))
    return pieces


def _under_headings(found: Outline) -> Iterator[tuple[str, int, int, int]]:
    """Each section's headings, first line, first line of its body, and end. A bare heading joins the next."""
    lines = found.lines
    start = body = next((place for place, line in enumerate(lines) if line.strip()), len(lines))
    above: dict[int, str] = {}
    for heading in found.headings:
        if any(map(str.strip, lines[body : heading.line])):
            yield _path(above), start, body, heading.line
            start = heading.line
        above = {level: title for level, title in above.items() if level < heading.level}
        # No more is ever cited, and a long title would be copied for every section under it.
        above[heading.level], body = heading.title[: limits.EVIDENCE_BYTES], heading.end
    if start < len(lines):
        yield _path(above), start, body, len(lines)


def _path(above: dict[int, str]) -> str:
    return " > ".join(filter(None, above.values()))


def _cuts(
    lines: list[str], offsets: list[int], blocks: set[int], start: int, body: int, end: int
) -> list[int]:
    """A stretch that is too long is cut at the line whose opening words hash lowest, and so on."""
    if offsets[end] - offsets[start] <= SECTION_CHARACTERS:
        return []
    seen: Counter[str] = Counter()
    ranked = []
    for before, place in pairwise(place for place in range(body, end) if lines[place].strip()):
        opening = lines[place][:_OPENING_CHARACTERS]
        seen[opening] += 1
        # What a colon announces is best kept with it.
        announced = lines[before].rstrip().endswith(":")
        ranked.append((place not in blocks, announced, crc32(f"{seen[opening]}{opening}".encode()), place))
    # In order of rank, each line is the lowest that is left in its stretch.
    bounds = [start, end]
    for inside_block, _, _, cut in sorted(ranked):
        after = bisect(bounds, cut)
        if offsets[bounds[after]] - offsets[bounds[after - 1]] > SECTION_CHARACTERS * (
            2 if inside_block else 1
        ):
            bounds.insert(after, cut)
    return bounds[1:-1]
