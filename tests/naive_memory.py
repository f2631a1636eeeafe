"""All that a scope holds, and what erasure does to it, written as plainly as possible.

The record counts steps. A turn is said on the day of its step; rows and versions start in whole years.
"""

import re
from dataclasses import dataclass, field, replace

from tests.naive import Claim, NaiveStore

TOWNS = ["Leeds", "York", "Porto"]
REGISTER = "register"


@dataclass(frozen=True)
class Said:
    step: int
    session: str
    text: str
    # The home that it gave, which outlives an erasure here, because it still keeps older ones down.
    home: str | None


@dataclass(frozen=True)
class Version:
    """Of a document or a note. No text is a removal."""

    step: int
    key: str
    at: int
    text: str | None


@dataclass(frozen=True)
class Target:
    """Words to mask, or what goes whole."""

    words: frozenset = frozenset()
    session: str | None = None
    key: str | None = None
    years: range = range(0)
    steps: range = range(0)

    def takes(self, claim):
        return claim.entity in self.words or claim.value in self.words or claim.at in self.years

    def masked(self, text):
        return text and re.sub(r"\w+", lambda word: self._mask(word[0]), text)

    def _mask(self, word):
        return "█" * len(word) if word in self.words else word


@dataclass
class NaiveScope:
    rows: NaiveStore = field(default_factory=NaiveStore)
    turns: list = field(default_factory=list)
    erased_turns: list = field(default_factory=list)
    versions: list = field(default_factory=list)
    rules: list = field(default_factory=list)

    def claims(self):
        return [claim for _, act, claim in self.rows.events if act == "file"]

    def standing(self, relation, step):
        return [claim for claim in self.rows._rows(step) if claim.relation == relation]

    def sync(self, pairs, year, missing, step):
        listed = [
            claim
            for entity in sorted({claim.entity for claim in self.claims()})
            for claim in self.rows.resolve(entity, "knows", year, step)[0]
            if claim.source == REGISTER
        ]
        new = set(pairs) - {(claim.entity, claim.value) for claim in listed}
        vanished = [claim for claim in listed if (claim.entity, claim.value) not in pairs]
        self.rows._write(
            [("file", Claim(entity, "knows", value, True, year, source=REGISTER)) for entity, value in new]
            + [("file", replace(old, until=year)) if missing == "end" else (missing, old) for old in vanished]
        )
        return len(new), len(vanished)

    def rule(self, step):
        return next((text for written, text in reversed(self.rules) if written <= step), "")

    def text(self, key, year, step):
        known = [each for each in self.versions if each.key == key and each.at <= year and each.step <= step]
        return max(known, key=lambda each: (each.at, each.step)).text if known else None

    def home(self, step):
        """The last one said, if any of the turns that have said it since the one before is left."""
        said = [turn for turn in self.turns + self.erased_turns if turn.home and turn.step <= step]
        said.sort(key=lambda turn: -turn.step)
        for turn in said:
            if turn.home != said[0].home:
                break
            if turn in self.turns and turn.home in turn.text:
                return [turn.home]
        return []

    def without(self, target, sparing=()):
        """The scope after an erasure, but for the retractions that stand in for erased rows.

        `sparing` has the holds whose turns an expiry passes over.
        """
        events = [event for event in self.rows.events if event[1] == "declare" or not target.takes(event[2])]
        gone = [
            turn
            for turn in self.turns
            if (turn.session == target.session or turn.step in target.steps)
            and not any(covers(hold, turn) for hold in sparing)
        ]
        return NaiveScope(
            NaiveStore(self.rows.writes, events),
            [replace(turn, text=target.masked(turn.text)) for turn in self.turns if turn not in gone],
            self.erased_turns + gone,
            [
                replace(each, text=target.masked(each.text))
                for each in self.versions
                if each.key != target.key
            ],
            self.rules,
        )

    def lost_in(self, other):
        """The rows, turns and versions that are not the same there."""
        kept = {*other.claims(), *other.turns, *other.versions}
        return [each for each in self.claims() + self.turns + self.versions if each not in kept]


def covers(hold, thing):
    """A hold is the arguments that set it."""
    if "session" in hold:
        return isinstance(thing, Said) and thing.session == hold["session"]
    words = f"{thing.entity} {thing.value}" if isinstance(thing, Claim) else thing.text or ""
    return "entity" not in hold or hold["entity"] in words
