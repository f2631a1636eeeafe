"""Each tool, as the official client sees it."""

import json

import pytest

import hitherto
from hitherto.retrieval.context import estimate_tokens
from tests.agent import in_process


@pytest.fixture
def db(clock):
    with hitherto.open(":memory:", clock=clock, embedder=False) as opened:
        yield opened


@pytest.fixture
def agent(db):
    with in_process(db) as connected:
        yield connected


@pytest.fixture
def mover(agent):
    agent.call("remember", text="I work at Larch.", at="2022-01-10", session="a")
    agent.call("remember", text="I work at Birch now.", at="2024-03-01", session="b")
    return agent


def test_the_tools_are_few_described_and_hinted(agent):
    tools = agent.tools()
    assert set(tools) == {"remember", "note", "recall", "ask", "history", "correct", "forget"}
    hints = {name: tool.annotations for name, tool in tools.items()}
    assert {name for name in tools if hints[name].read_only_hint} == {"recall", "ask", "history"}
    assert {name for name in tools if hints[name].destructive_hint} == {"correct", "forget"}
    assert all(tool.description and tool.output_schema for tool in tools.values())
    schemas = json.dumps([[tool.input_schema, tool.output_schema] for tool in tools.values()])
    assert "$ref" not in schemas
    assert "anyOf" not in schemas


def test_recall_puts_the_current_fact_first_and_marks_the_old(mover):
    first, *rest = mover.call("recall", query="Where do I work?")["items"]
    assert (first["kind"], first["text"], first["session"]) == ("fact", "User works at Birch", "b")
    assert {item.get("status") for item in rest if "Larch" in item["text"]} == {"superseded"}
    assert mover.texts("recall", query="Where do I work?", as_of=2023)[0] == "User works at Larch"


def test_ask_gives_the_value_its_plan_and_its_evidence(mover):
    reply = mover.call("ask", question="Where did I work before Birch?")
    assert (reply["status"], reply["values"]) == ("answered", ["Larch"])
    assert "Birch" in reply["plan"]
    assert any("Larch" in item["text"] for item in reply["items"])
    assert mover.call("ask", question="flurb the wug")["status"] == "not_understood"


def test_the_profile_is_a_resource(mover):
    assert "User works at Birch" in mover.read("hitherto://profile")


def test_an_agents_own_claims_are_checked_against_the_words(agent, db):
    claims = [{"slot": "home", "value": "Graz"}, {"slot": "employer", "value": "Siemens"}]
    reply = agent.call("remember", text="Ich wohne in Graz.", claims=claims)
    assert [fact.value for fact in db.facts()] == ["Graz"]
    assert (reply["facts"], len(reply["notes"])) == (1, 1)
    assert "Siemens" in reply["notes"][0]


def test_history_suggests_the_name_that_was_meant(mover):
    assert "Did you mean 'user'?" in mover.call("history", entity="User")["notes"][-1]


def test_history_shows_a_label_beside_its_id(agent, db):
    db.add([{"entity": "C1", "relation": "director", "value": "P1", "names": True, "at": "2020"}])
    db.add([{"entity": "P1", "relation": "label", "value": "Ines Varga"}])
    assert agent.texts("history", entity="C1") == ["C1 director: Ines Varga (P1)"]


def test_a_note_supersedes_and_keeps_its_history(agent):
    agent.call("note", topic="database", text="Use MySQL.", at="2024-01-01")
    reply = agent.call("note", topic="database", text="Use SQLite.", reason="One file.")
    assert [item["text"] for item in reply["superseded"]] == ["database: Use MySQL."]
    assert agent.call("note", topic="databases", text="Back up daily.")["similar"]
    assert not any("MySQL" in text for text in agent.texts("recall", query="database"))
    assert agent.texts("history", entity="project", relation="database") == [
        "database: Use MySQL.",
        "database: Use SQLite. (Reason: One file.)",
    ]


