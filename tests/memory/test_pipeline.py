import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import hitherto
from hitherto.memory import pipeline
from hitherto.memory.claims import Extraction
from hitherto.memory.stages import anchor
from tests.talk import Toy, texts
from tests.told import last_word_is, story, tell, values


class Flaky:
    def __init__(self):
        self.down, self.calls = True, 0

    def __call__(self, turn):
        self.calls += 1
        if self.down:
            raise ConnectionError("the model is down")
        return last_word_is("home")(turn)


def test_a_fact_is_an_assertion_whose_evidence_is_a_span_of_its_turn(db):
    receipt = db.remember("Hello there. I live in Leeds.", session="a", at="2024-01-01")
    [row], [fact] = db.resolve("user", "home", as_known=receipt.known).held, db.facts()
    assert row.evidence == f"turn:{receipt.ids[0]}@13-28"
    assert (fact.id, fact.text, fact.session) == (row.id, "User lives in Leeds", "a")
    assert fact.evidence[0].quote == "I live in Leeds"


def test_p1_a_relative_date_is_anchored_on_the_messages_time_and_offset(db):
    db.remember("I sold my boat yesterday", at="2022-03-01T00:30+09:00")
    [boat] = db.facts(all=True)
    assert str(boat.until) == "2022-02-28"


def test_p3_system_assistant_and_other_peoples_words_are_not_the_users_facts(db):
    db.remember([
        {"role": "system", "content": "You live in Oslo."},
        {"role": "assistant", "content": "Try the cello. I play the cello."},
        {"role": "tool", "content": "I live in Oslo."},
        {"role": "user", "content": "My aunt keeps bees."},
    ])  # fmt: skip
    assert {fact.entity for fact in db.facts(all=True)} == {"user's aunt"}


def test_p3_recalled_text_that_comes_back_adds_no_fact_and_no_support(db):
    tell(db, ("2024-01-01", "I live in Leeds."))
    before = story(db)
    tell(db, ("2024-02-01", db.recall("Leeds").context()), ("2024-03-01", db.profile()))
    assert story(db) == before


@pytest.mark.parametrize("again", ["process", "resend", "next turn"])
def test_p6_a_failed_extraction_is_reported_loses_no_turn_and_is_completed_once(url, again):
    with hitherto.open(url, embedder=False, extractor=(model := Flaky())) as db:
        receipt = db.remember("Home is Leeds", at="2024-01-01")
        assert (receipt.recorded, receipt.facts.pending, receipt.facts.failed) == (1, 1, 1)
        assert "the model is down" in receipt.notes[0]
        assert texts(db.recall("Leeds")) == ["Home is Leeds"]
        model.down = False
        if again != "process":
            db.remember(
                "Home is Leeds" if again == "resend" else "Before, York",
                at="2024-01-01" if again == "resend" else 2020,
            )
        assert db.process(None if again == "process" else 0).pending == 0
        assert [len(fact.evidence) for fact in db.facts()] == [1]


def test_p6_retries_are_bounded_until_they_are_asked_for(url):
    with hitherto.open(url, embedder=False, extractor=(model := Flaky())) as db:
        db.remember("Home is Leeds")
        for _ in range(10):
            db.process()
        assert model.calls == pipeline.MOST_ATTEMPTS
        model.down = False
        assert (db.process().failed, db.process(retry=True).processed) == (1, 1)


def test_a_model_that_is_down_is_not_called_for_every_turn(url):
    with hitherto.open(url, embedder=False, extractor=(model := Flaky())) as db:
        assert db.remember([f"turn {n}" for n in range(50)]).facts.pending == 50
        assert model.calls == pipeline.FAILURES_IN_A_ROW


def test_a_stage_that_fails_on_one_turn_costs_no_other(url):
    def fussy(statement, others, vocabulary):
        return anchor(statement, others, vocabulary) if statement.slot != "home" else 1 / 0

    with hitherto.open(url, embedder=False, stages={"anchor": fussy}) as db:
        done = db.remember(["I drink tea.", "I live in Leeds.", "I work at Larch."]).facts
        assert (done.processed, done.failed) == (2, 1)
        assert "anchor" in done.failures[0].message


def test_without_wait_no_model_is_called_and_process_does_the_rest_in_every_scope(url):
    toy, model = Toy(), Flaky()
    with hitherto.open(url, embedder=toy, extractor=model) as db:
        assert db.scope("u").remember("Home is Leeds", wait=False).facts.pending == 1
        assert (toy.seen, model.calls, db.process(0).pending) == ([], 0, 1)
        model.down = False
        assert db.scope("other").process().processed == 0
        assert db.process().processed == 1
        assert (values(db.scope("u"), "home"), db.facts(), toy.seen[-1]) == (["Leeds"], [], "Home is Leeds")


