from datetime import datetime

import pytest

from hitherto.server.wire import bounds
from tests.server.wire.client import BERTH, edge, row, values, year


def pages(api, path, **query):
    page = api.get(path, **query)
    return page["assertions"] + (
        pages(api, path, **query | {"cursor": page["cursor"]}) if "more" in page else []
    )


def test_the_raw_read_has_every_version_and_no_bound_on_an_absent_time(api):
    api.file(row("a", "r", "late", 2022), row("a", "r", "ended", 2010, until=year(2011)))
    [id_] = api.file(row("a", "r", "soon") | {"at": "2025-01-10T08:04:00Z"})["ids"]
    api.db.withdraw(id_)
    found = api.get(entity="a", relation="", limit="")["assertions"]
    assert values(found) == ["late", "ended", "soon"]
    assert values(api.get(as_of=year(2020))["assertions"]) == ["ended"]
    assert values(api.get(as_known=found[0]["knowable"])["assertions"]) == ["late", "ended"]


def test_a_value_is_folded_only_to_find_an_edge(api):
    api.file(edge("a", "r", "x"), row("b", "r", " x"), row("c", "r", "x"))
    assert [fact["entity"] for fact in api.get(value=" x")["assertions"]] == ["a", "b"]
    assert api.get(value="y\0")["assertions"] == []


def test_a_full_page_is_truncated_and_has_more_only_if_a_row_was_left_out(api, monkeypatch):
    api.file(*(edge("a", "r", f"v{n}") for n in range(3)))
    for path, query in (("", {}), ("/search", {"q": "a"})):
        cuts = [api.get(path, limit=limit, **query) for limit in (2, 3, 4, 0, -1, 10001)]
        assert [(page["truncated"], "more" in page) for page in cuts] == [
            (True, True), (True, False), *[(False, False)] * 4,
        ]  # fmt: skip
    first = api.get(limit=1)
    api.file(edge("a", "r", "later"))
    assert values(pages(api, "", limit=1, cursor=first["cursor"])) == ["v1", "v2"]
    monkeypatch.setattr(bounds, "RANKED_TOGETHER", 3)
    assert values(pages(api, "/search", q="a", limit=2)) == ["v0", "v1", "v2", "later"]


def test_search_ranks_by_bm25_and_then_by_the_order_of_writing(api):
    notes = ["gull seen over the long grey harbour wall", "gull two", "gull gull", "gull one"]
    api.file(*(row("n", "note", note) for note in notes))
    assert values(api.get("/search", q="GUL")["assertions"]) == [notes[n] for n in (2, 1, 3, 0)]
    api.file(*(row("m", "note", note) for note in ["gull gull tern", "gull tern tern", "a", "b", "c"]))
    assert values(api.get("/search", q="gull tern")["assertions"]) == ["gull tern tern", "gull gull tern"]


def test_search_takes_prefixes_and_phrases_and_no_operators(api):
    api.file(
        row("a", "path", "docs/guide"),
        row("b", "path", "guide docs", evidence="folio"),
        row("c", "in", "東京都"),
    )
    expected = {
        "docs/gui": "a", "gui docs": "ab", "uide": "", "fol": "b", "docs OR x": "", '"docs*': "ab",
        "ida": "", "*": "", "東京": "c",
    }  # fmt: skip
    for q, entities in expected.items():
        assert (
            "".join(sorted(each["entity"] for each in api.get("/search", q=q)["assertions"])) == entities
        ), q
    assert values(api.get("/search", q="log", relation="in")["assertions"]) == ["東京都"]
    assert api.get("/search", q="log", as_of=year(2019))["assertions"] == []


def test_resolve_reports_conflicts_and_leaves_out_what_is_empty(api):
    pair = {"entity": "a", "relation": "flag"}
    nothing = api.post("/resolve", **pair)
    assert set(nothing) == {*pair, "as_of", "as_known", "known", "contested"} and not nothing["known"]
    assert datetime.fromisoformat(nothing["as_known"]).year == 1
    api.file(row("a", "flag", "red", confidence=0.2), row("a", "flag", "blue", confidence=0.9))
    api.file(row("a", "flag", None, 2023))
    then = api.post("/resolve", as_of=year(2021), **pair)
    assert (values(then["held"]), values(then["conflicts"]), then["contested"]) == (["blue"], ["red"], True)
    assert not api.post("/resolve", **pair)["known"]
    assert api.post("/resolve", as_known=then["winner"]["knowable"], **pair)["known"]


