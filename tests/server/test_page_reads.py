"""The page's files and its own reads, with no browser."""

import re

import pytest

from hitherto import Assertion, limits


@pytest.fixture
def read(served):
    http = served.http()
    return lambda name, **fields: http.post(f"/v1/page/{name}", json=fields).raise_for_status().json()


def edge(entity, relation, value, at=None):
    return Assertion(entity, relation, value, names=True, at=at)


def test_the_page_allows_no_inline_code_and_no_other_host(idle):
    reply = idle.http().get("/")
    policy = dict(part.split(" ", 1) for part in reply.headers["content-security-policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert policy["script-src"] == policy["style-src"] == policy["connect-src"] == "'self'"
    linked = set(re.findall(r'(?:src|href)="([^"#]+)"', reply.text))
    assert {idle.http().get(path).status_code for path in linked} == {200}
    assert [idle.http().get(f"/page/{name}").status_code for name in ("sources.py", "..%2Fapp.py")] == [
        404
    ] * 2


def test_as_known_stops_at_each_write_that_changes_an_entity_and_at_no_other(served, read):
    db = served.db
    first = db.add([edge("acme", "ceo", "ada", 2015)])
    db.add([edge("bo", "likes", "tea")])
    declared = db.declare("ceo", cardinality="one")
    successor = db.add([edge("acme", "ceo", "bo", 2018)])
    other_name = db.add([edge("A. Byron", "owns", "Skua", 2011)])
    link = db.add([edge("A. Byron", "same", "ada")])
    writes = [first, declared, successor, other_name, link]
    assert read("record", entity="ada")["writes"] == [str(each.known) for each in writes]
    ways = {each["relation"]: each["inbound"] for each in read("timeline", entity="ada")["intervals"]}
    assert ways == {"ceo": True, "owns": False, "same": True}


def test_each_band_of_the_plot_is_the_history_as_then_known_and_a_cut_is_counted(served, read):
    for year in range(1990, 2010):
        served.db.add([Assertion("acme", "rating", f"r{year}", at=year)])
    plot = read("clocks", entity="acme", relation="rating", near="r1990")
    assert (plot["values_left_out"], plot["bands"][0]["intervals"][0]["until"]) == (8, None)
    for band in plot["bands"]:
        history = served.db.history("acme", "rating", as_known=band["known"])[:12]
        assert [(each["id"], each["until"]) for each in band["intervals"]] == [
            (each.id, each.to_json()["until"]) for each in history
        ]


def test_a_cut_timeline_says_so_and_the_filter_reaches_the_rest(served, read, monkeypatch):
    served.db.add(
        [edge(f"Q{n}", "in", "hub", 1900 + n) for n in range(5)] + [Assertion("Q4", "label", "Zoë")]
    )
    monkeypatch.setattr(limits, "PAGE_ROWS", 3)
    cut, rest = read("timeline", entity="hub"), read("timeline", entity="hub", containing="ZOË")
    assert (len(cut["intervals"]), cut["total"]) == (3, 5)
    assert [each["entity"] for each in rest["intervals"]] == ["Q4"]


def test_a_search_finds_names_labels_aliases_and_words(served, read):
    served.db.add([
        Assertion("Q1", "label", "Ada Byron"), Assertion("Q2", "alias", "Ada"), edge("Adam", "knows", "Q1"),
        Assertion("acme", "motto", "Ask Ada first"),
    ])  # fmt: skip
    found = read("find", text="ada")
    assert [each["name"] for each in found["entities"]] == ["Q2", "Q1", "Adam"]
    assert found["labels"]["Q1"] == "Ada Byron"
    assert "Ask Ada first" in [row["value"] for row in found["rows"]]
    assert "Did you mean 'acme'" in read("find", text="acne")["hints"][0]
    assert read("find", text='"*')["entities"] == []


def test_a_fact_of_a_document_leads_to_its_line_in_the_version_that_stated_it(served, read):
    served.db.put_document("plan.md", "# Acme\r\n\r\nIntro.\r\n\r\nowner:: [[Ada]]\r\n", at="2024")
    served.db.put_document("plan.md", "# Acme\n\nowner:: [[Bo]]\n", at="2025")
    words = read("source", id=served.db.history("Acme", "owner")[0].id)["words"]
    assert (words["file"], words["line"], words["quote"]) == ("plan.md", 5, "owner:: [[Ada]]")
    assert [each["name"] for each in read("start")["entities"]] == ["Acme", "Ada", "Bo"]


def test_a_key_that_is_pinned_to_a_scope_is_told_of_no_other(served):
    for scope in ("mine", "theirs"):
        served.db.scope(scope).add([edge("a", "b", "c")])
    told = [
        served.http(served.key("read", scope=scope)).post("/v1/page/start", json={})
        for scope in (None, "mine")
    ]
    assert [reply.json()["scopes"] for reply in told] == [["mine", "theirs"], ["mine"]]
