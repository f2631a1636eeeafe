"""What ends a fact though it does not name its slot, and what must not, whichever turn arrives first."""

from itertools import permutations

import pytest

import hitherto
from tests.told import file_bytes, spells, story, tell


def current(*texts):
    """The user's facts after turns that are a year apart."""
    turns = [(f"{year}-10-15", text) for year, text in enumerate(texts, 2021)]
    stories = []
    for order in permutations(turns):
        with hitherto.open(":memory:", embedder=False) as db:
            tell(db, *order)
            stories.append(story(db))
            held = [fact.value for fact in db.facts("user") if fact.slot != "event" and not fact.negated]
    assert all(each == stories[0] for each in stories)
    return sorted(held)


@pytest.mark.parametrize(
    ("fact", "end"),
    [
        ("I have a beagle named Rufus.", "Rufus died last week."),
        ("I have a dog called Bo.", "We had to have Bo put down."),
        ("My husband is Frank.", "Frank passed away in March."),
        ("My husband is Leif.", "The divorce from Leif came through in June."),
        ("My girlfriend is Ana.", "Ana broke up with me."),
        ("I was prescribed Zepbound.", "I'm off Zepbound."),
        ("I was prescribed Zepbound.", "Stopped taking Zepbound, too pricey."),
        ("I take metformin.", "The doctor stopped the metformin."),
        ("I drive a Golf.", "Sold the Golf."),
        ("I drive a Skoda Yeti.", "The Yeti got written off."),
        ("I drive a Skoda Yeti.", "I don't have the Yeti anymore."),
        ("I drink lattes.", "Gave up coffee in January."),
        ("I use Notion.", "I gave up on Notion."),
        ("My flatmate is Dara.", "Dara moved out."),
        ("I work at Halvorsen.", "Halvorsen shut down in May."),
        ("I keep bees.", "I don't keep bees anymore."),
        ("I keep bees.", "Sold the bees."),
        ("I subscribe to Netflix.", "I cancelled Netflix."),
    ],
)
def test_an_end_closes_what_is_held_under_its_name(fact, end):
    assert current(fact)
    assert current(fact, end) == []


@pytest.mark.parametrize(
    ("fact", "aside"),
    [
        ("I work at Halvorsen.", "Halvorsen shut down our project."),
        ("I eat rice.", "I like quinoa instead of rice in salads."),
        ("I play golf.", "Sold the Golf."),
        ("I work at Netflix.", "I cancelled Netflix."),
        ("I drive a Skoda Yeti.", "I sold the Yeti cooler."),
        ("I drive a Skoda Yeti.", "I haven't sold the Yeti yet."),
        ("I have a dog named Max.", "My uncle Max died."),
        ("I have a dog named Max.", "Max nearly died."),
        ("I have a dog named Max.", "I heard that Max died."),
        ("I have a dog named Max.", "Max passed his test today."),
        ("My husband is Frank.", "Frank Sinatra died in 1998."),
        ("My wife is Ana.", "I dropped Ana at the station."),
        ("I take Keppra for epilepsy.", "I stopped taking Keppra at night."),
        ("I take Keppra for epilepsy.", "My mum stopped Keppra."),
        ("I live in Leeds.", "I left Leeds at 6am and the train was late."),
        ("I keep bees.", "I stopped keeping hens."),
    ],
)
def test_a_loose_match_ends_nothing(fact, aside):
    assert set(current(fact, aside)) >= set(current(fact)) != set()


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ("I use Vim. I use Slack.", "I've switched to Emacs.", ["Emacs", "Slack"]),
        ("I take metformin and lisinopril.", "Doctor switched me to losartan.", ["losartan", "metformin"]),
        ("I play tennis.", "I play padel now instead of tennis.", ["padel"]),
        ("I live in Leeds. My address is 12 Mill Lane.", "We moved to Bristol.", ["Bristol"]),
        (
            "I live in Leeds. My address is 12 Mill Lane.",
            "We moved to Leeds in 2015.",
            ["12 Mill Lane", "Leeds"],
        ),
        ("I work at Larch. My manager is Tim.", "I joined Birch last month.", ["Birch"]),
        ("I work at Larch.", "I joined Birch last month. My manager is Sue.", ["Birch", "Sue"]),
    ],
)
def test_a_change_ends_what_it_replaces_and_no_more(before, change, after):
    assert current(before, change) == after


def test_an_end_by_name_is_dated_and_spares_a_later_spell(db):
    tell(db, ("2021-01-10", "I was prescribed Zepbound."), ("2022-06-10", "I stopped Zepbound in March."))
    tell(db, ("2023-01-10", "I was prescribed Zepbound."))
    assert sorted(spells(db, "medication")) == [
        ("Zepbound", "2021-01-10", "2022-03"),
        ("Zepbound", "2023-01-10", None),
    ]


def test_an_end_that_names_nothing_held_files_only_its_event(db):
    tell(db, ("2021-01-10", "Sold the Yeti."))
    assert [fact.slot for fact in db.facts(all=True)] == ["event"]


@pytest.mark.parametrize("frame", ["Hypothetical for class:", "For the novel:", "In the game"])
def test_a_framed_fiction_states_nothing(frame):
    assert current(f"{frame} I own a bakery and I live in Oslo.") == []


def test_a_forgotten_name_is_erased_from_its_end_too(tmp_path):
    path = tmp_path / "memory.db"
    with hitherto.open(path, embedder=False) as db:
        tell(db, ("2021-01-10", "I have a beagle named Rufus."), ("2022-01-10", "Rufus died last week."))
        [request] = tell(db, ("2023-01-10", "Forget my dog Rufus.")).facts.forget
        if request.status == "pending":
            db.confirm_forget(request)
    assert b"rufus" not in file_bytes(path)
