"""Files that earlier code wrote must go on giving their answers."""

import gzip
import re
from contextlib import closing

import apsw
import pytest

import hitherto
from hitherto.backends.sqlite.schema import FORMAT_VERSION
from tests.lasting import sample
from tests.rows import counts, spans


@pytest.fixture(params=[f"{n + 1}-{kind}" for n in range(FORMAT_VERSION) for kind in ("plain", "encrypted")])
def stored(request, tmp_path):
    packed = (sample.FOLDER / f"format-{request.param}.gz").read_bytes()
    (tmp_path / "old.db").write_bytes(gzip.decompress(packed))
    return tmp_path / "old.db", sample.KEY if "encrypted" in request.param else None


@pytest.fixture
def old(stored):
    with sample.opened(stored[0], 6, key=stored[1]) as db:
        yield db


def test_its_facts_answer_under_both_clocks(old, stored):
    assert spans(old.history("acme", "ceo")) == [("ada", "2015", "2019-03"), ("cy", "2019-03", None)]
    assert old.resolve("acme", "ceo", as_known="2025-01-15").values == ["bo"]
    assert old.resolve("ada", "ceo", as_of=2016, direction="in").held[0].source == "registry"
    rulers = [old.resolve("rome", "ruler", as_of=day).values for day in ("-0043-03-15", "-0043-03-16")]
    assert rulers == [["caesar"], []]
    assert [(row.entity, row.evidence, row.at.unknown) for row in old.search("ca tie")] == [
        ("Zoë", "letter 4", True)
    ]
    with sample.opened(stored[0], 6, "other", stored[1]) as other:
        assert other.resolve("acme", "ceo").values == ["di"]


def test_its_conversations_are_recalled_and_go_on(old):
    user = old.scope("u1")
    hits = user.recall("What is my dog called?").hits
    assert next(hit.text for hit in hits if hit.kind == "turn") == "My dog is called Biscuit."
    assert "Leeds" in {fact.value for fact in user.facts(as_of="2024-12-25")}
    user.process()
    user.remember("I moved to Bath yesterday.", at="2025-05-01")
    assert {fact.value for fact in user.facts()} & {"Leeds", "York", "Bath", "Larch"} == {"Bath", "Larch"}
    assert [row.by for row in user.log(value="Larch")] == ["bot"]


def test_its_documents_have_their_versions(old):
    hits = [old.scope("docs").recall("port", as_of=day).hits for day in ("2024-06-01", "2025-05-01")]
    assert [[hit.text[-5:] for hit in each] for each in hits] == [["8080."], ["9090."]]


def test_it_is_sound_and_knows_its_own_rows_and_turns_again(old):
    assert old.verify().damage == []
    assert counts(old.add(sample.ROWS)) == (0, 4, 0)
    again = old.scope("u1").remember(sample.MESSAGES, session="first", at="2024-12-01T09:00+01:00")
    assert counts(again) == (0, 3, 0)


def layout(path, key=None):
    with closing(apsw.Connection(str(path))) as connection:
        connection.pragma("key", key or "")
        rows = connection.execute("SELECT name, coalesce(sql, '') FROM sqlite_schema")
        return {name: re.sub(r'[\s"]', "", sql) for name, sql in rows}


def test_once_opened_it_has_the_tables_of_a_new_store(old, stored, tmp_path):
    hitherto.open(tmp_path / "new.db").close()
    assert layout(*stored) == layout(tmp_path / "new.db"), "A change of tables needs a new format."
