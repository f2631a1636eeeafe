"""One random sequence of writes, reads, recalls and erasures gives the same results on both back ends."""

import random
from collections import Counter

import pytest

import hitherto
from tests.talk import Toy

STEPS = 110
NAMES = ["Ada Lind", "Ada Moss", "Zoë Ünal", "東京 商事", "Larch", "o'neil $1 @entry", "x" * 400]
TOWNS = ["Leeds", "York", "Porto"]
SCALARS = [*TOWNS, "", "9", "lark " * 400, "z" * 2000]
RELATIONS = ["ceo", "member of", "town", "same"]
WORDS = ["ada", "ada l", "zoe", "京", "lar", "api", "minutes", "town leeds", "x" * 300, "z" * 300 + "y", "%"]
SAID = [
    "I live in {town}.",
    "I moved to {town} last month.",
    "My sister Priya works at Larch.",
    "Ada Lind lives in {town}.",
    "My beagle is called Biscuit.",
    "We drove the skoda to {town}\n\nand it rained.",
    "Forget where I live.",
]
QUERIES = [
    "where do I live?",
    "dog",
    "Ada Lind",
    "where does my sister work?",
    "Who is ceo of Larch?",
    "Porto",
]


def random_row(rng):
    relation, at = rng.choices(RELATIONS, [4, 4, 4, 0.3])[0], rng.randrange(2000, 2006)
    names = relation != "town" and rng.random() < 0.95
    row = {"entity": rng.choice(NAMES), "relation": relation, "names": names}
    row["value"] = rng.choice(NAMES if names else SCALARS)
    if rng.random() < 0.85:
        row |= {"at": at, "until": rng.choice([None, at + 1, at + 3, at]), "confidence": rng.choice([0, 0.5])}
    return row | {"evidence": rng.choice([None, "minutes 12"])}


def random_call(rng, ids):
    """A method's name and its arguments."""
    name, relation, town = rng.choice(NAMES), rng.choice(RELATIONS), rng.choice(TOWNS)
    direction, year, id_ = rng.choice(["out", "in"]), rng.randrange(1999, 2010), rng.choice(ids)
    session = f"s{rng.randrange(3)}"
    said = [rng.choice(SAID).format(town=town) for _ in range(rng.randrange(1, 6))]
    target = rng.choice([{"entity": name}, {"value": town}, {"session": session}, {"scope": "u1"}])
    calls = [
        (6, "add", [[random_row(rng) for _ in range(rng.randrange(1, 14))]], {}),
        (1, "declare", [relation], {"cardinality": rng.choice(["one", "many"])}),
        (1, "withdraw", [id_], {}),
        (1, "restore", [id_], {}),
        (1, "correct", [id_], {"value": name}),
        (1, "end", [name, relation, rng.choice(NAMES)], {"until": year}),
        (4, "remember", [said], {"session": session, "at": f"2024-{rng.randrange(1, 13):02}-05"}),
        (1.5, "erase", [], target),
        (5, "resolve", [name, relation], {"as_of": f"{year}-07-01", "direction": direction}),
        (2, "history", [name, relation], {"direction": direction}),
        (2, "touch", [name], {}),
        (1, "log", [], rng.choice([{"entity": name}, {"relation": relation}, {"value": town}])),
        (3, "search", [rng.choice(WORDS)], {}),
        (5, "recall", [rng.choice(QUERIES)], {"k": 5}),
        (1, "facts", [], {}),
    ]
    return rng.choices(calls, [call[0] for call in calls])[0][1:]


def outcome(db, method, arguments, options):
    try:
        result = getattr(db, method)(*arguments, **options)
    except hitherto.Error as error:
        return None, error.code
    return result, result.to_json() if hasattr(result, "to_json") else [each.to_json() for each in result]


@pytest.mark.parametrize(
    ("seed", "layout"),
    [(0, {}), (1, {}), (2, {"partitions": 2, "row_security": "on"}), (3, {"nodes": "east"})],
    ids=["plain", "plain again", "walled partitions", "node"],
)
def test_both_back_ends_give_the_same_results(seed, layout, postgres, clock, tmp_path, monkeypatch, request):
    if "nodes" in layout:
        request.getfixturevalue("nodes")
    # Erasure gives masked turns ids that no one can work out, and both stores must draw the same.
    monkeypatch.setattr("secrets.token_bytes", lambda size=32: b"k" * size)
    monkeypatch.setattr("secrets.token_hex", lambda size=32: "6b" * size)
    rng, ids, answered = random.Random(seed), ["0" * 32], Counter()
    with (
        hitherto.open(tmp_path / "store.db", clock=clock, embedder=Toy()) as file,
        hitherto.open(postgres.url(**layout), clock=clock, embedder=Toy()) as server,
    ):
        for step in range(STEPS):
            clock.advance(hours=1)
            stores = [db.scope("u1") for db in (file, server)] if rng.random() < 0.3 else (file, server)
            call = random_call(rng, ids)
            (result, expected), (_, found) = (outcome(db, *call) for db in stores)
            assert found == expected, (step, call)
            answered[call[0]] += result is not None
            if call[0] == "add":
                ids += filter(None, result.ids)
        assert list(server.log()) == list(file.log()) != []
        assert list(server.turns()) == list(file.turns())
        assert server.verify().to_json() == file.verify().to_json()
    assert min(answered[method] for method in ("add", "remember", "erase", "resolve", "recall")) > 0
