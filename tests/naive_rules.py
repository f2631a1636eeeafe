"""What rules conclude, found by trying every value of every variable."""

from itertools import product

from hitherto.model.rules.syntax import ANYTHING, parse_rule

THINGS = "abcd"
# Each list is one stratum, and uses only those before it under a negation.
PROGRAMS = [
    [["t(X, Y) :- e(X, Y)", "t(X, Z) :- t(X, Y), e(Y, Z)"]],
    [["t(X, Y) :- e(X, Y)", "t(X, Z) :- t(X, Y), t(Y, Z)"], ["u(X, Y) :- f(X, Y), not t(Y, X)"]],
    [["t(X, Y) :- e(X, Y)", "u(X, Z) :- t(X, Y), f(Y, Z)", "t(X, Z) :- u(X, Y), e(Y, Z)"]],
    [["t(X, Y) :- e(X, P), e(Y, P), X != Y, not f(Y)"], ['u(X, "a") :- f(X, X), not t(X, _)']],
    [["e(X, Y) :- e(Y, X)"], ["t(X, Y) :- f(X, Y), not e(X, Y)"], ['u(X, Y) :- t(X, Y), t(Y, "b")']],
]


def by_brute_force(strata, stated):
    """Every tuple that holds, and those that some rule gives."""
    known, given_by_rules = set(stated), set()

    def met(atom, values):
        subject, value = (values.get(term, term) for term in atom[1:3])
        return any(
            p == atom.predicate and subject in (ANYTHING, s) and value in (ANYTHING, o) for p, s, o in known
        )

    for stratum in strata:
        size = None
        while size != len(known):
            size = len(known)
            for rule in map(parse_rule, stratum):
                variables = sorted(set().union(*(atom.variables for atom in rule.positive)))
                for choice in product(THINGS, repeat=len(variables)):
                    values = dict(zip(variables, choice, strict=True))
                    if (
                        all(met(atom, values) for atom in rule.positive)
                        and not any(met(atom, values) for atom in rule.negative)
                        and all((values.get(a, a) == values.get(b, b)) == equal for a, b, equal in rule.tests)
                    ):
                        found = (rule.head.predicate, *(values.get(term, term) for term in rule.head[1:3]))
                        known.add(found)
                        given_by_rules.add(found)
    return known, given_by_rules
