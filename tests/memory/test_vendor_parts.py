import pytest

CALL = {"name": "weather", "args": {"city": "Zürich"}}


@pytest.mark.parametrize(
    ("part", "turns"),
    [
        ({"text": None, "function_call": CALL}, [("user", 'weather({"city": "Zürich"})')]),
        ({"toolUse": {"name": "weather", "input": {"days": 2}}}, [("user", 'weather({"days": 2})')]),
        (
            {"type": "function_call", "name": "weather", "arguments": '{"city": "Z\\u00fcrich"}'},
            [("user", 'weather({"city": "Zürich"})')],
        ),
        ({"functionResponse": {"response": {"temp": 21}}}, [("tool", '{"temp": 21}')]),
        ({"toolResult": {"content": [{"text": "Sunny"}]}}, [("tool", "Sunny")]),
        ({"text": "Sunny", "temp": 21}, [("user", '{"text": "Sunny", "temp": 21}')]),
        ({"type": "image_search", "hits": 2}, [("user", '{"type": "image_search", "hits": 2}')]),
        ({"inlineData": {"data": "QUJD"}, "thoughtSignature": "abc"}, [("user", "")]),
        ({"inline_data": {"data": "QUJD"}, "caption": "a heron"}, [("user", '{"caption": "a heron"}')]),
        ({"text": "Let me think", "thought": True}, [("user", "")]),
        ({"reasoningContent": {"reasoningText": {"text": "Let me think"}}}, [("user", "")]),
    ],
)
def test_a_part_gives_all_its_words_and_no_medium_or_hidden_reasoning(db, part, turns):
    db.remember([{"role": "user", "content": [part]}])
    assert [(turn.role, turn.text) for turn in db.turns()] == turns
