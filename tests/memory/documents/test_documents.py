import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hitherto

FIRST = "# Light\n\nkeeper:: [[Ines]]\n\n## Lamp\n\nIt burns paraffin.\n\n## Horn\n\nIt sounds in fog.\n"
SECOND = FIRST.replace("paraffin", "acetylene")


@pytest.fixture
def db(url, clock):
    with hitherto.open(url, clock=clock, embedder=False) as opened:
        yield opened


def found(db, query, **options):
    return [hit.text for hit in db.recall(query, 50, **options).hits if hit.kind == "turn"]


def fuel(db, **when):
    return [text.split()[-1] for text in found(db, "burns", **when) if "burns" in text]


def test_a_new_version_ends_only_the_passages_that_changed(db):
    first = db.put_document("light.md", FIRST, at="2020")
    second = db.put_document("light.md", SECOND, at="2021")
    assert (first.outcome, first.added, second.outcome) == ("new", 3, "changed")
    assert (second.added, second.ended, second.kept, second.facts_added, second.facts_ended) == (
        1,
        1,
        2,
        0,
        0,
    )
    assert [str(passage.at) for passage in db.document("light.md").passages] == ["2020", "2021", "2020"]


def test_only_new_passages_are_embedded(url, clock):
    seen = []

    def embedder(texts):
        seen.extend(texts)
        return [[1.0, len(text)] for text in texts]

    with hitherto.open(url, clock=clock, embedder=embedder) as db:
        db.put_document("light.md", FIRST)
        seen.clear()
        db.put_document("light.md", SECOND)
        db.put_document("light.md", FIRST)
    assert seen == ["Lamp It burns acetylene."]


def test_recall_honours_both_clocks(db):
    before = db.put_document("light.md", FIRST, at="2020").known
    assert fuel(db) == ["paraffin."]
    db.put_document("light.md", SECOND, at="2021")
    assert fuel(db) == fuel(db, as_of="2021-01-01") == ["acetylene."]
    assert fuel(db, as_of="2020-12-31") == fuel(db, as_known=before) == ["paraffin."]
    assert fuel(db, as_of="2019") == []


def test_recall_sees_what_another_process_put(lasting_url):
    with (
        hitherto.open(lasting_url, embedder=False) as one,
        hitherto.open(lasting_url, embedder=False) as other,
    ):
        one.put_document("light.md", FIRST)
        assert fuel(other) == ["paraffin."]
        one.remove_document("light.md")
        assert fuel(other) == []


def test_a_hit_cites_the_path_and_the_headings_of_its_time(db):
    db.put_document("light.md", FIRST, at="2020-03-02")
    db.put_document("light.md", FIRST.replace("# Light", "# Tower"), at="2021")
    hit = db.recall("paraffin").hits[0]
    assert (hit.path, hit.heading, hit.to_json()["heading"]) == ("light.md", "Tower > Lamp", "Tower > Lamp")
    assert "[2020-03-02 Mon] light.md > Light > Lamp: " in db.recall("paraffin", as_of="2020-06").context()


def test_scopes_keep_their_own_documents_and_conversations_stay_in_view(db):
    db.scope("a").put_document("light.md", FIRST)
    db.scope("b").put_document("light.md", SECOND)
    db.scope("c").remember("It burns wood.", session="light.md")
    assert fuel(db.scope("a")) == ["paraffin."]
    assert sorted(fuel(db, scopes=["a", "b", "c"])) == ["acetylene.", "paraffin.", "wood."]


def test_the_same_text_again_writes_nothing(db, clock):
    known = db.put_document("light.md", FIRST, at="2020").known
    clock.advance(days=1)
    for again in (db.put_document("light.md", FIRST), db.put_document("light.md", FIRST, at="2020")):
        assert (again.outcome, again.known) == ("unchanged", known)
    assert db.put_document("light.md", "\ufeff" + FIRST.replace("\n", "\r\n")).outcome == "unchanged"


def test_facts_end_with_their_lines_and_cite_them(db):
    db.put_document("light.md", FIRST, at="2020")
    db.put_document("light.md", FIRST.replace("Ines", "Tom"), at="2021")
    db.remove_document("light.md", at="2022")
    terms = [(term.value, str(term.at), str(term.until)) for term in db.history("Light", "keeper")]
    assert terms == [("Ines", "2020", "2021"), ("Tom", "2021", "2022")]
    [row] = db.resolve("Light", "keeper", as_of="2020").held
    assert (row.source, row.evidence) == ("document:light.md", "light.md > Light")
    assert found(db, "fog") == list(db.documents()) == []


def test_a_fact_that_two_documents_state_outlives_one_of_them(db):
    for key in ("a.md", "b.md", "c.md"):
        db.put_document(key, FIRST, at="2020")
    for key, left in (("c.md", ["Ines"]), ("a.md", ["Ines"]), ("b.md", [])):
        db.remove_document(key, at="2021")
        assert db.resolve("Light", "keeper").values == left


def test_a_late_version_does_not_end_another_documents_fact(db):
    db.put_document("a.md", FIRST, at="2020")
    db.put_document("b.md", "Nothing.", at="2021")
    db.put_document("b.md", FIRST, at="2020")
    assert db.resolve("Light", "keeper").values == ["Ines"]


