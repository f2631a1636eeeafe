"""Rules against a model that tries every assignment of every variable, and the cases that people meet."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hitherto
from hitherto.model.rules.syntax import parse_rule
from tests.naive_rules import PROGRAMS, THINGS, by_brute_force

YEARS = range(2000, 2005)


def edge(entity, relation, value, at="2000", **more):
    return {"entity": entity, "relation": relation, "value": value, "names": True, "at": at, **more}


terms = st.lists(
    st.tuples(
        st.sampled_from("eef"),
        st.sampled_from(THINGS),
        st.sampled_from(THINGS),
        st.sampled_from(YEARS),
        st.sampled_from([None, 1, 2]),
    ),
    min_size=3,
    max_size=10,
    unique_by=lambda term: term[:4],
)


def at_year(terms, year):
    return {term[:3] for term in terms if term[3] <= year and (term[4] is None or year < term[3] + term[4])}


def load(db, strata, terms):
    for number, text in enumerate(text for stratum in strata for text in stratum):
        db.rule(str(number), text)
    return db.add(edge(s, p, o, at, until=years and at + years) for p, s, o, at, years in terms).ids


@pytest.fixture
def fresh(db):
    scopes = (db.scope(str(number)) for number in range(10_000))
    return lambda: next(scopes)


@settings(max_examples=40)
@given(st.sampled_from(PROGRAMS), terms, st.sampled_from(YEARS))
def test_conclusions_proofs_and_what_ifs_agree_with_brute_force(fresh, strata, terms, year):
    db = fresh()
    ids = load(db, strata, terms)
    stated = at_year(terms, year)
    known, _ = by_brute_force(strata, stated)
    found = db.derive(as_of=year)
    assert [step.key for step in found] == sorted(known - stated)
    for step in found:
        assert all(support.key in known for support in step.supports)
        assert step.at == max(fact.at for fact in step.facts)
        assert step.until == min((fact.until for fact in step.facts if fact.until), default=None)
    if terms[0][0] == "e":
        fewer, _ = by_brute_force(strata, at_year(terms[1:], year))
        heads = {parse_rule(text).head.predicate for stratum in strata for text in stratum}
        changed = db.derive(as_of=year, without=ids[0])
        assert {step.key for step in changed.lost} == {each for each in known - fewer if each[0] in heads}
        assert {step.key for step in changed.gained} == {each for each in fewer - known if each[0] in heads}


@settings(max_examples=25)
@given(st.sampled_from(PROGRAMS), terms, terms)
def test_a_filed_conclusion_holds_exactly_while_it_follows(fresh, strata, terms, later):
    db = fresh()
    ids = load(db, strata, terms)
    db.conclude(["t"])
    filed = {(row.entity, row.value): row.at for row in db.log(relation="t")}
    db.withdraw(ids[0])
    later = [term for term in later if term[:4] not in {old[:4] for old in terms}]
    load(db, [], later)
    for year in [*YEARS, 2010]:
        _, follows = by_brute_force(strata, at_year(terms[1:] + later, year))
        instant = hitherto.Instant.parse(year)
        expected = {pair for pair, at in filed.items() if at <= instant and ("t", *pair) in follows}
        assert {(s, o) for s in THINGS for o in db.resolve(s, "t", as_of=year).values} == expected
        inbound = {(s, o) for o in THINGS for s in db.resolve(o, "t", as_of=year, direction="in").values}
        assert inbound == expected
        assert {(s, o) for s in THINGS for o in db.during(s, "t", year).values} == expected


@pytest.fixture
def firm(db):
    db.rule("boss", "boss(X, Z) :- works_at(X, Y), ceo(Y, Z), X != Z")
    db.add(
        [
            edge("mira", "works_at", "acme", "2018", confidence=0.9),
            edge("acme", "ceo", "ada", "2015", through="2019", confidence=0.5),
            edge("acme", "ceo", "bo", "2020", confidence=0.8),
        ]
    )
    return db


def test_a_conclusion_has_its_overlap_its_decay_and_its_weakest_link(firm):
    [step] = firm.derive("boss", as_of="2019")
    assert (str(step), str(step.at), str(step.until)) == ('boss("mira", "ada")', "2018", "2020-01-01")
    assert (step.rule.entity, step.weakest.value, step.decay) == ("rule:boss", "ada", pytest.approx(0.45))


def test_a_fact_used_twice_weighs_once(db):
    db.rule("twice", "twice(X, Y) :- e(X, Y), e(X, _)")
    db.add([edge("a", "e", "b", confidence=0.5)])
    assert [step.decay for step in db.derive()] == [0.5]


def test_rules_have_a_history(firm):
    before = firm.derive().as_known
    firm.rule("boss", "")
    assert (firm.rules(), len(firm.derive())) == ([], 0)
    assert [step.object for step in firm.derive("boss", as_known=before)] == ["bo"]
    with pytest.raises(hitherto.Error, match="No rule concludes"):
        firm.derive("boss")


def test_a_superseded_value_supports_nothing(db):
    db.rule("north", 'northern(X) :- city(X, "Oslo")')
    db.add(
        {"entity": "mira", "relation": "city", "value": v, "at": at}
        for v, at in [("Oslo", 2019), ("Rome", 2022)]
    )
    [step] = db.derive(as_of=2020)
    assert (str(step), str(step.until), len(db.derive())) == ('northern("mira")', "2022", 0)


def test_a_filed_conclusion_ends_with_its_support_and_the_past_stays(firm):
    filed = firm.conclude("boss")
    assert (filed.recorded, firm.conclude("boss").recorded) == (1, 0)
    firm.end("mira", "works_at", "acme", until="2023")
    assert firm.resolve("mira", "boss").values == []
    assert firm.resolve("mira", "boss", as_known=filed.known).values == ["bo"]
    assert [(str(held.at), str(held.until)) for held in firm.history("mira", "boss")] == [("2020", "2023")]
    assert [str(held.until) for held in firm.touch("bo") if held.relation == "boss"] == ["2023"]
    assert [fact.value for fact in firm.facts() if fact.relation == "boss"] == []
    assert [fact.value for fact in firm.facts(as_of=2021) if fact.relation == "boss"] == ["bo"]
    firm.add([edge("Mira K", "same", "mira", "unknown")])
    assert [firm.resolve("Mira K", "boss", as_of=year).values for year in (2021, 2024)] == [["bo"], []]
    firm.rule("boss", "")
    assert firm.history("mira", "boss") == []


def test_filed_conclusions_do_not_prove_each_other(db):
    db.rule("both ways", "knows(X, Y) :- knows(Y, X)")
    [stated] = db.add([edge("a", "knows", "b")]).ids
    db.conclude("knows")
    assert db.resolve("b", "knows").values == ["a"]
    db.withdraw(stated)
    assert (db.resolve("b", "knows").values, len(db.derive())) == ([], 0)


def test_a_cut_derivation_says_so_and_draws_nothing_from_an_unfinished_negation(db):
    db.rule("one", "t(X, Y) :- e(X, Y)")
    db.rule("more", "t(X, Z) :- t(X, Y), e(Y, Z)")
    db.rule("apart", "apart(X, Y) :- e(X, _), e(_, Y), not t(X, Y)")
    ids = db.add(edge(str(n), "e", str(n + 1)) for n in range(10)).ids
    cut = db.derive(limit=20)
    assert (cut.cut, len(cut), {step.predicate for step in cut}) == ("limit", 20, {"t"})
    assert not db.derive("t", limit=55).truncated
    for refused in (lambda: db.derive("t", limit=20, without=ids[0]), lambda: db.conclude("t", limit=20)):
        with pytest.raises(hitherto.Error, match="hit its bound"):
            refused()


def test_lemmas_complete_the_proofs(firm):
    firm.rule("staff", "staff(Z, X) :- boss(X, Z)")
    assert [str(step) for step in firm.derive("staff").lemmas] == ['boss("mira", "bo")']


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t(X) :- works_at(X)", "one argument"),
        ('t("relation:ceo", "one") :- ceo(X)', "declaration"),
        ("t(X, V) :- works_at(X), tag(_, V)", "several values"),
    ],
)
def test_what_can_not_be_filed(firm, text, message):
    firm.add({"entity": entity, "relation": "tag", "value": entity * 2} for entity in "xy")
    firm.rule("t", text)
    with pytest.raises(hitherto.Error, match=message):
        firm.conclude("t")
    assert list(firm.log(relation="t")) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"without": "0" * 32}, "read no row"),
        ({"without": "x"}, "not a row's id"),
        ({"limit": 0}, "limit must"),
    ],
)
def test_bad_arguments_are_named(firm, arguments, message):
    with pytest.raises(hitherto.Error, match=message):
        firm.derive(**arguments)
