"""Which plan asks what a question wants of one pair."""

import re
from dataclasses import replace
from typing import Any

from hitherto.model.instant import Instant, Precision, parse_instant, period_end
from hitherto.plans import (
    After,
    Anchor,
    At,
    Before,
    Choice,
    During,
    Ever,
    First,
    Held,
    HowLong,
    HowMany,
    Last,
    Period,
    Plan,
    When,
    Whether,
)
from hitherto.questions.english import thesaurus
from hitherto.questions.english.clauses import ClauseReader, Fact
from hitherto.questions.english.frames import Frame
from hitherto.questions.english.syntax import Unreadable
from hitherto.questions.english.words import relation_words, stem

TIMES = ("when", "how long")
_NUMBER = re.compile(r"\d[\d,.]*")


class Planner:
    def __init__(self, reader: ClauseReader) -> None:
        self._reader, self._names, self._reads = reader, reader.names, reader.reads

    def plan(self, frame: Frame, fact: Fact, anchor: Anchor | None) -> tuple[Plan, tuple[str, ...]]:
        pair: dict[str, Any] = {"entity": fact.entity, "relation": fact.relation, "direction": fact.direction}
        doubts = ("The date is a rough one, and was taken as exact.",) * bool(
            frame.moment and frame.moment.approximate
        )
        if frame.moment and frame.moment.name:
            doubts += (f"The store knows no {frame.moment.name!r}, so only its year was read.",)
        if frame.wants in TIMES and anchor is not None:
            raise Unreadable(f"No plan can ask {frame.wants} within another time. Leave that time out.")
        if frame.wants == "when":
            pick = frame.order if frame.order in ("first", "last") else "each"
            edge = "end" if frame.main.says({"until", "till", "end"}) else frame.main.edge
            if self._is_named_for_its_end(fact.relation):
                edge = None
            if frame.main.says({"since"}) or frame.order == "now":
                pick, edge = "last", "start"
            elif pick == "each" and fact.value is None and frame.main.uses(thesaurus.CHANGES):
                # The first term's start is no change.
                pick, edge, doubts = "last", "start", (*doubts, "This is when the latest term began.")
            return When(value=fact.value, pick=pick, edge=edge, **pair), doubts
        if frame.wants == "how long":
            return HowLong(value=fact.value or self._measured(frame, pair), **pair), doubts
        choice = self._choice(frame, pair, anchor)
        if frame.wants == "whether":
            return Whether(choice, fact.value), doubts
        if frame.wants == "what" or (frame.wants == "how many" and self._is_a_number(choice)):
            named = self._is_a_count(choice.relation) or choice.relation not in self._names.edges
            doubt = "The value is a number, so it is given and not counted."
            return choice, doubts + (doubt,) * (frame.wants == "how many" and not named)
        return HowMany(choice, fact.value, terms=frame.wants == "how often"), doubts

    def _is_named_for_its_end(self, relation: str) -> bool:
        """Selling ends an `owns`, but starts a `sold`."""
        return self._reader.relations.speaks_of(relation, thesaurus.ENDS)

    def _measured(self, frame: Frame, pair: dict[str, Any]) -> str | None:
        """ "How long have I had my job?" is about the present one."""
        if frame.main.says({"has", "have"}) and not frame.main.says({"total", "altogether"}):
            values = self._reads.answer(At(**pair)).values
            return values[0] if len(values) == 1 else None
        return None

    def _is_a_number(self, choice: Choice) -> bool:
        """ "How many employees?" may be stored as a number, which is not to be counted."""
        if choice.direction != "out":
            return False
        values = [row.value for row in self._reads.history(choice.entity, choice.relation, "out")]
        if choice.relation not in self._names.edges or self._is_a_count(choice.relation):
            return bool(values) and all(value[:1].isdigit() for value in values)
        # A table's numbers may be imported as names. Several at once, or one with a label, are ids.
        bare = all(_NUMBER.fullmatch(value) and not self._names.label(value) for value in values)
        return bare and len(self._reads.answer(choice).values) == 1

    def _is_a_count(self, relation: str) -> bool:
        names = self._names.relation_names(relation)
        return any(stem(word) in thesaurus.COUNTS for name in names for word in relation_words(name))

    def _choice(self, frame: Frame, pair: dict[str, Any], anchor: Anchor | None) -> Choice:
        edge = None if self._is_named_for_its_end(pair["relation"]) else frame.main.edge
        if anchor is None:
            return self._unanchored(frame, pair, edge)
        placing, now = frame.placing, self._reads.now
        nearest = (frame.order, placing) in (("last", "before"), ("first", "after"), ("next", "after"))
        if frame.order in ("first", "last") and not nearest:
            raise Unreadable(f"No plan can ask for the {frame.order} within another time.")
        if isinstance(anchor, Period) and placing in ("since", "until"):
            start = parse_instant(anchor.start)
            anchor = (
                Period(start, max(now, start)) if placing == "since" else Period("unknown", anchor.through)
            )
        plain: Choice
        if placing in ("before", "after"):
            every = not nearest and (frame.plural or frame.wants != "what")
            plain = (Before if placing == "before" else After)(anchor=anchor, every=every, **pair)
            if isinstance(anchor, Held) and anchor.relation == pair["relation"]:
                return self._successors(plain) if frame.succession else plain
        elif isinstance(anchor, Period) and str(anchor.start) == str(anchor.through):
            start = parse_instant(anchor.start)
            plain = At(as_of=start, **pair)
            whole = During(anchor=anchor, **pair)
            if start.precision == Precision.DAY:
                # What began in the course of a day did not hold at its first instant.
                same = set(self._reads.answer(whole).values) == set(self._reads.answer(plain).values)
                plain = plain if same else whole
        else:
            plain = During(anchor=anchor, **pair)
        if edge is None:
            return plain
        exact = (
            During(anchor=anchor, edge=edge, **pair) if isinstance(plain, At) else replace(plain, edge=edge)
        )
        # The simpler plan is the easier to check, so it stands where the two agree.
        return plain if self._reads.answer(plain).values == self._reads.answer(exact).values else exact

    def _successors(self, plain: Before | After) -> Choice:
        """On a board, those who merely stayed on did not replace the one who left."""
        exact = replace(plain, edge="start" if isinstance(plain, After) else "end")
        found, narrow = self._reads.answer(plain), self._reads.answer(exact).values
        others = [row for row in found.intervals if row.entity not in narrow and row.value not in narrow]
        # Terms that are dated by the year may share the year of the handover.
        if isinstance(plain, After):
            stayed = all(term.through and row.at < term.through for row in others for term in found.anchors)
        else:
            stayed = all(
                row.until is None or row.until.micros > period_end(term.at)
                for row in others
                for term in found.anchors
            )
        return exact if narrow and others and stayed else plain

    def _unanchored(self, frame: Frame, pair: dict[str, Any], edge: str | None) -> Choice:
        today = Period(Instant(self._reads.now.micros))
        if frame.order == "first":
            return First(nth=frame.nth, **pair)
        if frame.order == "last":
            return Before(anchor=today, edge="end", **pair) if edge == "end" else Last(**pair)
        if frame.order == "next" or frame.tense == "future":
            return After(anchor=today, edge="end" if edge == "end" else "start", **pair)
        if frame.order == "previous" and not frame.plural:
            current = self._reads.answer(At(**pair)).values
            return Before(anchor=current[0], **pair) if current else Last(**pair)
        if frame.order in ("previous", "former") or edge == "end":
            return Ever(ended=True, **pair)
        if frame.order == "now" or (frame.tense == "present" and not self._is_momentary(pair)):
            return At(**pair)
        if frame.tense == "present" and pair["relation"] not in self._names.edges:
            return Last(**pair)
        return Ever(**pair)

    def _is_momentary(self, pair: dict[str, Any]) -> bool:
        """A birthplace is asked for in the present tense, though its fact held for a day."""
        rows = self._reads.history(
            pair["entity"], pair["relation"], "in" if pair["direction"] == "in" else "out"
        )
        return bool(rows) and all(
            row.until is not None and row.until.micros <= period_end(row.at) for row in rows
        )
