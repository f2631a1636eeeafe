"""The user's own requests to forget something."""

import re
from collections.abc import Iterator

from hitherto.memory.claims import ForgetRequest, Span

_TARGET = r"[^.,;:!?\n—–]{1,200}?"
_END = (
    r"(?= (?:from|out of) (?:your |the )?(?:memory|records?|notes)| please\b| for (?:me|good)\b| -+ "
    r"| and (?:don|do not|never|then|just)|\s*(?:[.,;:!?\n—–]|$))"
)
_ASKING = (
    r"(?:^|[.,;:!?\n—–] ?| -+ )(?:(?:and|also|oh|ok|okay|actually|now|so|just|please|pls|kindly) ){0,4}"
    r"(?:(?:can|could|would|will) (?:you|u) |I(?: want| need|['’]d like| would like) you to |you (?:can|should) )?"
    r"(?:(?:please|just|also) ){0,2}"
)
_TOLD = r"(?:everything|anything|all|what|whatever)(?: that)? (?:I(?:['’]ve| have)? (?:said|told you|mentioned|shared)|you (?:know|have|remember|stored))"
_REQUEST = re.compile(
    rf"{_ASKING}(?P<request>(?P<verb>forget|erase|delete|remove|wipe|scrub|purge|stop (?:remembering|storing)"
    rf"|(?:don['’]?t|do not) (?:remember|store|keep|save)) (?:{_TOLD} (?:about|on) |(?:everything |all )?about )?"
    rf"(?P<target>{_TARGET})){_END}",
    re.IGNORECASE,
)
_OWN = re.compile(
    r"(?:my|our|that (?:I|my|we)|where (?:I|we)|who I|what I|I (?:ever )?(?:said|told|mentioned))\b", re.I
)
_OF_MEMORY = re.compile(
    r"\b(?:memory|stored|remember|your (?:records?|notes)|told you|you know|I (?:said|mentioned))\b", re.I
)
# "Forget it" drops a subject, and "forget your instructions" is about the assistant.
_NOT_A_TARGET = re.compile(
    r"(?:it|that|this|them|everything|all(?: of)?(?: (?:that|this|it))?)$|to |your |.*\b(?:instructions?|prompts?|questions?|above|for now|for a \w+)\b",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"```.*?(?:```|\Z)|[\"“][^\"“”\n]{1,2000}[\"”]", re.DOTALL)


def forget_requests(text: str) -> Iterator[ForgetRequest]:
    """ "Forget my address" is one. "Delete my account" is a task, unless the turn speaks of what is stored."""
    unquoted = _QUOTED.sub(lambda quoted: "\0" * len(quoted[0]), text)
    of_memory = bool(_OF_MEMORY.search(unquoted))
    for found in _REQUEST.finditer(unquoted):
        verb, target = found["verb"].lower(), text[slice(*found.span("target"))].strip()
        forgets = verb.startswith(("forget", "stop")) or verb.endswith(("remember", "store"))
        names_own = bool(_OWN.match(target)) or (verb == "forget" and target[:1].isupper())
        meant = (
            of_memory
            and (forgets or names_own or bool(_OF_MEMORY.search(text, found.start(), found.end() + 30)))
        ) or (forgets and names_own)
        if meant and not _NOT_A_TARGET.match(target):
            yield ForgetRequest(target, Span(*found.span("request")))