def test_rows_from_other_doors_have_whole_times(api):
    api.db.add(
        [row("a", "r", "x") | {"at": "1952", "through": "1969"}, row("a", "r", "y") | {"at": "unknown"}]
    )
    first, second = api.get()["assertions"]
    assert (first["at"], first["until"], second["at"]) == (year(1952), year(1970), year("0001"))


def test_same_merges_only_when_asked(api):
    api.file(BERTH, edge("stormbird", "same", "petrel"))
    for merge in (False, True):
        assert api.post("/resolve", entity="stormbird", relation="berth", merge=merge)["known"] == merge
        assert api.post("/path", from_="stormbird", to="pier4", merge=merge)["hops"] == 2 - merge
    assert api.post("/neighbors", seeds=["stormbird"])["entities"] == ["stormbird", "petrel"]


def test_walks_go_outwards_unless_told_otherwise(api, monkeypatch):
    api.file(edge("b", "r", "z"), edge("b", "s", "c"), edge("c", "r", "a"), edge("y", "r", "b"))

    def near(**given):
        return "".join(api.post("/neighbors", seeds=["b"], **given)["entities"])

    assert [near(depth=-1), near(depth=32), near(relation="r")] == ["bcz", "bcza", "bz"]
    assert [near(direction="in"), near(direction="both"), near(as_of=year(2019))] == ["by", "bcyz", "b"]
    path = api.post("/path", from_="a", to="b", direction="in")
    assert values(path["edges"]) == ["a", "c"] and not {"decay", "weakest"} & set(path)
    none = api.post("/path", from_="b", to="a", relations=["r"])
    assert (none["found"], none["hops"], none["edges"]) == (False, 0, [])
    assert api.post("/path", from_="q", to="q")["found"]
    monkeypatch.setattr(bounds, "LISTED", 2)
    assert api.post("/neighbors", seeds=["b"])["truncated"]


def test_a_path_has_at_most_32_hops_and_says_so(api):
    api.file(*(edge(f"n{n}", "next", f"n{n + 1}") for n in range(33)))
    assert api.post("/path", from_="n0", to="n32")["hops"] == 32
    far = api.post("/path", from_="n0", to="n33")
    assert (far["found"], far["truncated"], far["cut"], far["bound"]) == (False, True, "max_hops", 10000)


def test_diff_tells_replacements_from_endings_on_either_clock(api):
    api.file(row("a", "flag", "red"), row("b", "flag", "red"), edge("c", "berth", "pier4"))
    known = api.get()["assertions"][0]["knowable"]
    api.file(
        row("a", "flag", "blue", 2022),
        row("b", "flag", "", 2022),
        edge("c", "berth", "pier4", until=year(2022)),
    )
    for since in ({"from_": year(2021)}, {"from_known": known}):
        changed = api.post("/diff", **since)
        assert [values(each.values()) for each in changed["superseded"]] == [["red", "blue"]]
        assert [values(each.values()) for each in changed["retracted"]] == [["red", ""], ["pier4", "pier4"]]
    cut = api.post("/diff", from_=year(2021), limit=2)
    assert (cut["truncated"], cut["bound"]) == (True, 2)
    assert len(api.post("/diff", from_=year(2021), offset=cut["next_offset"])["retracted"]) == 1
    assert api.post("/diff", from_=year(2021), entity="a")["retracted"] == []


def test_an_entitys_page(api):
    api.file(
        BERTH, edge("tern", "tows", "petrel"), edge("auk", "visits", "petrel"), row("petrel", "type", "ship"),
        row("petrel", "flag", "old", 2010), row("petrel", "flag", "", 2012),
        row("petrel", "flag", "older", 2005),
        row("petrel", "flag", "red"), row("petrel", "flag", "blue", confidence=0.5),
        row("petrel", "kinship:ally", "0.2"), row("petrel", "kinship:twin", "0.9"),
    )  # fmt: skip
    page = api.post("/entity", entity="petrel")
    assert (page["known"], page["type"], "truncated" in page) == (True, "ship", False)
    assert values(page["properties"]) == ["blue", "0.2", "0.9", "ship"]
    flag, ally = page["properties"][:2]
    assert (flag["contested"], values(flag["conflicts"]), flag["winner"]["value"]) == (True, ["red"], "blue")
    assert set(ally) == {"relation", "value", "winner", "contested"}
    assert [each["entity"] for each in page["outgoing"] + page["incoming"]] == ["petrel", "auk", "tern"]
    assert values(page["expired"]) == ["old", "older"] and "until" not in page["expired"][0]
    assert [each["relationship"] for each in page["scorecard"]] == ["twin", "ally"]
    assert page["scorecard"][1] == {"relationship": "ally", "score": 0.2, "assertion": ally["winner"]["id"]}
    unborn = api.post("/entity", entity="petrel", as_of=year(2000))
    assert not unborn["known"] and not {"type", "scorecard"} & set(unborn)


