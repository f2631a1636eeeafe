import asyncio

import pytest
from agents import Agent, Model, ModelResponse, RunConfig, Runner, Session, SQLiteSession, Usage
from openai.types.responses import ResponseOutputMessage, ResponseOutputText

import hitherto
from hitherto.integrations.openai_agents import HithertoSession

IMAGE = "data:image/png;base64," + "QUJD" * 10_000
ITEMS = [
    {"role": "user", "content": "Yes."},
    {"role": "user", "content": "Yes."},
    {"type": "function_call", "call_id": "c1", "name": "weather", "arguments": '{"city": "Zürich"}'},
    {"type": "function_call_output", "call_id": "c1", "output": "  Rain,\r\n12 °C "},
    {
        "role": "user",
        "content": [
            {"type": "input_text", "text": "I live in Leeds."},
            {"type": "input_image", "image_url": IMAGE},
            {"type": "input_text", "text": ""},
        ],
    },
]


@pytest.fixture
def db(url):
    with hitherto.open(url, embedder=False) as opened:
        yield opened


class Scripted(Model):
    def __init__(self):
        self.inputs = []

    async def get_response(self, system_instructions, input, *_, **__):
        self.inputs.append(input)
        words = ResponseOutputText(type="output_text", text="Noted.", annotations=[])
        reply = ResponseOutputMessage(
            id="m", type="message", role="assistant", status="completed", content=[words]
        )
        return ModelResponse(output=[reply], usage=Usage(), response_id=None)

    def stream_response(self, *_, **__):
        raise NotImplementedError


def test_the_runner_sends_the_same_history_as_with_the_sdks_own_session(db):
    async def talk(session):
        agent = Agent(name="a", model=Scripted())
        for said in ("I work at Larch.", "Where do I work?"):
            await Runner.run(agent, said, session=session, run_config=RunConfig(tracing_disabled=True))
        return agent.model.inputs

    session = HithertoSession("s", db.scope("u1"))
    assert isinstance(session, Session)
    assert asyncio.run(talk(session)) == asyncio.run(talk(SQLiteSession("s")))
    assert [fact.text for fact in db.scope("u1").facts()] == ["User works at Larch"]


def test_items_come_back_exactly_and_a_popped_one_takes_its_facts(db):
    async def check(session):
        for item in ITEMS:
            await session.add_items([item])
        assert [await session.get_items(limit) for limit in (None, 2, 0, 99)] == [
            ITEMS,
            ITEMS[-2:],
            [],
            ITEMS,
        ]
        assert [fact.value for fact in db.facts()] == ["Leeds"]
        assert not any("QUJD" in turn.text for turn in db.turns())
        assert await session.pop_item() == ITEMS[-1]
        assert (await session.get_items(), db.facts(), len(list(db.turns("s")))) == (ITEMS[:-1], [], 4)
        await session.clear_session()
        assert (await session.get_items(), await session.pop_item()) == ([], None)

    db.remember("Hello there.", session="other")
    asyncio.run(check(HithertoSession("s", db)))
    assert asyncio.run(HithertoSession("other", db).get_items()) == [
        {"role": "user", "content": "Hello there."}
    ]
