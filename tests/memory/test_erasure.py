import json

import pytest

import hitherto
from hitherto.memory.extract import LocalExtractor
from hitherto.memory.forgetting import keying
from tests.talk import Toy, stored, texts, user
from tests.told import file_bytes, spells, story, tell, values


def row(entity, relation, value, at="2020", **more):
    return {"entity": entity, "relation": relation, "value": value, "at": at, **more}


def edge(*fields, **more):
    return row(*fields, names=True, **more)


def said(db):
    return sorted((each.entity, each.relation, each.value) for each in db.log())


def counts(receipt):
    return receipt.rows, receipt.rows_masked, receipt.turns, receipt.turns_masked


def exported(db, folder):
    for form in ("jsonl", "csv"):
        db.export(folder / f"out.{form}")
    return "".join((folder / f"out.{form}").read_text(encoding="utf-8") for form in ("jsonl", "csv"))


@pytest.fixture
def store(lasting_url, clock):
    with hitherto.open(lasting_url, clock=clock, embedder=Toy()) as db:
        yield db
        assert db.verify().damage == []


@pytest.fixture
def traces(store, lasting_url, tmp_path_factory):
    """The places where a word can still be found."""

    def search(word):
        places = {
            "bytes": file_bytes(lasting_url).decode(errors="replace"),
            "export": exported(store, tmp_path_factory.mktemp("out")),
            "search": str([each.to_json() for each in store.search(word)]),
            "recall": json.dumps([hit.text for hit in store.recall(word).hits]),
            "decisions": str(list(store.decisions())),
        }
        return {name for name, text in places.items() if word in text.lower()}

    return search


@pytest.mark.parametrize("target", [{"session": "a"}, {"entity": "zorvane"}, {"value": "ZORVANE"}])
def test_e1_no_trace_is_left_of_250_messages_and_the_rest_answers_as_before(store, traces, target):
    store.remember(user("I live in Leeds.", "My dog is called Biscuit."), session="b", at="2024-01-01")
    store.add([edge("acme", "ceo", "ines")])
    before = story(store), texts(store.recall("dog", session="b")), store.resolve("acme", "ceo").held[0].id
    forms = [
        "I work at Zorvane.",
        "Note {} is about zorvane.",
        "My friend Zorvane likes tea.",
        "Zorvane Labs rang {}.",
    ]
    known = store.remember(
        user(*(forms[n % 4].format(n) for n in range(250))), session="a", at="2024-02-01"
    ).known
    assert traces("zorvane") == {"bytes", "export", "search", "recall", "decisions"}
    receipt = store.erase(**target)
    assert (receipt.turns + receipt.turns_masked, receipt.scrubbed) == (250, True)
    assert "zorvane" not in json.dumps(receipt.to_json()).lower()
    assert traces("zorvane") == set()
    assert "zorvane" not in str(store.facts(all=True, as_known=known)).lower()
    after = story(store), texts(store.recall("dog", session="b")), store.resolve("acme", "ceo").held[0].id
    assert after == before


def test_an_entity_goes_from_every_field_under_all_its_names(store, traces):
    receipt = store.add([
        row("Q7", "label", "Zorvane Quill"), edge("zquill", "same", "Q7"),
        row("zquill", "phone", "07700 900123"),
        edge("acme", "ceo", "Q7"), row("acme", "motto", "Ask zorvane  quill first"),
        row("acme", "size", "40", source="ZQuill", evidence="https://x.test/Zorvane_Quill",
            origin=("zquill.csv", 3)),
        row("acme", "founder", "Zörvane Quill"),
    ])  # fmt: skip
    store.withdraw(receipt.ids[4])
    store.remember({"content": "Hello all.", "name": "zquill"}, session="team")
    store.remember("Is Zorvane Quill in?", session="for zquill", metadata={"about": ["zquill"]})
    assert store.erase(entity="Q7", dry_run=True).names == ["Q7", "zquill", "Zorvane Quill"]
    assert counts(store.erase(entity="Q7")) == (5, 3, 1, 1)
    assert traces("rvane") == traces("zquill") == traces("900123") == set()
    assert store.resolve("acme", "size").values == ["40"]
    assert store.resolve("acme", "motto").values == []
    assert store.resolve("acme", "motto", as_known=receipt.known).values == ["Ask █ first"]
    assert stored(store) == ["Is █████████████ in?"]


