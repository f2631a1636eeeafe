"""Programs, joins and proofs with no store around them."""

import random
from itertools import product

import pytest

import hitherto
from hitherto import limits
from hitherto.model.rules.goals import Prover
from hitherto.model.rules.joins import Joiner, OutOfSteps
from hitherto.model.rules.program import Program
from hitherto.model.rules.syntax import parse_rule
from tests.model.entries import admitted
from tests.naive_rules import PROGRAMS, THINGS, by_brute_force
from tests.rows import prop

MORE_PROGRAMS = [
    [['t(X, Y) :- e(X, Y), "a" != Y', 't("b", X) :- f(X, X)', "u(X, X) :- t(X, _)"]],
    [["t(X, Y) :- e(X, A), f(A, B), e(B, Y), X != Y, not f(X, B)"], ["u(X, Y) :- e(X, Y), not t(_, Y)"]],
]


def program(*texts):
    return Program({f"r{n}": admitted(prop(f"rule:r{n}", "rule", text)) for n, text in enumerate(texts)})


class Stated:
    """Finds the pairs of some facts, and keeps what it was asked."""

    def __init__(self, facts):
        self.facts, self.asked = sorted(facts), []

    def __call__(self, *goal):
        self.asked.append(goal)
        return [
            tuple(fact[1:])
            for fact in self.facts
            if all(wanted in (None, part) for wanted, part in zip(goal, fact, strict=True))
        ]


@pytest.mark.parametrize("strata", PROGRAMS + MORE_PROGRAMS)
def test_the_prover_concludes_what_trying_every_assignment_does(strata):
    rng, rules = random.Random(1), program(*(text for stratum in strata for text in stratum))
    for _ in range(8):
        stated = rng.sample(list(product("eeeffft", THINGS, THINGS)), 12)
        prover, goals = Prover(rules, Stated(stated), steps=10**6), list(product("etu", THINGS, THINGS))
        rng.shuffle(goals)
        assert {goal for goal in goals if prover.concludes(*goal)} == by_brute_force(strata, stated)[1]


def test_a_conclusion_with_one_argument_has_no_object():
    prover = Prover(program("t(X) :- e(X, _)"), Stated(["eab"]), steps=9)
    assert [prover.concludes("t", subject, "") for subject in "ab"] == [True, False]


def test_a_proof_starts_from_what_is_known_and_asks_nothing_twice():
    stated = Stated(["eab", "fbc", "ecd", "gab", "gcd"])
    prover = Prover(program("t(X, Y) :- g(A, B), f(B, Y), e(X, B)"), stated, steps=9)
    for _ in range(2):
        assert [prover.concludes("t", "a", value) for value in "cd"] == [True, False]
    assert stated.asked == [("f", None, "c"), ("e", "a", "b"), ("g", None, "b"), ("f", None, "d")]


def test_new_pairs_meet_the_condition_at_their_place_and_no_other():
    stated = Stated(["eab", "ebc", "ecd"])
    rule = parse_rule("t(X, Z) :- e(X, Y), e(Y, Z)")
    found = Joiner(stated, stated, steps=9).matches(rule, {}, (1, [("c", "d")]))
    assert [list(met) for _, met in found] == [[("b", "c"), ("c", "d")]]


def test_each_pair_that_is_looked_at_costs_a_step_and_one_proves_that_there_is_some():
    stated, rule = Stated(["eab", "eac", "fab", "fac"]), parse_rule("t(X, Y) :- e(X, Y), f(X, _)")
    assert len(list(Joiner(stated, stated, steps=4).matches(rule, {}))) == 2
    with pytest.raises(OutOfSteps):
        list(Joiner(stated, stated, steps=3).matches(rule, {}))


def test_a_stratum_is_a_whole_recursion_and_comes_after_all_that_it_uses():
    uses = ["da", "dx", "ab", "ac", "ae", "ba", "ca", "ea", "bp", "cq", "py", "qz"]
    rules = program(*(f"{head}(X) :- {used}(X)" for head, used in uses))
    assert sorted(map(sorted, rules.strata[:2])) == [["p"], ["q"]]
    assert rules.strata[2:] == [set("abce"), {"d"}]
    assert (rules.needed_for("a"), rules.needed_for("pq")) == (set("abcepqyz"), set("pqyz"))


@pytest.mark.parametrize(
    ("last", "code", "cause"),
    [
        ("u(X) :- t(X)", "rule_arity", "'r1' gives 't' another number"),
        ("e(X, Y) :- f(X, Y), not t(X, Y)", "negation_in_recursion", "'r1' negates 't'"),
    ],
)
def test_rules_with_no_meaning_together_are_refused_by_name(last, code, cause):
    with pytest.raises(hitherto.Error, match=cause) as refusal:
        program("t(X, Y) :- e(X, Y)", last)
    assert refusal.value.code == code


def test_a_program_may_have_as_many_rules_as_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "RULES", 2)
    assert len(program(*["t(X) :- e(X)"] * 2).rules_for["t"]) == 2
    with pytest.raises(hitherto.Error, match="at most 2 rules") as refusal:
        program(*["t(X) :- e(X)"] * 3)
    assert refusal.value.code == "too_many_rules"


@pytest.mark.parametrize(
    ("conditions", "met"),
    [("e(X, X)", ["bb"]), ("e(X, Y), not e(Y, X)", ["ab"]), ("e(X, X), e(Y, X), X = Y", ["bb"])],
)
def test_a_repeated_variable_a_negation_and_a_test_each_narrow_a_join(conditions, met):
    stated = Stated(["eab", "ebb"])
    found = Joiner(stated, stated, steps=9).matches(parse_rule(f"t(X) :- {conditions}"), {})
    assert ["".join(pairs[-1]) for _, pairs in found] == met
