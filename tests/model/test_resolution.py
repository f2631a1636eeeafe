"""Resolution and timelines with no store around them, so that many more histories can be tried."""

import random
from itertools import pairwise, permutations

import pytest

from hitherto.model import resolution, timeline
from hitherto.model.calendar import micros_of
from hitherto.model.entry import AT, ENTITY, RELATION, VALUE, Act, with_act
from hitherto.model.pooling import holds
from hitherto.model.row import entry_of
from hitherto.model.schema import declared_relation, declared_value, is_declaration, subject_for
from tests.model.entries import admitted, claim_of, entries_of
from tests.naive import Claim, NaiveStore
from tests.rows import edge, prop, spans

YEARS = range(1999, 2008)


def history(rng, entities="a"):
    model, claims, scalars = NaiveStore(), [], rng.choice([0, 0.4, 0.4, 1])
    model.declare("r", declared := rng.choice([None, None, "one", "many"]))
    for _ in range(rng.randrange(1, 6)):
        act = rng.choice(["add", "add", "add", "withdraw", "restore", "correct"]) if claims else "add"
        if act != "add":
            getattr(model, act)(rng.choice(claims), **({"value": "c"} if act == "correct" else {}))
            continue
        for _ in range(rng.randrange(1, 7)):
            at, names = rng.randrange(2000, 2004), rng.random() >= scalars
            value, until = rng.choice(["a", "b", "c" if names else ""]), rng.choice([None, at + 1, at + 3])
            rest = rng.choice([0.0, 0.0, 0.5]), rng.choice(["api", "survey"])
            claims.append(Claim(rng.choice(entities), "r", value, names, at, until, *rest))
        model.add(claims)
    return model, sorted(entries_of(model), key=lambda entry: -entry[AT]), declared


def claims(entries):
    return list(map(claim_of, entries))


@pytest.mark.parametrize("seed", range(12))
def test_a_pair_and_its_timeline_agree_with_the_naive_model(seed):
    rng = random.Random(seed)
    for _ in range(8):
        model, entries, declared = history(rng)
        intervals = timeline.of_pair(entries, declared)
        for year in YEARS:
            held, conflicts = resolution.resolve(entries, declared, as_of=micros_of(year))
            assert (claims(held), claims(conflicts)) == model.resolve("a", "r", year, model.writes)
            holding = [each for each in intervals if holds(each, micros_of(year))]
            assert sorted(map(repr, map(entry_of, holding))) == sorted(map(repr, held))
            for each in holding:
                assert each.at.year != year or list(map(entry_of, each.conflicts)) == conflicts
        assert all(each.until is None or each.at < each.until for each in intervals)
        assert all((a.at, a.value) <= (b.at, b.value) for a, b in pairwise(intervals))
        assert not any(a.until == b.at and a.row == b.row for a, b in permutations(intervals, 2))


@pytest.mark.parametrize("seed", range(4))
def test_an_edge_is_inbound_exactly_when_its_subject_holds_it(seed):
    rng = random.Random(seed)
    for _ in range(6):
        model, entries, declared = history(rng, "ab")
        intervals = timeline.inbound(entries, "b", declared)
        for year in YEARS:
            edges, rivals = [], []
            for held, conflicts in (model.resolve(subject, "r", year, model.writes) for subject in "ab"):
                if pointing := [claim for claim in held if claim.names and claim.value == "b"]:
                    edges, rivals = edges + pointing, rivals + conflicts
            held, conflicts = resolution.resolve_inbound(entries, "b", declared, as_of=micros_of(year))
            assert (set(claims(held)), set(claims(conflicts))) == (set(edges), set(rivals))
            assert {entry_of(each) for each in intervals if holds(each, micros_of(year))} == set(held)


def test_the_conflicts_of_every_subject_come_with_the_inbound_edges():
    entries = [admitted(edge(subject, "r", value, 2000)) for subject in "ab" for value in "xy"]
    assert resolution.resolve_inbound(entries, "x", "one", as_of=micros_of(2001)) == (
        entries[::2],
        entries[1::2],
    )


