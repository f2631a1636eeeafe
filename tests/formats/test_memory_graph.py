import json

import pytest

import hitherto

ITEMS = [
    {
        "type": "entity",
        "name": "Mira",
        "entityType": "person",
        "observations": ["Keeps bees", "", "Fears herons"],
    },
    {"type": "entity", "name": "Acme", "entityType": "", "observations": []},
    {"type": "relation", "from": "Mira", "to": "Acme", "relationType": "works_at"},
]


def saved(tmp_path, items, name="memory.jsonl", newline="\n", encoding="utf-8"):
    (path := tmp_path / name).write_bytes(newline.join(map(json.dumps, items)).encode(encoding))
    return path


@pytest.mark.parametrize(
    "form",
    [{}, {"name": "memory.json"}, {"newline": "\r\n\r\n", "encoding": "utf-8-sig"}, {"encoding": "utf-16"}],
)
@pytest.mark.parametrize("items", [ITEMS, ITEMS[::-1]])
def test_entities_observations_and_relations_all_hold(tmp_path, form, items):
    with hitherto.open(":memory:", embedder=False) as db:
        path = saved(tmp_path, items, **form)
        assert db.import_file(path).refused == 0
        assert db.import_file(path).recorded == 0
        assert {(fact.relation, fact.value) for fact in db.facts("Mira", as_of=1990)} == {
            ("type", "person"),
            ("observation", "Keeps bees"),
            ("observation", "Fears herons"),
            ("works_at", "Acme"),
        }
        assert db.resolve("Acme", "works_at", direction="in").values == ["Mira"]
        assert db.recall("who keeps bees?").hits[0].fact.value == "Keeps bees"


def test_a_long_observation_loses_no_word_and_a_bad_line_is_named(db, tmp_path):
    words = [f"wörd{n}" for n in range(900)]
    long = ITEMS[0] | {"observations": [" ".join(words)]}
    receipt = db.import_file(saved(tmp_path, [long, {"type": "entity", "name": "x"}]))
    assert sorted(" ".join(db.resolve("Mira", "observation").values).split()) == sorted(words)
    assert [reason.origin.line for reason in receipt.reasons] == [2]
