"""What may and may not displace a fact, whichever conversation arrives first."""

from itertools import permutations

import pytest

import hitherto

HOME, JOB = "I live in Graz.", "I work at Larch."
MOVING, STARTING = "I'm moving to Porto in June.", "I'm starting at Birch in June."


def held(*turns, slots):
    """The current facts after turns that are a month apart. A turn is its text, or a speaker and a text."""
    outcomes = []
    for order in permutations(enumerate(turns, 1)):
        with hitherto.open(":memory:", embedder=False) as db:
            for month, turn in order:
                name, text = turn if isinstance(turn, tuple) else (None, turn)
                message = {"role": "user", "content": text} | ({"name": name} if name else {})
                db.remember([message], session=f"s{month}", at=f"2021-{month:02}-10")
            outcomes.append(sorted((f.relation, f.value, f.status, f.at) for f in db.facts(all=True)))
            current = sorted(fact.value for fact in db.facts() if fact.relation in slots.split())
    assert all(outcome == outcomes[0] for outcome in outcomes)
    return current


@pytest.mark.parametrize(
    "aside",
    [
        "I'm knackered.",
        "I'm so scatty.",
        "hey i'm peckish",
        "We moved to Kubernetes.",
        "We moved to Python 3.",
        "We moved to Vexdb as our database.",
        "I'm at Halvorsen now.",
        "Work was slow. I'm at Aldi now.",
        "I joined Reddit last week.",
        "Back in 2005 I started at Rowan Bank.",
        "I moved to Oslo in 2005 for university, and left in 2009.",
    ],
)
def test_an_everyday_sentence_leaves_name_home_and_job_alone(aside):
    found = held(f"My name is Ines. {HOME} {JOB}", aside, slots="name home employer")
    assert found == ["Graz", "Ines", "Larch"]


@pytest.mark.parametrize(
    ("news", "value"),
    [
        ("I left Larch. I'm at Birch now.", "Birch"),
        ("I joined Reddit as a designer.", "Reddit"),
        ("I've worked at Birch since 2005.", "Birch"),
        ("I joined Birch last year.", "Birch"),
    ],
)
def test_news_of_a_job_still_displaces_the_last(news, value):
    assert held(JOB, news, slots="employer") == [value]


def test_a_start_and_its_end_in_one_sentence_are_a_past_spell():
    assert held("I moved to Oslo in 2005, and left in 2009.", slots="home") == []


@pytest.mark.parametrize("word", ["Ann lives in Porto.", "Ann likes jazz. She lives in Porto."])
def test_one_speaker_never_overrides_another(word):
    assert held(("Ann", HOME), ("Bo", word), ("Bo", "Ann is vegan."), slots="home not:eats") == ["Graz"]
    assert held(("Bo", word), slots="home") == ["Porto"]


@pytest.mark.parametrize(
    "news",
    [
        "The move to Porto fell through.",
        "The move fell through.",
        "Our move to Porto is off.",
        "We called off the move to Porto.",
        "We decided not to move to Porto.",
        "I decided to stay in Graz.",
        "We're staying in Graz after all.",
    ],
)
def test_a_move_that_is_called_off_never_happens(news):
    assert held(HOME, MOVING, news, slots="home not:home plan:not:home") == ["Graz"]


@pytest.mark.parametrize(
    "news",
    ["I turned down Birch.", "I declined the offer from Birch.", "I decided to stay at Larch."],
)
def test_a_job_that_is_called_off_never_starts(news):
    assert held(JOB, STARTING, news, slots="employer not:employer plan:not:employer") == ["Larch"]


@pytest.mark.parametrize(
    "news",
    ["The move to Oslo fell through.", "I decided to stay in Rome.", "I decided to stay in Graz tonight."],
)
def test_other_news_leaves_a_plan_standing(news):
    assert held(HOME, MOVING, news, slots="home") == ["Porto"]


def test_eating_what_a_diet_rules_out_ends_the_diet_but_no_allergy():
    slots = "diet not:diet allergy eats"
    assert held("I'm vegetarian.", "I eat meat again.", slots=slots) == ["meat"]
    assert held("I eat meat.", "I'm vegetarian.", slots=slots) == ["vegetarian"]
    assert held("I'm allergic to eggs.", "I eat eggs.", slots="allergy") == ["eggs"]


def test_a_name_that_ends_in_a_role_is_an_employer_to_quit():
    assert held("I work at Rowan Brothers.", "I quit Rowan Brothers last Friday.", slots="employer") == []


@pytest.mark.parametrize(
    ("job", "left"),
    [
        ("I got a job at Larch as an educator.", []),
        ("I teach chemistry at Larch High.", []),
        ("I'm a nurse at Larch.", ["nurse"]),
    ],
)
def test_a_post_ends_with_its_job_and_a_profession_does_not(job, left):
    assert held(job, "I joined Birch.", slots="occupation teaches") == left


@pytest.mark.parametrize(
    ("texts", "without"),
    [
        (["I'm vegetarian."], []),
        (["I love jazz.", "I hate jazz now."], [("likes", "jazz")]),
        (["I eat meat.", "I'm vegan."], [("eats", "meat")]),
    ],
)
def test_a_withdrawn_fact_takes_its_effects_along_until_it_is_restored(db, texts, without):
    def current(**when):
        return sorted((fact.relation, fact.value) for fact in db.facts(**when))

    for year, text in enumerate(texts, 2020):
        known = db.remember(text, session=str(year), at=f"{year}-01-01").known
    before = current()
    [row] = [fact.id for fact in db.facts() if fact.slot in ("diet", "dislikes")]
    db.withdraw(row)
    assert (current(), current(as_known=known)) == (without, before)
    db.restore(row)
    assert current() == before
