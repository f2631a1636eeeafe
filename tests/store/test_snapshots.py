import io
import random

import pytest

import hitherto
from tests.rows import counts, edge, prop, spans

JAN, FEB, MAR = "2025-01-31", "2025-02-28", "2025-03-31"


def director(name, at=None, **fields):
    return edge("acme", "director", name, at, **fields)


def sync(db, effective, *rows, source="register", **options):
    return db.sync(rows, source=source, effective=effective, **options)


def changes(receipt):
    return receipt.added, receipt.corrected, receipt.ended, receipt.withdrawn


def terms(db, relation="director", **when):
    return sorted(spans(db.history("acme", relation, **when)))


def test_a_new_row_starts_at_its_own_date_else_at_the_snapshots(db):
    receipt = sync(db, JAN, director("ada", "2015"), director("bo"), director("bo"))
    assert terms(db) == [("ada", "2015", None), ("bo", JAN, None)]
    assert (counts(receipt), changes(receipt)) == ((2, 1, 0), (2, 0, 0, 0))


def test_a_vanished_row_ends_and_the_past_is_as_it_was_known(db):
    first = sync(db, JAN, director("ada", "2015"), director("bo"))
    second = sync(db, FEB, director("bo"))
    assert changes(second) == (0, 0, 1, 0)
    assert terms(db) == [("ada", "2015", FEB), ("bo", JAN, None)]
    assert terms(db, as_known=first.known) == [("ada", "2015", None), ("bo", JAN, None)]
    assert [row.known for row in db.log()] == [first.known, first.known, second.known]


def test_withdrawing_takes_back_every_version_and_a_return_undoes_it(db):
    for date, end in ((JAN, None), (FEB, "2025-02-10")):
        sync(db, date, director("ada", "2015", until=end))
    assert changes(sync(db, FEB, missing="withdraw")) == (0, 0, 0, 1)
    assert terms(db) == []
    sync(db, FEB, director("ada", "2015", until="2025-02-10"))
    assert terms(db) == [("ada", "2015", "2025-02-10")]


def test_withdrawing_keeps_the_terms_that_earlier_snapshots_ended(db):
    sync(db, JAN, director("ada"))
    sync(db, FEB)
    assert changes(sync(db, MAR, missing="withdraw")) == (0, 0, 0, 0)


@pytest.mark.parametrize("at", ["2015", None])
def test_a_changed_end_is_a_correction(db, at):
    sync(db, JAN, director("ada", at))
    assert changes(sync(db, FEB, director("ada", at, through="2025-02-09"))) == (0, 1, 0, 0)
    assert terms(db) == [("ada", at or JAN, "2025-02-10")]
    assert changes(sync(db, MAR)) == (0, 0, 0, 0)


def test_a_corrected_start_replaces_the_old_row(db):
    sync(db, JAN, director("ada", "2015"))
    [change] = sync(db, FEB, director("ada", "2016")).changes
    assert (change.kind, str(change.was.at), str(change.row.at)) == ("corrected", "2015", "2016")
    assert terms(db) == [("ada", "2016", None)]


def test_a_start_since_the_last_snapshot_is_a_reappointment(db):
    sync(db, JAN, director("ada", "2015"))
    assert changes(sync(db, FEB, director("ada", "2025-02-10"))) == (1, 0, 1, 0)
    assert [row.until and str(row.until) for row in db.resolve("acme", "director", as_of="2016").held] == [
        "2025-02-10"
    ]


def test_a_resignation_and_a_reappointment_are_two_terms(db):
    sync(db, JAN, director("ada", "2015"))
    sync(db, FEB, director("ada", "2015", until="2025-01-05"), director("ada", "2025-01-20"))
    assert terms(db) == [("ada", "2015", "2025-01-05"), ("ada", "2025-01-20", None)]


def test_a_value_that_goes_from_a_to_b_and_back_has_three_terms(db):
    for date, status in ((JAN, "a"), (FEB, "b"), (MAR, "a")):
        sync(db, date, prop("acme", "status", status))
    assert terms(db, "status") == [("a", JAN, FEB), ("a", MAR, None), ("b", FEB, MAR)]


