"""Where servers that speak the OpenAI API differ from each other."""

import pytest

import hitherto
from hitherto.providers.chat import ChatModel


def complete(server, *script):
    server.script += script
    return ChatModel(server.spec).complete("Reply in JSON.", "Hello.", {}, 100)


@pytest.mark.parametrize(
    ("refusals", "limits"),
    [
        (["'max_tokens' is not supported. Use 'max_completion_tokens'."], {"max_completion_tokens"}),
        (["'max_tokens' or 'max_completion_tokens' is too large"] * 2, set()),
        (["max_tokens is too large"], set()),
    ],
)
def test_a_limit_on_the_reply_is_kept_under_the_name_that_the_server_takes(server, refusals, limits):
    assert complete(server, *[(400, each) for each in refusals], "{}").text == "{}"
    assert server.requests[-1].keys() & {"max_tokens", "max_completion_tokens"} == limits


@pytest.mark.parametrize(
    "choice",
    [
        {"message": {"content": None, "refusal": "No."}},
        {"message": {"content": "{}"}, "finish_reason": "content_filter"},
    ],
)
def test_a_model_that_declines_is_a_failure_and_not_an_empty_answer(server, choice):
    with pytest.raises(hitherto.Error, match="declined"):
        complete(server, choice)
