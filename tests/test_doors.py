"""One store through Python, the command line, HTTP and MCP."""

import json

import pytest
from click.testing import CliRunner

import hitherto
from hitherto.cli import group
from tests.agent import in_process
from tests.rows import edge
from tests.served import serving
from tests.told import spells, tell


class Doors:
    def __init__(self, url, served, agent):
        self.db, self.mcp, self._url, self._http = served.db, agent.call, url, served.http()

    def command(self, *words, text=None):
        done = CliRunner().invoke(group, [*words, "--db", self._url, "--json"], input=text)
        assert done.exit_code == 0, done.output
        return json.loads(done.stdout)

    def http(self, name, **body):
        return self._http.post(f"/v1/{name}", json=body).raise_for_status().json()


@pytest.fixture
def doors(lasting_url, monkeypatch):
    monkeypatch.setenv("HITHERTO_EMBEDDER", "none")
    with hitherto.open(lasting_url) as db, serving(db) as served, in_process(db) as agent:
        yield Doors(lasting_url, served, agent)


def picked(rows, *fields):
    return [tuple(row.get(field) for field in fields) for row in rows]


def test_python_the_command_line_http_and_mcp_give_the_same_answers(doors):
    db = doors.db
    db.add([edge("acme", "ceo", "ada", 2015, until=2018), edge("acme", "ceo", "bo", 2018)])
    tell(db, ("2022-01-01", "I work at Larch."), ("2024-01-01", "I work at Birch now."))

    for question, value in [
        ("Who was CEO of Acme in 2016?", "ada"),
        ("Where did I work before Birch?", "Larch"),
    ]:
        tool = doors.mcp("ask", question=question)
        replies = (
            db.ask(question).to_json(),
            doors.command("ask", question),
            doors.http("ask", question=question),
        )
        for reply in replies:
            assert reply["values"] == tool["values"] == [value]
            assert picked(reply["evidence"], "id") == picked(tool["items"], "id") != []
            assert reply["as_known"] == tool["as_known"]

    pair, fields = {"entity": "acme", "relation": "ceo"}, ("id", "at", "until")
    terms = picked(doors.mcp("history", **pair)["items"], *fields)
    assert [term[1:] for term in terms] == [("2015", "2018"), ("2018", None)]
    for reply in (
        db.history(**pair).to_json(),
        doors.command("history", "acme", "ceo"),
        doors.http("history", **pair),
    ):
        assert picked(reply["intervals"], *fields) == terms

    asked = {"query": "Where do I work?", "as_of": "2023-01-01"}
    found = picked(doors.mcp("recall", **asked)["items"], "kind", "text")
    assert found == [("fact", "User works at Larch"), ("turn", "I work at Larch.")]
    command = doors.command("recall", asked["query"], "--as-of", asked["as_of"])
    for reply in db.recall(**asked).to_json(), command, doors.http("recall", **asked):
        # The tool puts facts first, as a prompt does.
        assert sorted(picked(reply["hits"], "kind", "text"), key=lambda hit: hit[0]) == found


def test_p1_every_door_anchors_relative_and_missing_dates_on_the_messages_time_and_offset(doors):
    at = "2022-03-01T00:30+09:00"

    def said(name):
        return {"role": "user", "name": name, "content": "I sold my boat yesterday. I live in Leeds."}

    doors.db.remember([said("Ada")], at=at)
    doors.command("remember", "-", "--session", "s", "--at", at, text=json.dumps(said("Bo")))
    doors.http("remember", messages=[said("Cleo")], at=at)
    doors.mcp("remember", text=said("Dara")["content"], speaker="Dara", at=at)
    for name in "Ada", "Bo", "Cleo", "Dara":
        [boat] = [fact for fact in doors.db.facts(name, all=True) if "boat" in fact.value]
        assert str(boat.until) == "2022-02-28"
        assert spells(doors.db, "home", name) == [("Leeds", "2022-02-28", None)]
