import pytest

from hitherto.plans import At, During, Event, First, Held, Last
from hitherto.store import reading


def edge(entity, relation, value, at, through=None):
    return {
        "entity": entity,
        "relation": relation,
        "value": value,
        "names": True,
        "at": at,
        "through": through,
    }


def test_a_plan_repeated_with_its_echoes_gives_the_same_answer(db, clock):
    db.add([edge("acme", "ceo", "ada", 2015, 2025)])
    last, now = db.answer(Last("acme", "ceo")), db.answer(At("acme", "ceo"))
    clock.advance(days=400)
    db.add([edge("acme", "ceo", "bo", 2025)])
    assert db.answer(Last("acme", "ceo")).values == db.answer(At("acme", "ceo")).values == ["bo"]
    assert db.answer(Last("acme", "ceo"), as_known=last.as_known) == last
    assert db.answer(At("acme", "ceo", now.as_of), as_known=now.as_known).values == now.values == ["ada"]


@pytest.mark.parametrize("anchor", [Held("ada", "post", "chair"), Event("ada")], ids=["history", "touch"])
def test_a_write_between_the_reads_of_one_plan_does_not_show(db, monkeypatch, anchor):
    db.add([edge("acme", "ceo", "bo", 2001, 2002), edge("acme", "ceo", "cy", 2010, 2011)])
    known = db.add([edge("ada", "post", "chair", 2001, 2002)]).known
    history = reading.history

    def history_then_write(*arguments):
        found = history(*arguments)
        db.add([edge("ada", "post", "chair", 2010, 2011)])
        return found

    monkeypatch.setattr(reading, "history", history_then_write)
    answer = db.answer(During("acme", "ceo", anchor))
    assert (answer.values, answer.as_known) == (["bo"], known)
    assert db.answer(During("acme", "ceo", anchor)).values == ["bo", "cy"]


@pytest.mark.parametrize(
    "plan", [At("mira", "city"), At("mira", "city", 2021), First("mira", "city")], ids=str
)
def test_a_tie_is_marked_contested(db, plan):
    db.add([{"entity": "mira", "relation": "city", "value": "Porto", "at": 2020}])
    assert not db.answer(plan).contested
    db.add([{"entity": "mira", "relation": "city", "value": "Ghent", "at": 2020}])
    assert db.answer(plan).contested


def test_a_plan_stays_in_its_scope(db):
    db.scope("u1").add([edge("user", "job", "larch", 2020)])
    assert db.scope("u1").answer(Last("user", "job")).values == ["larch"]
    assert db.scope("u2").answer(Last("user", "job")).values == db.answer(Last("user", "job")).values == []