def test_the_stores_own_rows_are_no_facts(db):
    db.put_document("light.md", FIRST + "See [[Skerry]].")
    assert {fact.text for fact in db.facts()} == {"Light keeper: Ines", "Horn links to: Skerry"}
    assert db.recall("hitherto passage version").facts == []


def test_a_refused_fact_names_its_line_and_costs_nothing_else(db):
    db.declare("keeper", range="person")
    text = f"# Light\nmotto:: {'x' * 3000}\nkeeper:: [[Ines]]\nkeeper:: [[Rex]]\n# Ines\ntype:: person\n"
    done = db.put_document("light.md", text + "# relation:keeper\ncardinality:: one\n")
    assert [(str(reason.origin), reason.code) for reason in done.reasons] == [
        ("light.md:2", "too_long"),
        ("light.md:4", "outside_range"),
        ("light.md:8", "reserved_subject"),
    ]
    assert db.resolve("Light", "keeper").values == ["Ines"]


@pytest.mark.parametrize(
    ("key", "text", "at", "code"),
    [
        (" ", "x", None, "bad_name"),
        ("note:a/b", "x", None, "bad_name"),
        ("k" * 501, "x", None, "too_long"),
        ("k", b"x", None, "bad_type"),
        pytest.param("k", "\n" * 200_001, None, "too_long", id="lines"),
        ("k", "x", "2999", "future_start"),
        ("k", "x", "soon", "bad_instant"),
    ],
)
def test_bad_input_is_refused(db, key, text, at, code):
    with pytest.raises(hitherto.Error) as raised:
        db.put_document(key, text, at=at)
    assert raised.value.code == code


def test_a_missing_document_is_an_error_that_says_when_it_was_there(db):
    db.put_document("light.md", FIRST, at="2020")
    with pytest.raises(hitherto.Error, match="first version is of 2020"):
        db.document("light.md", as_of="2019")
    with pytest.raises(hitherto.Error, match="no document"):
        db.remove_document("other.md")


def test_a_message_cannot_pose_as_a_passage(db):
    assert db.remember([{"role": "hitherto:document", "content": "x"}]).refused == 1


def test_an_export_keeps_the_history(db, tmp_path):
    db.put_document("light.md", FIRST, at="2020")
    db.put_document("light.md", SECOND, at="2021")
    db.put_document("light.md", FIRST, at="2022")
    db.export(tmp_path / "all.jsonl")
    with hitherto.open(":memory:", embedder=False) as copy:
        copy.import_file(tmp_path / "all.jsonl")
        assert [fuel(copy, as_of=year) for year in (2021, 2022)] == [["acetylene."], ["paraffin."]]
        assert copy.document("light.md", as_of=2021).text == SECOND


PARTS = {name: f"# {name}\nword\nsees:: [[{name}]]" for name in "abcd"}
VERSIONS = st.tuples(st.integers(2001, 2005), st.none() | st.lists(st.sampled_from("abcd"), max_size=4))


@settings(max_examples=60)
@given(st.lists(VERSIONS, min_size=1, max_size=8))
def test_versions_in_any_order_give_each_date_its_own_text_as_known_at_each_write(versions):
    with hitherto.open(":memory:", embedder=False) as db:
        model, states = {}, []
        for year, parts in versions:
            if parts is not None:
                known = db.put_document("k", "\n\n".join(map(PARTS.get, parts)), at=year).known
            elif db.documents(as_of=year):
                known = db.remove_document("k", at=year).known
            else:
                continue
            model[year] = parts
            states.append((known, dict(model)))
            found(db, "word")
        for known, then in states:
            for year in range(2000, 2006):
                when = {"as_of": year, "as_known": known}
                parts = then.get(max((start for start in then if start <= year), default=0))
                texts = [PARTS[part] for part in parts or ()]
                assert sorted(found(db, "word", **when)) == sorted(texts)
                assert {name for name in PARTS if db.resolve(name, "sees", **when).values} == set(parts or ())
                read = [db.document(each.key, **when).text for each in db.documents(**when)]
                assert read == ([] if parts is None else ["\n\n".join(texts)])


def test_the_stores_own_rows_stay_out_of_the_graph(db):
    db.put_document("light.md", FIRST, at="2020")
    assert db.vocabulary(counts=True).counts == {"keeper": 1}
    assert [row.relation for row in db.diff(since="2019", as_of="2021").asserted] == ["keeper"]


def test_a_masked_document_can_be_revised_and_an_erased_one_put_again(db):
    db.put_document("light.md", FIRST, at="2020")
    assert fuel(db) == ["paraffin."]
    db.erase(entity="Ines")
    assert db.put_document("light.md", SECOND.replace("keeper:: [[Ines]]", "No keeper.")).kept == 1
    assert "Ines" not in db.document("light.md", as_of="2020").text
    db.erase(document="light.md")
    assert fuel(db) == fuel(db, as_of="2020") == []
    assert db.put_document("light.md", FIRST).outcome == "new"
    assert (fuel(db), db.verify().damage) == (["paraffin."], [])
