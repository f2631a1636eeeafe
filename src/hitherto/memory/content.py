"""The words in a message's content, whichever vendor's parts and tool calls it is made of."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import groupby
from typing import Any

from hitherto import limits
from hitherto.errors import InvalidInput, shown
from hitherto.model.keys import as_text

_BODY_KEYS = ("content", "text", "parts")
CALLS = {"tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "function_call", "custom_tool_call"}
_TEXT_PARTS = {"text", "input_text", "output_text", "refusal"}
_WORDLESS_TYPE = re.compile(
    r"^((input|output|redacted|computer)_)?(image|audio|video|screenshot|thinking|reasoning|file|document)"
    r"(_url|_file|_generation_call)?$"
)
# Gemini and Bedrock give a part no type, but one key that says what it is. Here without case or underscores.
_WORDLESS_KEYS = {
    "image", "imageurl", "audio", "video", "document", "inlinedata", "filedata", "reasoningcontent",
    "cachepoint",
}  # fmt: skip
_CALL_KEYS = {"functioncall", "tooluse"}
_RESULT_KEYS = {"functionresponse", "toolresult"}
_BESIDE_TEXT = {"text", "thought", "thoughtsignature", "cachecontrol", "annotations", "citations"}


def as_mapping(given: object, what: str) -> Mapping[str, Any]:
    # The vendors' SDKs and LangChain hand back pydantic models.
    found = given.model_dump() if hasattr(given, "model_dump") else given
    if not isinstance(found, Mapping):
        raise InvalidInput(
            f'{what} must be text or a map such as {{"role": "user", "content": "..."}}, not {shown(given)}.',
            "bad_message",
        )
    if not isinstance(found.get("type"), str | None):
        return {**found, "type": None}
    return found


def is_result(kind: str | None) -> bool:
    return kind is not None and kind.endswith(("tool_result", "call_output"))


def texts(message: Mapping[str, Any]) -> list[tuple[bool, str]]:
    """The message's runs of text, each with whether it is a tool's."""
    calls = message.get("tool_calls") or message.get("function_call") or []
    if message.get("type") in CALLS or is_result(message.get("type")):
        body: object = [message]
    elif message.get("type") == "reasoning":
        body = None
    elif calls or any(key in message for key in (*_BODY_KEYS, "tool_calls")):
        body = next((message[key] for key in (*_BODY_KEYS, "refusal") if message.get(key) is not None), None)
    else:
        keys = shown(list(message))
        raise InvalidInput(f"The message has no content, only {keys}. Put its text in content.", "no_content")
    pieces = list(_pieces(body, from_tool=False, depth=0))
    for call in calls if isinstance(calls, list | tuple) else [calls]:
        pieces.append((False, _call(as_mapping(call, "A tool call"))))
    runs = groupby((piece for piece in pieces if piece[1]), key=lambda piece: piece[0])
    return [(from_tool, "\n".join(text for _, text in run)) for from_tool, run in runs] or [(False, "")]


def _pieces(body: object, *, from_tool: bool, depth: int) -> Iterator[tuple[bool, str]]:
    if depth > limits.PART_NESTING:
        raise InvalidInput(
            f"content is nested more than {limits.PART_NESTING} deep. Flatten it.", "bad_message"
        )
    if isinstance(body, list | tuple):
        for part in body:
            yield from _pieces(part, from_tool=from_tool, depth=depth + 1)
    elif isinstance(body, Mapping) or hasattr(body, "model_dump"):
        yield from _part(as_mapping(body, "A part"), from_tool=from_tool, depth=depth)
    elif body is not None:
        yield from_tool, as_text(body, "content")


def _part(part: Mapping[str, Any], *, from_tool: bool, depth: int) -> Iterator[tuple[bool, str]]:
    """Images, sound, files and a model's hidden reasoning give nothing, and are never fetched."""
    kind = part.get("type")
    if kind is None:
        yield from _untyped_part(part, from_tool=from_tool, depth=depth)
    elif kind in CALLS:
        yield from_tool, _call(part)
    elif is_result(kind):
        yield from _pieces(part.get("content", part.get("output")), from_tool=True, depth=depth + 1)
    elif kind in _TEXT_PARTS and ("text" in part or "refusal" in part):
        yield from _pieces(part.get("text", part.get("refusal")), from_tool=from_tool, depth=depth + 1)
    elif not _WORDLESS_TYPE.search(kind):
        # Structured content, such as a tool's reply, is kept as its JSON.
        yield from_tool, _json(part)


def _untyped_part(part: Mapping[str, Any], *, from_tool: bool, depth: int) -> Iterator[tuple[bool, str]]:
    # An SDK's dump has every key, and null for all but those in use.
    held = {_plain(key): value for key, value in part.items() if value is not None}
    if calls := held.keys() & _CALL_KEYS:
        yield from_tool, _call(as_mapping(held[min(calls)], "A tool call"))
    elif results := held.keys() & _RESULT_KEYS:
        result = as_mapping(held[min(results)], "A tool's result")
        yield from _pieces(result.get("response", result.get("content")), from_tool=True, depth=depth + 1)
    elif held.get("thought") is True:
        return
    elif held.keys() <= _BESIDE_TEXT | _WORDLESS_KEYS | {"videometadata"}:
        yield from _pieces(held.get("text"), from_tool=from_tool, depth=depth + 1)
    else:
        yield from_tool, _json({key: value for key, value in part.items() if not _is_medium(key, value)})


def _is_medium(key: object, value: object) -> bool:
    return _plain(key) in _WORDLESS_KEYS and (not isinstance(value, str) or value.startswith("data:"))


def _plain(key: object) -> str:
    return str(key).replace("_", "").lower()


def _call(call: Mapping[str, Any]) -> str:
    function = as_mapping(call.get("function") or call.get("custom") or call, "A tool call")
    arguments = next((function[key] for key in ("arguments", "input", "args") if function.get(key)), "")
    if isinstance(arguments, str) and "\\u" in arguments:
        # Escaped, "Zürich" would not be found.
        with suppress(ValueError, RecursionError):
            arguments = _json(json.loads(arguments))
    return f"{function.get('name', 'tool')}({arguments if isinstance(arguments, str) else _json(arguments)})"


def _json(value: object) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, default=str)
    except (TypeError, ValueError, RecursionError) as why:
        raise InvalidInput(f"content must be text or fit for JSON ({why}).", "bad_message") from None
