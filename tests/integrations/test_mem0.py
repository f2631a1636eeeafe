import inspect

import pytest

import hitherto
from hitherto.integrations.mem0 import Memory


@pytest.fixture
def memory(url):
    with hitherto.open(url, embedder=False) as db:
        yield Memory(db)


def texts(reply):
    return [each["memory"] for each in reply["results"]]


@pytest.fixture
def real(tmp_path, monkeypatch):
    """mem0 itself, with no model: it keeps messages as they are, and all have one vector."""
    monkeypatch.setenv("MEM0_TELEMETRY", "False")
    monkeypatch.setenv("MEM0_DIR", str(tmp_path))
    import mem0

    unused = {"provider": "openai", "config": {"api_key": "unused"}}
    vectors = {"provider": "qdrant", "config": {"path": str(tmp_path / "q"), "embedding_model_dims": 2}}
    made = mem0.Memory.from_config(
        {
            "llm": unused,
            "embedder": unused,
            "vector_store": vectors,
            "history_db_path": str(tmp_path / "h.db"),
        }
    )
    monkeypatch.setattr(made.embedding_model, "embed", lambda *_, **__: [1.0, 0.0])
    return made


def test_one_program_gets_the_same_from_mem0_and_from_this(real):
    def program(memory):
        [added] = memory.add("Likes green tea", user_id="ada", metadata={"topic": "food"}, infer=False)[
            "results"
        ]
        memory.add([{"role": "user", "content": "Likes red tea"}], user_id="bo", run_id="r", infer=False)
        [found] = memory.search("tea", filters={"user_id": "ada"}, top_k=5)["results"]
        seen = [
            added["event"],
            found["id"] == added["id"],
            *map(found.get, ("memory", "metadata", "user_id")),
        ]
        seen += [texts(memory.get_all(filters={"user_id": "bo", "run_id": run})) for run in ("r", "other")]
        [change] = memory.history(added["id"])
        seen += map(change.get, ("event", "old_memory", "new_memory", "is_deleted"))
        seen.append(set(memory.delete(added["id"])))
        with pytest.raises(ValueError, match=added["id"][:8]):
            memory.delete(added["id"])
        return [*seen, memory.get(added["id"]), texts(memory.get_all(filters={"user_id": "ada"}))], set(found)

    with hitherto.open(":memory:", embedder=False) as db:
        (ours, our_fields), (theirs, their_fields) = program(Memory(db)), program(real)
    assert ours == theirs
    assert our_fields <= their_fields
    assert set(inspect.signature(Memory.add).parameters) <= set(inspect.signature(type(real).add).parameters)


def test_a_change_is_an_update_with_a_history_and_a_delete_revives_nothing(memory):
    [first] = memory.add("I work at Larch.", user_id="ada", timestamp=1_600_000_000)["results"]
    [second] = memory.add([{"role": "user", "content": "I work at Birch now."}], user_id="ada")["results"]
    assert (second["event"], second["previous_memory"]) == ("UPDATE", first["memory"])
    assert texts(memory.search("Where do I work?", user_id="ada", limit=3)) == ["User works at Birch"]
    assert memory.search("Where do I work?", user_id="bo") == {"results": []}
    assert [fact.value for fact in memory.db.scope("ada").facts(as_of=2021)] == ["Larch"]
    memory.delete(second["id"])
    assert texts(memory.get_all(user_id="ada")) == texts(memory.search("work", user_id="ada")) == []
    assert [change["event"] for change in memory.history(first["id"])] == ["ADD", "UPDATE", "DELETE"]


def test_words_that_gave_no_fact_are_still_found_and_can_be_deleted(memory):
    assert memory.add("Is the heron still there?", user_id="ada") == {"results": []}
    [found] = memory.search("heron", user_id="ada")["results"]
    memory.delete(found["id"])
    assert list(memory.db.scope("ada").turns()) == []


def test_delete_all_takes_only_what_it_names(memory):
    memory.add("I live in York.", user_id="ada", agent_id="travel")
    memory.add("I work at Larch.", user_id="ada", agent_id="jobs")
    memory.add("I live in Hull.", agent_id="ada")
    assert texts(memory.search("live work", user_id="ada", agent_id="jobs")) == ["User works at Larch"]
    memory.delete_all(user_id="ada", agent_id="jobs")
    assert texts(memory.get_all(user_id="ada")) == ["User lives in York"]
    memory.delete_all(user_id="ada")
    assert (texts(memory.get_all(user_id="ada")), texts(memory.get_all(agent_id="ada"))) == (
        [],
        ["User lives in Hull"],
    )


@pytest.mark.parametrize(
    "arguments",
    [{}, {"user_id": "a", "filters": {"n": {"gt": 1}}}, {"filters": {"OR": []}}, {"user_id": "a", "typo": 1}],
)
def test_what_it_can_not_honour_is_refused(memory, arguments):
    with pytest.raises(ValueError, match=r"Give a user_id|not supported"):
        memory.search("x", **arguments)
