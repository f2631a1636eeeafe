"""Why a fact is believed: the words that it came from, what each stage decided, and what it replaced."""

import re
from collections.abc import Iterable, Iterator

from hitherto.errors import NotFound, shown
from hitherto.memory.explanation import Decision, Explanation
from hitherto.memory.records import is_statement, statement_of
from hitherto.memory.statement import Statement
from hitherto.model.entry import ENTITY, EVIDENCE, RELATION, VALUE, address
from hitherto.model.fact import Fact, Filed
from hitherto.retrieval.facts.beliefs import Beliefs
from hitherto.store.handle import Store
from hitherto.store.mistakes import entries_of

ROW_ID = re.compile(r"[0-9a-f]{32}")
_PAGE = 500


def decisions(store: Store, session: str | None) -> Iterator[Statement]:
    """The records of the scope's turns, in the order in which the turns were stored."""
    turns, records = (
        store.backend.turns(store.tenant, store.scope),
        store.backend.decisions(store.tenant, store.scope),
    )
    after = 0
    while page := turns.page(after, _PAGE, session):
        found = map(statement_of, filter(is_statement, records.of_turns([stored.number for stored in page])))
        yield from sorted(
            found, key=lambda each: (each.number, each.claim.span, bool(each.implied_by), each.id)
        )
        after = page[-1].number


def fact_with_row(beliefs: Beliefs, row: str) -> Fact:
    """The fact that a row is evidence for. A row that was given an end has a successor with its words."""
    entry = entries_of(beliefs.store.log, row)[0]
    facts = list(beliefs.every(entry[ENTITY], entry[RELATION]))
    same_row = (fact for fact in facts if any(each.row == address(entry).hex() for each in fact.evidence))
    same_words = (
        fact
        for fact in facts
        if entry[EVIDENCE] and any(each.reference == entry[EVIDENCE] for each in fact.evidence)
    )
    if fact := next(same_row, None) or next(same_words, None):
        return fact
    raise NotFound(
        f"The row {row} ({shown(entry[VALUE])}) holds at no time: it was withdrawn or overruled. "
        "The log shows it.",
        "no_such_fact",
    )


def explain(beliefs: Beliefs, fact: Fact, salience: float) -> Explanation:
    records = beliefs.store.backend.decisions(beliefs.store.tenant, beliefs.store.scope)
    [fact] = beliefs.quoted([fact])
    numbers = [beliefs.turns[each.turn].number for each in fact.evidence if each.turn in beliefs.turns]
    places = {(each.turn, each.span) for each in fact.evidence}
    found = map(statement_of, filter(is_statement, records.of_turns(numbers)))
    own = [each for each in found if (each.turn, each.claim.span) in places and _files(each, fact)]

    def others(ids: Iterable[str]) -> list[Statement]:
        return list(map(statement_of, records.get(list(set(ids) - {each.id for each in own}))))

    losers = others(id_ for each in own for id_ in each.ruling.replaces)
    enders = others(each.ruling.ended_by for each in own if fact.until)
    relations = sorted({fact.relation, *(each.relation for each in (*losers, *enders))})
    near = [each for name in relations for each in beliefs.every(fact.entity, name) if each.id != fact.id]
    rivals = sorted(
        (each for each in near if each.relation == fact.relation and beliefs.is_single(fact)),
        key=lambda each: each.at,
    )
    earlier, later = (
        [each for each in rivals if each.at < fact.at],
        [each for each in rivals if each.at > fact.at],
    )
    replaced = [each for each in near if each in earlier[-1:] or (each.until and _is_filed_by(each, losers))]
    successors = [each for each in near if each in later[:1] or _is_filed_by(each, enders)]
    return Explanation(
        fact, _quoted(beliefs, own), tuple(beliefs.quoted(replaced)), tuple(beliefs.quoted(successors)),
        _quoted(beliefs, enders), salience,
    )  # fmt: skip


def _quoted(beliefs: Beliefs, statements: list[Statement]) -> tuple[Decision, ...]:
    store = beliefs.store
    turns = store.backend.turns(store.tenant, store.scope).numbered([each.number for each in statements])
    texts = {stored.number: stored.turn.text for stored in turns if stored.turn.known <= beliefs.as_known}
    known = sorted((each for each in statements if each.number in texts), key=lambda each: each.order)
    return tuple(Decision(each, texts[each.number][slice(*each.claim.span)]) for each in known)


def _files(statement: Statement, fact: Fact) -> bool:
    same_value = fact.value.casefold().startswith(statement.value[:100].casefold())
    return (
        statement.slot == Filed.under(fact.relation).slot and statement.entity == fact.entity and same_value
    )


def _is_filed_by(fact: Fact, statements: Iterable[Statement]) -> bool:
    rows = {each.row for each in fact.evidence}
    return any(rows.intersection(statement.rows) for statement in statements)
