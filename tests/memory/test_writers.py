"""A turn keeps who wrote it, and its facts carry that, whoever causes them to be filed."""

import io
import json
from itertools import permutations

import pytest

import hitherto
from hitherto import limits
from hitherto.api.core import store_of, written_by
from hitherto.store.copying.stores import copy_store

MOVES = {
    "quillon": ("I live in Leeds.", "2021-01-10"),
    "marrowby": ("I moved to York.", "2022-01-10"),
    "tessaly": ("I don't live in York any more.", "2023-01-10"),
}


@pytest.fixture
def db(url, clock):
    with hitherto.open(url, clock=clock, embedder=False) as db:
        yield db


def tell(db, writers=MOVES, **options):
    for by in writers:
        text, at = MOVES[by]
        written_by(db, by).remember(text, session=at, at=at, **options)


def signatures(db):
    return {(fact.value, each.by) for fact in db.facts(all=True) for each in fact.evidence}


def exported(db):
    db.export(file := io.StringIO())
    return file.getvalue()


def test_a_turn_and_its_fact_show_their_writer_and_never_the_one_that_the_message_names(db):
    written_by(db, "quillon").remember({"content": "I live in Leeds.", "by": "someone else"})
    hits = {hit["kind"]: hit for hit in db.recall("where do I live").to_json()["hits"]}
    explained = db.explain("Leeds").to_json()
    shown = [hits["turn"], *hits["fact"]["fact"]["evidence"], *explained["decisions"]]
    assert [each["by"] for each in shown] == ["quillon"] * 3
    assert {(row.source, row.by) for row in db.log()} == {("user", "quillon"), ("pipeline", "")}


@pytest.mark.parametrize("identity", [{}, {"at": "2021-01-10"}, {"id": "m1"}], ids=["undated", "dated", "id"])
def test_a_retry_by_another_is_a_duplicate_and_its_facts_are_the_first_writers(db, identity):
    message = {"content": "I live in Leeds.", **identity}
    first = written_by(db, "quillon").remember(message, wait=False)
    again = written_by(db, "marrowby").remember(message)
    assert (again.duplicate, again.ids, again.facts.processed) == (1, first.ids, 1)
    assert [turn.by for turn in db.turns()] == ["quillon"]
    assert signatures(db) == {("Leeds", "quillon")}


def test_rows_have_the_same_ids_in_whatever_order_the_writers_come(db):
    standing = set()
    for number, order in enumerate(permutations(MOVES)):
        tell(view := db.scope(str(number)), order)
        assert signatures(view) == {("Leeds", "quillon"), ("York", "marrowby")}
        standing.add(frozenset(each.row for fact in view.facts(all=True) for each in fact.evidence))
    assert len(standing) == 1


def test_whoever_works_off_the_queue_or_reads_again_signs_nothing(db):
    tell(db, wait=False)
    written_by(db, "worker").process()
    before = list(db.log())
    written_by(db, "reader").reprocess()
    assert list(db.log()) == before
    assert signatures(db) == {("Leeds", "quillon"), ("York", "marrowby")}


def test_an_export_keeps_the_writers_of_turns_that_are_read_and_of_those_that_wait(db):
    tell(db, ["quillon"])
    tell(db, ["marrowby"], wait=False)
    with hitherto.open(":memory:", embedder=False) as other:
        written_by(other, "loader").import_file(io.StringIO(exported(db)))
        other.process()
        assert list(other.turns()) == list(db.turns())
        assert signatures(other) == {("Leeds", "quillon"), ("York", "marrowby")}


def test_a_copy_and_its_backup_keep_the_writers(db, tmp_path):
    tell(db)
    with hitherto.open(tmp_path / "copy.db", embedder=False) as copied:
        copy_store(store_of(db).backend, store_of(copied).backend)
        copied.backup(tmp_path / "backup.db")
    with hitherto.open(tmp_path / "backup.db", embedder=False) as restored:
        assert [turn.by for turn in restored.turns()] == list(MOVES)
        assert signatures(restored) == signatures(db)


@pytest.mark.parametrize("by", [["quillon"], "q" * (limits.NAME_BYTES + 1)], ids=["list", "long"])
def test_an_exported_turn_whose_writer_is_no_name_is_refused(db, by):
    written_by(db, "quillon").remember({"role": "assistant", "content": "Noted."})
    line = json.dumps(json.loads(exported(db)) | {"by": by})
    receipt = db.scope("other").import_file(io.StringIO(line))
    assert receipt.refused == 1
    assert receipt.reasons[0].message.startswith("by ")


def test_masking_other_words_leaves_the_writer(db):
    written_by(db, "quillon").remember("I live in Leeds. I work at Larch.", at="2021-01-10")
    db.erase(value="Larch")
    assert [(turn.by, "Larch" in turn.text) for turn in db.turns()] == [("quillon", False)]
    assert signatures(db) == {("Leeds", "quillon")}


@pytest.mark.parametrize("kind", ["entity", "value"])
def test_erasing_a_writers_name_masks_it_everywhere_and_keeps_what_they_wrote(db, kind):
    tell(db, ["marrowby"])
    written_by(db, "marrowby").put_document("a.md", "We use port 8080.")
    written_by(db, "marrowby").remember("I work at Larch.", session="waiting", at="2024", wait=False)
    db.erase(**{kind: "marrowby"})
    assert "marrowby" not in exported(db)
    assert [turn.by for turn in db.turns()] == ["█"] * 3
    db.process()
    before = list(db.log())
    db.reprocess()
    assert list(db.log()) == before
    tell(db, ["tessaly", "marrowby"])
    assert signatures(db) == {("York", "█"), ("Larch", "█")}
    assert [fact.value for fact in db.facts()] == ["Larch"]
    assert "marrowby" not in exported(db)
    assert db.verify().damage == []
