import csv
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hitherto
from hitherto import limits
from hitherto.plans import At, Before, Held
from tests.served import serving

NOW = datetime(2026, 6, 1, tzinfo=UTC)


def edge(entity, relation, value, at="2020", through=None, names=True):
    return {
        "entity": entity,
        "relation": relation,
        "value": value,
        "at": at,
        "through": through,
        "names": names,
    }


def name(entity, text, relation="label"):
    return edge(entity, relation, text, "unknown", names=False)


@pytest.fixture
def db(url, clock):
    with hitherto.open(url, clock=clock, embedder=False) as opened:
        yield opened


@pytest.fixture(scope="module")
def firms():
    with (
        hitherto.open(":memory:", clock=lambda: NOW, embedder=False) as db,
        Path(__file__).with_name("firms.tsv").open(encoding="utf-8") as file,
    ):
        rows = list(csv.reader(file, delimiter="\t"))[1:]
        db.add(edge(e, r, v, at, through or None, names == "true") for e, r, v, names, at, through in rows)
        yield db


@pytest.fixture(scope="module")
def chat():
    with hitherto.open(":memory:", clock=lambda: NOW, embedder=False) as db:
        db.remember("I work at Northwind. I live in York. My sister Samira is a nurse.", at="2023-01-10")
        db.remember("I don't eat meat. My dog is called Rex. My favourite colour is green.", at="2023-02-01")
        db.remember("I joined Calico last month. I moved to Leeds. Samira lives in Bath.", at="2025-03-10")
        yield db


def cases(table):
    return [
        (question, set(answers.split("; ")))
        for question, answers in (line.strip().split(" = ") for line in table.strip().splitlines())
    ]


@pytest.mark.parametrize(
    ("question", "values"),
    cases("""
        Who was CEO of Acme in 2016? = Ada Okafor
        Who is the chief executive of Acme Holdings Limited? = Chen Wei
        who ran acme before bob lindqvist = Ada Okafor
        Who succeeded Ada Okafor as CEO of Acme? = Bob Lindqvist
        Who was Acme's CFO while Ada was CEO? = Dana Müller
        Who was CEO of Acme when it bought Borealis? = Ada Okafor
        Who was CEO of Acme during the Borealis merger? = Ada Okafor
        Who was CEO of Acme last year? = Chen Wei
        Who was CEO of Acme at the end of 2017? = Bob Lindqvist
        Who were the CEOs of Acme since 2018? = Bob Lindqvist; Chen Wei
        Who was the first CEO of Acme? = Ada Okafor
        Who was the second CEO of Acme? = Bob Lindqvist
        Who was Acme's previous auditor? = KPMG
        Who audited Acme between 2018 and 2021? = KPMG; Ernst & Young
        Who was on the board of Borealis in March 2018? = Ada Okafor; Dana Müller
        Which companies is Ada a director of? = Borealis GmbH
        Which companies has Ada been a director of? = Borealis GmbH; Cobalt Systems Inc
        How many directors did Borealis have in 2018? = 2
        How many employees does Globex have? = 120
        Who owns Acme? = Delta Capital
        What does Acme own? = Borealis GmbH
        What are Acme's subsidiaries? = Borealis GmbH
        Who supplies Globex? = Steelco
        Who are Globex's customers? = Initech
        Where is Initech registered? = 4 Quay Street
        Who was TCK-101 assigned to on 9 January 2024? = Gus Hart; Fay Ito
        Who audited Acme until 2015? = KPMG
        Who founded Borealis? = Greta Stein
        When did Acme sell Cobalt? = 2019-08-31
        In which year did Acme move to London? = 2018
        Who is Fay's manager? = Eli Cohen
        Who does Fay manage? = Gus Hart
        Who is Gus's manager's manager? = Eli Cohen
        Who is the CEO of Borealis's owner? = Chen Wei
        Who joined Acme in 2021? = Gus Hart
        Who worked with Gus at Acme? = Fay Ito
        How long has Gus worked at Acme? = 5 years 5 months
        How long was the Globex renewal in Negotiation? = 51 days
        Which customers are on the Enterprise plan? = Globex; Initech
        Which companies are dissolved? = Cobalt Systems Inc
        Was DANA MULLER CFO of Acme in 2019? = yes
        Was Dana Muller CFO of Acme in 2021? = no
        Who is the CEO of Zenith Tools? = Chen Wei
    """),
)
def test_a_question_on_a_register_is_answered_with_no_doubt(firms, question, values):
    reply = firms.ask(question)
    assert (set(reply.values), reply.warnings) == (values, [])
    assert firms.answer(reply.plan).intervals[0] in reply.evidence


