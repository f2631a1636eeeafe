import pytest

import hitherto
from tests.rows import edge, prop


def test_pages_yield_each_row_once_whatever_is_written_meanwhile(db):
    db.add(prop("e", "r", str(n), 2000) for n in range(2500))
    seen, page = [], db.log(limit=1000)
    while page.truncated:
        seen += page
        db.add([prop("e", "r", f"late {len(seen)}", 2000)])
        page = db.log(limit=1000, cursor=page.cursor)
    assert [row.value for row in [*seen, *page]] == [str(n) for n in range(2500)]


@pytest.mark.parametrize(("limit", "truncated"), [(2, True), (3, False), (10**30, False)])
def test_truncated_is_exact(db, limit, truncated):
    db.add(prop("e", "r", str(n), 2000) for n in range(3))
    assert db.log(limit=limit).truncated is truncated


def test_the_log_narrows_by_key_and_by_stamp(db):
    first = db.add([edge("a", "r", "x", 2000), edge("a", "s", "y", 2000), edge("b", "r", "y", 2000)])
    db.add([edge("a", "r", "z", 2000)])
    assert [row.value for row in db.log("a", "r")] == ["x", "z"]
    assert [row.value for row in db.log(relation="r", as_known=first.known)] == ["x", "y"]
    assert [row.entity for row in db.log(value="y")] == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "entities"),
    [
        ("zur", ["Albert Einstein", "Zürich"]),
        ("EINST zurich", ["Albert Einstein"]),
        ("works", ["Albert Einstein", "Marie Curie"]),
        ("archive curie", ["Marie Curie"]),
        ("folio", ["Marie Curie"]),
        ("京都", ["Zürich"]),
        ("einstein sorbonne", []),
        ("stein", []),
    ],
)
def test_search_wants_each_word_at_the_start_of_a_word_in_any_field(db, text, entities):
    db.add(
        [
            edge("Albert Einstein", "worksAt", "ETH Zurich", 1912),
            edge("Marie Curie", "worksAt", "Sorbonne", 1906, source="city archive", evidence="folio 9"),
            prop("Zürich", "note", "来月京都へ", 2000),
        ]
    )
    assert [row.entity for row in db.search(text)] == entities


@pytest.mark.parametrize(
    "text", ["NOT", "a:b", "(*", "C:\\x", '""', "", "' OR 1=1 --", "x\0y", "\ud800", "NEAR(e r)"]
)
def test_no_text_is_search_syntax(db, text):
    db.add([prop("e", "r", "v", 2000)])
    assert list(db.search(text)) == []


@pytest.mark.parametrize(
    ("read", "code"),
    [
        (lambda db: db.log(limit=0), "bad_limit"),
        (lambda db: db.log(cursor="page 2"), "bad_cursor"),
        (lambda db: db.search(" ".join(map(str, range(65)))), "too_many_words"),
    ],
)
def test_a_bad_listing_is_an_error(db, read, code):
    with pytest.raises(hitherto.Error) as refusal:
        read(db)
    assert refusal.value.code == code


def test_search_does_not_match_the_folders_of_an_imported_file(db):
    db.add([prop("e", "r", "v", 2000, source="survey", origin=("/home/john/facts.csv", 2))])
    assert (len(list(db.search("survey"))), list(db.search("john"))) == (1, [])
