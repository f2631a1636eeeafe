import json

import pytest
from click.testing import CliRunner

import hitherto
from hitherto.access import Keys
from hitherto.api.core import store_of
from hitherto.cli import group
from hitherto.store.copying import tenants
from hitherto.store.copying.stores import copy_store


def letters(texts):
    return [[text.count(letter) + 0.5 for letter in "aeiost"] for text in texts]


def opened(url, tenant="default"):
    return hitherto.open(url, tenant, embedder=letters)


def fill(url):
    with opened(url) as db, opened(url, "north") as north:
        ids = db.add(
            {"entity": f"e{n}", "relation": "r", "value": f"v{n}", "at": 2000 + n} for n in range(7)
        ).ids
        db.withdraw(ids[0])
        db.correct(ids[1], value="other")
        db.put_document("a.md", "# A\nowner:: [[Ines]]")
        user = db.scope("u1")
        user.remember(["I work at Larch.", "My friend Zorvane keeps bees."], session="a", at="2022-01-01")
        user.remember("I work at Birch now.", session="b", at="2024-01-01")
        user.erase(value="Zorvane")
        user.remember("I live in York.", session="c", wait=False)
        north.add([{"entity": "e1", "relation": "r", "value": "northern"}])
        north.hold("case 7")
        north.retain(36_500)
        return Keys(store_of(db)).create("ida", "read", ["default"])[1]


def everything(url, tmp_path):
    with opened(url) as db, opened(url, "north") as north:
        for each in (db, north):
            each.export(tmp_path / f"{len(list(tmp_path.glob('*.jsonl')))}.jsonl")
        exports = [path.read_text() for path in sorted(tmp_path.glob("*.jsonl"))[-2:]]
        return exports, north.policy().to_json(), db.resolve("e1", "r", as_of=2020).to_json()


def copied(source, target, **environment):
    result = CliRunner().invoke(group, ["copy", source, target, "--json"], env=environment)
    return json.loads(result.stdout) | {"status": result.exit_code}


def test_a_store_goes_there_and_back_with_all_that_it_holds(lasting_url, tmp_path):
    first, last = str(tmp_path / "first.db"), str(tmp_path / "last.db")
    secret = fill(first)
    there, back = copied(first, lasting_url), copied(lasting_url, last)
    assert there == back
    assert (there["status"], there["tenants"], there["turns"], there["vectors"]) == (0, 2, 5, 4)
    assert copied(first, lasting_url)["written"] == 0
    assert everything(first, tmp_path) == everything(lasting_url, tmp_path) == everything(last, tmp_path)
    recalls = []
    for url in (first, lasting_url, last):
        with opened(url) as db:
            assert db.verify().damage == []
            assert Keys(store_of(db)).check(secret)[1].name == "ida"
            assert db.process().processed == 1
            user = db.scope("u1")
            assert not user.remember(
                ["I work at Larch.", "My friend Zorvane keeps bees."], session="a", at="2022-01-01"
            ).recorded
            recalls.append([hit.text for hit in user.recall("Where do I work?").hits])
    assert recalls[0] == recalls[1] == recalls[2]


def test_a_copy_that_is_stopped_at_every_step_still_gets_there(lasting_url, tmp_path, monkeypatch):
    def interrupt(_written):
        raise KeyboardInterrupt

    fill(source := str(tmp_path / "source.db"))
    monkeypatch.setattr(tenants, "ROWS_IN_A_STEP", 5)
    monkeypatch.setattr(tenants, "TURNS_IN_A_STEP", 2)
    with opened(source) as ours, opened(lasting_url) as theirs:
        stops, done = 0, None
        while done is None and stops < 99:
            try:
                done = copy_store(store_of(ours).backend, store_of(theirs).backend, interrupt)
            except KeyboardInterrupt:
                stops += 1
        assert done.complete
        assert stops > 8
    assert everything(source, tmp_path) == everything(lasting_url, tmp_path)


def test_a_write_during_the_copy_is_reported_and_a_second_run_takes_it(lasting_url, tmp_path):
    fill(source := str(tmp_path / "source.db"))
    with opened(source) as ours, opened(lasting_url) as theirs:

        def write(_written):
            ours.scope("u1").remember("I work at Oak now.", session="d", at="2025-01-01")

        assert not copy_store(store_of(ours).backend, store_of(theirs).backend, write).complete
    assert copied(source, lasting_url)["complete"]
    assert everything(source, tmp_path) == everything(lasting_url, tmp_path)


def test_an_erasure_in_a_tenant_that_is_copied_already_is_reported(lasting_url, tmp_path):
    fill(source := str(tmp_path / "source.db"))
    with opened(source) as ours, opened(lasting_url, "north") as theirs:

        def erase(_written):
            if list(theirs.log()):
                ours.erase(entity="e3")

        assert not copy_store(store_of(ours).backend, store_of(theirs).backend, erase).complete


@pytest.mark.parametrize("change", ["written before", "written after", "source erased"])
def test_a_target_that_holds_anything_else_is_refused_and_left_alone(tmp_path, change):
    source, target = str(tmp_path / "source.db"), str(tmp_path / "target.db")
    stranger = [{"entity": "x", "relation": "r", "value": "y"}]
    with opened(target, "north") as theirs, opened(source) as ours:
        if change == "written before":
            theirs.add(stranger)
        fill(source)
        if change != "written before":
            copied(source, target)
            theirs.add(stranger) if change == "written after" else ours.erase(entity="e3")
    before = everything(target, tmp_path)
    assert copied(source, target)["error"]["code"] == "target_differs"
    assert everything(target, tmp_path) == before


def test_the_key_is_for_the_files_alone(postgres, tmp_path):
    first, last, server = tmp_path / "first.db", tmp_path / "last.db", postgres.url()
    with hitherto.open(first, key="secret") as db:
        db.add([{"entity": "zorvane", "relation": "r", "value": "y"}])
    for source, target in ((first, server), (server, last)):
        assert copied(str(source), str(target), HITHERTO_KEY="secret")["rows"] == 1
    assert b"zorvane" not in last.read_bytes()