def test_a_dated_value_that_returns_is_not_hidden_by_the_one_between(db):
    for date, status, at in ((JAN, "a", "2015"), (FEB, "b", "2020"), (MAR, "a", "2015")):
        sync(db, date, prop("acme", "status", status, at))
    assert terms(db, "status") == [("a", "2015", None)]


def test_an_appointment_in_the_future_is_planned_and_withdrawn_if_it_is_called_off(db):
    receipt = sync(db, JAN, director("ada", "2026-01-01"))
    assert receipt.changes[0].row.planned and "planned: 1" in receipt.notes[0]
    assert changes(sync(db, FEB)) == (0, 0, 0, 1)
    assert terms(db) == []


def test_what_another_source_also_says_goes_on_holding(db):
    sync(db, JAN, director("ada", "2015"), source="gazette")
    sync(db, JAN, director("ada", "2015"))
    sync(db, FEB)
    assert [row.source for row in db.resolve("acme", "director").held] == ["gazette"]
    sync(db, MAR, source="gazette")
    assert terms(db) == [("ada", "2015", MAR)]


@pytest.mark.parametrize(
    ("bad", "left"),
    [
        (director("ada", "soon"), ["ada"]),
        (director("ada", source="gazette"), ["ada"]),
        (edge("", "director", "ada"), ["ada"]),
        (director(None), ["ada", "bo"]),
        ("no row", ["ada", "bo"]),
        (edge("zenith", "director", "ada", "soon"), []),
    ],
)
def test_a_refused_row_never_counts_as_vanished(db, bad, left):
    sync(db, JAN, director("ada"), director("bo"))
    receipt = sync(db, FEB, bad)
    assert (receipt.refused, sorted(db.resolve("acme", "director").values)) == (1, left)
    assert (f"one of them: {len(left)}." in "".join(receipt.notes)) == bool(left)


def test_a_refused_new_value_keeps_the_old_one(db):
    sync(db, JAN, prop("acme", "status", "a"))
    sync(db, FEB, prop("acme", "status", "b", "soon"))
    assert db.resolve("acme", "status").values == ["a"]


def test_a_range_binds_a_snapshot_and_its_own_types_count(db):
    db.declare("director", range="person")
    receipt = sync(db, JAN, director("zoe"), director("acme"), prop("zoe", "type", "person"))
    assert (counts(receipt), receipt.reasons[0].index) == ((2, 0, 1), 1)
    assert db.resolve("acme", "director").values == ["zoe"]


def test_a_large_share_vanishes_only_when_allowed(db):
    rows = [director(f"p{n}") for n in range(40)]
    known = sync(db, JAN, *rows).known
    assert sync(db, FEB, *rows[:30], dry_run=True).notes == []
    assert "--allow-vanishing" in sync(db, FEB, *rows[:29], dry_run=True).notes[0]
    with pytest.raises(hitherto.Error, match=r"11 of the 40 .* --allow-vanishing"):
        sync(db, FEB, *rows[:29], director("new"))
    assert db.log().as_known == known
    assert sync(db, FEB, *rows[:29], allow_vanishing=True).ended == 11


def test_an_empty_snapshot_ends_several_rows_only_when_allowed(db):
    sync(db, JAN, director("ada"), director("bo"))
    with pytest.raises(hitherto.Error, match=r"2 of the 2 .* --allow-vanishing"):
        sync(db, FEB)
    assert sync(db, FEB, allow_vanishing=True).ended == 2
    sync(db, MAR, director("cy"))
    assert sync(db, "2025-04-30").ended == 1


def test_values_that_all_change_have_not_vanished(db):
    for date in (JAN, FEB):
        receipt = sync(db, date, *(prop(f"item {n}", "priced", date) for n in range(20)))
    assert changes(receipt) == (20, 0, 20, 0)


