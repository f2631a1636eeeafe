"""What a row shows of its entry."""

import struct
from hashlib import blake2b

import pytest

from hitherto import Instant
from hitherto.model import entry as e
from hitherto.model.assertion import Origin
from hitherto.model.row import Bounds, Interval, Row, ends_inclusively
from tests.model.entries import admitted
from tests.rows import edge, prop

FULL = edge(
    "acme", "ceo", "ada", "2015-03", through=2018, seen="2019-02-01", planned=True,
    source="reg\x1fistry", evidence="p. 4", confidence=0.25, origin=("board.csv", 7),
)  # fmt: skip


def row(**fields):
    return Row(admitted(prop("e", "r", "v", 2000) | fields))


def test_every_field_is_shown_and_all_that_is_asserted_is_in_the_id():
    numbers = struct.pack(">Bqqqd", 3, *(Instant.parse(t).micros for t in ("2015-03", 2019, "2019-02")), 0.25)
    id_ = blake2b(numbers + b"acme\0ceo\0ada\0reg\x1fistry\0bo\0p. 4", digest_size=16).hexdigest()
    shown = Row(admitted(FULL, by="bo"))
    assert shown.to_json() == FULL | {
        "kind": "fact",
        "id": id_,
        "until": "2019-01-01",
        "through": "2018",
        "by": "bo",
        "known": "2025-06-01T00:00:00Z",
        "origin": {"file": "board.csv", "line": 7},
    }
    assert (shown.origin, str(shown.origin)) == (Origin("board.csv", 7), "board.csv:7")
    assert (shown.source, shown.by, shown.kind) == ("reg\x1fistry", "bo", "fact")
    assert (ends_inclusively(shown), ends_inclusively(row(until=2019))) == (True, False)
    assert e.is_id(id_)
    assert not any(map(e.is_id, [id_[1:], id_.upper(), None]))


@pytest.mark.parametrize(
    ("end", "until", "through", "in_json", "in_repr"),
    [
        ({}, "None", "None", (None, None), ""),
        ({"until": 2010}, "2010", "2009", ("2010", None), ", until='2010'"),
        ({"until": "2010-03"}, "2010-03", "2010-02", ("2010-03", None), ", until='2010-03'"),
        ({"through": "2010-03"}, "2010-04-01", "2010-03", ("2010-04-01", "2010-03"), ", through='2010-03'"),
    ],
)
def test_an_end_can_be_read_either_way_and_is_shown_as_stated(end, until, through, in_json, in_repr):
    shown = row(**end)
    assert (str(shown.until), str(shown.through)) == (until, through)
    assert (shown.to_json()["until"], shown.to_json()["through"]) == in_json
    assert repr(shown) == f"Row('e', 'r', 'v', at='2000'{in_repr})"


@pytest.mark.parametrize("last", ["2010-03-04", "2010-03-04T05:06:07Z"])
def test_the_last_day_or_instant_reads_back(last):
    assert str(row(through=last).through) == last


def test_seen_is_the_start_unless_the_row_is_planned():
    assert (row().to_json()["seen"], row(planned=True).to_json()["seen"]) == ("2000", None)


@pytest.mark.parametrize("act", e.Act)
def test_a_note_has_the_id_and_fields_of_its_row(act):
    entry = admitted(FULL)
    note = Row(e.with_act(e.with_act(entry, e.Act.RESTORE, 1), act, 0))
    changed = {"kind": act.name.lower(), "known": "1970-01-01T00:00:00Z"}
    assert note.to_json() == Row(entry).to_json() | changed
    assert note.kind == changed["kind"]


def test_a_provenance_has_three_parts():
    assert e.is_provenance(e.pack_provenance("api", "", ""))
    assert not e.is_provenance("api\x1f")


def test_rows_are_equal_by_their_fields_and_intervals_by_their_bounds_too():
    entry = admitted(prop("e", "r", "v", 2000))
    whole, cut = (Interval(entry, Bounds(Instant.parse(2000), end)) for end in (None, Instant.parse(2005)))
    assert (row() == row(), row() == row(value="w"), row() == entry) == (True, False, False)
    assert (whole == Interval(entry), whole == cut, cut.row == row()) == (True, False, True)
    assert hash(row()) == hash(row()) != hash(row(value="w"))


def test_an_interval_shows_its_effective_bounds_and_its_conflicts():
    entry, rival = (admitted(prop("e", "r", value, 2000, through=2009)) for value in "vw")
    cut = Interval(entry, Bounds(Instant.parse(2001), Instant.parse(2005), (rival,)))
    assert repr(cut) == "Interval('e', 'r', 'v', at='2001', until='2005')"
    assert (cut.conflicts, cut.to_json()["contested"]) == ([Row(rival)], True)
    for whole in Interval(entry), Interval(entry, Bounds(Instant.parse(2000), Instant.parse(2010))):
        assert whole.to_json() == Row(entry).to_json() | {"contested": False}
        assert whole.conflicts == []
