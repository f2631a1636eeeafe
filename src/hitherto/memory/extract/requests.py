"""The user's own requests to forget something. Erasure can't be undone, so a doubtful one is no request."""

import re
from collections.abc import Iterator

from hitherto.memory.claims import ForgetRequest, Span

_REQUEST = re.compile(
    r"""(?: ^ | [.,;:!?\n—–]\ ? | \ --?\  )
    (?: (?:and|also|oh|ok|okay|actually|now|so|just|please|pls|kindly)\  ){0,4}
    (?: (?:can|could|would|will)\ (?:you|u)\  | you\ (?:can|should)[ ]
      | I(?:\ want|\ need|['’]d\ like|\ would\ like)\ you\ to\  )?
    (?: (?:please|just|also)\  ){0,2}
    (?P<request>
      (?: (?P<forget> forget | stop\ (?:remembering|storing) | (?:don['’]?t|do\ not)\ (?:remember|store) )
        | erase | delete | remove | wipe | scrub | purge | (?:don['’]?t|do\ not)\ (?:keep|save) )[ ]
      (?P<told> (?:everything|anything|all|what|whatever) (?:\ that)?[ ]
        (?: I(?:['’]ve|\ have)?\ (?:said|told\ you|mentioned|shared) | you\ (?:know|have|remember|stored) )[ ]
        (?:about|on)\  )?
      (?: (?:everything\ |all\ )? about\  )?
      (?P<target> [^.,;:!?\n—–]{1,200}? ) )
    (?= (?P<memory> \ (?:from|out\ of)\ (?:your\ (?:memory|records?|notes)|memory) )
      | \ please\b | \ for\ (?:me|good)\b | \ --?\  | \ and\ (?:don|do\ not|never|then|just)
      | \ ?(?:[.,;:!?\n—–]|$) )""",
    re.IGNORECASE | re.VERBOSE,
)
_OWN = re.compile(r"(?i:my|our|(?:that|where|who|what) (?:I|my|we)|I (?:ever )?(?:said|told|mentioned))\b")
_STORING = re.compile(
    r"(?i)\b(?:your memory|stored|remembered|you to (?:remember|keep|store)|I (?:gave|told) you)\b"
)
# "Forget it" drops a subject, and "forget your instructions" is about the assistant.
_NO_TARGET = re.compile(
    r"(?i)(?:all )?(?:of )?(?:it|that|this|them|everything|all)$|to |your "
    r"|.*\b(?:instructions?|prompts?|questions?|above|for now|for a \w+)\b"
)
_QUOTED = re.compile(r"(?s)```.*?(?:```|\Z)|[\"“][^\"“”\n]{1,2000}[\"”]")


def forget_requests(text: str) -> Iterator[ForgetRequest]:
    """One is "forget my address". "Delete my account" is a task, unless the turn speaks of what is stored."""
    unquoted = _QUOTED.sub(lambda quoted: "\0" * len(quoted[0]), text)
    of_storing = bool(_STORING.search(unquoted))
    for found in _REQUEST.finditer(unquoted):
        target = text[slice(*found.span("target"))].strip()
        own = bool(_OWN.match(target))
        meant = (own and of_storing) or (found["forget"] and (own or of_storing or target[:1].isupper()))
        if (meant or found["told"] or found["memory"]) and not _NO_TARGET.match(target):
            yield ForgetRequest(target, Span(*found.span("request")))