@pytest.mark.parametrize(
    ("question", "values"),
    cases("""
        where did I work before Calico? = Northwind
        Where do I work? = Calico
        Where did I use to live? = York
        Where did I live when I worked at Northwind? = York
        When did I start at Calico? = 2025-02
        Where does my sister live? = Bath
        What does Samira do for a living? = nurse
        What's my favourite colour? = green
        What don't I eat? = meat
        Do I eat meat? = no
    """),
)
def test_a_question_on_what_was_said_is_answered_from_its_turn(chat, question, values):
    reply = chat.ask(question)
    assert (set(reply.values), reply.warnings) == (values, [])
    assert reply.evidence[0].evidence.startswith("turn:")


@pytest.mark.parametrize(
    "question",
    [
        "Who is Acme's CTO?",
        "Who is the deputy CEO of Acme?",
        "What is Globex's shipping address?",
        "Who has not been CEO of Acme?",
        "Who was CEO of Acme the longest?",
        "Who was CEO of Acme in 2013 and in 2023?",
        "Who is the CEO of Acme and Borealis?",
        "Who is the CEO of Acme Robotics?",
        "Where does Gus Okafor work?",
        "Who was CEO of Acme a year after the Borealis merger?",
        "Why did Gus leave Cobalt?",
        "What is the weather like?",
        "?",
    ],
)
def test_a_near_miss_is_not_understood_and_says_why(firms, question):
    reply = firms.ask(question)
    assert (reply.status, reply.understood, reply.values, reply.plan) == ("not_understood", False, [], None)
    assert reply.note


def test_one_kind_of_pet_does_not_answer_for_another(chat):
    assert chat.ask("What is my dog's name?").values == ["dog named Rex"]
    assert not chat.ask("What is my cat's name?").understood


@pytest.mark.parametrize(
    "question",
    ["Who was CEO of Acme in 2001?", "Who owns Delta Capital?", "Who does Gus manage?", "Where do I work?"],
)
def test_nothing_known_is_told_apart_from_not_understood(firms, question):
    reply = firms.ask(question)
    assert (reply.status, reply.understood, reply.values) == ("nothing_known", True, [])


def test_a_misspelled_name_is_read_with_a_warning(firms):
    reply = firms.ask("Who was CEO of Acme before Bob Lindqvsit?")
    assert reply.plan == Before("Acme Holdings Ltd", "ceo", Held("Acme Holdings Ltd", "ceo", "Bob Lindqvist"))
    assert reply.warnings == ["'Bob Lindqvsit' was taken to mean 'Bob Lindqvist'."]


@pytest.mark.parametrize(
    "who", ["M. V. Berry", "M.V. Berry", "Sir Michael Victor Berry", "Victor Berry", "MVB"]
)
def test_a_looser_form_of_a_name_is_read_with_a_warning(db, who):
    db.add([edge("Michael Victor Berry", "works_at", "Larch"), edge("Ann Berry", "works_at", "Calico")])
    reply = db.ask(f"Where does {who} work?")
    assert (reply.values, len(reply.warnings)) == (["Larch"], 1)


def test_a_word_that_only_the_embedder_can_place_is_read_with_a_warning(default_embedder):
    for embedder, values in (("default", ["Ruiz"]), (False, [])):
        with hitherto.open(":memory:", embedder=embedder) as db:
            db.add([edge("Ines", "physician", "Ruiz"), edge("Ines", "lawyer", "Oda")])
            reply = db.ask("Who is Ines's doctor?")
            assert (reply.values, bool(reply.warnings)) == (values, bool(values))


def test_namesakes_are_told_apart_by_their_relations_or_else_listed(db):
    db.add([edge("Ada Reyl", "works_at", "Larch"), edge("Tom Reyl", "plays_for", "Rovers")])
    assert db.ask("Where does Reyl work?").values == ["Larch"]
    db.add([edge("Tom Reyl", "works_at", "Calico")])
    reply = db.ask("Where does Reyl work?")
    assert (reply.status, reply.understood, reply.values) == ("ambiguous", False, [])
    assert {each.plan: each.values for each in reply.readings} == {
        At("Ada Reyl", "works_at"): ["Larch"],
        At("Tom Reyl", "works_at"): ["Calico"],
    }


def test_ids_are_found_by_label_alias_and_same(db):
    db.add([edge("e1", "r1", "e2"), edge("crm:7", "same", "e1", None), edge("e3", "r2", "e2")])
    db.add(
        [name("e1", "Inès Ølund"), name("e1", "Nessie", "alias"), name("e2", "Larch"), name("r1", "employer")]
    )
    db.add([name("crm:7", "Mrs Vance")])
    for who in ("ines olund", "Nessie", "Mrs Vance"):
        reply = db.ask(f"Where does {who} work?")
        assert (reply.values, reply.labels["e2"]) == (["e2"], "Larch")
    assert db.ask("Who works at Larch?").words == "? employer Larch, now"


