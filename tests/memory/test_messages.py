import copy
import socket
from datetime import date

import pytest

import hitherto
from hitherto.limits import MESSAGE_CHARACTERS
from tests.talk import counts, stored, texts, user

IMAGE = "data:image/png;base64,zorvanezorvane"


def said(db):
    return [(turn.role, turn.text) for turn in db.turns()]


def test_p4_openai_parts_and_tool_calls_give_their_text_and_no_image(db):
    call = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Oslo"}'}}
    parts = [
        {"type": "text", "text": "What is this bird?"},
        {"type": "image_url", "image_url": {"url": IMAGE}},
    ]
    messages = [
        {"role": "user", "content": parts, "unknown": object},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "sleet"},
    ]
    before = copy.deepcopy(messages)
    assert counts(db.remember(messages)) == (4, 0, 0)
    assert messages == before
    assert stored(db) == ["What is this bird?", *['weather({"city": "Oslo"})'] * 2, "sleet"]
    assert texts(db.recall("bird"))[0] == "What is this bird?"
    assert db.recall("zorvanezorvane base64").hits == []


def test_p4_an_image_is_not_fetched(db):
    with socket.create_server(("127.0.0.1", 0)) as host:
        image = {"type": "image_url", "image_url": {"url": f"http://127.0.0.1:{host.getsockname()[1]}/a.png"}}
        db.remember(user([{"type": "text", "text": "What is this bird?"}, image]))
        assert texts(db.recall("bird")) == ["What is this bird?"]
        host.setblocking(False)
        with pytest.raises(BlockingIOError):
            host.accept()


def test_an_anthropic_tool_result_is_the_tools_word_not_the_users(db):
    image = {"type": "image", "source": {"type": "base64", "data": IMAGE}}
    result = {
        "type": "tool_result",
        "tool_use_id": "t",
        "content": [{"type": "text", "text": "Sleet"}, image],
    }
    use = {"type": "tool_use", "id": "t", "name": "weather", "input": {"city": "Oslo"}}
    messages = [
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "hm"}, use]},
        {"role": "user", "id": "m2", "content": [result, {"type": "text", "text": "Brr"}]},
    ]
    assert counts(db.remember(messages)) == (2, 0, 0)
    assert said(db) == [("assistant", 'weather({"city": "Oslo"})'), ("tool", "Sleet"), ("user", "Brr")]
    assert counts(db.remember(messages)) == (0, 2, 0)


class Dumpable:
    def model_dump(self):
        return {"type": "ai", "content": "Hello"}


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ("Hello", ("user", "Hello")),
        ({"role": "Human", "text": "Hello"}, ("user", "Hello")),
        (Dumpable(), ("assistant", "Hello")),
        (
            [{"role": "model", "parts": [{"text": "Hi"}, {"inline_data": {"data": IMAGE}}]}],
            ("assistant", "Hi"),
        ),
        ([{"type": "function_call", "name": "f", "arguments": "{}"}], ("assistant", "f({})")),
        ([{"type": "function_call_output", "output": "7"}], ("tool", "7")),
        ([{"role": "tool", "content": {"degrees": 3}}], ("tool", '{"degrees": 3}')),
        ([{"role": "tool", "content": {"image": "a.png", "n": 3}}], ("tool", '{"image": "a.png", "n": 3}')),
        ([{"type": "reasoning", "summary": []}], ("assistant", "")),
        ([{"role": "assistant", "content": None, "refusal": "No."}], ("assistant", "No.")),
        ([{"role": "user", "content": [{"type": "input_image", "image_url": IMAGE}]}], ("user", "")),
    ],
)
def test_other_usual_shapes_are_read(db, messages, expected):
    db.remember(messages)
    assert said(db) == [expected]


def test_text_is_verbatim_but_for_nul_and_lone_surrogates(db):
    db.remember(user("  Cafe\u0301\r\n\0 \ud800 "))
    assert stored(db) == ["  Cafe\u0301\r\n\ufffd \ufffd "]


def test_a_turn_keeps_its_fields_and_its_own_time_and_metadata_come_first(db):
    own = {"name": "travel", "id": 7, "authority": 0.3, "metadata": {"b": date(2024, 1, 2)}}
    messages = [{"role": "agent", "content": "x", "at": "2022-03-01T00:30+09:00", **own}, *user("y")]
    receipt = db.remember(messages, session=12, at="2021", metadata={"a": 1, "b": 2})
    first, second = db.turns()
    assert (first.session, first.speaker, first.message_id, first.authority) == ("12", "travel", "7", 0.3)
    assert (str(first.at), first.offset, first.known) == ("2022-02-28T15:30:00Z", 9 * 3600, receipt.known)
    assert first.metadata == {"a": 1, "b": "2024-01-02"}
    assert (str(second.at), second.metadata) == ("2021", {"a": 1, "b": 2})
    assert receipt.ids == [first.id, second.id]


def nested(depth):
    return [nested(depth - 1)] if depth else "x"


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (None, "bad_message"),
        ({"role": "user", "summary": "lost"}, "no_content"),
        ({"role": ["user"], "content": "x"}, "bad_type"),
        ({"content": b"x"}, "bad_type"),
        ({"content": nested(20)}, "bad_message"),
        ({"content": "x", "at": "soon"}, "bad_instant"),
        ({"content": "x", "at": "unknown"}, "bad_instant"),
        ({"content": "x", "authority": 2}, "bad_authority"),
        ({"content": "x", "metadata": [1]}, "bad_metadata"),
        ({"content": "x", "metadata": {"n": float("nan")}}, "bad_metadata"),
        ({"content": "x", "metadata": dict.fromkeys(map(str, range(65)))}, "bad_metadata"),
        ({"content": "x", "metadata": {"long": "x" * 20_000}}, "too_long"),
        ({"content": "x" * (MESSAGE_CHARACTERS + 1)}, "too_long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_message_is_refused_with_its_place_and_the_rest_are_stored(db, message, code):
    receipt = db.remember([*user("before"), message, *user("after")])
    assert [(reason.index, reason.code) for reason in receipt.reasons] == [(1, code)]
    assert counts(receipt) == (2, 0, 1)
    assert stored(db) == ["before", "after"]


@pytest.mark.parametrize("arguments", [{"session": " "}, {"at": "soon"}, {"metadata": 3}])
def test_a_bad_argument_stores_nothing(db, arguments):
    with pytest.raises(hitherto.Error):
        db.remember(user("x"), **arguments)
    assert stored(db) == []


def test_a_message_of_another_session_is_refused_and_not_taken_for_a_repeat(db):
    said = [{"content": "Hello.", "session": name, "at": "2025-01-01"} for name in ("s1", "s2")]
    receipt = db.remember(said, session="s1")
    assert (receipt.recorded, [(each.index, each.code) for each in receipt.reasons]) == (
        1,
        [(1, "other_session")],
    )
