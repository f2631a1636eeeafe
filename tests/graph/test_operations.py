import io
import json
import random
import sys

import pytest
from click.testing import CliRunner

import hitherto
from hitherto import limits
from hitherto.cli import group
from tests.rows import edge, prop


def chain(length):
    return [edge(f"n{n}", "next", f"n{n + 1}", 2000) for n in range(length)]


def test_a_path_gives_its_decay_and_weakest_edge_only_if_every_confidence_is_stated(db):
    db.add([edge("a", "r", "b", 2000, confidence=0.8), edge("b", "r", "c", 2000, confidence=0.5)])
    db.add([edge("c", "r", "d", 2000)])
    path = db.path("a", "c")
    assert (path.decay, path.weakest.value) == (0.4, "c")
    assert (db.path("a", "d").decay, db.path("a", "d").weakest) == (None, None)


def test_edges_that_never_overlap_make_a_path_only_forwards_in_time(db):
    db.add([edge("a", "met", "b", 2001, through=2001), edge("b", "met", "c", 2003, through=2003)])
    assert not any(db.path("a", "c", as_of=year).found for year in range(2000, 2005))
    assert list(map(str, db.path("a", "c", time_respecting=True).times)) == ["2001", "2003"]
    assert not db.path("c", "a", time_respecting=True).found


@pytest.mark.parametrize("time_respecting", [False, True])
def test_a_search_that_a_bound_ended_says_which(db, time_respecting):
    db.add(chain(10))
    cuts = [
        db.path("n0", "n10", time_respecting=time_respecting, **bound)
        for bound in ({"max_hops": 9}, {"limit": 5}, {"max_hops": 10})
    ]
    assert [(path.found, path.truncated, path.cut) for path in cuts] == [
        (False, True, "max_hops"),
        (False, True, "limit"),
        (True, False, None),
    ]
    assert [path.bound for path in cuts[:2]] == [9, 5]


def test_neighbors_are_cut_only_past_the_limit_and_say_what_is_left_out(db):
    db.add([edge(f"m{n}", "in", "club", 2000) for n in range(5)] + [edge("m0", "owns", "boat", 2000)])
    assert not db.neighbors("club", limit=6).truncated
    cut = db.neighbors("club", limit=4)
    assert (cut.truncated, cut.bound, cut.left_out, len(cut.edges)) == (True, 4, {"club": 2}, 3)
    spread = db.neighbors("club", depth=3, fan_out=2)
    assert (spread.entities, spread.depth, spread.left_out) == (["club", "m0", "m1", "boat"], 2, {"club": 3})


def test_a_page_sorts_rows_by_time_and_side_and_pages_through_a_hub(db):
    db.add([edge(f"m{n}", "in", "club", 2000) for n in range(5)])
    db.add(
        [
            prop("club", "type", "society", 1990),
            prop("club", "fee", "5", 1990),
            prop("club", "fee", "7", 2005, source="a"),
            prop("club", "fee", "8", 2005, source="b"),
            edge("club", "meets", "hall", 2020),
        ]
    )
    page = db.entity("club", as_of=2010, limit=3)
    parts = page.properties, page.conflicts, page.expired, page.upcoming
    assert [[row.value for row in part] for part in parts] == [["7", "society"], ["8"], ["5"], ["hall"]]
    assert (page.type, page.known, page.truncated) == ("society", True, True)
    assert {"part": "incoming", "relation": "in", "count": 5} in page.to_json()["counts"]
    rest = db.entity("club", as_of=2010, limit=3, offset=page.next_offset)
    assert [row.entity for row in page.incoming + rest.incoming] == [f"m{n}" for n in range(5)]
    assert not rest.truncated
    assert not db.entity("nobody").known


