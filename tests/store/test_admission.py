import struct
from datetime import date
from decimal import Decimal
from hashlib import blake2b

import pytest

import hitherto
from hitherto import Assertion
from tests.rows import counts, edge, prop


@pytest.mark.parametrize(
    ("row", "code"),
    [
        ("acme,ceo,ada", "bad_row"),
        ({"relation": "r", "value": "v"}, "missing_field"),
        (prop("e", "r", None), "missing_field"),
        (prop("e", "r", float("nan")), "missing_field"),
        (prop("e", "r", ["v"]), "bad_type"),
        (prop("e", "r", "v", names="false"), "bad_type"),
        (prop("e", "r", "v", planned=2), "bad_type"),
        (prop("e", "r", "v", origin="here"), "bad_type"),
        (prop("e", "r", "v", untill="2030"), "unknown_field"),
        (edge("e", "r", ""), "blank_field"),
        (prop("e", "r", "v", source=" "), "blank_field"),
        (prop("e", "r", "v", source="s" * 513), "too_long"),
        (prop("é" * 257, "r", "v"), "too_long"),
        (prop("e\ud800", "r", "v"), "bad_character"),
        (prop("e", "r", "v\ud800"), "bad_character"),
        (prop("e", "r", "v", evidence="a\0b"), "bad_character"),
        (prop("e", "r", "v", "yesterday"), "bad_instant"),
        (prop("e", "r", "v", 10000, planned=True), "bad_instant"),
        (prop("e", "r", "v", 2000, until="unknown"), "bad_instant"),
        (prop("e", "r", "v", 2000, through=10000), "bad_instant"),
        (prop("e", "r", "v", 2000, until=2003, through=2003), "two_ends"),
        (prop("e", "r", "v", 1950, through=1949), "until_before_at"),
        (prop("e", "r", "v", until=2020), "until_before_at"),
        (prop("e", "r", "v", 2030), "future_start"),
        (prop("e", "r", "v", 2000, seen=1999), "seen_before_at"),
        (prop("e", "r", "v", 2030, planned=True, seen=2029), "future_seen"),
        *(
            (prop("e", "r", "v", confidence=bad), "bad_confidence")
            for bad in (float("nan"), "high", True, 1j, 2)
        ),
        (prop("relation:r", "cardinality", "several"), "bad_declaration"),
        (prop("relation:r", "domain", "ship", until=2090), "bad_declaration"),
    ],
)
def test_a_bad_row_is_refused_alone_with_its_index_and_code(db, row, code):
    receipt = db.add([prop("before", "r", "v", 2000), row, prop("after", "r", "v", 2000)])
    assert counts(receipt) == (2, 0, 1)
    assert [(reason.index, reason.code) for reason in receipt.reasons] == [(1, code)]
    assert receipt.ids == [next(iter(db.log("before"))).id, None, next(iter(db.log("after"))).id]


def test_a_misspelt_field_gets_a_suggestion(db):
    assert "Did you mean until?" in db.add([prop("e", "r", "v", untill="2030")]).reasons[0].message


def test_a_row_comes_back_with_every_field(db):
    fields = {"source": "registry", "evidence": "p. 4", "confidence": 0.25}
    receipt = db.add(
        [Assertion("acme", "ceo", "ada", names=True, at="2015-03", through=2018, seen="2019-02-01", **fields)]
    )
    [row] = db.resolve("acme", "ceo", as_of=2016).held
    assert row.to_json() == {
        "kind": "fact",
        "id": receipt.ids[0],
        "entity": "acme",
        "relation": "ceo",
        "value": "ada",
        "names": True,
        "at": "2015-03",
        "until": "2019-01-01",
        "through": "2018",
        "seen": "2019-02-01",
        "planned": False,
        "by": "",
        "known": "2025-06-01T12:00:00Z",
        "origin": None,
        **fields,
    }


def test_the_content_address_is_part_of_the_format(db):
    numbers = struct.pack(">Bqqqd", 1, 1_420_070_400_000_000, -(2**63), -(2**63), 0)
    expected = blake2b(numbers + b"acme\0ceo\0ada\0api\0\0", digest_size=16).hexdigest()
    assert db.add([edge("acme", "ceo", "ada", 2015)]).ids == [expected]


def test_other_spellings_of_a_row_are_duplicates(db):
    db.add([edge("acme", "ceo", "ada", "1960", through=1969)])
    again = [
        edge("acme", "ceo", "ada", date(1960, 1, 1), until="1970-01-01", confidence=-0.0),
        edge(" acme\n", "ceo", "ada", 1960, through="1969-12", evidence=" ", origin=("moved.csv", 7)),
    ]
    assert counts(db.add(again)) == (0, 2, 0)


def test_numbers_booleans_and_dates_are_stored_as_their_text(db):
    db.add(
        prop(7, str(n), value, 2000)
        for n, value in enumerate([42, 1.5, Decimal("1.50"), True, date(2020, 1, 2)])
    )
    assert [row.value for row in db.log(7)] == ["42", "1.5", "1.50", "true", "2020-01-02"]


def test_a_planned_row_holds_only_from_its_start(db):
    db.add([prop("ada", "office", "Leeds", 2020), prop("ada", "office", "Oslo", 2030, planned=True)])
    assert db.resolve("ada", "office").values == ["Leeds"]
    [planned] = db.resolve("ada", "office", as_of=2030).held
    assert (planned.value, planned.seen) == ("Oslo", None)


def test_a_caller_can_set_neither_author_nor_stamp(db):
    db.add([prop("e", "r", "v", 2000, by="admin", known="2001", id="00")])
    [row] = db.log()
    assert (row.by, row.known.year) == ("", 2025)


def test_rows_that_were_read_can_be_added_elsewhere(db):
    receipt = db.add([edge("acme", "ceo", "ada", 2015, through=2018)])
    assert db.scope("copy").add(db.log()).ids == receipt.ids


def test_one_row_need_not_be_in_a_list(db):
    assert db.add(prop("e", "r", "v")).recorded == 1


@pytest.mark.parametrize("rows", ["facts.csv", None])
def test_what_is_no_list_of_rows_is_an_error(db, rows):
    with pytest.raises(hitherto.Error, match="list of rows"):
        db.add(rows)
