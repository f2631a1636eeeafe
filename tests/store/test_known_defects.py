"""Faults that Hanzo's evaluation found in other temporal stores."""

import re

from tests.rows import counts, edge


def holders(db, when):
    return db.resolve("light", "keeper", as_of=when).values


def test_a_term_through_1969_ends(db):
    db.add([edge("light", "keeper", "ines", 1960, through=1969)])
    assert (holders(db, "1969-12-31T23:59:59.999999"), holders(db, 1970)) == (["ines"], [])


def test_year_1_is_a_start_like_any_other(db):
    db.add([edge("light", "keeper", "ines", 1)])
    assert (holders(db, 1), holders(db, "0000-12-31")) == (["ines"], [])


def test_the_last_day_of_9999_works_as_an_end_and_in_a_question(db):
    db.add([edge("light", "keeper", "ines", 1960, through="9999-12-31")])
    assert holders(db, "9999-12-31T23:59:59") == ["ines"]
    assert (
        str(db.during("light", "keeper", 1900, "9999-12-31", as_known="9999-12-31")[0].through)
        == "9999-12-31"
    )


def test_versions_learned_together_both_stand(db):
    db.add([edge("light", "keeper", "ines", 1960, through=end) for end in (1965, 1975)])
    assert [str(held.through) for held in db.history("light", "keeper")] == ["1965", "1975"]
    assert holders(db, 1970) == ["ines"]


def test_two_terms_of_one_holder_both_hold_and_the_later_leads(db):
    db.add([edge("light", "keeper", "ines", start, through=1980) for start in (1960, 1970)])
    assert [row.at.year for row in db.resolve("light", "keeper", as_of=1975).held] == [1970, 1960]


def test_an_inverted_interval_breaks_no_other_read(db):
    rows = [edge("light", "keeper", "runa", 1970, through=1950), edge("light", "keeper", "ines", 1960)]
    assert counts(db.add(rows)) == (1, 0, 1)
    assert holders(db, 1965) == db.history("light", "keeper").values == ["ines"]


def test_v2_no_read_is_cut_at_ten_thousand_rows(db, tmp_path):
    db.add(edge(f"member {n}", "in", "club", 2000) for n in range(10_050))
    reads = [
        db.resolve("club", "in", direction="in").values,
        db.history("club", "in", direction="in"),
        db.touch("club"),
        list(db.log()),
        list(db.search("club")),
    ]
    assert list(map(len, reads)) == [10_050] * 5
    db.export(file := tmp_path / "all.jsonl")
    assert len(set(re.findall(r"member \d+", file.read_text()))) == 10_050
