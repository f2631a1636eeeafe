"""The tools against Python. tests/server/test_remote.py does the same for the command line and HTTP."""

import pytest

import hitherto
from tests.agent import in_process
from tests.rows import edge


@pytest.mark.parametrize("as_known", [None, "2025-06-01"])
def test_the_tools_give_the_answers_that_python_gives(clock, as_known):
    with hitherto.open(":memory:", clock=clock, embedder=False) as db, in_process(db) as agent:
        db.add([edge("acme", "ceo", "ada", "2015", until="2019"), edge("acme", "ceo", "bob", "2019")])
        db.remember({"role": "assistant", "content": "The office closes at six."})
        clock.set("2025-07-01")
        db.correct(db.resolve("acme", "ceo", as_of="2016").held[0].id, value="ines")
        db.remember({"role": "assistant", "content": "The office now closes at five."})

        question = "Who was the ceo of acme in 2016?"
        values = agent.call("ask", question=question, as_known=as_known)["values"]
        assert values == db.ask(question, as_known=as_known).values == ["ada" if as_known else "ines"]

        items = agent.call("history", entity="acme", relation="ceo", as_known=as_known)["items"]
        assert [(item["id"], item["at"]) for item in items] == [
            (row.id, str(row.at)) for row in db.history("acme", "ceo", as_known=as_known)
        ]

        hits = db.recall("office", as_known=as_known).hits
        assert agent.texts("recall", query="office", as_known=as_known) == [hit.text for hit in hits]
        assert len(hits) == (1 if as_known else 2)


@pytest.mark.parametrize("entity", ["x" * 300, "-"], ids=["long", "dash"])
def test_history_takes_any_name_that_an_entity_can_have(entity):
    with hitherto.open(":memory:", embedder=False) as db, in_process(db) as agent:
        db.add([edge(entity, "ceo", "ada")])
        assert agent.texts("history", entity=entity) == [f"{entity} ceo: ada"]