def test_only_whole_words_go_and_other_entities_keep_their_names(db):
    kept = [
        row("Canada", "capital", "Ottawa"),
        edge("adam", "likes", "Ada Byron"),
        row("x", "note", "Ada Byron's"),
    ]
    db.add([*kept, row("ada", "age", "36"), row("ADA", "age", "37")])
    db.remember("Ada's trip to Canada, with Adam and Ada Byron.", wait=False)
    receipt = db.erase(entity="ada")
    assert said(db) == sorted((each["entity"], each["relation"], each["value"]) for each in kept)
    assert stored(db) == ["███'s trip to Canada, with Adam and Ada Byron."]
    assert "were left: 1" in receipt.notes[0]
    db.erase(value="ada")
    assert said(db) == [("Canada", "capital", "Ottawa"), ("x", "note", "█ Byron's")]


def test_case_can_be_made_to_count(db):
    db.add([row("Mark", "age", "36"), row("mark", "means", "a trace"), row("x", "note", "Mark left a mark")])
    db.erase(entity="Mark", match_case=True)
    assert said(db) == [("mark", "means", "a trace"), ("x", "note", "█ left a mark")]


def test_a_short_number_is_only_a_key_and_a_label_that_another_shares_stays(db):
    db.add(
        [
            row("7", "label", "Jo Smith"),
            row("8", "label", "Jo Smith"),
            row("8", "age", "7"),
            edge("8", "knows", "7"),
        ]
    )
    db.erase(entity="7")
    assert said(db) == [("8", "age", "7"), ("8", "label", "Jo Smith")]


def test_a_link_that_was_withdrawn_is_not_followed(db):
    [link, _] = db.add([edge("bob", "same", "ada"), row("bob", "age", "50")]).ids
    db.withdraw(link)
    db.erase(entity="ada")
    assert said(db) == [("bob", "age", "50")]


def test_what_was_said_of_an_entity_by_a_pronoun_goes_and_is_not_read_again(store, traces):
    store.remember(user("My sister Zorvane lives in Quillby.", "She is allergic to walnuts.", "I drink tea."))
    store.erase(entity="Zorvane")
    store.reprocess()
    assert traces("zorvane") == traces("quillby") == traces("walnuts") == set()
    assert [fact.value for fact in store.facts(all=True)] == ["tea"]


def test_the_user_is_erased_by_their_turns_and_not_as_a_word(db):
    db.remember([*user("I live in Leeds."), {"role": "assistant", "content": "See the user guide."}])
    db.erase(entity="user")
    assert (stored(db), said(db)) == (["See the user guide."], [])


def test_a_fact_with_other_evidence_keeps_it(db):
    tell(db, ("2021-01-01", "I live in York."), *((f"202{n}-01-01", "I live in Leeds.") for n in (2, 3, 4)))
    db.erase(session="2023-01-01")
    [fact] = db.facts()
    assert (fact.value, [each.session for each in fact.evidence]) == ("Leeds", ["2022-01-01", "2024-01-01"])
    assert values(db, fact.relation, as_of="2023-06-01") == ["Leeds"]


def test_what_an_erased_session_superseded_or_ended_does_not_come_back(db):
    known = tell(db, ("2022-01-01", "I work at Larch."), ("2023-01-01", "I work at Zorvane now.")).known
    assert db.erase(session="2023-01-01").retractions == 1
    assert values(db, "employer") == values(db, "employer", as_known=known) == []
    assert spells(db, "employer") == [("Larch", "2022-01-01", "2023-01-01")]