def test_a_mutual_tie_is_read_from_both_ends(db):
    db.add([edge("Ada", "spouse", "Bo", "2001", "2005"), edge("Cy", "spouse", "Ada", "2010")])
    db.add([edge("Bo", "spouse", "Ada", "2001", "2005")])
    assert db.ask("Who did Cy marry?").values == ["Ada"]
    assert db.ask("Who did Ada marry after Bo?").values == ["Cy"]
    assert db.ask("How many times did Ada marry?").values == ["2"]


def test_the_question_can_ask_what_was_known_on_a_day(db):
    db.add([edge("Acme", "ceo", "Tomas", "2018")], known="2024-01-10")
    db.add(
        [edge("Acme", "ceo", "Tomas", "2018", "2023"), edge("Acme", "ceo", "Mira", "2024")],
        known="2024-03-01",
    )
    for question in (
        "What did we know on 1 February 2024 about Acme's CEO?",
        "On 2024-02-01, who did we think was CEO of Acme in January 2024?",
        "Who was CEO of Acme in January 2024, as known on 1 February 2024?",
    ):
        assert db.ask(question).values == ["Tomas"], question
    assert db.ask("Who was CEO of Acme in January 2024?").values == ["Mira"]
    assert db.ask("What did we know in 2023 about Acme?").status == "nothing_known"


def test_a_later_namesake_does_not_change_a_repeated_answer(db):
    db.add([edge("Ada Reyl", "works_at", "Larch")])
    first = db.ask("Where does Reyl work?")
    db.add([edge("Tom Reyl", "works_at", "Calico")])
    assert db.ask(first.question, now=first.as_of, as_known=first.as_known) == first


def test_another_handles_writes_withdrawals_and_erasures_are_seen(lasting_url):
    with hitherto.open(lasting_url, embedder=False) as reader, hitherto.open(lasting_url) as writer:
        assert not reader.ask("Where does Nessie work?").understood
        alias = writer.add(
            [edge("Ines Vance", "works_at", "Larch"), name("Ines Vance", "Nessie", "alias")]
        ).ids[1]
        assert reader.ask("Where does Nessie work?").values == ["Larch"]
        writer.withdraw(alias)
        assert not reader.ask("Where does Nessie work?").understood
        writer.erase(entity="Ines Vance")
        assert "Vance" not in str(reader.ask("Where does Ines work?").to_json())


def test_a_scope_knows_only_its_own_names(db):
    db.scope("a").add([edge("Ines", "works_at", "Larch")])
    assert db.scope("a").ask("Where does Ines work?").values == ["Larch"]
    assert [view.ask("Where does Ines work?").status for view in (db, db.scope("b"))] == [
        "not_understood"
    ] * 2


def test_threads_may_ask_while_others_write(db):
    def work(number):
        db.add([edge(f"Person{number}", "works_at", f"Firm{number}")])
        return db.ask(f"Where does Person{number} work?").values

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(12))) == [[f"Firm{number}"] for number in range(12)]


@pytest.mark.parametrize(
    "question", ["", " ", None, 7, "a\0b", "\ud800", "x" * (limits.QUESTION_CHARACTERS + 1)]
)
def test_what_is_no_question_is_refused(firms, question):
    with pytest.raises(hitherto.Error, match="question"):
        firms.ask(question)


WORDS = """
    who what when where how long many did was is the of 's , in at before after while since until by with
    and not first last second next previous time year same end succeeded CEO manager work own joined left she
    I my Acme Ada Fay Borealis Enterprise 2016 9999 0001 yesterday March will we know about as known on 東京
""".split()  # noqa: SIM905


@settings(max_examples=400)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=11))
def test_any_words_get_a_reply_that_has_values_only_if_it_answers(firms, words):
    reply = firms.ask(" ".join(words))
    assert bool(reply.values) == (reply.status == "answered")
    assert reply.to_json()["plan"] or reply.note


def test_a_remote_store_takes_labels_and_gives_the_same_reply(db, tmp_path):
    (labels := tmp_path / "labels.tsv").write_text("e1\tInes\n")
    db.add([edge("e1", "works_at", "Larch", "2015", "2018"), edge("e1", "works_at", "Calico", "2019")])
    with serving(db) as served, hitherto.open(served.url, key=served.key("write")) as remote:
        assert remote.import_labels(labels).recorded == 1
        for question in (
            "How many employers did Ines have between 2016 and 2020?",
            "Where did Ines work in 2016?",
        ):
            reply = remote.ask(question)
            assert reply.values
            assert reply.to_json() == db.ask(question).to_json()