def test_a_diff_names_what_ended_each_row(db):
    first = db.add(
        [
            prop("a", "city", "Leeds", 2000),
            edge("b", "in", "club", 2000),
            prop("c", "pet", "cat", 2000),
            prop("d", "pet", "dog", 2000),
        ]
    )
    db.add([prop("a", "city", "York", 2005), prop("c", "pet", "", 2005), prop("e", "pet", "eel", 2005)])
    db.end("b", "in", "club", until=2005)
    db.withdraw(first.ids[3])
    diff = db.diff(since_known=first.known)
    assert [(change.was.value, change.now.value) for change in diff.superseded] == [("Leeds", "York")]
    assert [(change.was.entity, change.cause, change.now.value) for change in diff.retracted] == [
        ("b", "ended", "club"),
        ("c", "retracted", ""),
        ("d", "withdrawn", "dog"),
    ]
    assert [row.value for row in diff.asserted] == ["eel"]
    assert db.diff(since=2001).pairs == 4
    assert db.diff("a", since=2001).pairs == 1
    cut = db.diff(since=2001, limit=3)
    assert (cut.truncated, db.diff(since=2001, offset=cut.next_offset).asserted) == (True, diff.asserted)


def test_a_diff_sees_what_a_declaration_or_a_link_alone_changes(db):
    before = db.add(
        [edge("acme", "ceo", "ada", 2000), edge("acme", "ceo", "bo", 2005), prop("ACME", "hq", "York", 2000)]
    )
    db.declare("ceo", cardinality="one")
    db.add([edge("ACME", "same", "acme")])
    diff = db.diff("acme", since_known=before.known, relations=["ceo", "hq"])
    assert ([c.was.value for c in diff.retracted], [row.value for row in diff.asserted]) == (
        ["ada"],
        ["York"],
    )


def test_the_vocabulary_follows_both_clocks(db):
    first = db.add([edge("a", "ceo", "b", 2000, until=2005)])
    db.declare("ceo", cardinality="one")
    db.add([prop("a", "hq", "York", 2001)])
    old = db.vocabulary(as_known=first.known)
    assert (old.relations, old.schema) == (["ceo"], [])
    assert [(each.relation, each.cardinality) for each in db.vocabulary().schema] == [("ceo", "one")]
    assert db.vocabulary(as_of=2000, counts=True).counts == {"cardinality": 0, "ceo": 1, "hq": 0}
    assert db.vocabulary(limit=2).truncated


def test_communities_find_the_cliques_and_report_a_cut(db):
    assert db.communities().communities == []
    db.add(edge(side + a, "knows", side + b, 2000) for side in "xy" for a in "1234" for b in "1234" if a < b)
    db.add([edge("x1", "knows", "y1", 2000), edge("z", "knows", "y2", 2010)])
    found = db.communities(as_of=2005)
    assert [each.members for each in found.communities] == [[side + n for n in "1234"] for side in "xy"]
    assert (found.entities, found.edges, round(found.modularity, 3)) == (8, 13, 0.423)
    cut = db.communities(limit=6)
    assert (cut.truncated, [(each.size, len(each.members)) for each in cut.communities]) == (
        True,
        [(5, 5), (4, 1)],
    )
    with pytest.raises(hitherto.Error, match="no level 3"):
        db.communities(level=3)


def test_communities_do_not_depend_on_filing_order_or_on_chance(db):
    rng = random.Random(1)
    rows = [edge(f"n{rng.randrange(150)}", "r", f"n{rng.randrange(150)}", 2000) for _ in range(400)]
    found = []
    for name in "abc":
        rng.shuffle(rows)
        db.scope(name).add(rows)
        found.append(db.scope(name).communities().communities)
    assert found[0] == found[1] == found[2]


@pytest.fixture
def awkward(db):
    db.add(
        [
            edge('<a & "b">', "likes", "Zoë", "-0043", confidence=0.5),
            edge("Z.", "likes", "tea", "unknown", through=9999),
            edge("Z.", "same", "Zoë"),
            prop("Z.", "label", "one\r\ntwo\x1b", 2000),
            edge("Zoë", "liked", "rum", 2000, until=2001),
        ]
    )
    db.declare("likes", cardinality="many")
    return db


