import csv
import gzip
import io
import re
from collections import Counter

import pytest

import hitherto

TERMS = "subject,relation,object,start,end\nacme,ceo,ada,1960,1969\nacme,ceo,bo,1970,\n"


def load(db, text, **options):
    return db.import_file(io.StringIO(text), **options)


def counts(receipt):
    return receipt.recorded, receipt.duplicate, receipt.refused


def test_a_row_answers_with_its_file_and_line(db, tmp_path):
    path = tmp_path / "terms.csv.gz"
    path.write_bytes(gzip.compress(TERMS.encode()))
    assert counts(db.import_file(path)) == (2, 0, 0)
    (row,) = db.resolve("ada", "ceo", as_of="1969-12-31", direction="in").held
    assert (row.entity, row.source, row.origin) == ("acme", "import", (path.name, 2))
    assert db.resolve("acme", "ceo", as_of="1970").values == ["bo"]


def test_the_same_file_with_a_line_inserted_adds_only_that_line(db):
    load(db, TERMS)
    assert counts(load(db, TERMS.replace("\n", "\nacme,ceo,cy,1950,1959\n", 1))) == (1, 2, 0)


def test_a_file_with_no_start_column_is_dated_once(db, clock):
    load(db, "entity,relation,value\nada,city,Ghent\n")
    clock.advance(days=1)
    assert counts(load(db, "entity,relation,value\nada,city,Ghent\n")) == (0, 1, 0)


def test_an_import_that_stops_late_leaves_nothing(db, tmp_path):
    rows = "".join(f"e{n},r,v,25/12/2020\n" for n in range(11_000))
    with pytest.raises(hitherto.Error, match="line 11002"):
        load(db, f"entity,relation,value,at\n{rows}e,r,v,12/25/2020\n", refused=tmp_path / "refused.csv")
    assert list(db.log()) == []
    assert not list(tmp_path.glob("*refused*"))


def test_a_dry_run_counts_and_writes_nothing(db):
    assert counts(load(db, TERMS, dry_run=True)) == (2, 0, 0)
    assert list(db.log()) == []


def test_a_file_can_be_known_since_the_day_it_came(db):
    load(db, TERMS, known="2001-05-01")
    assert db.resolve("acme", "ceo", as_known="2001-04-30").values == []
    assert db.resolve("acme", "ceo", as_known="2001-05-01").values == ["bo"]


def test_a_known_column_is_read_only_under_the_replay_clock(db):
    text = "entity,relation,value,at,known\nada,city,Rome,2001,14/03/2005\nada,city,Oslo,2001,01/02/2002\n"
    assert "Columns not used: 'known'." in load(db, text, dry_run=True).notes
    load(db, text, clock="replay")
    assert db.resolve("ada", "city", as_known="2002-02-01").values == ["Oslo"]
    assert db.resolve("ada", "city").values == ["Rome"]


@pytest.mark.parametrize(
    ("text", "columns", "fixes"),
    [
        (
            "Staff\nentity;relation;value;at\n=a;r;v;soon\nb;r;v;2001\nc;r;v;2999\nd;r;x;y;2001\n",
            None,
            {"soon": "2001", "v,2999": "v,2001", "x,y": "v"},
        ),
        (
            "=a\tr\tv\t-\tsoon\nb\tr\tv\t-\t2001\nc\tr\tv\t-\t2999\nd\tr\t\t-\t2001\n",
            "entity,relation,value,-,at",
            {"soon": "2001", ",2999": ",2001", "d,r,": "d,r,v"},
        ),
        (
            '{"entity": "=a", "relation": "r", "value": "v", "at": "soon"}\n'
            '{"entity": "b", "relation": "r", "value": "v", "at": 2001}\n'
            '{"entity": "c", "relation": "r", "value": "v", "at": 2999}\n'
            '{"entity": "d", "relation": "r", "value": oops, "at": 2001}\n',
            None,
            {"soon": "2001", "2999": "2001", "oops": '"v"'},
        ),
    ],
    ids=["table", "no header", "json lines"],
)
def test_refused_rows_can_be_fixed_in_their_file_and_imported(db, tmp_path, text, columns, fixes):
    path = tmp_path / "refused"
    assert counts(load(db, text, columns=columns, refused=path)) == (1, 0, 3)
    assert counts(db.import_file(path, columns=columns)) == (0, 0, 3)
    refused = path.read_text(encoding="utf-8")
    assert ",=a" not in refused
    for wrong, right in fixes.items():
        refused = refused.replace(wrong, right)
    assert counts(load(db, refused, columns=columns)) == (3, 0, 0)
    assert {(row.entity, row.value, str(row.at)) for row in db.log()} == {
        (entity, "v", "2001") for entity in ("=a", "b", "c", "d")
    }


def test_a_row_that_is_refused_after_the_rest_is_written_as_the_file_had_it(db):
    db.declare("ceo", domain="company")
    out = io.StringIO()
    load(db, "head,relation,tail,note\nacme,ceo,ada,first\nbo,likes,,second\n", refused=out)
    rows = list(csv.reader(io.StringIO(out.getvalue())))
    assert [(row[0][:6], row[-1]) for row in rows[1:]] == [("line 2", "first"), ("line 3", "second")]


def test_refused_rows_never_replace_the_file(db, tmp_path):
    path = tmp_path / "terms.csv"
    path.write_text(TERMS)
    with pytest.raises(hitherto.Error, match="replace the file"):
        db.import_file(path, refused=path)


@pytest.mark.parametrize(
    "option",
    [{"ends": "both"}, {"date_order": "DM"}, {"separator": "::"}, {"clock": "x"}, {"century_start": 5}],
)
def test_a_wrong_option_is_refused(db, option):
    with pytest.raises(hitherto.Error) as caught:
        load(db, TERMS, **option)
    assert caught.value.code == "bad_option"


def true_reason(start, end):
    """Why a row of the public graphs can't be stored, worked out without the importer."""
    dates = [re.fullmatch(r"(-?\d+|####)-(\d\d|##)-(\d\d|##)", text) for text in (start, end)]
    if not all(date and date[2] <= "12" for date in dates):
        return "bad_instant"
    first, last = ([int(part) for part in date.groups() if "#" not in part] for date in dates)
    shared = min(len(first), len(last))
    if last[:shared] < first[:shared]:
        return "until_before_at"
    return "future_start" if first > [2025, 6, 1] else None


@pytest.mark.parametrize("name", ["yago11k.tsv", "wikidata12k.tsv"])
def test_a_public_graph_imports_once_and_each_refusal_is_true(shared, clock, name):
    path = shared / "data" / "graphs" / name
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()[1:]]
    reasons = {line: why for line, row in enumerate(rows, 2) if (why := true_reason(*row[3:]))}
    with hitherto.open(":memory:", clock=clock) as db:
        receipt = db.import_file(path)
        assert {reason.origin.line: reason.code for reason in receipt.reasons} == reasons
        kept = {tuple(row) for line, row in enumerate(rows, 2) if line not in reasons}
        stored = Counter((row.entity, row.relation, row.value) for row in db.log())
        assert stored == Counter(row[:3] for row in kept)
        assert counts(db.import_file(path)) == (0, len(rows) - len(reasons), len(reasons))
