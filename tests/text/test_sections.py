import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto.text.outline import outline
from hitherto.text.sections import SECTION_CHARACTERS, sections
from hitherto.text.triples import triples


def cut(text):
    return sections(outline(text))


def headings(text):
    return [section.heading for section in cut(text)]


def stated(text, **options):
    return [triple[:4] for triple in triples(text, "page", **options)]


def test_a_passage_is_cited_by_the_headings_above_it():
    text = "Intro\n# A\none\n## B\ntwo\n### C\nthree\n## D ##\nfour\n# `E` [F](x.md) {#e}\nfive\n"
    assert headings(text) == ["", "A", "A > B", "A > B > C", "A > D", "E F"]


def test_underlined_headings_count():
    assert headings("Title\n=====\none\n\nPart\n----\ntwo\n") == ["Title", "Title > Part"]


def test_a_heading_with_nothing_under_it_joins_the_next():
    assert cut("# A\n\n## B\ntext\n") == [("A > B", "# A\n\n## B\ntext", 1)]


@pytest.mark.parametrize(
    "code",
    ["```sh\n# no\nk:: v\n```", "~~~\n# no\nk:: v\n~~~", "    # no\n    k:: v", "<!--\n# no\nk:: v\n-->"],
)
def test_code_and_comments_have_no_headings_and_no_facts(code):
    text = f"# A\n\n{code}\n\nx:: y\n"
    assert headings(text) == ["A"]
    assert stated(text) == [("A", "x", "y", False)]


@pytest.mark.parametrize("front", ["---\n# a comment\ntitle: x\ntags: [a]\n---", '+++\ntitle = "x"\n+++'])
def test_front_matter_is_kept_but_is_no_heading(front):
    assert cut(f"{front}\n# A\ntext") == [("", front, 1), ("A", "# A\ntext", 0)]


def test_a_rule_at_the_top_is_not_front_matter():
    assert headings("---\n\n# A\n\nsome text\n\n---\n\n# B\nmore") == ["", "A", "B"]


@given(
    st.lists(st.sampled_from(["# a", "## b", "", " ", "x" * 700, "- y", "```", "---", "k: v"]), max_size=30)
)
def test_passages_give_the_text_again(lines):
    text = "first\n" + "\n".join(lines)
    assert "".join(section.text + "\n" * section.gap for section in cut(text)) == text


@pytest.mark.parametrize("between", ["\n\n", "\n"])
def test_an_insertion_in_a_long_text_leaves_the_far_passages_alone(between):
    chance = random.Random(1)
    blocks = [" ".join(f"w{chance.randrange(999)}" for _ in range(40)) for _ in range(400)]
    before = {section.text for section in cut(between.join(blocks))}
    assert max(map(len, before)) <= 2 * SECTION_CHARACTERS
    for place in (0, 133, 399):
        after = cut(between.join([*blocks[:place], "A new paragraph.", *blocks[place:]]))
        assert 1 <= sum(section.text not in before for section in after) <= 4


def test_statements_are_about_the_heading_above_them():
    text = "kind:: log\n# Skerry\n- keeper:: [[Ines|her]], [[Tom#Youth]]\n1. lit from:: 1931\n"
    assert triples(text, "page") == [
        ("page", "kind", "log", False, 0, 1),
        ("Skerry", "keeper", "Ines", True, 1, 3),
        ("Skerry", "keeper", "Tom", True, 1, 3),
        ("Skerry", "lit from", "1931", False, 1, 4),
    ]


def test_with_nothing_before_it_the_first_heading_starts_section_zero():
    assert triples("\n# A\nk:: v")[0].section == 0


@pytest.mark.parametrize(
    "line", ["std::vector is used", "Example::", ".. note:: careful", "See `a:: b`", "[[x]]"]
)
def test_prose_states_nothing(line):
    assert stated(line) == []


def test_links_in_prose_are_edges_only_on_request():
    text = "See [[Ines]], not `[[code]]` or [[#Here]].\nrole:: aide to [[Tom]]"
    assert stated(text, prose_links=True) == [
        ("page", "links_to", "Ines", True),
        ("page", "role", "aide to [[Tom]]", False),
        ("page", "links_to", "Tom", True),
    ]
