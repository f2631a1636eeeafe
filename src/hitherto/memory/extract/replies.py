"""Find a model's final answer in its reply, which may be fenced, amid prose, or after its thinking."""

import json
import re
from itertools import islice

_THOUGHT_END = re.compile(r"</(?:think|thinking|reasoning)>")
_THOUGHT_START = re.compile(r"\s*<(?:think|thinking|reasoning)>")
_OPENING = re.compile(r'\{\s*"|\[\s*\{|(?m:^)\[\s*\]')
# Lenient about line breaks inside strings, which models leave unescaped.
_DECODER = json.JSONDecoder(strict=False)
_ATTEMPTS = 200


def proposed_claims(reply: str) -> list[object] | None:
    """The list in the last complete answer. None if there is no answer, or the last one is cut short."""
    found: list[object] | None = None
    thinking, done = bool(_THOUGHT_START.match(reply)), 0
    marks = re.finditer(f"(?P<thought>{_THOUGHT_END.pattern})|{_OPENING.pattern}", reply)
    for mark in islice((mark for mark in marks if mark.start() >= done), _ATTEMPTS):
        if mark["thought"]:
            found, thinking = None, False
            continue
        try:
            value, done = _DECODER.raw_decode(reply, mark.start())
        except json.JSONDecodeError as error:
            # What parsed up to the fault is part of the broken answer, and not an answer of its own.
            found, done = None, max(error.pos, mark.end())
        except (ValueError, RecursionError):
            return None
        else:
            claims = value.get("claims") if isinstance(value, dict) else value
            found = claims if isinstance(claims, list) else found
    return None if thinking else found
