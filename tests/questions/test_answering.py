import pytest

import hitherto
from hitherto.plans import After, At, Before, During, Event, First, Held, Last, Period, When


def file(db, entity, relation, *terms):
    """Each term is (value, at, through)."""
    receipt = db.add(
        {"entity": entity, "relation": relation, "value": value, "names": True, "at": at, "through": through}
        for value, at, through in terms
    )
    assert receipt.recorded == len(terms)


@pytest.fixture
def jobs(db):
    def ask(plan, *terms):
        if terms:
            file(db, "mira", "job", *terms)
        return db.answer(plan)

    return ask


BY_DAY = [
    ("larch", "2015-02-01", "2019-03-14"),
    ("birch", "2019-03-15", "2019-10-31"),
    ("calico", "2019-12-02", None),
]


@pytest.mark.parametrize(
    ("plan", "values"),
    [
        (At("mira", "job"), ["calico"]),
        (At("mira", "job", "2019-03-14"), ["larch"]),
        (At("mira", "job", "2019-03-15"), ["birch"]),
        (At("mira", "job", "2019-03"), ["birch", "larch"]),
        (At("mira", "job", 2019), ["calico", "birch", "larch"]),
        (At("mira", "job", "2019-11"), []),
        (At("birch", "job", 2019, direction="in"), ["mira"]),
        (First("mira", "job"), ["larch"]),
        (Last("mira", "job"), ["calico"]),
        (When("mira", "job", "birch"), ["2019-03-15"]),
        (When("mira", "job", "birch", pick="last"), ["2019-10-31"]),
        (When("mira", "job", pick="first"), ["2015-02-01"]),
        (When("mira", "job", pick="last"), ["ongoing"]),
        (When("larch", "job", "mira", direction="in"), ["2015-02-01"]),
        (Before("mira", "job", "calico"), ["birch"]),
        (Before("mira", "job", "birch"), ["larch"]),
        (Before("mira", "job", "larch"), []),
        (After("mira", "job", "larch"), ["birch"]),
        (After("mira", "job", "birch"), ["calico"]),
        (After("mira", "job", "calico"), []),
        (Before("mira", "job", Period("2019-03-15")), ["larch"]),
        (Before("mira", "job", Period("2019-03-16")), ["birch"]),
        (After("mira", "job", Period("2019-10-30")), ["birch"]),
        (After("mira", "job", Period("2019-10-31")), ["calico"]),
        (During("mira", "job", Period("2019-10-31", "2019-12-01")), ["birch"]),
        (During("mira", "job", Period("2019-11-01", "2019-12-02")), ["calico"]),
        (During("mira", "job", "birch"), []),
    ],
    ids=str,
)
def test_plans_are_exact_to_the_day(jobs, plan, values):
    answer = jobs(plan, *BY_DAY)
    assert answer.values == values
    assert bool(answer.intervals) == bool(values)
    assert (answer.note is None) == bool(values)


def test_an_answer_carries_its_intervals_and_its_anchors(jobs):
    answer = jobs(Before("mira", "job", "calico"), *BY_DAY)
    assert [(row.value, str(row.at), str(row.through)) for row in answer.intervals] == [BY_DAY[1]]
    assert [row.value for row in answer.anchors] == ["calico"]
    assert answer.intervals[0].source == "api"


def test_of_terms_dated_by_year_the_one_that_shares_the_anchors_year_is_nearer(jobs):
    terms = [("a", 1909, 1911), ("b", 1911, 1912), ("c", 1912, 1914), ("d", 1914, 1915), ("e", 1915, 1930)]
    assert jobs(Before("mira", "job", "c"), *terms).values == ["b"]
    assert jobs(After("mira", "job", "c")).values == ["d"]


def test_all_that_held_up_to_the_anchor_are_before_it(jobs):
    terms = [("a", "2001-01-01", "2004-12-31"), ("b", "2002-01-01", "2006-06-30"), ("c", "2005-01-01", None)]
    assert jobs(Before("mira", "job", "c"), *terms).values == ["b", "a"]


def test_an_anchor_with_two_terms_runs_from_the_first_to_the_last(jobs):
    terms = [("a", 1990, 1991), ("b", 1992, 1993), ("c", 1994, 1995), ("b", 1996, 1997), ("d", 1998, 1999)]
    assert jobs(Before("mira", "job", "b"), *terms).values == ["a"]
    assert jobs(After("mira", "job", "b")).values == ["d"]
    assert jobs(During("mira", "job", "b")).values == []
    assert jobs(When("mira", "job", "b")).values == ["1992", "1996"]


def test_a_post_on_the_side_that_never_ended_is_no_predecessor_or_successor(jobs):
    assert jobs(Before("mira", "job", "calico"), *BY_DAY, ("choir", "2010-01-01", None)).values == ["birch"]
    assert jobs(After("mira", "job", "birch")).values == ["calico"]
    assert jobs(During("mira", "job", "birch")).values == ["choir"]


def test_what_still_holds_is_before_and_after_a_date(jobs):
    assert jobs(Before("mira", "job", Period(2022)), *BY_DAY).values == ["calico"]
    assert jobs(After("mira", "job", Period(2022))).values == ["calico"]


