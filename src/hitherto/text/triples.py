"""The facts that a text states outright: lines such as `relation:: value`, and [[links]]."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hitherto.model.document import LINKS_TO
from hitherto.text.outline import Outline, link_target, outline

# The space after the colons tells a statement from std::vector. Every repeat is bounded or never given back.
_STATEMENT = re.compile(r"\s*+(?:(?:[-*+]|\d{1,9}[.)])\s++)?+(\w[\w \xa0\u0300-\u036f./-]*+)::\s(.*)")
_LINK = re.compile(r"\[\[([^\[\]]++)\]\]")
_ONLY_LINKS = re.compile(r"(?:\[\[[^\[\]]++\]\][\s,;]*+)++")
_CODE = re.compile(r"`[^`]*+`")


class Triple(NamedTuple):
    """`names` makes it an edge. Sections count from 0, and lines from 1."""

    subject: str
    predicate: str
    object: str
    names: bool
    section: int
    line: int


def triples(text: str, subject: str = "", *, prose_links: bool = False) -> list[Triple]:
    """Each is about the heading above it, or `subject` if there is none. Code states nothing.

    Any text before the first heading is a section. With `prose_links`, a link that is not a statement's
    value gives a `links_to` edge. Nothing is checked: a subject may be blank, and a value too long.
    """
    return list(triples_in(outline(text), subject, prose_links=prose_links)) if may_state(text) else []


def may_state(text: str) -> bool:
    """False for most texts, which then need no parsing."""
    return "::" in text or "[[" in text


def triples_in(found: Outline, subject: str, *, prose_links: bool) -> Iterator[Triple]:
    headings = {heading.line: heading for heading in found.headings}
    first = found.headings[0].line if found.headings else len(found.lines)
    section, body = (0 if any(map(str.strip, found.lines[:first])) else -1), 0
    for place, line in enumerate(found.lines):
        if heading := headings.get(place):
            subject, section, body = heading.title, section + 1, heading.end
        if place >= body and place not in found.literal:
            for predicate, value, names in _stated(line, prose_links):
                yield Triple(subject, predicate, value, names, section, place + 1)


def _stated(line: str, prose_links: bool) -> Iterator[tuple[str, str, bool]]:
    statement = _STATEMENT.match(line) if "::" in line else None
    if statement and (value := statement[2].strip()):
        predicate = statement[1].strip().replace("\xa0", " ")
        if _ONLY_LINKS.fullmatch(value) and (targets := _targets(value)):
            yield from ((predicate, target, True) for target in targets)
            return
        yield predicate, value, False
    if prose_links and "[[" in line:
        yield from ((LINKS_TO, target, True) for target in _targets(_CODE.sub("", line)))


def _targets(text: str) -> list[str]:
    return list(filter(None, map(link_target, _LINK.findall(text))))
