import pytest

import hitherto
from hitherto.api.core import written_by


@pytest.fixture
def db(url, clock):
    with hitherto.open(url, clock=clock, embedder=False) as opened:
        yield opened


def texts(notes):
    return [note.text for note in notes]


def test_a_later_note_supersedes_the_one_on_its_topic_however_that_is_spelled(db):
    db.note("shop", "test runner", "Use nose.", reason="It is there.", author="ines", at="2020")
    noted = db.note("Shop", "Test_Runner", "Use pytest.", at="2022")
    [old] = noted.superseded
    assert (old.text, old.reason, old.author, str(old.until)) == ("Use nose.", "It is there.", "ines", "2022")
    assert texts(db.notes("shop")) == ["Use pytest."]
    assert texts(db.notes("shop", as_of="2021")) == ["Use nose."]
    assert texts(db.notes(topic="test-runner", history=True)) == ["Use nose.", "Use pytest."]


def test_recall_gives_the_notes_of_the_time_with_their_author(db):
    known = db.note("shop", "database", "Use SQLite.", author="ines", at="2020-03-02").known
    db.note("shop", "database", "Use PostgreSQL.", reason="Many writers.", at="2022")
    assert [hit.text for hit in db.recall("database").hits] == [
        "shop, database: Use PostgreSQL.\nReason: Many writers."
    ]
    for then in ({"as_of": "2021"}, {"as_known": known}):
        lines = db.recall("database", **then).context().splitlines()[1:-1]
        assert lines == ["[2020-03-02 Mon] note by ines: shop, database: Use SQLite."]


def test_subjects_do_not_supersede_each_other(db):
    for subject, topic in (("a", "b/c"), ("a/b", "c"), ("a b", "c"), ("ab", "c")):
        assert db.note(subject, topic, "x").superseded == []
    assert len(db.notes("a")) == 1


def test_a_decision_can_come_back_and_a_late_note_takes_its_place_in_time(db):
    for text, year in (("tabs", 2020), ("tabs", 2023), ("spaces", 2021)):
        db.note("shop", "indent", text, at=year)
    spans = [(note.text, str(note.at), note.until and str(note.until)) for note in db.notes(history=True)]
    assert spans == [("tabs", "2020", "2021"), ("spaces", "2021", "2023"), ("tabs", "2023", None)]


@pytest.mark.parametrize("by", ["topic", "id"])
def test_a_note_replaces_another_topic_and_can_be_sent_again(db, by):
    old = getattr(db.note("shop", "db", "Use SQLite.").note, by)
    first = db.note("shop", "storage", "Use PostgreSQL.", replaces=old)
    again = db.note("shop", "storage", "Use PostgreSQL.", replaces=[old])
    assert (texts(first.superseded), texts(db.notes())) == (["Use SQLite."], ["Use PostgreSQL."])
    assert (again.recorded, again.known, again.note) == (False, first.known, first.note)


def test_replacing_what_is_not_there_writes_nothing(db):
    with pytest.raises(hitherto.Error, match="no note on 'typo'"):
        db.note("shop", "storage", "Use PostgreSQL.", replaces="typo")
    assert db.notes() == list(db.turns()) == []


def test_similar_topics_of_the_subject_are_listed(db):
    for topic, text in (("testing", "Use pytest."), ("licence", "MIT."), ("deploys", "Never on Fridays.")):
        db.note("shop", topic, text)
    db.note("blog", "tests", "None.")
    assert [note.topic for note in db.note("shop", "unit tests", "Keep them quick.").similar] == ["testing"]
    assert [note.topic for note in db.note("shop", "license", "Apache.").similar] == ["licence"]
    assert db.note("shop", "colours", "Green.").similar == []


def test_the_model_finds_a_similar_note_that_shares_no_word(default_embedder):
    with hitherto.open(":memory:", embedder="default") as db:
        db.note("shop", "database", "We keep orders in PostgreSQL.")
        db.note("shop", "indentation", "Four spaces, never tabs.")
        similar = db.note("shop", "storage engine", "Purchases are stored in MySQL.").similar
    assert [note.topic for note in similar] == ["database"]


def test_a_known_caller_is_the_author_whatever_name_it_gives(db):
    assert written_by(db, "agent-7").note("shop", "db", "x", author="ines").note.author == "agent-7"


def test_a_removed_note_is_only_in_the_past(db):
    db.note("shop", "freeze", "No releases.", at="2020")
    assert texts(db.remove_note("shop", "freeze", at="2021").superseded) == ["No releases."]
    assert db.notes() == db.recall("releases").hits == []
    assert texts(db.notes(as_of="2020-06")) == ["No releases."]
    with pytest.raises(hitherto.Error, match="no note"):
        db.remove_note("shop", "freeze")


@pytest.mark.parametrize(
    "fields", [(" ", "t", "x"), ("s", "-", "x"), ("s", "t", " "), ("s", None, "x"), ("s", "t" * 201, "x")]
)
def test_a_blank_or_long_field_is_refused(db, fields):
    with pytest.raises(hitherto.Error):
        db.note(*fields)


def test_a_masked_note_is_still_listed_and_superseded(db):
    db.note("shop", "releases", "Ask Ines Marr first.", reason="Ines Marr signs them.", at="2020")
    db.erase(value="Ines Marr")
    [note] = db.notes("shop")
    assert (note.topic, note.text, note.reason) == (
        "releases",
        "Ask █████████ first.",
        "█████████ signs them.",
    )
    assert texts(db.note("shop", "releases", "Just ship.").superseded) == [note.text]
