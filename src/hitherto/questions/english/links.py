"""The facts that a clause with two names in it may be speaking of."""

from collections.abc import Iterator
from dataclasses import replace

from hitherto.questions.english import thesaurus
from hitherto.questions.english.clauses import LACKING, ClauseReader, Fact
from hitherto.questions.english.fits import Fit
from hitherto.questions.english.mentions import Mention
from hitherto.questions.english.names import Side
from hitherto.questions.english.relations import mood_of
from hitherto.questions.english.syntax import Clause


class Linker:
    def __init__(self, reader: ClauseReader) -> None:
        self._reader, self._names, self._reads = reader, reader.names, reader.reads
        self._relations = reader.relations

    def links(
        self, clause: Clause, one: Mention, other: Mention, *, directed: bool = True, mood: str = ""
    ) -> Iterator[Fact]:
        """The facts between two names. Each is given from its subject, and may be one that is not stored."""
        spoken, names = self._reader.spoken_of(clause, mood), self._names
        fits: dict[str, Fit] = {}
        for subjects, values in ((one, other), (other, one)):
            ends = list(self._reader.linked(values))
            for place, subject in enumerate(self._reader.linked(subjects)):
                own = [r for r, end in names.sides(subject.entity) if end == "out" and mood_of(r) == mood]
                for relation in dict.fromkeys([*own, *(spoken if place == 0 else ())]):
                    fitting = [end for end in ends if names.has(end.entity, relation, "in")]
                    if not fitting and relation not in spoken:
                        continue
                    fit = fits[relation] = fits.get(relation) or self._reader.fit(clause, relation)
                    backwards = (
                        self._reader.direction_of(clause, subjects, fit, relation) == "in" and directed
                    )
                    mutual = self._relations.is_mutual(relation)
                    if backwards and not mutual and self._reader.is_firm(clause, fit, relation):
                        continue
                    lacks = (not fitting) + (relation not in own)
                    fact = replace(subject, relation=relation, score=subject.score - 0.1 * lacks)
                    fact = self._reader.fitted(fact, fit, clause)
                    if lacks == 2 and self._reader.is_far_fetched(clause, fit, relation):
                        fact = replace(fact, shaky=True)
                    # "The mayor of Turin" does not say that Turin is a mayor.
                    of = values.end < subjects.start and clause.before(subjects) in ("of", "in")
                    if of and relation not in own and self._relations.speaks_of(relation, thesaurus.ROLES):
                        continue
                    if lacks < 2 or not backwards:
                        yield from self._links(fact, fitting or ends[:1], fit)

    def presupposed(self, clause: Clause, one: Mention, other: Mention) -> Iterator[Fact]:
        """The stored facts between one name and whoever the other is like, where a fact is implied."""
        for known, loose in ((one, other), (other, one)):
            for named in list(self._reader.linked(known))[:3] if loose.said else ():
                for relation, end in self._names.sides(named.entity):
                    fit = self._reader.fit(clause, relation)
                    if relation not in self._names.edges or mood_of(relation) or fit.unread:
                        continue
                    said = self._reader.direction_of(clause, known, fit, relation)
                    if said not in (None, end) and self._reader.is_firm(clause, fit, relation):
                        continue
                    rows = self._reads.history(named.entity, relation, end)
                    for like in self._reader.likened(
                        loose, {r.value if end == "out" else r.entity for r in rows}
                    ):
                        entity, value = (named.entity, like.entity)[:: 1 if end == "out" else -1]
                        score, doubts = named.score + like.score + fit.score, named.warnings + like.warnings
                        yield Fact(entity, relation, "out", value, score, doubts + fit.warnings)

    def _links(self, fact: Fact, ends: list[Fact], fit: Fit) -> Iterator[Fact]:
        held = {row.value for row in self._reads.history(fact.entity, fact.relation, "out")}
        if self._relations.is_mutual(fact.relation) and self._reader.ends_differ(fact.entity, fact.relation):
            held |= {row.entity for row in self._reads.history(fact.entity, fact.relation, "in")}
            fact = replace(fact, direction="both")
        for end in ends:
            value = next((each for each in self._names.group(end.entity) if each in held), None)
            if value is None and not (fit.word or self._reader.is_role(end.entity, fact.relation)):
                continue
            yield replace(
                fact,
                value=value or end.entity,
                score=fact.score + end.score - LACKING * (value is None),
                warnings=fact.warnings
                + end.warnings
                + self._reader.doubts_of_kind(end.entity, Side(fact.relation, "in"))
                if value is None and fact.direction != "both"
                else fact.warnings + end.warnings,
                stored=value is not None,
                # Two names that a fact joins say much, even where the words say little.
                shaky=fact.shaky if value is None else fit.torn or len(fit.unread) > 2,
            )