@pytest.fixture
def ruled(api):
    rules = {
        "h": "hosts(P, X) :- berth(X, P)",
        "n": "near(X, Y) :- hosts(P, X), hosts(P, Y), X != Y",
        "m": "moored(X) :- berth(X, _)",
    }
    rows = [row(f"rule:{name}", "rule", text) for name, text in rules.items()]
    return api.file(BERTH, edge("tern", "berth", "pier4", until=year(2030)), *rows)["ids"]


def test_derive_gives_lemmas_and_what_would_be_lost(api, ruled):
    found = api.with_role("read").post("/derive", predicates=["near", "moored"], without=ruled[:1])
    moored, _, near, _ = found["derived"]
    assert "object" not in moored and "decay" not in near and "weakest" not in near
    assert (near["from"], near["until"]) == (BERTH["at"], year(2030))
    assert near["supports"][0] == {"predicate": "hosts", "subject": "pier4", "object": "petrel"}
    assert [each["object"] for each in found["lemmas"]] == ["petrel", "tern"]
    assert found["lost"][0] == {"predicate": "moored", "subject": "petrel"} and len(found["lost"]) == 3


def test_an_admin_files_conclusions_which_are_then_not_derived(api, ruled):
    api.with_role("write").post("/derive", 403, predicates=["hosts"], file=True)
    for wrong in ({"predicates": ["moored"]}, {"as_of": year(2024)}, {"without": ruled[:1]}):
        api.post("/derive", 400, **{"predicates": ["hosts"], "file": True} | wrong)
    assert api.post("/derive", predicates=["hosts"], file=True)["filed"]["recorded"] == 2
    filed = api.get(relation="hosts")["assertions"][0]
    assert (filed["source"], filed["evidence"], filed["confidence"]) == ("rule", ruled[2], 0.8)
    assert filed["at"] == filed["knowable"]
    assert api.post("/derive", predicates=["hosts"])["derived"] == []


def test_a_cut_derivation_says_so_and_is_not_filed(api, ruled, monkeypatch):
    monkeypatch.setattr(bounds, "LISTED", 1)
    assert api.post("/derive", predicates=["hosts"])["cut"] == "tuples"
    api.post("/derive", 400, predicates=["hosts"], file=True)
    api.post("/derive", 400, predicates=["hosts"], without=ruled[:1])


def test_past_the_ceiling_of_rows_a_whole_read_is_refused(api, ruled, monkeypatch):
    monkeypatch.setattr(bounds, "ROWS_READ", 2)
    assert api.post("/communities")["edges"] == 2
    api.post("/derive", 400, predicates=["hosts"])
    api.file(edge("auk", "tows", "tern"))
    api.post("/communities", 400)
    assert api.post("/communities", relation="tows")["entities"] == 2


def test_requests_that_are_refused(api, ruled):
    many, pair = [f"k{n}" for n in range(257)], {"entity": "a", "relation": "r"}
    ends = {"from": "a", "to": "b"}
    refused = {
        "/resolve": [{}, pair | {"entity": " "}, pair | {"entity": 1}, pair | {"as_of": "2024"}],
        "/neighbors": [
            *({"seeds": seeds} for seeds in ([], "a", [""], many)),
            *({"seeds": ["a"]} | wrong for wrong in ({"depth": 33}, {"depth": "1"}, {"direction": "up"})),
        ],
        "/path": [{"from": "a"}, ends | {"relations": many}, ends | {"as_known": "soon"}],
        "/diff": [{}, {"from": year(2021), "to": year(2020)}, {"from": year(2020), "from_known": year(2030)}],
        "/derive": [
            *({"predicates": names} for names in ([], many, ["unheard"])),
            *({"predicates": ["hosts"], "without": [id_]} for id_ in ("x", "0" * 32)),
        ],
        "/communities": [{"level": -1}, {"level": 9}],
        "/entity": [{}],
        "/answer": [{}, {"question": "é" * 501}],
    }
    for path, bodies in refused.items():
        for body in bodies:
            assert api.post(path, 400, **body)["detail"]
    for query in ({"limit": "many"}, {"as_of": "2024-03-01"}, {"cursor": "x"}):
        api.get("", 400, **query)
    for q in (" ", " ".join("a" + "!" * n for n in range(65))):
        api.get("/search", 400, q=q)
    assert len(api.post("/neighbors", seeds=many[:256])["entities"]) == 256
    assert api.post("/answer", 503, question="Where is petrel?")["code"] == "no_model"