def test_old_snapshots_are_known_when_they_came(db):
    sync(db, JAN, director("ada"), known="2025-02-03")
    sync(db, None, known="2025-03-03")
    assert terms(db, as_known="2025-03-02") == [("ada", JAN, None)]
    assert terms(db, as_known="2025-03-03") == [("ada", JAN, "2025-03-03")]


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"effective": JAN}, "snapshot_out_of_order"),
        ({"effective": "2030"}, "effective_in_future"),
        ({"effective": "unknown"}, "bad_instant"),
        ({"missing": "drop"}, "bad_option"),
        ({"source": " "}, "bad_option"),
    ],
)
def test_a_snapshot_that_cannot_be_placed_is_refused(db, options, code):
    sync(db, JAN, director("ada"))
    sync(db, FEB)
    with pytest.raises(hitherto.Error) as error:
        db.sync([director("ada")], **{"source": "register", **options})
    assert error.value.code == code


def test_snapshots_go_on_in_a_copy_of_the_store(db, clock):
    sync(db, "2025-01", director("ada", "unknown"), director("bo"), director("cy", "2026"))
    rows = director("ada", "unknown"), director("cy", "2026"), director("di", "2015")
    sync(db, FEB, *rows)
    db.export(dump := io.StringIO())
    with hitherto.open(":memory:", clock=clock) as copy:
        assert counts(copy.import_file(io.StringIO(dump.getvalue()))) == (5, 0, 0)
        assert changes(sync(copy, MAR, *rows)) == (0, 0, 0, 0)


def day(number):
    return f"2024-{number // 28 + 1:02}-{number % 28 + 1:02}"


# Whether each is an edge, and whether it is one-valued.
RELATIONS = [("director", True, False), ("status", False, True), ("ceo", True, True), ("tag", False, False)]


def random_snapshot(chance, today):
    """Rows, and the values that they give each pair today."""
    rows, holding = [], {}
    for entity in ("acme", "zenith"):
        for relation, is_edge, is_single in RELATIONS:
            values = holding[entity, relation] = set()
            for value in chance.choices("abc", k=chance.choice([0, 1, 1, 1] if is_single else [0, 1, 2, 4])):
                at = chance.choice([None, None, 3, 9, today - 2, today, today + 5])
                until = chance.choice([None, None, None, 12, today - 1, today, today + 9])
                if None not in (at, until) and until <= at:
                    until = None
                rows.append(
                    prop(entity, relation, value, at and day(at), until=until and day(until), names=is_edge)
                )
                if (at or 0) <= today < (until or 999):
                    values.add(value)
    return rows, holding


@pytest.mark.parametrize("seed", range(6))
def test_as_known_after_each_snapshot_its_date_has_exactly_its_rows(db, seed):
    chance = random.Random(seed)
    db.declare("ceo", cardinality="one")
    db.declare("tag", cardinality="many")
    db.add(
        [
            edge("acme", "director", "z", "2020", source="gazette"),
            prop("other", "status", "z", source="gazette"),
        ]
    )
    others = [row.id for row in db.log()]
    today, expected = 20, []
    for _ in range(20):
        today += chance.choice([0, 1, 5, 9])
        rows, holding = random_snapshot(chance, today)
        holding["acme", "director"].add("z")
        options = {"missing": chance.choice(["end", "end", "withdraw"]), "allow_vanishing": True}
        planned = sync(db, day(today), *rows, dry_run=True, **options)
        receipt = sync(db, day(today), *rows, **options)
        assert changes(planned) == changes(receipt) and receipt.duplicate >= 0
        chance.shuffle(rows)
        again = sync(db, day(today), *rows, **options)
        assert (counts(again), again.known) == ((0, len(rows), 0), receipt.known)
        expected.append((day(today), receipt.known, holding))
    for date, known, holding in expected:
        found = {pair: set(db.resolve(*pair, as_of=date, as_known=known).values) for pair in holding}
        assert found == holding
    assert [row.id for row in db.log() if row.source != "register"] == others
    assert db.verify().damage == []
