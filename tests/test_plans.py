from datetime import date

import pytest

import hitherto
from hitherto.plans import After, At, Before, During, Event, First, Held, Last, Period, When


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: First("", "ceo"), "entity"),
        (lambda: First("acme", None), "relation"),
        (lambda: Last("acme", "ceo", direction="up"), "direction is one of out, in"),
        (lambda: When("acme", "ceo", 7), "value"),
        (lambda: When("acme", "ceo", pick="middle"), "pick is one of"),
        (lambda: At("acme", "ceo", "last spring"), "as_of"),
        (lambda: Before("acme", "ceo", 1999), "Period"),
        (lambda: After("acme", "ceo", " "), "blank"),
        (lambda: Held("acme", "ceo", ""), "value"),
        (lambda: Event("merger", relation=""), "relation"),
        (lambda: Period("2020", "2019"), "Swap them"),
        (lambda: Period("unknown"), "unknown"),
    ],
)
def test_a_bad_plan_is_refused_when_it_is_made(make, cause):
    with pytest.raises(hitherto.Error, match=cause):
        make()


def test_plans_that_ask_the_same_are_equal():
    assert Before("acme", "ceo", "ada") == Before("acme", "ceo", Held("acme", "ceo", "ada"))
    assert Before("ada", "ceo", "acme", direction="in").anchor == Held("acme", "ceo", "ada")
    assert len({At("acme", "ceo", "2016-07-01"), At("acme", "ceo", date(2016, 7, 1))}) == 1
    assert Period(2016) == Period("2016", "2016")


def test_plans_that_ask_otherwise_are_not_equal():
    assert Before("acme", "ceo", "ada") != After("acme", "ceo", "ada")
    assert At("acme", "ceo", "2016") != At("acme", "ceo", "2016-01-01")
    assert Period("2016") != Period("2016-01")


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        (At("acme", "ceo"), "acme ceo ?, now"),
        (At("ada", "ceo", 2016, direction="in"), "? ceo ada, as of 2016"),
        (When("acme", "ceo", "ada", pick="last"), "acme ceo ada, when last"),
        (Before("acme", "ceo", Event("merger")), "acme ceo ?, before merger"),
        (During("acme", "ceo", Period(2015, "2018-03")), "acme ceo ?, during 2015 through 2018-03"),
        (During("acme", "cfo", Held("acme", "ceo", "ada")), "acme cfo ?, while acme ceo ada"),
    ],
)
def test_a_plan_reads_as_words(plan, words):
    assert str(plan) == words
