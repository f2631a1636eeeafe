import pytest

import hitherto
from benchmarks.ask import small
from hitherto.questions.english.spellings import Spellings
from tests.questions.test_ask import NOW, cases, edge


@pytest.fixture(scope="module")
def db():
    with hitherto.open(":memory:", clock=lambda: NOW, embedder=False) as opened:
        for name in ("people", "league"):
            small.load(opened.scope(name), name)
        yield opened


@pytest.mark.parametrize(
    ("question", "values"),
    cases("""
        When did Ivan leave Payments? = 2021-12-31
        Who are Nadia's direct reports? = Omar Diallo; Tess Whitlock
        Who are Nadia's current reports? = Omar Diallo; Tess Whitlock
        Who was Nadia's line manager in 2020? = Leo Brandt
        Who works under Nadia? = Omar Diallo; Tess Whitlock
        Who took over Platform from Leo? = Nadia Farouk
        Who leads Omar's department? = Nadia Farouk
        Who knows Rust? = Omar Diallo
        What roles has Nadia had? = Software Engineer; Engineering Manager
    """),
)
def test_a_question_on_an_org_chart_is_answered_with_no_doubt(db, question, values):
    reply = db.scope("people").ask(question)
    assert (set(reply.values), reply.warnings) == (values, [])


@pytest.mark.parametrize(
    ("question", "values"),
    cases("""
        Where did Belli go after Kelby? = Real Solano
        When was Rita Moss sacked by Kelby? = 2019-11-15
        Who was Kelby's captain in 2019/20? = Marco Belli
        Did Belli and Adeyemi play together? = yes
        Did Jun Park play with Adeyemi? = no
    """),
)
def test_a_question_on_a_league_is_answered(db, question, values):
    assert set(db.scope("league").ask(question).values) == values


@pytest.mark.parametrize(
    ("question", "values", "warning"),
    [
        ("When did Belli win a medal?", {"2016"}, "'medal' was taken to mean 'Olympic Silver Medal'."),
        ("Did Jun Park win a medal?", {"yes"}, "also counts 'Fair Play Award'"),
        ("Which medal did Belli win?", {"Olympic Silver Medal", "Golden Boot"}, "also counts 'Golden Boot'"),
        ("Who managed Kelby Town in 2016?", {"Rita Moss"}, "'managed' was taken to mean 'head_coach'."),
        ("Who was Belli's coach in 2018?", set(), "'head_coach' may not be what was meant."),
    ],
)
def test_a_word_that_was_stretched_or_passed_over_is_named(db, question, values, warning):
    reply = db.scope("league").ask(question)
    assert set(reply.values) == values
    assert warning in " ".join(reply.warnings)


@pytest.fixture(scope="module")
def board(db):
    (scope := db.scope("board")).add(
        [
            edge("Larch", "director", "Grace", "2014", "2019"),
            edge("Larch", "director", "Rohan", "2016"),
            edge("Larch", "director", "Fiona", "2020"),
            edge("Calico", "director", "Rohan", "2018"),
            edge("Larch", "secretary", "Rohan", "2018"),
            edge("Larch", "chief_financial_officer", "Tom", "2018", "2021"),
            edge("Calico", "chief_financial_officer", "Ana"),
            edge("Calico", "chiefExecutiveOfficer", "Li"),
            edge("Calico", "subsidiary_of", "Larch"),
            edge("Calico", "company_status", "active", names=False),
        ]
    )
    return scope


@pytest.mark.parametrize(
    ("question", "values"),
    cases("""
        Who is the CEO of Calico? = Li
        Who runs Calico? = Li
        What is the parent company of Calico? = Larch
        Who was company secretary of Larch when Grace left? = Rohan
        Who replaced Grace as director of Larch? = Fiona
        Who served alongside Grace at Larch? = Rohan
        Were Grace and Fiona directors at the same time? = no
        Who are the ex-directors of Larch? = Grace
        Who is no longer a director of Larch? = Grace
        Which boards does Fiona sit on? = Larch
        What are Rohan's roles at Larch? = Larch director Rohan; Larch secretary Rohan
        How is Calico connected to Larch? = Calico subsidiary_of Larch
    """),
)
def test_a_question_on_a_board_is_answered_with_no_doubt(board, question, values):
    reply = board.ask(question)
    assert (set(reply.values), reply.warnings) == (values, [])


@pytest.mark.parametrize("title", ["CEO", "CTO", "DPO"])
def test_one_officer_does_not_answer_for_another(board, title):
    assert board.ask(f"Who was the {title} of Larch?").values == []


def test_the_start_of_a_term_comes_with_its_end(board):
    reply = board.ask("When was Tom CFO?")
    assert (reply.values, reply.note) == (["2018"], "That term ran through 2021.")


def test_a_relation_that_shares_a_word_does_not_answer_for_another(db):
    chat = db.scope("chat")
    chat.add([edge("user", "dislikes", "mushrooms"), edge("user", "lives_with", "Sam")])
    chat.add([edge("user", "home", "Bristol")])
    assert chat.ask("What do I like?").values == []
    assert chat.ask("Where was I living in 2021?").values == ["Bristol"]
    assert chat.ask("Who do I live with?").values == ["Sam"]


def test_a_loose_name_is_settled_by_what_the_anchor_held(db):
    (posts := db.scope("posts")).add(
        [
            edge("Ada Reyl", "position", "Lord Mayor of Kelby", "2001", "2004"),
            edge("Bo Lind", "position", "Lord Mayor of Kelby", "2005"),
        ]
    )
    reply = posts.ask("Who was Provost of Kelby after Ada Reyl?")
    assert reply.values == ["Bo Lind"]
    assert "'Lord Mayor of Kelby', which has such a fact" in reply.warnings[0]
    assert not posts.ask("Who was Provost of Kelby in 2006?").understood
    assert posts.ask("When was A. B. Reyl Lord Mayor of Kelby?").values == ["2001"]
    assert not posts.ask("When was Zed Quill Lord Mayor of Kelby?").understood


def test_an_officer_is_no_office(db):
    (firm := db.scope("firm")).add([edge("Acme", "registered_office", "4 Quay Street")])
    assert not firm.ask("Who are the officers of Acme?").understood


def test_searching_many_names_finds_what_their_index_does():
    spellings = Spellings()
    for number in range(3000):
        spellings.note(f"e{number}", f"Pier {number % 150} Works {number} Pier")
    searched = [spellings.with_word(word) for word in ("7", "pier", "2999", "pie")]
    for number in range(150):
        spellings.with_word(str(number))
    assert [spellings.with_word(word) for word in ("7", "pier", "2999", "pie")] == searched
    assert list(map(len, searched)) == [20, 3000, 1, 0]
