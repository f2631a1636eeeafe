import pytest

import hitherto
from tests.talk import stored
from tests.told import tell, values

TARGETS = [{"entity": "Larch"}, {"value": "larch"}, {"session": "s"}, {"until": "2030"}, {"scope": "u"}]


def refused(db, **target):
    with pytest.raises(hitherto.Error) as error:
        db.erase(**target)
    return error.value.code == "on_hold"


@pytest.mark.parametrize(
    "narrowed", [{}, {"entity": "larch"}, {"session": "s"}], ids=["all", "entity", "session"]
)
def test_a_hold_blocks_each_erasure_until_it_is_lifted(db, narrowed):
    view = db.scope("u")
    view.remember("I work at Larch.", session="s", wait=False)
    db.hold("case 17", **narrowed)
    for target in TARGETS:
        assert refused(view, **target) and refused(view, **target, dry_run=True), target
    assert refused(db, tenant="default")
    assert stored(view) == ["I work at Larch."]
    with pytest.raises(hitherto.Error, match="No hold named"):
        view.lift("case 17")
    assert db.lift("case 17").holds == []
    assert view.erase(session="s").turns == 1


def test_a_hold_covers_only_its_scope_and_what_it_names(db):
    for name in ("u1", "u2"):
        db.scope(name).add({"entity": each, "relation": "age", "value": "36"} for each in ("ada", "bob"))
    db.scope("u1").hold("case 17", entity="ada")
    assert refused(db, entity="ada", all_scopes=True)
    assert db.erase(entity="bob", all_scopes=True).rows == 2
    assert db.scope("u2").erase(entity="ada").rows == 1
    assert [(hold.name, hold.scope) for hold in db.policy().holds] == [("case 17", "u1")]
    assert db.scope("u2").policy().holds == []


def test_setting_a_hold_again_is_free_but_can_not_change_it(db):
    assert db.hold("case 17", entity="ada") == db.hold("case 17", entity="ada")
    with pytest.raises(hitherto.Error, match="covers something else"):
        db.hold("case 17", entity="bob")
    assert db.add([{"entity": "a", "relation": "b", "value": "c", "at": "2000"}], known="2001").recorded == 1


def test_a_request_to_forget_waits_for_a_hold_to_be_lifted(db):
    tell(db, ("2024-01-01", "My address is 12 Zorvane Road."))
    db.hold("case 17")
    [request] = tell(db, ("2024-02-01", "Forget my address.")).facts.forget
    assert (request.status, "legal hold" in request.note) == ("held", True)
    with pytest.raises(hitherto.Error, match="case 17"):
        db.confirm_forget(request)
    assert "Zorvane" in stored(db)[0]
    db.lift("case 17")
    assert db.confirm_forget(*db.forget_requests()).status == "done"
    assert "Zorvane" not in stored(db)[0]


def test_turns_expire_with_the_facts_that_only_they_gave(db, clock):
    db.add([{"entity": "acme", "relation": "city", "value": "York", "at": "2000"}])
    tell(db, ("2025-05-01", "I work at Larch. I drink tea."), ("2025-05-02", "I work at Larch."))
    db.scope("u").remember("Hello.", at="2025-05-01")
    db.retain(30)
    db.scope("u").retain(365)
    assert db.process(0).expired == 0
    assert db.process().expired == 1
    assert [fact.value for fact in db.facts()] == ["York", "Larch"]
    clock.advance(days=1)
    assert (db.process().expired, values(db, "employer"), stored(db.scope("u"))) == (1, [], ["Hello."])
    assert db.scope("u").retain(None).retention == {"": 30}
    assert db.process().expired == 1


def test_a_held_turn_does_not_expire(db):
    tell(db, ("2020-01-01", "I work at Larch."), ("2020-01-02", "I drink tea."))
    db.retain(30)
    db.hold("case 17", entity="Larch")
    assert (db.process().expired, stored(db)) == (1, ["I work at Larch."])
    db.lift("case 17")
    assert db.process().expired == 1


def test_a_period_is_a_whole_number_of_days(db):
    for days in (0, -1, 1.5, True, "30", 10**9):
        with pytest.raises(hitherto.Error, match="whole number"):
            db.retain(days)
