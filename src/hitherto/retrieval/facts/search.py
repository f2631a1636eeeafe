"""The facts of one recall, and how they join its turns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hitherto.backends.turns import StoredTurn
from hitherto.model.document import DOCUMENT, NOTE
from hitherto.model.fact import FIRST_PARTY, Evidence, Fact, authority_of
from hitherto.model.instant import Instant, period_end
from hitherto.retrieval.columns import Mask
from hitherto.retrieval.context import Briefing, dated
from hitherto.retrieval.corpus import Corpus
from hitherto.retrieval.facts.beliefs import Beliefs
from hitherto.retrieval.facts.finding import FactReading, Finder, Findings, Found, gather
from hitherto.retrieval.facts.lexicon import phrase
from hitherto.retrieval.request import Request
from hitherto.retrieval.results import FactHit, Hit
from hitherto.store.handle import Store

# The fewest facts that a recall returns, if it has them, whatever its `k`.
FEWEST_FACTS = 10
# Answers that are in no turn may take one hit in this many.
_SHARE_OF_HITS = 4
# Of a fact that was said very often, this many of the latest turns gain from it.
_SUPPORTED_TURNS = 3
# Where no change over time is to be settled, a fact adds little to what its turn's own words show.
_WITH_NO_RIVAL = 0.4


class FactSearch:
    def __init__(
        self,
        store: Store,
        request: Request,
        reading: FactReading,
        corpus: Corpus,
        as_of: Instant,
        as_known: Instant,
    ) -> None:
        self._request, self._corpus, self._as_of = request, corpus, as_of
        self._now, self._offset = request.asked_at(as_of, corpus.latest_offset if corpus.size else 0)
        # A question that is asked on a day knows what was said that day.
        present = Instant(period_end(self._now) - 1)
        moment = min(present, as_of) if request.as_of else present
        self._beliefs = {
            scope: Beliefs(
                store if scope == store.scope else store.in_scope(scope), reading.lexicon, moment, as_known
            )
            for scope in request.scopes
        }
        finders = {scope: Finder(beliefs, reading) for scope, beliefs in self._beliefs.items()}
        self._finders = {scope: finder for scope, finder in finders.items() if finder.relations}
        self._findings = Findings()
        self.truncated = False

    @property
    def exist(self) -> bool:
        return bool(self._finders)

    @property
    def believed(self) -> list[Fact]:
        return [found.fact for found in self._findings.believed]

    def find(self, leading_turns: Sequence[int], allowed: Mask | None) -> None:
        """`allowed` has the turns that pass the filters. With a filter, a fact needs one of them."""
        places = [self._corpus.locate(turn) for turn in leading_turns]
        by_scope = [
            finder.find(
                self._request.query, self._now, self._offset, [n for own, n in places if own == scope]
            )
            for scope, finder in self._finders.items()
        ]
        by_scope = [[list(filter(self._was_in_sight, part)) for part in parts] for parts in by_scope]
        if self._request.filters.narrow:
            by_scope = [[self._passing(part, allowed) for part in parts] for parts in by_scope]
        findings = self._findings = gather(by_scope)
        most = max(self._request.k, FEWEST_FACTS)
        self.truncated = len(findings.believed) > most
        findings.believed = self._quoted(findings.believed[:most])
        findings.untimely = self._quoted(findings.untimely[:most])
        findings.last_resort = self._quoted(findings.last_resort)

    def _was_in_sight(self, found: Found) -> bool:
        """What both began and was first said after `as_of` was no plan then."""
        first = found.fact.evidence[0]
        return not (found.fact.status == "planned" and first.turn and first.said > self._as_of)

    def _quoted(self, found: list[Found]) -> list[Found]:
        for scope, beliefs in self._beliefs.items():
            beliefs.load_turns([each.fact for each in found if each.scope == scope])
        return [each._replace(fact=self._beliefs[each.scope].quoted([each.fact])[0]) for each in found]

    def _passing(self, found: list[Found], allowed: Mask | None) -> list[Found]:
        if allowed is None:
            return []
        passing = []
        for each in self._quoted(found):
            places = (self._place(each.scope, evidence.turn) for evidence in each.fact.evidence)
            kept = tuple(
                e
                for e, place in zip(each.fact.evidence, places, strict=True)
                if place is not None and allowed[place]
            )
            passing += [each._replace(fact=replace(each.fact, evidence=kept))] if kept else []
        return passing

    def _stored(self, scope: str, turn: str | None) -> StoredTurn | None:
        return self._beliefs[scope].turns.get(turn or "")

    def _place(self, scope: str, turn: str | None) -> int | None:
        stored = self._stored(scope, turn)
        return None if stored is None else self._corpus.place(scope, stored.number)

    def support(self) -> dict[int, float]:
        """For turns of the corpus: up to 1 if they state an answer, but -1 if one of another time."""
        findings = self._findings
        answers = [found for found in findings.believed if found.settles]
        outdone = (
            [found for found in findings.untimely if found not in findings.last_resort] if answers else []
        )
        return dict.fromkeys(self._places(answers), 1.0 if outdone else _WITH_NO_RIVAL) | dict.fromkeys(
            self._places(outdone), -1.0
        )

    def _places(self, found: list[Found]) -> Iterator[int]:
        for each in found:
            said = each.fact.evidence if each.timely else _said_while_it_held(each.fact)
            places = (self._place(each.scope, evidence.turn) for evidence in said[-_SUPPORTED_TURNS:])
            yield from (place for place in places if place is not None)

    def merged(self, turns: list[Hit]) -> list[Hit | FactHit]:
        """The turns with the best answer to each part at their head, then other facts where there is room."""
        findings, k = self._findings, self._request.k
        outdated = {each.turn for fact in findings.over for each in _said_while_it_held(fact)}
        marked = [replace(hit, superseded=True) if hit.turn.id in outdated else hit for hit in turns]
        if self._request.by_session:
            return list(marked)
        answers = [found for found in (*findings.believed, *findings.last_resort) if found.settles]
        # A fact that only repeats a turn does not cost another turn its place.
        earns_a_place = self._adds_to_turns or findings.answered_parts > 1 or len(marked) < k
        turnless = sum(found.fact.evidence[0].turn is None for found in answers)
        placed = answers[: max(findings.answered_parts * earns_a_place, min(turnless, k // _SHARE_OF_HITS))]
        # A note is its turn's own words, so only answers and facts with no turn are hits.
        rest = [
            found
            for found in (*findings.believed, *findings.untimely)
            if found not in placed and (found.answers or not found.fact.evidence[0].turn)
        ]
        lead = 0 if self._adds_to_turns else 1
        hits: list[Hit | FactHit] = [
            *marked[:lead],
            *map(self._hit, placed),
            *marked[lead:],
            *map(self._hit, rest),
        ]
        return _in_order(hits[:k])

    @property
    def _adds_to_turns(self) -> bool:
        """Whether the answers settle a change over time, or are in no turn. If not, a turn goes first."""
        answers = (found.fact for found in self._findings.believed if found.answers)
        return bool(self._findings.untimely) or any(fact.evidence[0].turn is None for fact in answers)

    def _hit(self, found: Found) -> FactHit:
        fact = found.fact
        stored = self._stored(found.scope, fact.evidence[-1].turn)
        turn = stored.turn if stored else None
        text = fact.text if fact.status == "current" else dated(fact)
        return FactHit(
            "fact", text, turn.session if turn else None, found.score, found.why, found.scope, fact, turn
        )

    def briefing(self, turns: list[Hit]) -> Briefing:
        findings = self._findings
        answers = [found.fact for found in findings.believed if found.answers]
        held = {phrase(fact.value) for fact in answers}
        stale = [
            set(phrase(each.fact.value))
            for each in findings.untimely
            if each.fact.superseded and phrase(each.fact.value) not in held
        ]
        # While a part has no answer, any turn may hold it, so none is left out.
        misleading = frozenset(
            hit.turn.id
            for hit in (turns if answers and not findings.open_parts else ())
            # A passage that holds is not out of date for naming what it replaced.
            if hit.turn.role not in (DOCUMENT, NOTE)
            and (
                authority_of(hit.turn) < FIRST_PARTY
                or any(value and value <= set(phrase(hit.text)) for value in stale)
            )
        )
        others = [found.fact for found in findings.believed if not found.answers]
        return Briefing([*answers, *(found.fact for found in findings.last_resort)], others, misleading)


def _said_while_it_held(fact: Fact) -> tuple[Evidence, ...]:
    """A turn that tells of a fact as past does not go out of date with it."""
    return tuple(each for each in fact.evidence if fact.until is None or each.said < fact.until)


def _in_order(hits: list[Hit | FactHit]) -> list[Hit | FactHit]:
    """Facts and turns are scored apart, so a fact takes the score of the turn beside it."""
    scores = [hit.score for hit in hits if hit.kind == "turn"] or [hit.score for hit in hits[:1]]
    scored, turns = [], 0
    for hit in hits:
        scored.append(hit if hit.kind == "turn" else replace(hit, score=scores[min(turns, len(scores) - 1)]))
        turns += hit.kind == "turn"
    return scored
