"""Admission and keys at their edges. tests/store/test_admission.py has what a write makes of a refusal."""

from datetime import UTC, date, datetime
from enum import StrEnum

import pytest

import hitherto
from hitherto import Assertion, Instant, limits
from hitherto.errors import InvalidInput
from hitherto.model.assertion import Unreadable
from hitherto.model.calendar import DAY, SECOND
from hitherto.model.instant import END_OF_TIME, FIRST
from hitherto.model.keys import as_text, cut, fold
from hitherto.model.row import Row
from hitherto.store.admission import Admission, as_mapping
from tests.model.entries import NOW, admitted
from tests.rows import prop

SKEW = limits.CLOCK_SKEW_SECONDS * SECOND
RULE = {"entity": "rule:near", "relation": "rule", "value": "near(X) :- berth(X)"}
RANGE = {"entity": "relation:r", "relation": "range", "value": "ship"}


def row(**fields):
    return Row(admitted(prop("e", "r", "v", 2000) | fields))


# Each: the fields, the code, and the part of the message that tells where the fault is.
REFUSALS = [
    ({"entity": None}, "missing_field", "entity is missing"),
    ({"entity": " \x00"}, "blank_field", "entity is blank"),
    ({"entity": " "}, "blank_field", "entity is blank"),
    ({"entity": "e\ud800"}, "bad_character", "entity has a lone surrogate at character 1"),
    ({"entity": "e" * (limits.ENTITY_BYTES + 1)}, "too_long", "entity ('eee"),
    ({"relation": ["r"]}, "bad_type", "relation must be text or a number, not ['r']"),
    ({"relation": "r" * (limits.RELATION_BYTES + 1)}, "too_long", "relation ('rrr"),
    ({"value": float("nan")}, "missing_field", "value is missing"),
    ({"value": "", "names": True}, "blank_field", "value is blank"),
    ({"value": "v\0"}, "bad_character", "value ('v\\x00') has a NUL"),
    ({"value": "v\ud800"}, "bad_character", "value has a lone"),
    ({"names": "false"}, "bad_type", "names must be true or false, not 'false'"),
    ({"planned": 2}, "bad_type", "planned must be true or false, not 2"),
    ({"source": " "}, "blank_field", "source is blank"),
    ({"source": ["s"]}, "bad_type", "source must be"),
    ({"evidence": "a\0"}, "bad_character", "evidence ('a"),
    ({"confidence": 1.01}, "bad_confidence", "confidence must be a number from 0 to 1, not 1.01"),
    *(({"confidence": bad}, "bad_confidence", "confidence") for bad in (-0.01, True, "1", float("nan"))),
    *(
        ({"origin": bad}, "bad_type", f"origin must be a file and a line, not {bad!r}")
        for bad in (5, {"file": "f"}, ("f", -1), ("f", 2**63), ("f", "1"), (1, 1))
    ),
    ({"origin": ("f" * (limits.ORIGIN_BYTES + 1), 1)}, "too_long", "origin ('fff"),
    ({"at": "soon"}, "bad_instant", "Can't read at ('soon')"),
    ({"at": ["2000"]}, "bad_instant", "Can't read at"),
    ({"at": Instant(END_OF_TIME), "planned": True}, "bad_instant", "at (+10000"),
    ({"at": Instant(FIRST - 1)}, "bad_instant", "at (-10000"),
    ({"at": Instant(NOW + SKEW + 1)}, "future_start", "at (2025-06-01T"),
    ({"until": "soon"}, "bad_instant", "Can't read until ('soon')"),
    ({"until": ["2001"]}, "bad_instant", "Can't read until"),
    ({"through": ["2001"]}, "bad_instant", "Can't read through"),
    ({"until": "soon", "through": 2001}, "bad_instant", "Can't read until ('soon')"),
    ({"at": "unknown", "until": -9999}, "bad_instant", "until (-9999) is no end"),
    ({"through": 10000}, "bad_instant", "through (+10000) is no end"),
    ({"until": 2003, "through": 2003}, "two_ends", "until and through"),
    ({"until": 2000}, "until_before_at", "(until 2000) is not after the start (at 2000)"),
    ({"seen": "soon"}, "bad_instant", "Can't read seen"),
    ({"seen": "1999-12-31T23:59:59.999999"}, "seen_before_at", "is before at (2000-01-01T"),
    ({"at": None, "seen": Instant(NOW - SKEW - 1)}, "seen_before_at", "seen (2025-05-31"),
    ({"seen": Instant(NOW + SKEW + 1)}, "future_seen", "seen (2025-06-01T"),
    ({"untill": 2001}, "unknown_field", "no field 'untill'. Did you mean until?"),
    ({"zzz": 1}, "unknown_field", "The fields are at, confidence, entity"),
    ({"kind": "withdraw"}, "bad_row", "the kind 'withdraw'"),
    (RANGE | {"entity": "relation:"}, "blank_field", "relation is blank"),
    (RANGE | {"value": None}, "missing_field", "value is missing"),
    (RANGE | {"value": "v" * (limits.ENTITY_BYTES + 1)}, "too_long", "value ('vvv"),
    (RANGE | {"relation": "cardinality"}, "bad_declaration", "not 'ship'"),
    (RANGE | {"until": 2090}, "bad_declaration", "has no end"),
    (RANGE | {"through": 2090}, "bad_declaration", "has no end"),
    (RULE | {"entity": "rule:"}, "bad_rule", "needs a name"),
    (RULE | {"names": True}, "bad_rule", "no edge"),
    (RULE | {"value": None}, "missing_field", "value is missing"),
    (RULE | {"value": "a\0"}, "bad_character", "The rule ("),
    (RULE | {"value": "near(X)"}, "bad_rule", "character 8"),
]


