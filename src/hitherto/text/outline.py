"""The lines of a Markdown or plain text, with its headings and the places where it may be cut."""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_LINE_END = re.compile(r"\r\n?")
_FRONT_MATTER_ENDS = {"---": ("---", "..."), "+++": ("+++",)}
_FIELD = re.compile(r"[\w\"'-][\w\"' .-]{0,100}[:=]")
_ANCHOR = re.compile(r"\{#[\w-]{1,200}\}$")
_LINK = re.compile(r"\[\[([^\[\]]{1,500})\]\]|!?\[([^\[\]]{0,500})\]\([^()]{0,2000}\)")
_EMPHASIS = re.compile(r"`|\*\*")


class Heading(NamedTuple):
    """It takes the lines from `line` up to `end`."""

    line: int
    end: int
    level: int
    title: str


class Outline(NamedTuple):
    """Lines are numbered from 0. `blocks` has the first line of each paragraph, list, table and the like."""

    lines: list[str]
    headings: list[Heading]
    blocks: list[int]
    # The lines of code and of comments, which state nothing.
    literal: set[int]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Only blocks are wanted. Inline marks and link definitions are what can take more than linear time.
    return MarkdownIt("commonmark", {"maxNesting": 100}).disable(["inline", "text_join", "reference"])


def with_plain_line_ends(text: str) -> str:
    return _LINE_END.sub("\n", text.lstrip("\ufeff"))


def outline(text: str) -> Outline:
    found = Outline(with_plain_line_ends(text).split("\n"), [], [], set())
    body = _end_of_front_matter(found.lines)
    tokens = _parser().parse("\n" * body + "\n".join(found.lines[body:]))
    for place, token in enumerate(tokens):
        if token.map is None:
            continue
        if token.type in ("fence", "code_block") or (
            token.type == "html_block" and token.content.lstrip().startswith(("<!--", "<pre"))
        ):
            found.literal.update(range(*token.map))
        if token.level == 0:
            found.blocks.append(token.map[0])
            if token.type == "heading_open":
                title = _title(tokens[place + 1].content)
                found.headings.append(Heading(token.map[0], token.map[1], int(token.tag[1]), title))
    return found


def _end_of_front_matter(lines: list[str]) -> int:
    """Read as Markdown, its last line would make a heading of its fields."""
    ends = _FRONT_MATTER_ENDS.get(lines[0].rstrip())
    if ends is None:
        return 0
    end = next((place for place in range(1, len(lines)) if lines[place].rstrip() in ends), 0)
    first = next((line for line in lines[1:end] if line.strip() and not line.startswith("#")), "")
    return end + 1 if _FIELD.match(first) else 0


def link_target(inside: str) -> str:
    """What stands between [[ and ]], without its alias and its anchor."""
    return " ".join(inside.partition("|")[0].partition("#")[0].rstrip("\\").split())


def _title(written: str) -> str:
    unlinked = _LINK.sub(lambda link: link_target(link[1]) if link[1] else link[2], _ANCHOR.sub("", written))
    return " ".join(_EMPHASIS.sub("", unlinked).split())
