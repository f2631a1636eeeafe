import csv
import io
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hitherto
from hitherto.formats.formula_guard import guard, unguard

YEARS = ["unknown", "2001", "2002-06", "2003-06-15"]
PAIRS = [(entity, relation) for entity in "ab" for relation in ("city", "knows", "ceo")]


def exported(db, **options):
    out = io.StringIO()
    db.export(out, **options)
    return out.getvalue()


def tangle(db, clock, seed):
    """Writes with corrections, ties, retractions, withdrawals and declarations. Returns their stamps."""
    pick = random.Random(seed).choice
    stamps = []
    for _ in range(25):
        clock.advance(hours=1)
        entity, relation = pick(PAIRS)
        values = [pick(["x", "y", "z", ""]) for _ in range(pick([1, 1, 2]))]
        at, end = pick(YEARS), pick([{}, {}, {"until": "2004"}, {"through": "2005"}])
        receipt = db.add(
            {"entity": entity, "relation": relation, "value": value, "at": at}
            | ({"names": relation != "city", "confidence": pick([0, 0.5]), **end} if value else {})
            for value in values
        )
        stamps.append(receipt.known)
        act = pick(["withdraw", "declare", None, None, None])
        if act == "withdraw" and receipt.recorded:
            stamps.append(db.withdraw(receipt.ids[0]).known)
        elif act == "declare":
            stamps.append(db.declare("ceo", cardinality=pick(["one", "many"])).known)
    return stamps


def answers(db, as_known=None):
    return [
        sorted(db.resolve(*pair, as_of=str(year), as_known=as_known).values)
        for pair in PAIRS
        for year in range(2000, 2008)
    ]


@pytest.mark.parametrize("seed", range(5))
def test_json_lines_into_an_empty_store_keep_every_answer(db, clock, seed):
    stamps = tangle(db, clock, seed)
    with hitherto.open(":memory:", clock=clock) as copy:
        assert copy.import_file(io.StringIO(exported(db))).refused == 0
        assert exported(copy) == exported(db)
        assert [answers(copy, stamp) for stamp in stamps] == [answers(db, stamp) for stamp in stamps]
        assert copy.import_file(io.StringIO(exported(db))).recorded == 0


@pytest.mark.parametrize("seed", range(40))
def test_csv_into_an_empty_store_keeps_what_holds(clock, seed):
    with hitherto.open(":memory:", clock=clock) as db, hitherto.open(":memory:", clock=clock) as copy:
        tangle(db, clock, seed)
        assert copy.import_file(io.StringIO(exported(db, format="csv"))).refused == 0
        assert answers(copy) == answers(db)


@pytest.mark.parametrize("name", ["out.csv", "out.CSV.gz", "out.jsonl", "out.jsonl.gz"])
def test_awkward_text_and_times_come_back_with_the_same_ids(db, clock, tmp_path, name):
    values = [
        "=1+1",
        "'=1+1",
        "'tis",
        "-5",
        "@a",
        " padded ",
        "\tx",
        " ",
        'a,"b"\r\nc',
        "NULL",
        "é\u2028\x1b",
    ]
    times = [
        {"at": "-0405", "through": "-0043-03-15"},
        {"at": "0001", "until": "+10000"},
        {"at": "unknown", "through": "9999-12-31"},
        {"at": "2001-02-03T00:00:00Z", "seen": "2002", "confidence": 1e-7, "evidence": "-p. 4"},
        {"at": "2999", "planned": True},
    ]
    ids = db.add(
        {"entity": f"+{n}", "relation": "r", "value": value, **times[n % 5]} for n, value in enumerate(values)
    ).ids
    assert db.export(tmp_path / name) == len(values)
    with hitherto.open(":memory:", clock=clock) as copy:
        copy.import_file(tmp_path / name)
        assert {row.id for row in copy.log()} == set(ids)


def test_no_cell_of_a_csv_export_is_a_formula(db):
    db.add(
        {"entity": "@a", "relation": "+r", "value": v, "at": "2001"} for v in ("=A1", "-2+3", "\t=A1", "-2")
    )
    rows = list(csv.DictReader(io.StringIO(exported(db, format="csv"))))
    assert {(row["entity"], row["relation"]) for row in rows} == {("'@a", "'+r")}
    assert {row["value"] for row in rows} == {"'=A1", "'-2+3", "'\t'=A1", "-2"}


@given(st.text("'=-1 a", max_size=4))
def test_the_formula_guard_can_be_undone(text):
    assert unguard(guard(text)) == text


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_an_export_can_stop_at_what_was_known(db, clock, form):
    first = db.add([{"entity": "ada", "relation": "city", "value": "Oslo", "at": "2001"}])
    then = exported(db, format=form)
    db.withdraw(first.ids[0])
    assert exported(db, format=form, as_known=first.known) == then != exported(db, format=form)


def test_an_empty_store_comes_back_empty(db, tmp_path):
    assert db.export(tmp_path / "out.jsonl") == 0
    assert db.import_file(tmp_path / "out.jsonl").notes == ["The file holds no rows."]


def test_an_edited_row_of_an_export_is_refused_at_its_line_there(db, clock):
    db.import_file(io.StringIO("Title\n\n\n\nentity,relation,value,at\na,r,one,2001\nb,r,two,2001\n"))
    with hitherto.open(":memory:", clock=clock) as copy:
        edited = exported(db).replace("two", "2").replace("\n", "\n\n")
        (reason,) = copy.import_file(io.StringIO(edited)).reasons
    assert (reason.code, reason.origin.line) == ("id_mismatch", 3)


def test_a_cut_export_loads_nothing(db, clock):
    tangle(db, clock, 0)
    with hitherto.open(":memory:", clock=clock) as copy:
        with pytest.raises(hitherto.Error, match="damaged"):
            copy.import_file(io.StringIO(exported(db)[:-20]))
        assert list(copy.log()) == []


def test_an_export_never_replaces_a_store(tmp_path):
    hitherto.open(tmp_path / "closed.db").close()
    with hitherto.open(tmp_path / "open.db") as db:
        db.add([{"entity": "a", "relation": "r", "value": "v"}])
        for name in ("open.db", "open.db-wal", "closed.db"):
            with pytest.raises(hitherto.Error, match="database"):
                db.export(tmp_path / name)


def test_an_export_is_not_given_the_name_of_another_format(db, tmp_path):
    with pytest.raises(hitherto.Error, match=r"\.csv or \.jsonl"):
        db.export(tmp_path / "out.xlsx")