@pytest.mark.parametrize(("fields", "code", "place"), REFUSALS)
def test_a_refusal_has_its_code_and_names_the_field(fields, code, place):
    with pytest.raises(hitherto.Error) as refusal:
        row(**fields)
    assert refusal.value.code == code
    assert f" {place}" in f" {refusal.value}"


@pytest.mark.parametrize(
    "fields",
    [
        {"entity": "e" * limits.ENTITY_BYTES},
        {"entity": "é" * (limits.ENTITY_BYTES // 2)},
        {"value": " " * limits.SCALAR_BYTES},
        *({"confidence": edge} for edge in (0, 1)),
        *({"names": given, "planned": given} for given in (True, False)),
        *({"origin": {"file": "f", "line": line}} for line in (0, 2**63 - 1)),
        {"at": "-9999"},
        {"at": "2000-01-01T00:00:00Z", "until": "2000-01-01T00:00:00.000001Z"},
        {"through": "9999"},
        {"until": "2004-01-01", "through": "2003"},
        {"at": str(Instant(NOW + SKEW))},
        {"seen": str(Instant(NOW + SKEW))},
        {"at": "2030", "planned": True, "seen": "2020-05"},
        {"seen": "2000-01-01T00:00:00.000001Z"},
        {"kind": "fact"},
        *(RANGE | {"relation": "cardinality", "value": value} for value in ("one", "many", "")),
        RULE,
        RULE | {"value": ""},
        {"entity": "alps", "relation": "range", "at": "2000"},
    ],
)
def test_a_row_at_the_edge_of_what_is_allowed_is_kept_as_given(fields):
    assert row(**fields).to_json().items() >= fields.items()


def test_a_row_that_was_filed_again_can_be_added_elsewhere_as_a_fact():
    assert row(kind="refile") == row()


def test_what_is_left_out_or_blank_has_its_default():
    shown = row(evidence=" ", seen=2000)
    assert (shown.source, shown.evidence, shown.confidence, shown.origin) == ("api", None, 0, None)
    assert shown == row()
    assert Row(Admission(lambda: NOW, source="x").admit(prop("e", "r", "v"), NOW)[0]).by == ""


def test_an_undated_row_starts_at_its_stamp_and_may_have_been_seen_just_before():
    admission = Admission(lambda: NOW, source="api")
    entry, undated = admission.admit(prop("e", "r", "v"), NOW + DAY)
    assert (Row(entry).at.micros, undated) == (NOW + DAY, True)
    assert not admission.admit(prop("e", "r", "v", 2000), NOW)[1]
    assert row(at=None, seen=Instant(NOW - SKEW)) == row(at=None)


def test_only_an_undated_same_edge_has_always_held():
    starts = [
        str(row(relation=relation, names=names, at=at).at)[:7]
        for relation, names, at in [("same", 1, None), ("same", 1, 2000), ("same", 0, None), ("r", 1, None)]
    ]
    assert starts == ["unknown", "2000", "2025-06", "2025-06"]


def test_a_declaration_is_a_scalar_that_starts_at_its_stamp():
    assert row(**RANGE, names=True, planned=True, seen=2001) == row(**RANGE, at=None)


def test_a_long_write_looks_at_the_clock_again_before_it_calls_a_time_future():
    for field in ("at", "seen"):
        times = iter([NOW, NOW + DAY])
        admission = Admission(times.__next__, source="api")
        for _ in range(2):
            entry, _ = admission.admit(prop("e", "r", "v", 2000) | {field: Instant(NOW + DAY + SKEW)}, NOW)
            assert getattr(Row(entry), field).micros == NOW + DAY + SKEW


def test_equal_inputs_of_another_type_or_precision_are_not_taken_for_each_other():
    admission = Admission(lambda: NOW, source="api")
    relations = [Row(admission.admit(prop("e", given, "v"), NOW)[0]).relation for given in (1, True, 1.0)]
    assert relations == ["1", "true", "1.0"]
    for field in ("at", "until", "through"):
        for text in ("2001", "2001-01"):
            assert row(**{field: Instant.parse(text)}).to_json()[field] == text


def test_a_file_name_that_is_no_text_does_not_cost_the_row():
    assert row(origin=("a\udcff\x1f.csv", 3)).origin == ("a?.csv", 3)


def test_a_row_may_come_as_a_dict_an_assertion_or_a_row():
    for given in prop("e", "r", "v", 2000), Assertion("e", "r", "v", at=2000), row():
        assert Row(admitted(as_mapping(given))) == row()
    for given, code in [("e,r,v", "bad_row"), (Unreadable(InvalidInput("'e,r,v'", "ragged")), "ragged")]:
        with pytest.raises(hitherto.Error, match="'e,r,v'") as refusal:
            as_mapping(given)
        assert refusal.value.code == code


@pytest.mark.parametrize(
    ("key", "folded"), [(" Ada ", "Ada"), ("Zoe\u0308 ", "Zoë"), ("a\tb\x7f\x9f", "ab"), (7, "7")]
)
def test_keys_that_look_alike_are_folded_to_one(key, folded):
    assert fold(key, "entity") == row(entity=key).entity == row(value=key, names=True).value == folded


def test_what_is_no_text_has_a_plain_spelling():
    given = [
        StrEnum("Colour", ["RED"]).RED,
        True,
        False,
        date(2020, 1, 2),
        datetime(2020, 1, 2, tzinfo=UTC),
        1.5,
    ]
    spelled = ["red", "true", "false", "2020-01-02", "2020-01-02T00:00:00+00:00", "1.5"]
    assert [as_text(each, "value") for each in given] == spelled


@pytest.mark.parametrize(("text", "kept"), [("ééé", "ééé"), ("éééa", "é…"), ("abcdefg", "abc…")])
def test_a_cut_text_fits_with_its_mark_and_splits_no_character(text, kept):
    assert cut(text, 6) == kept