def test_rows_that_tie_have_one_order_however_they_come():
    def row(**fields):
        return admitted(edge("a", "r", "v", "1969") | fields)

    in_order = [
        row(),
        row(seen="1970-01-01T00:00:00.000001"),
        row(evidence="A"),
        row(evidence="B"),
        row(source="survey"),
        row(until="1980"),
        row(until="1970-01-01T00:00:00.000001"),
        row(until="1970"),
        row(names=False),
        row(entity="b"),
        row(value="w"),
    ]
    for first, second in pairwise(in_order):
        assert resolution.strongest_first([second, first]) == [first, second]


def test_a_note_alone_is_no_row_and_the_later_note_decides():
    row = admitted(prop("a", "r", "v", 2000), 1)
    withdrawal, restoring = with_act(row, Act.WITHDRAW, 2), with_act(row, Act.RESTORE, 3)
    assert resolution.standing([withdrawal]) == []
    assert resolution.is_withdrawn([withdrawal, row])
    assert not resolution.is_withdrawn([restoring, withdrawal, row])
    assert resolution.standing([restoring, withdrawal, row]) == [row]


def test_a_row_that_is_filed_again_stands_once():
    row = admitted({"entity": "a", "relation": "r", "value": "v", "at": "2000-01-01T00:00"}, 1)
    again = with_act(row, Act.REFILE, 2)
    assert resolution.standing([again, row]) == [again]


def test_the_newest_rows_decide_only_a_one_valued_pair_and_only_by_whole_starts():
    def newest(make, count=resolution.NEWEST_FIRST):
        return [admitted(make("a", "r", str(n), 2020 - n // 2)) for n in range(count)]

    few = newest(edge, resolution.NEWEST_FIRST - 1)
    assert resolution.deciding(few, None) == few
    assert resolution.deciding(newest(prop), None) == newest(prop)[:-2]
    assert resolution.deciding(newest(edge), "one") == newest(edge)[:-2]
    assert resolution.deciding(newest(edge), None) is None
    assert resolution.deciding(newest(prop), "many") is None
    assert resolution.deciding([newest(prop)[0]] * resolution.NEWEST_FIRST, None) is None
    older = admitted(prop("a", "r", "old", 1990))
    assert resolution.deciding([*newest(prop)[:-1], older], None) == newest(prop)[:-1]
    assert resolution.deciding([admitted(edge("a", "r", "new", 2021)), *newest(prop)[1:]], None) is None


def test_independent_edges_hold_as_their_last_versions_state():
    rows = [edge("b", "r", "x", 2000), edge("a", "r", "y", 2000), edge("a", "r", "x", 2001)]
    entries = [*(admitted(row, 1) for row in rows), admitted(edge("a", "r", "x", 2001, until=2002), 2)]
    held = resolution.resolve_independent_edges(entries[::-1], as_of=micros_of(2002))
    assert held == entries[:2]
    assert spans(timeline.of_independent_edges(entries[::-1], [RELATION, VALUE, ENTITY])) == [
        ("x", "2000", None),
        ("y", "2000", None),
        ("x", "2001", "2002"),
    ]


def test_an_end_that_meets_the_next_start_is_shown_as_it_was_stated():
    entries = [admitted(prop("a", "r", "x", 2000, until="2002-01")), admitted(prop("a", "r", "y", 2002))]
    assert spans(timeline.of_pair(entries, None)) == [("x", "2000", "2002-01"), ("y", "2002", None)]


def test_a_declarations_subject_gives_its_relation_back():
    assert declared_relation(subject_for("relation:r")) == "relation:r"


def test_the_newest_declaration_rules_and_an_empty_one_lifts_it():
    said = [
        admitted(prop(subject_for("r"), "cardinality", value), known)
        for known, value in enumerate(["one", "many", ""], 1)
    ]
    assert [declared_value(said[:count]) for count in range(4)] == [None, "one", "many", None]


@pytest.mark.parametrize(
    ("entity", "relation", "declares"),
    [
        ("relation:r", "range", True),
        ("rule:r", "rule", True),
        ("relation:r", "rule", False),
        ("rule:r", "range", False),
        ("relation:r", "colour", False),
        ("alps", "range", False),
    ],
)
def test_a_declaration_has_both_its_prefix_and_its_relation(entity, relation, declares):
    assert is_declaration(entity, relation) == declares
