import pytest

import hitherto
from hitherto.memory.extract import LocalExtractor
from tests.talk import Toy, stored, texts
from tests.told import file_bytes, spells, tell, values

ADDRESS = ("2024-01-01", "My address is 12 Zorvane Road, Leeds. I drink tea.")
FORGET = ("2024-06-01", "Please forget my address.")


def test_a_request_reaches_the_span_copies_vectors_past_reads_and_bytes(lasting_url, tmp_path):
    with hitherto.open(lasting_url, embedder=Toy()) as db:
        known = tell(db, ADDRESS).known
        tell(db, ("2024-02-01", "Parcel sent to 12 zorvane road."), role="agent", name="shop", authority=0.9)
        tell(
            db, ("2024-02-02", "Is Zorvane Road quiet?"), role="assistant", metadata={"to": "12 Zorvane Road"}
        )
        with hitherto.open(lasting_url, embedder=Toy()) as other:
            assert "Zorvane" in texts(other.recall("zorvane"))[0].title()
            assert b"zorvane" in file_bytes(lasting_url)
            [request] = tell(db, FORGET).facts.forget
            assert (request.status, request.erased.turns, request.erased.scrubbed) == ("done", 3, True)
            assert all(hit.why == ("dense",) for hit in other.recall("zorvane").hits)
            assert b"zorvane" not in file_bytes(lasting_url)
        assert stored(db)[0] == "█" * 36 + ". I drink tea."
        assert [fact.value for fact in db.facts(all=True, as_known=known)] == ["tea"]
        assert list(db.search("zorvane")) == []
        db.export(tmp_path / "all.jsonl")
        assert "zorvane" not in (tmp_path / "all.jsonl").read_text(encoding="utf-8").lower()


def test_a_masked_turn_has_the_vector_of_what_is_left(lasting_url):
    with hitherto.open(lasting_url, embedder=Toy()) as db:
        tell(db, ADDRESS)
        vector = Toy()([ADDRESS[1]])[0]
        old = (vector / (vector @ vector) ** 0.5).astype("<f2").tobytes().lower()
        assert old in file_bytes(lasting_url)
        tell(db, FORGET)
        assert old not in file_bytes(lasting_url)
        assert "dense" in db.recall("drink tea", by="session").hits[0].why


@pytest.mark.parametrize("given", [{"at": "2024-01-01"}, {"id": "m1"}, {}], ids=["dated", "id", "undated"])
def test_sending_the_transcript_again_does_not_restore_it(db, given):
    transcript = [{"content": ADDRESS[1], **given}, {"content": FORGET[1], "id": "m2"}]
    db.remember(transcript)
    receipt = db.remember(transcript)
    db.reprocess()
    assert (receipt.duplicate, receipt.refused) == (2, 0)
    assert "Zorvane" not in str(stored(db)) + str(list(db.log()))


def test_the_value_that_an_erased_one_superseded_does_not_come_back(db):
    known = tell(db, ("2022-01-01", "I work at Larch."), ("2023-01-01", "I work at Zorvane now.")).known
    tell(db, ("2024-01-01", "Forget that I work at Zorvane."))
    assert values(db, "employer") == values(db, "employer", as_known=known) == []
    assert spells(db, "employer") == [("Larch", "2022-01-01", "2023-01-01")]
    assert "Zorvane" not in str(stored(db))


def test_my_old_address_is_the_one_that_was_superseded(db):
    tell(db, ADDRESS, ("2024-03-01", "My address is 9 Heron Lane."), ("2024-06-01", "Forget my old address."))
    assert spells(db, "address") == [("9 Heron Lane", "2024-03-01", None)]


def test_other_facts_of_the_clause_and_of_other_people_stay(db):
    tell(
        db,
        ("2022-01-01", "I work at Zorvane as a welder."),
        ("2022-02-01", "My sister Ines works at Zorvane."),
    )
    tell(db, ("2024-01-01", "Forget my employer."))
    assert (values(db, "employer"), values(db, "occupation")) == ([], ["welder"])
    assert values(db, "employer", "Ines") == ["Zorvane"]
    assert stored(db)[0] == "I work at ███████ as a welder."


