import json
import shlex

import pytest
from click.testing import CliRunner

import hitherto
from hitherto.cli import group

FACTS = [
    ("Mira", "job", "Larch", "2015-02-01", "2019-03-14"),
    ("Mira", "job", "Birch", "2019-03-15", None),
    ("Ode", "job", "Larch", "2018-01-01", "2020-12-31"),
    ("Ode", "home", "Ghent", "2016-01-01", "2016-12-31"),
    ("Mira", "home", "Porto", "2020-01-01", None),
    ("Strike", "hit", "Larch", "2019-06-01", "2019-06-09"),
]


@pytest.fixture
def answer(lasting_url):
    with hitherto.open(lasting_url) as db:
        fields = ("entity", "relation", "value", "at", "through")
        db.add(dict(zip(fields, fact, strict=True), names=True, evidence="the register") for fact in FACTS)
    return lambda words: CliRunner().invoke(group, ["answer", *shlex.split(words), "--db", lasting_url])


@pytest.mark.parametrize(
    ("words", "values"),
    [
        ("at Mira job", ["Birch"]),
        ("at Larch job --in --as-of 2018", ["Ode", "Mira"]),
        ("when Mira job Larch", ["2015-02-01"]),
        ("when Mira job Larch --pick last", ["2019-03-14"]),
        ("first Mira job", ["Larch"]),
        ("last Larch job --in", ["Ode"]),
        ("before Mira job Birch", ["Larch"]),
        ("after Larch job Mira --in", ["Ode"]),
        ("during Larch job --in --event Strike", ["Ode"]),
        ("during Mira job --start 2019-03-01 --through 2019-03-15", ["Larch", "Birch"]),
        ("during Mira job Porto --anchor-relation home", ["Birch"]),
        ("during Larch job Ghent --in --anchor-entity Ode --anchor-relation home", ["Mira"]),
        ("first Mira job --as-known 2020", []),
    ],
)
def test_every_plan_can_be_asked(answer, words, values):
    reply = json.loads(answer(f"{words} --json").stdout)
    assert reply["values"] == values
    assert bool(reply["intervals"]) == bool(values)


def test_people_see_the_answer_its_support_and_the_anchor(answer):
    output = answer("before Mira job Birch").output
    assert "Answer: Larch" in output
    assert all(part in output for part in ("2015-02-01 to 2019-03-14", "the register", "from 2019-03-15"))


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("first Mirra job", "Did you mean 'Mira'"),
        ("first Larch job", "add --in"),
        ("before Mira job Birchh", "Did you mean 'Birch'"),
        ("when Mira job Larchh", "Did you mean 'Larch'"),
        ("during Mira job --event Stryke", "Did you mean 'Strike'"),
    ],
)
def test_an_empty_answer_says_what_may_have_been_meant(answer, words, hint):
    assert hint in answer(words).output


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("before Mira job", "anchor is missing"),
        ("first Mira job Larch", "first takes no VALUE"),
        ("at Mira job 2019", "use --as-of"),
        ("before Mira job Larch --pick last", "takes no --pick"),
        ("during Mira job --event Strike --start 2019", "takes no --event"),
        ("during Mira job Larch --through 2019", "takes no --through"),
        ("during Mira job --start 2020 --through 2019", "Swap them"),
    ],
)
def test_no_argument_is_ignored(answer, words, cause):
    result = answer(words)
    assert result.exit_code != 0
    assert cause in result.stderr