@pytest.mark.parametrize(
    ("arguments", "now", "in_2023"),
    [
        ({"value": "Leeds"}, ["Leeds"], ["Leeds"]),
        ({"action": "end", "until": "2025"}, [], ["York"]),
        ({"action": "withdraw"}, [], []),
    ],
)
def test_a_correction_reaches_every_time_that_the_fact_was_said(agent, db, arguments, now, in_2023):
    for year in (2022, 2024):
        agent.call("remember", text="I live in York.", at=f"{year}-05-01", session=str(year))
    recalled = agent.call("recall", query="Where do I live?")
    agent.call("correct", id=recalled["items"][0]["id"], **arguments)
    assert [fact.value for fact in db.facts()] == now
    assert [fact.value for fact in db.facts(as_of="2023")] == in_2023
    assert [fact.value for fact in db.facts(as_known=recalled["as_known"])] == ["York"]


def test_forget_shows_first_and_erases_only_when_confirmed(mover, db):
    assert mover.call("forget", session="a")["turns"] == 1
    assert len(list(db.turns())) == 2
    assert mover.call("forget", session="a", confirm=True)["erased"]
    assert mover.texts("history") == ["user employer: Birch"]


@pytest.mark.parametrize(
    ("tool", "arguments", "named"),
    [
        ("recall", {}, "query"),
        ("recall", {"query": "x", "asof": "2020"}, "asof"),
        ("recall", {"query": "x", "as_of": "soon"}, "soon"),
        ("history", {"cursor": "x"}, "not a cursor"),
        ("correct", {"id": "work", "value": "Oak"}, "not a fact's id"),
        ("correct", {"id": "0" * 32}, "takes at or until or value"),
        ("forget", {"confirm": True}, "Give one of"),
        ("remember", {"text": "Hello", "at": "whenever"}, "whenever"),
    ],
)
def test_a_bad_call_is_a_result_that_names_the_cause(mover, tool, arguments, named):
    assert named in mover.error(tool, **arguments)


def pages(agent, tool, **arguments):
    cursor = None
    while True:
        result = agent.result(tool, **arguments, cursor=cursor)
        assert estimate_tokens(result.content[0].text) <= arguments["budget"]
        yield result.structured_content
        if not (cursor := result.structured_content.get("cursor")):
            return


def test_v2_2500_facts_with_one_timestamp_come_once_each_in_bounded_pages(agent, db):
    def members(numbers):
        return [
            {"entity": "club", "relation": "has", "value": f"m{n}", "names": True, "at": 2020}
            for n in numbers
        ]

    db.add(members(range(2500)))
    listed = []
    for number, page in enumerate(pages(agent, "history", entity="club", budget=20_000)):
        listed += (item["text"] for item in page["items"])
        assert page["truncated"] == (len(listed) < 2500)
        db.add(members([-1 - number]))
    assert sorted(listed) == sorted(f"club has: m{n}" for n in range(2500))
    assert number > 1


def test_recall_pages_and_a_long_passage_is_clipped_to_the_budget(agent, db):
    db.remember(
        [f"Heron number {n}. " + "It stands in the reeds and waits. " * 25 for n in range(6)], at="2024"
    )
    items = [item for page in pages(agent, "recall", query="heron", budget=400) for item in page["items"]]
    assert sorted(item["text"][:15] for item in items) == [f"Heron number {n}." for n in range(6)]


def test_a_project_reads_the_common_scope_too_and_no_other(db):
    db.scope("other").note("project", "indent", "Indent with tabs.")
    with in_process(db, "mine") as agent:
        agent.call("remember", text="I live in York.", common=True)
        agent.call("note", topic="indent", text="Indent with spaces.")
        found = agent.call("recall", query="indent, and where do I live?")["items"]
        assert {(item["kind"], item.get("common", False)) for item in found} == {
            ("fact", True),
            ("turn", True),
            ("note", False),
        }
        assert "tabs" not in json.dumps(found)
        assert agent.call("ask", question="Where do I live?")["values"] == ["York"]
        agent.call("correct", id=agent.call("history")["items"][0]["id"], value="Hull")
        assert "common scope has it too" in agent.call("forget", value="Hull")["notes"][0]
    assert ([fact.value for fact in db.facts()], db.notes()) == (["Hull"], [])


def test_forget_in_a_project_succeeds_though_the_name_is_a_label_in_the_common_scope(db):
    db.add([{"entity": "P1", "relation": "label", "value": "Ines"}])
    db.scope("mine").add([{"entity": "Ines", "relation": "role", "value": "lead"}])
    with in_process(db, "mine") as agent:
        reply = agent.call("forget", entity="Ines", confirm=True)
    assert reply["facts"] == 1 and "common scope has it too" in reply["notes"][0]