def test_graphml_is_read_back_by_two_libraries(awkward, tmp_path):
    import igraph
    import networkx

    awkward.graphml(tmp_path / "g.graphml")
    graph = networkx.read_graphml(tmp_path / "g.graphml")
    assert set(graph.edges) == {('<a & "b">', "Zoë"), ("Zoë", "tea")}
    assert graph.nodes["Zoë"] == {"label": "Zoë", "same": "Z.", "property:label": "one\r\ntwo\\u001b"}
    assert graph.edges['<a & "b">', "Zoë"]["confidence"] == 0.5
    assert igraph.Graph.Read_GraphML(str(tmp_path / "g.graphml")).es["at"] == ["-0043", "unknown"]
    apart = io.StringIO()
    awkward.graphml(apart, merge=False)
    assert ("Z.", "Zoë") in networkx.parse_graphml(apart.getvalue()).edges


def test_both_frames_hold_every_instant_and_show_themselves(awkward):
    snapshot = awkward.snapshot(relations="likes")
    pandas, polars = snapshot.to_pandas(), snapshot.to_polars()
    assert list(pandas["entity"]) == list(polars["entity"]) == ['<a & "b">', "Zoë"]
    assert list(pandas["at"].dt.year.fillna(0)) == list(polars["at"].dt.year().fill_null(0)) == [-43, 0]
    assert "tea" in pandas.to_string()
    assert "tea" in repr(polars)
    empty = awkward.snapshot(relations="none")
    assert list(empty.to_pandas().columns) == empty.to_polars().columns == polars.columns


def test_a_missing_library_is_named_with_its_extra(db, monkeypatch):
    monkeypatch.setitem(sys.modules, "igraph", None)
    with pytest.raises(hitherto.Error, match=r"hitherto\[graph\]"):
        db.communities()


def test_a_read_of_too_many_rows_is_refused(db, monkeypatch):
    monkeypatch.setattr(limits, "GRAPH_ROWS", 3)
    db.add([*chain(3), prop("a", "b", "c")])
    assert len(db.snapshot(relations="next").rows) == 3
    with pytest.raises(hitherto.Error, match="over 3 rows"):
        db.snapshot()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda db: db.neighbors([]), "at least one"),
        (lambda db: db.neighbors(map(str, range(2000))), "limit is 1,000"),
        (lambda db: db.neighbors("a", depth=33), "depth must"),
        (lambda db: db.neighbors("a", direction="up"), "direction must"),
        (lambda db: db.path("a", None), "end is missing"),
        (lambda db: db.path("a", "b", since=2010, as_of=2000), "Swap"),
        (lambda db: db.entity("a", offset=-1), "offset must"),
        (lambda db: db.diff(), "since_known"),
    ],
)
def test_a_bad_argument_is_named(db, call, message):
    with pytest.raises(hitherto.Error, match=message):
        call(db)


def test_the_command_line_finds_a_shared_prize_and_suggests_a_near_name(shared, tmp_path):
    def run(*args):
        return CliRunner().invoke(group, [*args, "--db", str(tmp_path / "yago.db")]).stdout

    run("import", str(shared / "data/graphs/yago11k.tsv"))
    ends = "Albert Einstein", "Marie Curie"
    assert "Albert Einstein > Matteucci Medal > Marie Curie" in run("path", *ends, "--as-of", "1925")
    assert not json.loads(run("path", *ends, "--as-of", "1900", "--json"))["found"]
    assert "Did you mean 'Marie Curie'" in run("path", ends[0], "marie curi")


def test_a_path_through_time_goes_on_under_a_name_after_its_link_has_ended(db):
    db.add([edge("a", "same", "b", 2000, until=2002), edge("b", "met", "c", 2005)])
    assert db.path("a", "c", time_respecting=True).hops == 1
    assert not db.path("a", "c", since=2002).found