def test_an_erased_correction_does_not_revive_the_mistake(db):
    first = db.add([row("acme", "city", "York")]).known
    db.add([row("acme", "city", "Quillby")])
    db.erase(value="Quillby")
    assert db.resolve("acme", "city").values == []
    assert db.resolve("acme", "city", as_known=first).values == ["York"]


def test_a_name_that_only_an_erased_session_gave_leaves_the_facts_of_others(store, traces):
    tell(store, ("2024-01-01", "My sister is called Zorvane."), ("2024-02-01", "My sister lives in Leeds."))
    assert ("Zorvane", "Leeds") in [(fact.entity, fact.value) for fact in store.facts()]
    store.erase(session="2024-01-01")
    assert traces("zorvane") == set()
    assert [(fact.entity, fact.value) for fact in store.facts()] == [("user's sister", "Leeds")]


@pytest.mark.parametrize("given", [{"at": "2024-01-01"}, {"id": "m1"}, {}], ids=["dated", "id", "undated"])
def test_sending_a_masked_turn_again_does_not_restore_it(db, given):
    transcript = [{"content": "I work at Zorvane. I drink tea. Call 07700 900123.", **given}]
    db.remember(transcript)
    db.erase(value="zorvane")
    db.erase(value="07700-900-123")
    receipt = db.remember(transcript)
    db.reprocess()
    assert (receipt.duplicate, receipt.refused) == (1, 0)
    assert stored(db) == ["I work at ███████. I drink tea. Call ████████████."]
    assert "tea" in [fact.value for fact in db.facts()]


@pytest.mark.parametrize("at", ["2024-01-01", None])
def test_no_id_is_left_against_which_a_guess_of_masked_words_could_be_tested(store, tmp_path, at):
    store.remember("I work at Birch.", at="2020-01-01", session="earlier")
    store.remember("I work at Larch. I'm a vegetarian. My PIN is 4821.", at=at)
    turn = next(store.turns("default"))
    ids = {turn.id, *(each.id for each in store.decisions("default"))}
    ids |= {each.id for each in store.log() if turn.id in (each.evidence or "")}
    store.erase(value="4821")
    assert [id_ for id_ in ids if id_ in exported(store, tmp_path)] == []
    before = said(store), story(store)
    store.reprocess()
    assert (said(store), story(store)) == before
    assert "Birch" in str(store.explain("Larch").to_json())


def test_a_store_that_was_imported_knows_a_masked_turn_and_the_first_tells_it_from_one_like_it(db, tmp_path):
    db.remember("Call 4821.", at="2024-01-01")
    db.erase(value="4821")
    db.export(tmp_path / "all.jsonl")
    with hitherto.open(":memory:", embedder=False) as copy:
        copy.import_file(tmp_path / "all.jsonl")
        copy.remember(user("Call 4821.", "Thanks."), at="2024-01-01")
        assert stored(copy) == ["Call ████.", "Thanks."]
    assert db.remember("Call 9999.", at="2024-01-01").recorded == 1


DOCUMENT = "# Team\n\nWe ship weekly.\n\n## Zorvane's duties\n\nAsk Zorvane.\n\nowner:: [[Zorvane]]\n"


def test_a_document_goes_in_all_its_versions_and_a_session_of_its_name_stays(store, traces):
    store.put_document("team.md", DOCUMENT, at="2024-01-01")
    store.put_document("team.md", DOCUMENT.replace("Ask", "Call"), at="2024-02-01")
    store.put_document("other.md", "We ship weekly.", at="2024-01-01")
    store.remember("Hello.", session="team.md")
    store.erase(document="team.md")
    assert traces("zorvane") == set()
    assert ([each.key for each in store.documents()], stored(store, "team.md")) == (["other.md"], ["Hello."])
    assert store.put_document("team.md", DOCUMENT).outcome == "new"