def test_what_a_fact_implied_goes_with_it(db):
    tell(db, ("2022-01-01", "I'm allergic to quinoa."), ("2024-01-01", "Forget my allergy."))
    assert "quinoa" not in str(stored(db)) + str(list(db.log())) + str(list(db.decisions()))


def test_a_request_also_reaches_an_earlier_turn_that_arrives_after_it_but_not_a_later_one(db):
    assert [request.status for request in tell(db, FORGET).facts.forget] == ["unmatched"]
    tell(db, ("2024-09-01", "My address is 9 Heron Lane."), ADDRESS)
    assert [value for value, _, _ in spells(db, "address")] == ["9 Heron Lane"]
    assert "Zorvane" not in str(stored(db))


def test_no_fact_comes_from_words_that_were_erased_while_a_worker_read_them(lasting_url):
    with hitherto.open(lasting_url, embedder=False) as db:
        tell(db, ADDRESS)
        db.remember("I own a shed at 12 Zorvane Road.", at="2024-02-01", wait=False)

        def slow(turn):
            tell(db, FORGET)
            return LocalExtractor()(turn)

        with hitherto.open(lasting_url, embedder=False, extractor=slow) as worker:
            assert worker.process().pending == 1
        assert db.process().pending == 0
        assert b"zorvane" not in file_bytes(lasting_url)


def test_an_ambiguous_request_is_pending_with_its_candidates_until_some_are_confirmed(db):
    receipt = tell(db, ("2022-01-01", "I work at Zorvane as a welder."), ("2024-01-01", "Forget my job."))
    [request] = db.forget_requests()
    assert receipt.facts.forget == [request]
    assert "pending" in receipt.notes[0]
    assert [fact.value for fact in request.candidates] == ["Zorvane", "welder"]
    assert db.confirm_forget(request.id, request.candidates[:1]).erased.facts == 1
    assert ([fact.value for fact in db.facts()], db.forget_requests()) == (["welder"], [])
    with pytest.raises(hitherto.Error, match="is pending"):
        db.confirm_forget(request)


@pytest.mark.parametrize(("answer", "left"), [(None, 0), ([], 1)])
def test_the_setting_makes_every_request_wait_for_an_answer(url, answer, left):
    with hitherto.open(url, embedder=False, forget="ask") as db:
        [request] = tell(db, ADDRESS, FORGET).facts.forget
        assert (request.status, len(values(db, "address"))) == ("pending", 1)
        db.confirm_forget(request, answer)
        assert len(values(db, "address")) == left


def test_a_request_stays_in_its_scope_and_only_the_person_can_make_it(db):
    tell(db.scope("a"), ADDRESS)
    tell(db.scope("b"), ADDRESS, FORGET)
    tell(db.scope("a"), FORGET, role="agent", name="shop", authority=1)
    tell(db.scope("a"), ("2024-07-01", "Forget my address."), name="Omar")
    assert [len(values(db.scope(name), "address")) for name in "ab"] == [1, 0]


@pytest.mark.parametrize("joined", [False, True])
def test_what_is_said_after_the_request_stays_though_all_carries_one_time(db, joined):
    said = [ADDRESS[1], FORGET[1], "My address is 9 Heron Lane."]
    db.remember(" ".join(said) if joined else said, at="2024-01-01")
    assert values(db, "address") == ["9 Heron Lane"]
    assert "Zorvane" not in str(stored(db))


def test_no_vector_is_kept_of_words_that_were_erased_while_they_were_embedded(lasting_url):
    with hitherto.open(lasting_url, embedder=False) as db:
        tell(db, ADDRESS)
        toy = Toy()

        def slow(batch):
            if ADDRESS[1] in batch:
                tell(db, FORGET)
            return toy(batch)

        with hitherto.open(lasting_url, embedder=slow) as worker:
            worker.process()
        assert "█" * 36 + ". I drink tea." in toy.seen


def test_a_compound_noun_names_one_kind(db):
    tell(
        db,
        ADDRESS,
        ("2024-02-01", "My email is ada@example.org."),
        ("2024-03-01", "Forget my email address."),
    )
    assert (len(values(db, "address")), values(db, "email")) == (1, [])
