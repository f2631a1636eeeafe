import json
import os
import subprocess
import sys
import threading

import pytest

import hitherto
from hitherto.memory import conversations, vectors
from tests.talk import Toy, stored, texts, user

NOTES = user("Our beagle snores", "The Skoda is red", "Rent went up")


def fill(url, embedder):
    with hitherto.open(url, embedder=embedder) as db:
        db.remember(NOTES)


def finds_by_meaning(db):
    return texts(db.recall("dog"))[:1] == ["Our beagle snores"]


@pytest.mark.parametrize("other", [Toy("other"), Toy("other", dimension=64)])
def test_r4_another_model_is_an_error_that_names_both_and_the_way_out(lasting_url, other):
    fill(lasting_url, Toy())
    with hitherto.open(lasting_url, embedder=other) as db:
        for call in (lambda: db.recall("dog"), lambda: db.remember(user("more"))):
            with pytest.raises(hitherto.Error, match=r"toy.*other.*reembed") as error:
                call()
            assert error.value.code == "embedder_mismatch"
        assert len(stored(db)) == 3


def test_models_of_one_name_are_told_apart_by_their_vectors(lasting_url):
    fill(lasting_url, Toy())
    with (
        hitherto.open(lasting_url, embedder=Toy(salt="x")) as db,
        pytest.raises(hitherto.Error, match="also"),
    ):
        db.recall("dog")


def test_a_plain_function_is_known_by_its_vectors_not_by_its_python_name(lasting_url):
    def renamed(batch):
        return Toy()(batch)

    fill(lasting_url, lambda batch: Toy()(batch))
    with hitherto.open(lasting_url, embedder=renamed) as db:
        assert finds_by_meaning(db)
    with (
        hitherto.open(lasting_url, embedder=lambda batch: Toy(salt="x")(batch)) as db,
        pytest.raises(hitherto.Error),
    ):
        db.recall("dog")


def test_r4_with_the_embedder_down_a_turn_is_stored_found_by_keyword_and_embedded_later(url):
    toy = Toy()
    with hitherto.open(url, embedder=toy) as db:
        toy.down = True
        receipt = db.remember(NOTES)
        assert (receipt.recorded, receipt.unembedded) == (3, 3)
        assert "the embedder is down" in receipt.notes[0]
        found = db.recall("beagle")
        assert (texts(found)[0], found.mode) == ("Our beagle snores", "keyword")
        assert "the embedder is down" in found.notes[0]
        toy.down = False
        assert finds_by_meaning(db)
        assert db.recall("dog").notes == ()


@pytest.mark.parametrize("reopened", [False, True])
def test_an_embedder_that_fails_for_a_query_leaves_keywords(lasting_url, reopened):
    toy = Toy()
    fill(lasting_url, toy)
    with hitherto.open(lasting_url, embedder=toy) as db:
        if not reopened:
            db.recall("dog")
        toy.down = True
        assert db.remember(user("A new kettle")).recorded == 1
        found = db.recall("kettle")
        assert (texts(found)[0], found.mode) == ("A new kettle", "keyword")


@pytest.mark.parametrize("bad", [[], [[float("nan")]], [[1, 2], [3]], None, "no"])
def test_vectors_that_cannot_be_used_are_never_stored(url, bad):
    with hitherto.open(url, embedder=lambda batch: bad) as db:
        assert db.remember(NOTES).unembedded == 3
        assert db.recall("rent").mode == "keyword"


def test_a_call_makes_up_for_a_bounded_number_of_turns_and_says_what_is_left(lasting_url, monkeypatch):
    monkeypatch.setattr(conversations, "CATCH_UP_TURNS", 1)
    fill(lasting_url, False)
    with hitherto.open(lasting_url, embedder=Toy()) as db:
        found = db.recall("rent")
        assert texts(found)[0] == "Rent went up"
        assert "keywords can find: 2" in found.notes[0]
        assert db.reembed().embedded == 2
        assert db.recall("rent").notes == ()


def test_p5_no_text_of_a_long_turn_is_kept_from_the_embedder(url):
    toy, words = Toy(), [f"w{number}" for number in range(3000)]
    with hitherto.open(url, embedder=toy) as db:
        db.remember([{"role": "assistant", "content": " ".join(words)}])
    assert " ".join(toy.seen[1:]).split() == words


def test_reembed_changes_the_model_in_every_scope_and_no_stamp(lasting_url):
    with hitherto.open(lasting_url, embedder=Toy()) as old, hitherto.open(lasting_url, embedder=Toy()) as db:
        db.remember(NOTES)
        known = db.scope("u").remember(NOTES).known
        assert finds_by_meaning(old) and finds_by_meaning(db)
        assert db.reembed(Toy("new", 64)).embedded == 6
        assert finds_by_meaning(db) and finds_by_meaning(db.scope("u"))
        assert db.recall("dog").as_known == known
        with pytest.raises(hitherto.Error, match="new"):
            old.recall("dog")


def test_a_reembed_that_fails_leaves_the_old_vectors_and_is_taken_up_again(lasting_url):
    new = Toy("new", 64)

    def fail_from_here(done, total):
        assert (done, total) == (vectors.BATCH, vectors.BATCH + 3)
        new.down = True

    with hitherto.open(lasting_url, embedder=Toy()) as db:
        db.remember([*user(*["filler"] * vectors.BATCH), *NOTES])
        with pytest.raises(hitherto.Error, match="down"):
            db.reembed(new, on_progress=fail_from_here)
        assert finds_by_meaning(db)
        new.down = False
        assert db.reembed(new).embedded == 3
        assert finds_by_meaning(db)


def test_e2_no_lock_is_held_while_the_embedder_works(lasting_url):
    entered, release = threading.Event(), threading.Event()

    def slow(batch):
        if "stuck" in batch:
            entered.set()
            assert release.wait(30)
        return Toy()(batch)

    with hitherto.open(lasting_url, embedder=slow) as db, hitherto.open(lasting_url, embedder=False) as other:
        writer = threading.Thread(target=db.remember, args=(user("stuck"),))
        writer.start()
        assert entered.wait(30)
        assert other.remember(user("meanwhile")).recorded == 1
        assert texts(db.recall("stuck"))[0] == "stuck"
        assert writer.is_alive()
        release.set()
        writer.join()


QUIET = """
import json, sys, threading
import hitherto
heavy = "numpy onnxruntime tokenizers huggingface_hub fastapi uvicorn mcp httpx psycopg".split()
loaded = [name for name in heavy if name in sys.modules]
threads = threading.active_count()
db = hitherto.open(":memory:")
db.add([{"entity": "a", "relation": "b", "value": "c"}])
db.remember("I keep bees")
found = db.recall("bees")
print(json.dumps([loaded, threads, found.hits[0].text, found.mode, found.notes[0]]))
"""


def test_v3_with_no_model_and_no_network_all_works_by_keyword_and_nothing_is_written(tmp_path):
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("HF_", "HITHERTO_", "ORT_", "XDG_"))
    }
    environment = kept | {"HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    tmp_path.chmod(0o555)
    output = subprocess.check_output([sys.executable, "-c", QUIET], env=environment, cwd=tmp_path)
    *facts, note = json.loads(output)
    assert facts == [[], 1, "I keep bees", "keyword"]
    assert "keyword only" in note and "all-MiniLM-L6-v2" in note
    assert list(tmp_path.iterdir()) == []
