import pytest

from hitherto.memory.stages.names import likeness
from tests.told import tell, values


def about(db, value):
    return [fact.entity for fact in db.facts(all=True) if fact.value.lower() == value.lower()]


@pytest.mark.parametrize(
    ("one", "other"),
    [("Ben", "Benjamin"), ("Benny", "Ben"), ("Bob", "Robert"), ("Ada", "Ada Okoro"), ("Liz", "Beth")],
)
def test_forms_of_one_name_are_alike(one, other):
    assert likeness(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Paul", "Paula"),
        ("Mark", "Mary"),
        ("Daniel", "Danielle"),
        ("Martin", "Martha"),
        ("Ada Lee", "Ada Okoro"),
    ],
)
def test_names_that_only_begin_alike_are_not(one, other):
    assert not likeness(one, other)


@pytest.mark.parametrize("order", [1, -1])
def test_nicknames_and_roles_mean_the_person_who_was_introduced(db, order):
    turns = [
        ("2024-01-01", "My husband Ben is a welder."),
        ("2024-02-01", "Benjamin works at Larch."),
        ("2024-03-01", "Benny is allergic to cats."),
        ("2024-04-01", "My husband speaks Tamil."),
    ]
    tell(db, *turns[::order])
    assert [about(db, value)[0] for value in ("welder", "Larch", "cats", "Tamil")] == ["Ben"] * 4
    assert db.resolve("Benjamin", "same").values == ["Ben"]
    assert values(db, "employer", "Benny") == ["Larch"]


def test_a_pronoun_means_the_last_person_of_the_session_whom_it_fits(db):
    db.remember(["My sister Ines is a vet.", "My brother Tom is a chef.", "She lives in Porto."], session="a")
    db.remember("She works at Larch.", session="b")
    assert about(db, "Porto") == ["Ines"]
    assert about(db, "Larch") == []


def test_a_role_means_whoever_had_it_at_the_time(db):
    tell(db, ("2021-01-01", "My manager is Ada."), ("2021-06-01", "My manager speaks Dutch."))
    tell(db, ("2023-01-01", "My manager is Omar."), ("2023-06-01", "My manager speaks Urdu."))
    assert about(db, "Dutch") + about(db, "Urdu") == ["Ada", "Omar"]


@pytest.mark.parametrize("other", ["Danielle", "Daniel", "Dan"])
def test_two_people_with_similar_names_stay_two(db, other):
    tell(db, ("2024-01-01", "My partner Dan is a welder."), ("2024-02-01", f"My cousin {other} is a pilot."))
    assert about(db, "welder") == ["Dan"] != about(db, "pilot")


def test_a_short_name_that_two_longer_ones_could_have_is_linked_to_neither(db):
    tell(db, ("2024-01-01", "My friend Chris is a welder."), ("2024-02-01", "Christopher lives in Oslo."))
    assert about(db, "Oslo") == ["Chris"]
    tell(db, ("2024-03-01", "Christina lives in Rome."))
    assert about(db, "Oslo") + about(db, "Rome") == ["Christopher", "Christina"]
    assert db.resolve("Christopher", "same").values == []


def test_withdrawing_a_link_parts_the_two_for_good_and_restoring_it_joins_them(db):
    tell(db, ("2024-01-01", "My husband Ben is a welder."), ("2024-02-01", "Benjamin is a pilot."))
    [link], before = db.resolve("Benjamin", "same").held, db.facts()
    receipt = db.withdraw(link.id)
    tell(db, ("2024-03-01", "Benjamin lives in Oslo."))
    assert values(db, "occupation", "Ben", as_known=receipt.known) == ["welder"]
    assert about(db, "pilot") + about(db, "Oslo") == ["Benjamin"] * 2
    assert db.facts(as_known=before.as_known) == before
    db.restore(link.id)
    assert about(db, "pilot") + about(db, "Oslo") == ["Ben"] * 2


def test_an_agent_that_uses_the_users_name_speaks_of_the_user(db):
    tell(db, ("2024-02-01", "Ines works at Larch."), role="agent", name="crm", authority=0.9)
    tell(db, ("2024-01-01", "My name is Ines."))
    assert values(db, "employer") == ["Larch"]


def test_named_speakers_have_facts_of_their_own(db):
    db.remember(
        [{"name": "Ada", "content": "I live in Oslo."}, {"name": "Omar", "content": "I live in Rome."}]
    )
    assert [(fact.entity, fact.value) for fact in db.facts()] == [("Ada", "Oslo"), ("Omar", "Rome")]