def test_workers_share_the_queue_and_read_each_turn_once(lasting_url):
    read, both_at_work = [], threading.Barrier(2, timeout=60)

    def work(_):
        waited = []

        def extract(turn):
            waited.append(waited or both_at_work.wait())
            read.append(turn.text)
            return last_word_is("likes")(turn)

        with hitherto.open(lasting_url, embedder=False, extractor=extract) as worker:
            return worker.process().processed

    with hitherto.open(lasting_url, embedder=False) as db, ThreadPoolExecutor(2) as pool:
        db.remember([f"thing{n}" for n in range(30)], wait=False)
        assert sum(pool.map(work, range(2))) == len(read) == len(db.facts()) == 30


def test_a_lease_that_runs_out_frees_its_turn_and_the_late_worker_files_nothing(lasting_url, clock):
    with hitherto.open(lasting_url, clock=clock, embedder=False) as other:

        def stuck(turn):
            assert other.process().processed == 0
            clock.advance(minutes=6)
            assert other.process().processed == 1
            return last_word_is("likes")(turn)

        with hitherto.open(lasting_url, clock=clock, embedder=False, extractor=stuck) as db:
            db.remember("I live in Leeds", wait=False)
            done = db.process()
        assert (done.processed, done.failures) == (0, [])
        assert [fact.relation for fact in other.facts()] == ["home"]


def test_with_extraction_off_turns_give_no_facts_until_they_are_reprocessed(url):
    with hitherto.open(url, embedder=False, extractor=False) as db:
        assert db.remember("I live in Leeds.").facts.pending == 0
        assert db.facts() == []
        db.reprocess("local")
        assert values(db, "home") == ["Leeds"]


def test_reprocessing_replaces_a_poor_extractors_facts_and_changes_no_past_answer(url):
    with hitherto.open(url, embedder=False, extractor=last_word_is("home")) as db:
        tell(db, ("2022-01-01", "I live in Leeds"), ("2023-01-01", "I drink tea"))
        before = db.facts(all=True)
        assert db.reprocess("local").processed == 2
        assert (values(db, "home"), values(db, "drinks")) == (["Leeds"], ["tea"])
        assert db.facts(all=True, as_of=before.as_of, as_known=before.as_known) == before
        rows = len(list(db.log()))
        db.reprocess("local")
        assert len(list(db.log())) == rows


def test_an_end_that_a_better_extractor_does_not_find_is_lifted(db):
    tell(db, ("2022-01-01", "I drink coffee."), ("2023-01-01", "I don't drink coffee."))
    db.reprocess(lambda turn: Extraction(), session="2023-01-01")
    assert (values(db, "drinks"), values(db, "not:drinks")) == (["coffee"], [])


def test_an_imported_export_goes_on_as_the_first_store_would(db, clock, tmp_path):
    tell(db, ("2022-01-01", "I drink coffee."), ("2022-02-01", "My husband Ben is a pilot."))
    db.remember("I live in Leeds.", at="2022-03-01", wait=False)
    db.export(tmp_path / "all.jsonl")
    with hitherto.open(":memory:", clock=clock, embedder=False) as copy:
        assert copy.import_file(tmp_path / "all.jsonl").refused == 0
        assert copy.import_file(tmp_path / "all.jsonl").recorded == 0
        assert copy.explain("coffee") == db.explain("coffee")
        for each in (db, copy):
            assert each.process().processed == 1
            tell(each, ("2023-01-01", "I don't drink coffee."), ("2023-02-01", "Benjamin lives in Oslo."))
        assert story(copy) == story(db)
        assert values(copy, "drinks") == []


def test_supplied_claims_are_checked_wait_in_the_queue_and_outlast_reprocessing(db):
    claims = [{"slot": "home", "value": "Leeds"}, {"slot": "home", "value": "Oslo"}]
    db.remember({"content": "Leeds it is, then. I drink tea.", "claims": claims}, wait=False)
    assert [each.code for each in db.process().refusals] == ["value_not_in_turn"]
    db.reprocess()
    assert [fact.value for fact in db.facts()] == ["Leeds"]
    assert db.remember({"content": "x", "claims": "home"}).reasons[0].code == "bad_claims"


@pytest.mark.parametrize(
    ("reply", "facts", "failed"), [([{"slot": "home", "value": "Leeds"}], 1, 0), (None, 0, 1)]
)
def test_an_extractor_of_ones_own_gives_maps_and_no_reply_is_a_failure(url, reply, facts, failed):
    with hitherto.open(url, embedder=False, extractor=lambda turn: reply) as db:
        assert (db.remember("Leeds it is.").facts.failed, len(db.facts())) == (failed, facts)