def test_a_name_leaves_documents_and_notes_which_stay_readable(store, traces):
    store.put_document("team.md", DOCUMENT, at="2024-01-01")
    store.put_document("people/zorvane.md", "Desk 2.", at="2024-01-01")
    store.note("api", "style", "Use REST.", reason="Zorvane asked.", author="Zorvane")
    store.erase(entity="zorvane")
    store.erase(value="2")
    store.erase(until="2030")
    assert store.put_document("team.md", DOCUMENT).outcome == "unchanged"
    assert traces("zorvane") == set()
    assert [store.document(each.key).text for each in store.documents()] == [
        "Desk █.",
        DOCUMENT.replace("Zorvane", "█" * 7),
    ]
    [note] = store.notes()
    assert (note.text, note.reason) == ("Use REST.", "███████ asked.")
    store.erase(document=note.key)
    assert store.notes() == []


def test_an_erased_session_or_entity_can_be_stored_again(db):
    for target in ({"session": "s"}, {"entity": "user"}):
        assert db.remember("I live in Leeds.", session="s", at="2024-01-01").recorded == 1
        assert [fact.value for fact in db.facts()] == ["Leeds"]
        db.erase(**target)
        assert said(db) == []


def test_claims_that_wait_with_a_turn_lose_the_words_too(store, traces):
    claim = {"slot": "employer", "value": "Zorvane", "quote": "I work at Zorvane"}
    store.remember({"content": "I work at Zorvane.", "claims": [claim]}, wait=False)
    store.erase(value="zorvane")
    assert traces("zorvane") == set()
    assert (store.process().pending, said(store)) == (0, [])


def test_a_waiting_claim_loses_words_that_its_turn_does_not_have(store, traces):
    store.remember(
        {"content": "I work there.", "claims": [{"slot": "employer", "value": "Zorvane"}]}, wait=False
    )
    store.erase(value="zorvane")
    assert traces("zorvane") == set()


def test_a_name_leaves_the_json_that_a_tool_gave(store, traces):
    store.remember({"role": "tool", "content": json.dumps({"staff": "Ines\nZoë Zorvane"})})
    store.erase(entity="Zoë Zorvane")
    assert traces("zorvane") == set()


def test_a_speaker_who_is_erased_while_a_model_reads_the_turn_is_not_filed(lasting_url, tmp_path):
    def extract(turn):
        db.erase(value="Zorvane")
        return LocalExtractor()(turn)

    with hitherto.open(lasting_url, embedder=False, extractor=extract) as db:
        db.remember({"name": "Zorvane", "content": "I live in Leeds."})
        db.process()
        assert "zorvane" not in exported(db, tmp_path).lower()