def test_facts_filed_with_no_end_are_ordered_by_their_starts(jobs):
    assert jobs(Last("mira", "job"), ("a", 1990, None), ("b", 1995, None), ("c", 2001, None)).values == ["c"]
    assert jobs(Before("mira", "job", "c")).values == ["b"]
    after = jobs(After("mira", "job", "a"))
    assert after.values == ["b"]
    assert "has not ended" in after.note


def test_an_unknown_start_is_first_and_the_answer_says_when_that_is_in_doubt(jobs):
    certain = jobs(First("mira", "job"), ("a", "unknown", 1989), ("b", 1990, 1999))
    assert (certain.values, certain.note) == (["a"], None)
    doubtful = jobs(First("mira", "job"), ("c", "unknown", 2010))
    assert doubtful.values == ["a", "c"]
    assert "'b', at 1990" in doubtful.note
    assert jobs(When("mira", "job", "a")).values == ["unknown"]


def test_terms_with_an_unknown_start_are_ordered_by_their_ends(jobs):
    terms = [("a", "unknown", 1989), ("b", 1990, 1999), ("c", 2000, 2004), ("d", "unknown", 2010)]
    assert jobs(Before("mira", "job", "b"), *terms).values == ["a"]
    assert jobs(After("mira", "job", "b")).values == ["c"]
    assert jobs(After("mira", "job", "c")).values == ["d"]
    before = jobs(Before("mira", "job", "d"))
    assert before.values == ["c"]
    assert "start is unknown" in before.note
    assert "not certain" in jobs(During("mira", "job", "b")).note


def test_years_at_the_ends_of_the_calendar_are_ordinary(jobs):
    assert jobs(First("mira", "job"), ("a", "44 BCE", 1), ("b", 1960, 1969), ("c", 1970, 9999)).values == [
        "a"
    ]
    assert jobs(After("mira", "job", "b")).values == ["c"]
    assert jobs(When("mira", "job", pick="last")).values == ["9999"]


def test_the_join_finds_who_held_one_post_while_another_was_held(db):
    file(db, "ada", "post", ("chair", 2001, 2002), ("chair", 2007, 2008))
    for name, at, through in [("bo", 1995, 2000), ("cy", 2002, 2003), ("di", 2004, 2006), ("ed", 2008, None)]:
        file(db, name, "post", ("clerk", at, through))
    answer = db.answer(During("clerk", "post", Held("ada", "post", "chair"), direction="in"))
    assert answer.values == ["cy", "ed"]
    assert [str(row.at) for row in answer.anchors] == ["2001", "2007"]


def test_nobody_is_their_own_colleague_but_may_hold_both_posts(db):
    file(db, "ada", "post", ("chair", 2001, 2005), ("clerk", 2003, 2004))
    file(db, "bo", "post", ("chair", 2004, 2009))
    assert db.answer(During("chair", "post", "ada", direction="in")).values == ["bo"]
    assert db.answer(During("clerk", "post", Held("ada", "post", "chair"), direction="in")).values == ["ada"]


def test_an_event_is_dated_by_its_own_dated_facts(db, jobs):
    file(
        db, "strike", "phase", ("talks", "2019-03-01", "2019-03-05"), ("walkout", "2019-03-20", "2019-03-22")
    )
    file(db, "archive", "covers", ("strike", 2000, 2024))
    db.add([{"entity": "strike", "relation": "note", "value": "undated"}])
    assert jobs(During("mira", "job", Event("strike")), *BY_DAY).values == ["larch", "birch"]
    assert jobs(During("mira", "job", Event("strike", value="talks"))).values == ["larch"]
    assert jobs(During("mira", "job", Event("strike", "covers"))).values == ["larch", "birch", "calico"]
    assert jobs(During("mira", "job", Event("walkout"))).values == ["birch"]


def test_a_superseded_property_ends_where_its_successor_starts(db):
    db.add(
        {"entity": "mira", "relation": "city", "value": v, "at": at}
        for v, at in [("Porto", 2019), ("Ghent", 2023)]
    )
    assert db.answer(Before("mira", "city", "Ghent")).values == ["Porto"]
    assert db.answer(After("mira", "city", "Porto")).values == ["Ghent"]
    assert db.answer(When("mira", "city", "Porto", pick="last")).values == ["2022"]


def test_names_in_a_plan_are_folded_like_keys(jobs):
    assert jobs(After(" mira", "job ", "cafe\u0301 "), ("café", 2001, 2002), ("b", 2003, 2004)).values == [
        "b"
    ]


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        (First("myra", "job"), "No 'job' of 'myra'"),
        (When("mira", "job", "aspen"), "'aspen' is not among"),
        (Before("mira", "job", "2019"), "For a date, use a period"),
        (During("mira", "job", Event("flood")), "'flood' is not known"),
    ],
    ids=str,
)
def test_an_empty_answer_says_why(jobs, plan, cause):
    answer = jobs(plan, *BY_DAY)
    assert answer.values == []
    assert cause in answer.note


def test_what_is_not_a_plan_is_refused(db):
    with pytest.raises(hitherto.Error, match="not a plan"):
        db.answer("Where did Mira work?")