@pytest.mark.parametrize(
    ("said", "stored"),
    [
        ("Bob Kavanagh", "Robert Kavanagh"),
        ("Mr Kavanagh", "Robert Kavanagh"),
        ("Kavanagh R. J.", "Robert John Kavanagh"),
        ("Stephen Owen Lind", "S. O. Lind"),
        ("the Danish Ferry Board", "Ferry Board of Denmark"),
        ("Harbour Football Club", "Harbour F.C."),
        ("the Second Harbour Trust", "Harbour Trust II"),
        ("NHT2", "North Harbour Trust II"),
    ],
)
def test_another_form_of_a_name_is_read_with_a_warning_that_names_it(db, said, stored):
    db.add([edge(stored, "owns", "Larch"), edge("Ann Berry", "owns", "Calico")])
    reply = db.ask(f"What does {said} own?")
    assert reply.values == ["Larch"]
    assert repr(stored) in reply.warnings[0]


@pytest.mark.parametrize(
    ("said", "stored"),
    [
        ("Pennine Dye Works", "Kirkstall Dye Works"),
        ("Harbour Trust III", "Harbour Trust II"),
        ("the Deputy Harbour Master", "Harbour Master"),
        ("the Bank of Austria", "Bank of Australia"),
        ("Acme Robotics", "Acme"),
    ],
)
def test_a_name_with_another_word_in_it_is_someone_else(db, said, stored):
    db.add([edge(stored, "owns", "Larch")])
    assert db.ask(f"What does {said} own?").status == "not_understood"


def test_a_changed_name_is_found_only_through_a_fact_that_the_question_implies(db):
    db.add([edge("Ines Vance", "works_at", "Larch", "2015"), edge("Ines Roth", "works_at", "Calico")])
    reply = db.ask("When did Ines Moreau join Larch?")
    assert reply.values == ["2015"]
    assert "'Ines Vance', which has such a fact" in reply.warnings[0]
    assert not db.ask("Does Ines Moreau work at Larch?").understood
    assert "The nearest is 'Ines" in db.ask("Where does Ines Moreau work?").note
    assert db.ask("When did Ines Roth join Larch?").status == "nothing_known"


def test_an_unknown_event_is_placed_by_the_year_in_its_name(firms):
    reply = firms.ask("Who was CEO of Acme during Lisbon Expo 2016?")
    assert reply.values == ["Ada Okafor"]
    assert reply.warnings == ["The store knows no 'Lisbon Expo 2016', so only its year was read."]


def test_the_stores_own_dates_for_a_period_beat_the_calendars(db):
    db.add([edge("Acme", "ceo", "Ada", "2020", "2024-09"), edge("Acme", "ceo", "Bo", "2024-10")])
    assert db.ask("Who was CEO of Acme in Q3 2024?").values == ["Ada"]
    db.add([edge("Q3 2024", "event", "fiscal quarter", "2024-10", "2024-12")])
    assert db.ask("Who was CEO of Acme in Q3 2024?").values == ["Bo"]


@pytest.mark.parametrize(
    ("question", "values"),
    cases("""
        Who was CEO of Acme at the start of the strike? = Ada
        Who was CEO of Acme when the strike ended? = Bo
        Who replaced Ada at Acme? = Bo
        After Ada, who was at Acme? = Bo
        What year marked the end of Ada's time as CEO of Acme? = 2018
        Where did Cy begin her career as an employee? = Larch
        Which employer did Cy move to from Larch? = Acme
        Who is the CEO of the company that Cy works for? = Bo
        How many CPUs does Acme have? = 16
        What is Cy's favorite color? = green
    """),
)
def test_the_bounds_and_steps_that_a_question_speaks_of_are_kept(db, question, values):
    db.add([edge("Acme", "ceo", "Ada", "2010", "2018"), edge("Acme", "ceo", "Bo", "2019")])
    db.add([edge("Cy", "works_at", "Larch", "2001", "2005"), edge("Cy", "works_at", "Acme", "2006")])
    db.add([edge("strike", "event", "dispute", "2017", "2020"), edge("Acme", "cpuCount", "16")])
    db.add([edge("Cy", "favourite_colour", "green")])
    assert set(db.ask(question).values) == values


def test_the_start_of_the_last_term_comes_with_its_end(db):
    db.add(
        [edge("Ada", "position", "mayor", "2001", "2005"), edge("Ada", "position", "mayor", "2010", "2014")]
    )
    reply = db.ask("When did Ada last become mayor?")
    assert (reply.values, reply.note) == (["2010"], "That term ran through 2014.")


def test_a_relative_who_is_not_known_is_not_taken_for_the_speaker(chat):
    assert not chat.ask("Where does my brother live?").understood
