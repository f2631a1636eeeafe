import pytest

import hitherto
from hitherto.model.rules.syntax import ANYTHING, Atom, Variable, parse_rule, written

X, Y = Variable("X"), Variable("Y")


def test_a_rule_has_conditions_negations_and_tests():
    rule = parse_rule('near(X,Y) :- berth(X,P), berth(Y,P), X != Y, not sunk(Y), P = "pier4".')
    assert rule.head == Atom("near", X, Y, 2)
    assert [atom.predicate for atom in rule.positive] == ["berth", "berth"]
    assert rule.negative == (Atom("sunk", Y, ANYTHING, 1),)
    assert [test.equal for test in rule.tests] == [False, True]


def test_any_relation_and_any_text_can_be_quoted():
    atom = written("P108 (employer)", 'say "hi"', "C:\\é")
    assert parse_rule(f"a(X) :- b(X),\n\t{atom}").positive[1] == Atom(
        "P108 (employer)", 'say "hi"', "C:\\é", 2
    )


def test_only_a_plain_name_goes_unquoted_and_no_value_is_anything():
    assert [written("a_1", "x", ""), written("aé", "x")] == ['a_1("x", _)', '"aé"("x")']


def test_a_rule_may_have_as_many_conditions_as_the_limit():
    assert len(parse_rule("a(X) :- " + ", ".join(["b(X)"] * 32)).positive) == 32


def test_not_may_be_a_predicate():
    assert parse_rule("a(X) :- not(X), not not(X, X)").positive[0].predicate == "not"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("a(X)", 'character 5 the rule ends, where it needs ":-"'),
        ("a(X) :- ", "ends, where it needs a predicate"),
        ("a(X) :- P108(X, Y)", "has 'P108'.*in quotes"),
        ("a(X) :- b(X, Y, Z)", "one or two arguments"),
        ("a(X) :- b(X, pier4)", "constant in quotes"),
        ('a(X) :- b(X, "")', "text between the quotes"),
        ('a(X) :- b(X, "open)', "character 14"),
        ("a(X) :- b(X). c(X) :- b(X).", "needs the end of the rule"),
        ("a(X) :- not b(X)", "at least one condition"),
        ("a(X, Y) :- b(X)", "gives 'Y' a value"),
        ("a(_) :- b(X, _)", "gives '_' a value"),
        ("a(X) :- b(X), not c(X, Z)", "gives 'Z' a value"),
        ("a(X) :- b(X), X != Rome", "gives 'Rome' a value"),
        ("a(X) :- b(X), Rome = X", "gives 'Rome' a value"),
        ("a(X) :- b(X) c(X)", "needs a comma or the end"),
        ("a(X) :- ?", "character 9"),
        ("a X", r'needs "\("'),
        ("a(X) :- " + ", ".join(["b(X)", "not c(X)", "X = X"] * 11), "at most 32"),
    ],
)
def test_a_bad_rule_is_refused_with_its_cause(text, complaint):
    with pytest.raises(hitherto.Error, match=complaint) as raised:
        parse_rule(text)
    assert raised.value.code == "bad_rule"
