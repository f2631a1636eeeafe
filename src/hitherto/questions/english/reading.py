"""The search for a question's best readings, over its cuts and the names that lead to other names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from math import inf
from typing import cast

from hitherto.errors import InvalidInput
from hitherto.model.row import Row
from hitherto.plans import At, Ever, First, Last, PairPlan, Plan
from hitherto.questions.english import thesaurus
from hitherto.questions.english import words as english
from hitherto.questions.english.candidates import CANDIDATES, Candidate
from hitherto.questions.english.clauses import ClauseReader
from hitherto.questions.english.drafts import Drafter
from hitherto.questions.english.frames import frame_of
from hitherto.questions.english.mentions import Cut, Cutter, Item, Mention
from hitherto.questions.english.moments import Moment, moments_of
from hitherto.questions.english.relations import Relations
from hitherto.questions.english.scored import Draft
from hitherto.questions.english.syntax import NAME, Clause, Unreadable
from hitherto.questions.english.words import GRAMMAR, POSSESSIVE, Word, stem, words_of
from hitherto.questions.stored import StoredReads

# Readings that score within this of the best are its rivals.
MARGIN = 0.09
UNKNOWN = "The store knows no"
# The small words before a name's first capital.
_LEAD = re.compile(r"^(?:[a-z]+ )+(?=[A-Z])")
_STEPS = 2
_MOST_WORDS = 50


@dataclass(frozen=True)
class Parse:
    draft: Draft
    # The plans that led from a name to the one that is asked about, as in "Ada's manager", and their rows.
    steps: tuple[Plan, ...] = ()
    rows: tuple[Row, ...] = ()


def parses_of(question: str, relations: Relations, reads: StoredReads) -> tuple[list[Parse], str]:
    """The best readings and their rivals. If there is none, the text says why."""
    words = words_of(question)
    if len(words) > _MOST_WORDS:
        return [], f"It has over {_MOST_WORDS} words. Ask one thing at a time."
    cutter = Cutter(question, words, relations.names, relations.is_ordinary)
    moments = moments_of(question, reads.now)
    found: list[Parse] = []
    reason = ""
    # Misspellings and embeddings are tried only if the words as they stand leave something unread.
    for guess in (False, True):
        search = _Search(question, ClauseReader(relations, reads, cutter.likener, guess=guess))
        cuts = cutter.cuts(moments, respell=guess)
        for place, cut in enumerate(cuts):
            best = max((each.draft.score for each in found), default=-inf)
            # A reading seldom scores above its cut's rank, so the rest of the cuts can't catch up.
            if cut.rank < max(best - 0.25, cuts[0].rank - 1.1):
                break
            found += search.parses(cut, _STEPS if place < 2 else 0)
        reason = search.reason if search.reason.startswith(UNKNOWN) else reason or search.reason
        found.sort(key=lambda parse: (-round(parse.draft.score, 6), str(parse.draft.plan)))
        if found and _is_plain(found[0].draft):
            break
    reason = reason or "No plan fits its words."
    return [each for each in found if each.draft.score >= found[0].draft.score - MARGIN], reason


def _is_plain(draft: Draft) -> bool:
    return not (draft.unread or draft.shaky) and draft.score > (-0.55 if draft.stored else -0.35)


class _Search:
    def __init__(self, question: str, reader: ClauseReader) -> None:
        self._question, self._reader, self._drafter = question, reader, Drafter(reader)
        self.reason = ""

    def parses(self, cut: Cut, steps: int) -> list[Parse]:
        try:
            drafts = list(self._drafter.drafts(frame_of(cut.items)))
            why = ""
        except (Unreadable, InvalidInput) as error:
            drafts, why = [], str(error)
        self.reason = self.reason or self._why(Clause(list(cut.items)), why)
        parses = [Parse(replace(draft, score=draft.score + cut.score)) for draft in drafts]
        best = max(drafts, key=lambda draft: draft.score, default=None)
        if steps and (best is None or best.unread or best.score < -0.2 or self._repeats(cut)):
            for shorter, plan, rows, warnings, joined in islice(
                self._stepped(cut), CANDIDATES // (_STEPS + 1 - steps) ** 2
            ):
                for parse in self.parses(shorter, steps - 1):
                    if joined and _is_way_back(plan, parse):
                        continue
                    draft = replace(parse.draft, warnings=warnings + parse.draft.warnings)
                    parses.append(Parse(draft, (plan, *parse.steps), (*rows, *parse.rows)))
        return parses

    def _repeats(self, cut: Cut) -> bool:
        """In "Ada's manager's manager", two words for one relation are two steps."""
        clause = Clause(list(cut.items))
        return any(clause.after(word) == POSSESSIVE for word in clause.content) or (
            any(clause.owns(each) or clause.before(each) == "of" for each in clause.mentions)
            and len(clause.content) > 1
        )

    def _why(self, clause: Clause, why: str) -> str:
        for mention in clause.mentions:
            # Known names with small words between them are no unknown name.
            capitals = [each.word for each in mention.said if each.capital]
            known = all(map(self._reader.names.spellings.with_word, capitals))
            if not mention.candidates and not (known and len(capitals) < len(mention.said)):
                near = self._reader.likener.nearest(mention.said)
                hint = f" The nearest is {self._reader.called(near)!r}." if near else ""
                return f"{UNKNOWN} {_LEAD.sub('', mention.text)!r}.{hint}"
        strange = [
            word
            for word in clause.content
            if word.proper and not self._reader.relations.is_ordinary(word.text)
        ]
        if not all(each.candidates for each in clause.mentions):
            return ""
        partial = [
            each for each in clause.mentions if each.text[:1].isupper() and each.candidates[0].quality < 0.9
        ]
        parts: list[Word | Mention] = [*strange, *partial]
        for part in parts:
            run = [e for e in parts if e.start - 1 <= part.end and part.start - 1 <= e.end]
            if part in strange or len(run) > 1:
                name = self._question[min(each.start for each in run) : max(each.end for each in run)]
                return f"{UNKNOWN} {name!r}."
        if why or not clause.mentions:
            return why
        return f"No plan fits its words. {self._reader.relations_of(clause.mentions[0].candidates[0].entity)}"

    def _stepped(self, cut: Cut) -> Iterator[tuple[Cut, PairPlan, tuple[Row, ...], tuple[str, ...], bool]]:
        """The cut with "Ada's manager" or "the manager of Ada" replaced by who that is."""
        whole = Clause(list(cut.items))
        moment = next(
            (item for item in cut.items if isinstance(item, Moment) and item.placing == "during"), None
        )
        for mention, first, opening, last in _phrases(whole):
            inner = Clause(whole.items[opening : last + 1])
            if not self._reader.spoken_of(inner):
                continue
            facts = [f for f in self._reader.pairs(inner, mention) if not f.unread and not f.shaky]
            facts = [fact for fact in facts if fact.score >= max(each.score for each in facts) - MARGIN]
            for fact in facts[:4]:
                # "The post of mayor" is the post itself, and not who holds it.
                if not fact.stored or (
                    fact.direction == "in" and self._reader.is_role(fact.entity, fact.relation)
                ):
                    continue
                pair = {"entity": fact.entity, "relation": fact.relation, "direction": fact.direction}
                plans: list[Plan] = [At(as_of=moment.period.start if moment else None, **pair), Ever(**pair)]  # type: ignore[arg-type]
                if inner.says(english.FIRST | english.LAST):
                    plans = [(First if inner.says(english.FIRST) else Last)(**pair)]  # type: ignore[arg-type]
                found = next((each for each in map(self._reader.reads.answer, plans) if each.values), None)
                if found is None:
                    continue
                values, end = found.values, last + 1
                if whole.texts[end : end + 1] == [NAME] and isinstance(named := whole.items[end], Mention):
                    # "My sister Samira"
                    values = [each.entity for each in named.candidates if each.entity in values]
                    end += 1
                for value in values[:CANDIDATES]:
                    who = Mention(
                        value, whole.items[first].start, inner.items[-1].end, (Candidate(value, 1),)
                    )
                    items: tuple[Item, ...] = (*whole.items[:first], who, *whole.items[end:])
                    rest = Clause(list(items))
                    if len(rest.mentions) > 1 or any(
                        stem(w.text) not in thesaurus.LIGHT for w in rest.content
                    ):
                        rows = tuple(row for row in found.intervals if value in (row.entity, row.value))
                        beside = whole.items[max(first - 1, 0) : first] + whole.items[end : end + 1]
                        joined = any(item in whole.content for item in beside) or (
                            rest.before(who) in english.BE
                            and fact.relation not in self._reader.spoken_of(rest)
                        )
                        shorter = Cut(cut.rank, cut.score + fact.score + 0.15, items)
                        yield shorter, cast(PairPlan, found.plan), rows, fact.warnings, joined


def _is_way_back(step: PairPlan, parse: Parse) -> bool:
    """So that "my favourite colour" is one relation, and not a step out along it and a step back."""
    plan = (*parse.steps, parse.draft.plan)[0]
    after = getattr(plan, "of", plan)
    return (
        isinstance(after, PairPlan) and after.relation == step.relation and after.direction != step.direction
    )


def _phrases(whole: Clause) -> Iterator[tuple[Mention, int, int, int]]:
    """Each name with a phrase that names someone through it: where it starts, says how, and ends."""
    items, texts = whole.items, whole.texts
    orders = english.FIRST | english.LAST | english.NOW

    def is_noun(place: int) -> bool:
        item = items[place] if 0 <= place < len(items) else None
        return isinstance(item, Word) and item.text not in GRAMMAR and stem(item.text) not in thesaurus.LIGHT

    for mention in whole.mentions:
        at = items.index(mention)
        if whole.owns(mention):
            start = at + 1 + (whole.after(mention) == POSSESSIVE)
            start += texts[start : start + 1] != [] and texts[start] in orders
            for last in (start, start + 1):
                if not is_noun(last):
                    break
                yield mention, at, at, last
        elif whole.before(mention) == "of":
            end = max(place for place in range(at) if texts[place] == "of") - 1
            for first in (end, end - 1):
                if not is_noun(first):
                    break
                start = first - (first > 0 and texts[first - 1] in orders)
                yield mention, start, start, at
        # "The team that owns Acme", and "the team that Ada works for"
        for that in range(max(at - 4, 2), at):
            if texts[that] in ("that", "which", "who", "where") and is_noun(that - 1):
                ends = [at] if that < at - 1 else [p for p in (at + 1, at + 2) if p < len(items)]
                if sum(text == NAME for text in texts[that : max(ends, default=at) + 1]) == 1:
                    yield from ((mention, that - 1, that + 1, end) for end in ends)
