"""A language model behind a server that speaks the OpenAI API."""

import json
import os
from typing import Any, NamedTuple

from hitherto import limits
from hitherto.errors import InvalidInput, shown
from hitherto.providers.endpoint import post_json, split_endpoint
from hitherto.providers.failure import ModelError, blamed_on
from hitherto.text.prompts import as_data

KEY_VARIABLE = "HITHERTO_EXTRACTOR_KEY"

_PATH = "/chat/completions"
# A reasoning model's limit has another name, and counts its thinking too.
_TOKENS_WITH_THINKING = 25_000
# What to send instead when a server refuses a request and names the field, in the order of trying.
_FALLBACKS: tuple[tuple[str, dict[str, Any]], ...] = (
    ("temperature", {"temperature": None}),
    ("max_completion_tokens", {"max_tokens": None, "max_completion_tokens": _TOKENS_WITH_THINKING}),
    ("max_completion_tokens", {"max_completion_tokens": None}),
    ("max_tokens", {"max_tokens": None, "max_completion_tokens": None}),
    ("json_schema", {"response_format": {"type": "json_object"}}),
    ("response_format", {"response_format": None}),
)


class Reply(NamedTuple):
    text: str
    cut: bool
    input_tokens: int
    output_tokens: int


class ChatModel:
    """`spec` is the API's base URL and the model, as in `http://localhost:11434/v1#qwen3`."""

    def __init__(self, spec: str) -> None:
        address = split_endpoint(spec, _PATH)
        if address is None:
            raise InvalidInput(
                'Give "local", or an endpoint as BASE_URL#MODEL, such as http://localhost:11434/v1#qwen3. '
                f"Its key goes in {KEY_VARIABLE}.",
                "bad_extractor",
            )
        self._url, self.model = address
        self._adjusted: dict[str, Any] = {}

    def complete(self, system: str, user: str, schema: dict[str, Any], most_tokens: int) -> Reply:
        """Ask for one reply in the shape of the schema."""
        request = {
            "model": self.model,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}],
            "temperature": 0,
            "max_tokens": most_tokens,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": schema},
            },
        }
        with blamed_on(f"The language model {self.model}"):
            answer = self._post(request)
            choice, usage = answer["choices"][0], answer.get("usage") or {}
            if choice["message"].get("refusal") or choice.get("finish_reason") == "content_filter":
                raise ModelError(f"The language model {self.model} declined to read this.", "model_refused")
            return Reply(
                _text(choice["message"].get("content")),
                choice.get("finish_reason") == "length",
                int(usage.get("prompt_tokens") or 0),
                int(usage.get("completion_tokens") or 0),
            )

    def _post(self, request: dict[str, Any]) -> Any:
        untried = list(_FALLBACKS)
        while True:
            body = {field: value for field, value in (request | self._adjusted).items() if value is not None}
            try:
                return post_json(
                    self._url, body, os.environ.get(KEY_VARIABLE), timeout=limits.EXTRACTOR_SECONDS
                )
            except ModelError as refusal:
                fallback = next((each for each in untried if each[0] in refusal.message), None)
                if fallback is None or not any(
                    f"answered {status}" in refusal.message for status in (400, 422)
                ):
                    raise
                untried.remove(fallback)
                self._adjusted = self._adjusted | fallback[1]


def strict_object(**properties: Any) -> dict[str, Any]:
    """The schema of an object as strict structured output asks for it: with all its fields, and no other."""
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def object_from(
    model: ChatModel, task: str, user: str, schema: dict[str, Any], most_tokens: int
) -> dict[str, Any]:
    """The JSON object in a reply. Whether it keeps to the schema is for the caller to check."""
    # The schema is in the prompt too, for a server that can't hold the model to it.
    system = f"{task}\nReply with JSON in this schema: {as_data(schema)}"
    text = model.complete(system, user, schema, most_tokens).text
    text = text.rpartition("</think>")[2]
    try:
        reply = json.loads(text[text.find("{") : text.rfind("}") + 1])
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict):
        raise ModelError(f"The language model's reply is not a JSON object: {shown(text)}.", "bad_reply")
    return reply


def _text(content: str | list[dict[str, Any]] | None) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return str(content or "")
