"""Short ways to tell a store something and to ask what it believes."""

from pathlib import Path

from hitherto.memory.claims import SPEAKER, Claim, Extraction, Span
from tests.postgres import is_postgres, table_bytes


def tell(db, *turns, **message):
    """Each turn is its time and its text, in a session of its own."""
    return [db.remember({"content": text, **message}, session=at, at=at) for at, text in turns][-1]


def values(db, relation, entity="user", **clocks):
    return sorted(fact.value for fact in db.facts(entity, **clocks) if fact.relation == relation)


def spells(db, relation, entity="user"):
    facts = (fact for fact in db.facts(entity, all=True) if fact.relation == relation)
    return [(fact.value, str(fact.at)[:10], fact.until and str(fact.until)[:10]) for fact in facts]


def story(db):
    """All that is believed at any time, without what depends on when it was stored."""
    return sorted(
        (
            fact.entity,
            fact.relation,
            fact.value,
            str(fact.at),
            str(fact.until),
            [each.quote for each in fact.evidence],
        )
        for fact in db.facts(all=True)
    )


def last_word_is(slot):
    """An extractor that files each turn's last word in one slot."""

    def extract(turn):
        return Extraction((Claim(SPEAKER, slot, turn.text.split()[-1], Span(0, len(turn.text))),))

    return extract


def file_bytes(url):
    if is_postgres(url):
        return table_bytes(url).lower()
    return b"".join(path.read_bytes() for path in Path(url).parent.glob(Path(url).name + "*")).lower()
