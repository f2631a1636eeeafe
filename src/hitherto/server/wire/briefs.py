"""Chooses the facts that a model reads for a question: whole communities, the best matched first."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from hitherto import limits
from hitherto.backends.base import Selection
from hitherto.graph.communities import Communities, Community
from hitherto.graph.view import View
from hitherto.model.document import is_bookkeeping
from hitherto.model.entry import ENTITY, VALUE, Entry
from hitherto.model.pooling import holds
from hitherto.model.row import Row
from hitherto.server.wire.listings import stated
from hitherto.text.terms import STOP_WORDS
from hitherto.text.tokenizer import tokens

BRIEF_BYTES = 12 * 2**10
_BRIEFS = 8
_HITS = 200
_MEMBERS, _MEMBERS_EACH, _ROWS_EACH = 2048, 256, 64


class Line(NamedTuple):
    community: int
    row: Row

    @property
    def text(self) -> str:
        return json.dumps([self.row.entity, self.row.relation, self.row.value], ensure_ascii=False)


class Briefs:
    """Each of `briefs` is what one call reads. `clipped` is whether a community was read only in part."""

    def __init__(self, view: View, found: Communities, question: str) -> None:
        self._view, self._hits = view, _hits(view, question)
        self.briefs: list[list[Line]] = []
        self.clipped = False
        room, last = 0, -1
        for line in self._lines(found.communities):
            # Its number and the end of the line count too.
            size = len(line.text.encode()) + 6
            if size > room:
                if len(self.briefs) == _BRIEFS:
                    self.clipped |= line.community == last
                    break
                self.briefs.append([])
                room = BRIEF_BYTES
            self.briefs[-1].append(line)
            room, last = room - size, line.community

    def _lines(self, communities: list[Community]) -> Iterator[Line]:
        room, hits = _MEMBERS, self._hits
        for community in sorted(communities, key=lambda each: -sum(hits[name] for name in each.members)):
            members = sorted(community.members, key=lambda name: -hits[name])[: min(room, _MEMBERS_EACH)]
            self.clipped |= len(members) < community.size
            for member in members:
                yield from (Line(community.id, row) for row in self._held(member))
            if not (room := room - len(members)):
                return

    def _held(self, member: str) -> list[Row]:
        rows: list[Row] = [
            row
            for row in self._view.intervals(member, [], "out")
            if holds(row, self._view.as_of.micros) and not is_bookkeeping(row.relation)
        ]
        self.clipped |= len(rows) > _ROWS_EACH
        return rows[:_ROWS_EACH]


def _hits(view: View, question: str) -> Counter[str]:
    """For each entity, how many of the best matching rows touch it. A rare word counts for more."""
    words = [word for word in dict.fromkeys(tokens(question)) if word not in STOP_WORDS]
    scores: dict[Entry, float] = {}
    for word in words[: limits.SEARCH_WORDS]:
        found = stated(view.store, Selection(words=[word]), view.as_of, view.as_known.micros)
        matches = list(islice(found, _HITS))
        for _, entry in matches:
            scores[entry] = scores.get(entry, 0) + 1 / len(matches)
    best = sorted(scores, key=lambda entry: -scores[entry])[:_HITS]
    return Counter(view.names[name] for entry in best for name in (entry[ENTITY], entry[VALUE]))
