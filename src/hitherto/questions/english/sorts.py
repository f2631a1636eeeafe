"""A noun such as "medal" names a relation, and also asks for one sort of its values."""

from dataclasses import dataclass, replace

from hitherto.plans import Plan
from hitherto.questions.english import thesaurus
from hitherto.questions.english.clauses import ClauseReader, Fact
from hitherto.questions.english.frames import Frame
from hitherto.questions.english.relations import KIN
from hitherto.questions.english.words import is_plural, name_words, stem

_NAMES_TRIED = 200


@dataclass(frozen=True)
class Sort:
    reader: ClauseReader
    word: str
    # The pair's values whose names lack the word.
    others: frozenset[str]

    def doubts(self, plan: Plan) -> tuple[str, ...]:
        rows = self.reader.reads.answer(plan).intervals
        given = sorted(self.others & {end for row in rows for end in (row.entity, row.value)})
        listed = ", ".join(repr(self.reader.called(each)) for each in given[:3]) + ", …" * (len(given) > 3)
        return (f"{self.word!r} did not narrow the answer, which also counts {listed}.",) * bool(given)


def narrowed(reader: ClauseReader, frame: Frame, fact: Fact) -> tuple[Fact, Sort | None]:
    """The fact with the one value of that sort, where a plan can take one. Else, what is left in doubt."""
    word = _sort_word(reader, frame, fact) if fact.value is None and fact.stored else None
    if word is None or fact.direction == "both":
        return fact, None
    rows = reader.reads.history(fact.entity, fact.relation, fact.direction)
    values = {row.value if fact.direction == "out" else row.entity for row in rows}
    having = {each for each in values if stem(word) in map(stem, name_words(reader.called(each)))}
    if len(having) == 1 and having != values and frame.wants not in ("what", "how many"):
        (value,) = having
        doubt = f"{word!r} was taken to mean {reader.called(value)!r}."
        return replace(fact, value=value, warnings=(*fact.warnings, doubt)), None
    return fact, Sort(reader, word, frozenset(values - having))


def _sort_word(reader: ClauseReader, frame: Frame, fact: Fact) -> str | None:
    """A noun that is not the relation's own, and that some name at its far end has."""
    names, clause = reader.names, frame.main
    for word in clause.content:
        match = reader.relations.matches(word.text, guess=False).get(fact.relation)
        broad = stem(word.text) in thesaurus.BROAD or stem(word.text) in thesaurus.LIGHT
        if broad or word in fact.unread or (match and match.strength >= KIN) or clause.is_verb(word):
            continue
        keys = names.spellings.with_word(word.text[:-1] if is_plural(word.text) else word.text)
        bearers = (each for key in keys[:_NAMES_TRIED] for each in names.spellings.bearers[key])
        if any(names.has(each, fact.relation, "out" if fact.direction == "in" else "in") for each in bearers):
            return word.text
    return None
