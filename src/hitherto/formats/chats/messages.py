"""One message, under whichever keys its writer chose, in the shape that `remember` takes."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from hitherto.errors import InvalidInput, shown
from hitherto.formats.columns import key_of, listed

# Each field's spellings, best first.
_SPELLINGS = {
    "content": "content text message body value utterance msg parts",
    "role": "role",
    "who": "speaker sender author from username user",
    "type": "type",
    "name": "name speaker_name sender_name author_name",
    "agent": "agent agent_name agent_id",
    "id": "uuid message_id turn_id id",
    "session": "session session_id conversation_id chat_id thread_id conversation chat thread channel",
    "at": "at timestamp ts created_at create_time created sent_at sent datetime timestamp_ms date time",
    "time": "time",
    "authority": "authority",
    "metadata": "metadata meta",
    "messages": "messages turns conversations conversation chat_history history dialogue dialog contents",
    "prompt": "prompt question user human input",
    "reply": "response answer completion assistant reply output",
}
_KEYS = {field: [key_of(name) for name in names.split()] for field, names in _SPELLINGS.items()}
_ROLES = {
    spelling: role
    for role, spellings in {
        "user": "user human customer me",
        "assistant": "assistant ai bot model gpt chatgpt claude gemini",
        "system": "system developer",
        "tool": "tool function observation",
        "agent": "agent",
    }.items()
    for spelling in spellings.split()
}
_PASSED_ON = ("tool_calls", "tool_call_id", "function_call")
_cached_key = lru_cache(maxsize=1024)(key_of)


class Fields:
    """An object's values by field, whatever the case and punctuation of its keys."""

    def __init__(self, item: Mapping[str, Any]) -> None:
        self.item = item
        self._values = {_cached_key(key[:64]): value for key, value in reversed(list(item.items()))}

    def get(self, field: str, *types: type) -> Any:
        """The first value, of one of `types` if any are given, that is not null, empty or NaN."""
        for key in _KEYS[field]:
            value = self._values.get(key)
            blank = value in (None, "") or (isinstance(value, float) and math.isnan(value))
            if not blank and (not types or type(value) in types):
                return value
        return None

    def has(self, field: str) -> bool:
        return any(key in self._values for key in _KEYS[field])

    def label(self, field: str) -> str | None:
        """A name or an id as text, so that 7, 7.0 and "7" are one."""
        value = self.get(field, str, int, float)
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return None if value is None else str(value).strip() or None

    @property
    def at(self) -> Any:
        at, time = self.get("at"), self.get("time", str)
        # Some writers keep the date and the time of day apart.
        apart = isinstance(at, str) and ":" not in at and time and ":" in time[:3] and not at.isdigit()
        return f"{at} {time}" if apart else at


def unwrapped(item: Mapping[str, Any]) -> Fields:
    """Logs often hold the message inside a record that has its time and session."""
    for key in ("message", "data"):
        if isinstance(inner := item.get(key), dict) and Fields(inner).has("content"):
            return Fields({name: value for name, value in item.items() if name != key} | inner)
    return Fields(item)


def messages_of(fields: Fields) -> list[dict[str, Any]]:
    """One message, or two for a prompt with its reply. `at` is still as the file wrote it."""
    known = {"at": fields.at, "authority": _authority(fields), "metadata": _metadata(fields)}
    passed_on = {key: fields.item[key] for key in _PASSED_ON if key in fields.item}
    prompt, reply = fields.get("prompt", str), fields.get("reply", str)
    kind = fields.label("type") or ""
    if not fields.has("content") and (kind.endswith(("_call", "_call_output")) or kind == "reasoning"):
        # OpenAI's Responses API makes an item of what others make a part.
        said: list[tuple[str, Any]] = [("tool" if kind.endswith("output") else "assistant", [fields.item])]
    elif fields.has("content") or passed_on:
        role, name = _speaker(fields)
        known |= {"name": name, "id": fields.label("id"), **passed_on}
        said = [(role, _content(fields))]
    elif prompt and reply:
        said = [("user", prompt), ("assistant", reply)]
    else:
        keys = listed(list(fields.item)) or "none"
        raise InvalidInput(f'It has no text. Put that under "content". Its keys are: {keys}.', "no_content")
    known = {key: value for key, value in known.items() if value is not None}
    return [{"role": role, "content": content, **known} for role, content in said]


def _speaker(fields: Fields) -> tuple[str, str | None]:
    name, who = fields.label("name"), fields.label("who")
    stated = fields.label("role")
    if stated is None and fields.get("role") is not None:
        raise InvalidInput(f'Its role is {shown(fields.get("role"))}. Give one such as "user".', "bad_role")
    if author := fields.get("who", dict):
        stated, name = stated or Fields(author).label("role"), name or Fields(author).label("name")
    if who and _role(who):
        stated, who = stated or who, None
    role = (_role(stated) or stated) if stated else _role(fields.label("type") or "")
    if role in (None, "agent") and (agent := fields.label("agent")):
        return "agent", name or agent
    return role or "user", name or who


def _role(spelling: str) -> str | None:
    return _ROLES.get(_cached_key(spelling[:64]))


def _content(fields: Fields) -> str | list[Any] | None:
    content = fields.get("content")
    if content is None or isinstance(content, str):
        return content or ""
    if type(content) in (int, float):
        return str(content)
    if isinstance(content, dict) and ("type" in content or "text" in content):
        content = [content]
    if not isinstance(content, list):
        raise InvalidInput(f"Its content is {shown(content)}. Give text or a list of parts.", "bad_content")
    return [_part(part) for part in content]


def _part(part: Any) -> Any:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "text", **part} if isinstance(part, dict) and "text" in part else part


def _authority(fields: Fields) -> float | None:
    given = fields.get("authority")
    if given is None:
        return None
    try:
        authority = float(given.replace(",", ".") if isinstance(given, str) else given)
    except (TypeError, ValueError, OverflowError):
        authority = -1
    if isinstance(given, bool) or not 0 <= authority <= 1:
        raise InvalidInput(f"Its authority is {shown(given)}. Give a number from 0 to 1.", "bad_authority")
    return authority


def _metadata(fields: Fields) -> dict[str, Any] | None:
    metadata = fields.get("metadata")
    if metadata and not isinstance(metadata, dict):
        raise InvalidInput(f"Its metadata is {shown(metadata)}. Give an object.", "bad_metadata")
    return metadata or None