def test_an_erasure_that_was_cut_short_keys_its_turns_when_it_is_asked_for_again(db, tmp_path, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    [id_] = db.remember("My PIN is 4821.", at="2024-01-01").ids
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(keying, "key_ids", stop)
        db.erase(value="4821")
    db.erase(value="4821")
    assert id_ not in exported(db, tmp_path)


def test_a_name_leaves_the_key_of_a_note_though_that_is_in_lower_case(store, traces):
    store.note("Zorvane", "desk", "By the door.", at="2024-01-01")
    store.note("ZORVANE", "desk", "By the window.", at="2024-02-01")
    store.note("Al", "desk", "Upstairs.")
    store.note("al fresco", "desk", "Outside.")
    store.erase(entity="Zorvane", match_case=True)
    store.erase(entity="ZORVANE", match_case=True)
    store.erase(entity="Al")
    assert traces("zorvane") == set()
    assert sorted((note.key.partition("~")[0], note.text) for note in store.notes()) == [
        ("note:al fresco/desk", "Outside."),
        ("note:█/desk", "By the window."),
        ("note:█/desk", "Upstairs."),
    ]


def test_what_is_stored_again_under_an_erased_key_shares_nothing_with_the_masked_one(store):
    store.put_document("zorvane.md", DOCUMENT)
    store.note("Zorvane", "desk", "By the door.")
    store.erase(entity="zorvane")
    old_keys = [store.documents()[0].key, store.notes()[0].key]
    store.put_document("zorvane.md", DOCUMENT)
    assert store.note("Zorvane", "desk", "By the door.").note.subject == "Zorvane"
    for key in old_keys:
        store.erase(document=key)
    assert store.document("zorvane.md").text == DOCUMENT
    assert [hit.path for hit in store.recall("ship weekly", k=1).hits] == ["zorvane.md"]


def test_a_document_whose_key_was_masked_ends_when_its_file_is_gone(db, tmp_path):
    (folder := tmp_path / "people").mkdir()
    (folder / "zorvane.md").write_text("Desk 2.")
    db.ingest(folder)
    db.erase(entity="zorvane")
    (folder / "zorvane.md").unlink()
    assert (db.ingest(folder).removed, db.documents()) == (1, [])


def test_the_id_of_a_note_is_refused_as_a_turn_and_not_passed_over(db):
    note = db.note("api", "style", "Use REST.").note
    with pytest.raises(hitherto.Error, match=note.key):
        db.erase(turn=note.id)


def test_a_span_of_time_takes_what_was_said_or_began_in_it(db):
    db.declare("ceo", cardinality="one")
    db.add([edge("acme", "ceo", name, at) for name, at in (("a", "2019"), ("b", "2020"), ("c", "2021"))])
    tell(db, ("2019-12-31", "I moved to Leeds today."), ("2020-05-01", "I joined Larch in 2015."))
    db.erase(since="2020", until="2021")
    assert [(each.value, str(each.until)) for each in db.history("acme", "ceo")] == [
        ("a", "2020"),
        ("c", "None"),
    ]
    assert (stored(db), values(db, "employer")) == (["I moved to Leeds today."], [])


def test_a_span_of_time_says_which_documents_and_notes_it_leaves(db):
    db.put_document("plan.md", "We sail in May.", at="2020-03")
    db.put_document("old.md", "We stay.", at="2019-03")
    db.note("ship", "paint", "Use blue.", at="2020-04")
    [shown] = db.erase(since="2020", until="2021", dry_run=True).notes
    assert "left: 2 ('note:ship/paint', 'plan.md')" in shown
    assert "left: 2. Erase" in db.erase(since="2020", until="2021").notes[0]
    assert db.erase(since="2021").notes == []


@pytest.mark.parametrize("kind", ["scope", "tenant"])
def test_a_scope_or_a_tenant_goes_with_its_name_and_can_start_again(lasting_url, kind):
    tenant = "quillby" if kind == "tenant" else "default"
    with (
        hitherto.open(lasting_url, tenant, embedder=Toy()) as db,
        hitherto.open(lasting_url, tenant, embedder=Toy()) as peer,
    ):
        with hitherto.open(lasting_url, "other", embedder=False) as other:
            other.add([row("acme", "city", "York")])
        mine, theirs = db.scope("quillby"), peer.scope("quillby")
        mine.retain(36_500)
        mine.declare("knows", cardinality="one")
        mine.remember("I work at Zorvane.")
        assert texts(theirs.recall("zorvane")) and not theirs.resolve("a", "knows").values
        receipt = db.erase(**{kind: "quillby"})
        assert (receipt.turns, receipt.decisions) == (1, 1)
        assert b"zorvane" not in file_bytes(lasting_url) and b"quillby" not in file_bytes(lasting_url)
        assert (texts(theirs.recall("zorvane")), said(theirs)) == ([], [])
        mine.add([edge("a", "knows", "b"), edge("a", "knows", "c", "2021")])
        mine.remember("I drink tea.")
        assert sorted(theirs.resolve("a", "knows").values) == ["b", "c"]
        assert "I drink tea." in texts(theirs.recall("tea"))
    with hitherto.open(lasting_url, "other", embedder=False) as other:
        assert said(other) == [("acme", "city", "York")]


def test_an_erasure_stays_in_its_scope_unless_asked(db):
    for view in (db, db.scope("u1"), db.scope("u2")):
        view.add([row("ada", "age", "36")])
    assert db.scope("u1").erase(entity="ada").rows == 1
    assert "Other scopes" in db.erase(entity="ada").notes[0]
    assert len(said(db.scope("u2"))) == db.erase(entity="ada", all_scopes=True).rows == 1
    for beyond in ({"scope": "u2"}, {"tenant": "default"}, {"entity": "ada", "all_scopes": True}):
        with pytest.raises(hitherto.Error, match="only within it"):
            db.scope("u1").erase(**beyond)


def test_another_process_stops_serving_what_it_had_loaded(store, lasting_url):
    store.remember(user("I work at Zorvane.", "I drink tea."))
    store.add([edge("acme", "same", "acme ltd"), row("acme ltd", "motto", "Zorvane rules")])
    with hitherto.open(lasting_url, embedder=Toy()) as other:
        assert "Zorvane" in other.recall("where do I work? zorvane").context()
        assert other.resolve("acme", "motto").values == ["Zorvane rules"]
        store.erase(value="zorvane")
        found = other.recall("where do I work? zorvane")
        assert "Zorvane" not in found.context()
        assert not any("lexical" in hit.why for hit in other.recall("zorvane").hits)
        assert other.resolve("acme", "motto").values == ["█ rules"]


@pytest.mark.parametrize(
    "target", [{"entity": "Zorvane"}, {"session": "default"}, {"until": "2030"}, {"tenant": "default"}]
)
def test_a_dry_run_counts_what_would_go_and_changes_nothing(db, target):
    db.remember("I work at Zorvane.")
    before = said(db), stored(db)
    planned = db.erase(**target, dry_run=True)
    assert (said(db), stored(db)) == before
    assert counts(db.erase(**target)) == counts(planned) != (0, 0, 0, 0)


def test_an_export_after_an_erasure_imports_to_the_same_answers(store, tmp_path):
    store.add(
        [row("acme", "motto", "Al " * 682), row("acme", "city", "York"), row("acme", "city", "Al", "2021")]
    )
    store.remember({"content": "I live in Leeds with Al.", "name": "Bo"}, session="Al and Bo")
    store.erase(value="Al")
    store.export(tmp_path / "all.jsonl")
    with hitherto.open(":memory:", embedder=False) as copy:
        assert copy.import_file(tmp_path / "all.jsonl").refused == 0
        assert (said(copy), story(copy)) == (said(store), story(store))


def test_conclusions_and_rules_go_with_what_they_name(store, traces):
    store.rule("at", "staff_of(X, Y) :- employer(X, Y).")
    store.remember("I work at Zorvane.", session="s")
    store.conclude(["staff_of"])
    assert ("user", "staff_of", "Zorvane") in said(store)
    store.erase(session="s")
    assert traces("zorvane") == set()
    store.rule("theirs", 'near(X, Y) :- berth(X, Y), berth("Zorvane", Y).')
    store.erase(entity="Zorvane")
    assert traces("zorvane") == set()
    assert [entity for entity, _, _ in said(store)] == ["rule:at"]


def test_a_call_that_names_no_one_target_is_refused(db):
    db.add([row("a", "b", "c")])
    for arguments in (
        {}, {"entity": "a", "session": "b"}, {"entity": " "}, {"value": "..."}, {"session": ""},
        {"entity": []}, {"since": "2021", "until": "2020"}, {"tenant": "another"}, {"scope": "hitherto:x"},
        {"value": "x" * 9999},
    ):  # fmt: skip
        with pytest.raises(hitherto.Error):
            db.erase(**arguments)
    assert len(said(db)) == 1
