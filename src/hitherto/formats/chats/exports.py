"""A conversation of a ChatGPT or Claude export, as a plain list of messages.

Both keep a conversation as a tree, with a branch for each edited prompt and regenerated reply.
Neither format has a specification, so no field is trusted to be there or to have its usual type.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

_CHATGPT_REASONING = ("thoughts", "reasoning_recap")
_CHATGPT_SETTINGS = ("user_editable_context", "model_editable_context")
_CLAUDE_KEPT = ("text", "tool_use", "tool_result")
# The parent that Claude gives to a conversation's first message.
_CLAUDE_ROOT = "00000000-0000-4000-8000-000000000000"


def exported_messages(conversation: Mapping[str, Any]) -> list[Any] | None:
    """None if this is neither kind of export. What can't be read is passed on, to be refused by name."""
    if isinstance(conversation.get("mapping"), dict):
        return list(_from_chatgpt(conversation))
    if isinstance(conversation.get("chat_messages"), list):
        return list(_from_claude(conversation))
    return None


def _branch(parents: Mapping[str, Any], leaf: Any) -> list[str]:
    """From the root to `leaf`, or to the last node. If the chain is broken, all, so that none is lost."""
    path: dict[str, None] = {}
    node = leaf or next(reversed(list(parents)), None)
    while node not in (None, _CLAUDE_ROOT):
        if not isinstance(node, str) or node not in parents or node in path:
            return list(parents)
        path[node] = None
        node = parents[node]
    return list(reversed(path))


def _object(holder: Any, key: str) -> dict[str, Any]:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, dict) else {}


def _list(holder: Mapping[str, Any], key: str) -> list[Any]:
    value = holder.get(key)
    return value if isinstance(value, list) else []


def _from_chatgpt(conversation: Mapping[str, Any]) -> Iterator[Any]:
    mapping = conversation["mapping"]
    yield from (node for node in mapping.values() if not isinstance(node, dict))
    by_time = sorted(
        (key for key, node in mapping.items() if isinstance(node, dict)),
        key=lambda key: _seconds(_object(mapping[key], "message").get("create_time")),
    )
    for key in _branch(
        {key: mapping[key].get("parent") for key in by_time}, conversation.get("current_node")
    ):
        message = _object(mapping[key], "message")
        content, author = _object(message, "content"), _object(message, "author")
        hidden = _object(message, "metadata").get("is_visually_hidden_from_conversation")
        if not message or hidden or content.get("content_type") in _CHATGPT_REASONING + _CHATGPT_SETTINGS:
            continue
        text = _chatgpt_text(content)
        if text is None and author.get("role") != "tool":
            yield content
        elif text:
            yield {"author": author, "content": text, "id": key, "at": message.get("create_time")}


def _seconds(time: Any) -> float:
    try:
        return float(time)
    except (TypeError, ValueError, OverflowError):
        return 0


def _chatgpt_text(content: Mapping[str, Any]) -> str | None:
    """A part is text, or an object: a picture, or speech with its transcript."""
    if "parts" in content:
        parts = (part.get("text") if isinstance(part, dict) else part for part in _list(content, "parts"))
        return "\n\n".join(part for part in parts if isinstance(part, str) and part)
    return next((content[key] for key in ("text", "result") if isinstance(content.get(key), str)), None)


def _from_claude(conversation: Mapping[str, Any]) -> Iterator[Any]:
    for message in _claude_branch(conversation):
        if not isinstance(message, dict) or not {"content", "text"} & message.keys():
            yield message
            continue
        uuid, at = message.get("uuid"), message.get("created_at")
        # A pasted or attached document is not the person's own word, so it does not go under their role.
        for number, attachment in enumerate(_list(message, "attachments"), 1):
            if isinstance(attachment, dict) and (text := attachment.get("extracted_content")):
                name = attachment.get("file_name")
                yield {
                    "role": "tool",
                    "name": name,
                    "content": text,
                    "id": uuid and f"{uuid}/{number}",
                    "at": at,
                }
        if content := _claude_content(message):
            yield {"role": message.get("sender"), "content": content, "id": uuid, "at": at}


def _claude_branch(conversation: Mapping[str, Any]) -> list[Any]:
    messages: list[Any] = conversation["chat_messages"]
    linked = {
        message["uuid"]: message
        for message in messages
        if isinstance(message, dict) and isinstance(message.get("uuid"), str)
    }
    by_time = sorted(linked, key=lambda uuid: str(linked[uuid].get("created_at")))
    parents = {uuid: linked[uuid].get("parent_message_uuid") for uuid in by_time}
    children = Counter(parent for parent in parents.values() if isinstance(parent, str))
    # Older exports name no parents, and are already one branch.
    if len(linked) < len(messages) or max(children.values(), default=0) < 2:
        return messages
    return [linked[uuid] for uuid in _branch(parents, conversation.get("current_leaf_message_uuid"))]


def _claude_content(message: Mapping[str, Any]) -> Any:
    """Where there are blocks, `text` is empty or repeats them with the reasoning mixed in."""
    blocks = [block for block in _list(message, "content") if isinstance(block, dict)]
    if not blocks:
        return message.get("text") or message.get("content")
    kept = []
    for block in blocks:
        if isinstance(text := block.get("text"), str):
            kept += [{"type": "text", "text": text}] if text else []
        elif block.get("type") in _CLAUDE_KEPT:
            kept.append(block)
    return kept
