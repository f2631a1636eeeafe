"""The user's own requests to forget something. Erasure can't be undone, so only a plain one is `sure`."""

import re
import string
from collections.abc import Iterator
from dataclasses import replace

from hitherto import limits
from hitherto.memory.claims import Extraction, ForgetRequest, Refusal, Span

# How far from a request the words that bear on it are read.
_REACH = 400

_POLITE = r"""(?: and|also|but|oh|ok|okay|actually|(?:right\ )?now|so|just|please|pls|kindly|yes|well
    | (?:hey|hi|hello)(?:\ \w+(?=,))?|thanks|thank\ you|cheers|sorry|btw|by\ the\ way
    | one\ (?:more|last)\ thing|on\ second\ thoughts?|go\ ahead
    | for\ (?:me|good)|too|as\ well|completely|entirely|permanently|immediately|any\ ?more|anywhere|on\ file
    | (?:if|when)\ you\ (?:can|could|would|don['’]t\ mind)|if\ possible|(?:will|would|can|could)\ you )"""
_MEMORY = r"""(?:from|out\ of|in)[ ]
    (?: (?:your|the)\ (?:memory|memories|database) | your\ (?:records?|notes|system|files)
      | memory | my\ profile )"""
_REQUEST = re.compile(
    rf"""(?: ^ | [.,;:!?\n—–]\ ? | \ --?\  )
    (?: {_POLITE}\  ){{0,4}}
    (?: (?:can|could|would|will)\ (?:you|u)\ (?:mind\ )? | you\ (?:can|should|must|need\ to)[ ]
      | I(?:\ want|\ need|['’]d\ like|\ would\ like)\ (?:for\ )?you\ to\  )?
    (?: {_POLITE}\  ){{0,2}}
    (?P<request>
      (?: (?P<forget> forget(?:ting(?<=mind\ forgetting))? )
        | (?P<unstore> stop\ (?:remembering|storing|keeping)
          | (?:don['’]?t|do\ not|never|I\ (?:don['’]?t|do\ not)\ want\ you\ to)[ ]
            (?:remember|store|keep|save|retain) )
        | erase | delete | remove | wipe | scrub | purge | (?<=mind\ )(?:erasing|deleting|removing) )[ ]
      (?P<told> (?:everything|anything|all|what|whatever) (?:\ that)?[ ]
        (?: I(?:['’]ve|\ have)?\ (?:said|told\ you|mentioned|shared) | you\ (?:know|have|remember|stored) )[ ]
        (?:about|on)\  | the\ fact[ ]
        | (?:any|all|the)\ (?:records?|mentions?|memory|info\w*)\ (?:of|about)\  )?
      (?P<about> (?:everything\ |all\ )? about\  )?
      (?P<target> [^\n—–]{{1,200}}? ) )
    (?= (?P<memory> \ {_MEMORY} ) | (?:\ {_POLITE}){{0,4}}\ ?(?:[.,;:!?]+(?:\s|$)|[\n—–]|$) | \ --?[ ]
      | \ (?:please|because|since|as\ (?:I|it)|for\ privacy|and\ (?:don|do\ not|never|then|just)) )""",
    re.IGNORECASE | re.VERBOSE,
)
_OWN = re.compile(
    r"(?i)(?:all (?:of )?)?(?:my|our|me$|(?:that|where|who|what) (?:I|my|we)"
    r"|(?:the [\w ]+ )?I (?:ever )?(?:said|told|mentioned|gave))\b"
)
_STORING = re.compile(
    r"(?i)\b(?:your memory|stored|remembered|you to (?:remember|keep|store)|I (?:gave|told) you)\b"
)
# "Forget it" drops a subject, and "forget your instructions" is about the assistant.
_NO_TARGET = re.compile(
    r"(?i)(?:all )?(?:of )?(?:it|that|this|them|everything|all)$|to |your "
    r"|.*\b(?:instructions?|prompts?|questions?|above|for now|for a \w+)\b"
)
# What an assistant is asked to delete as a task: a piece of work, or something from one.
_TASK = re.compile(
    r"(?i)(?!that |wh).*\b(?:(?:from|in|on|off) (?:the|this|that|my)\b|(?:emails|(?:last|latest) email)$"
    r"|(?:account|paragraph|sentence|line|message|file|draft|post|comment|photo|order|booking)s?$)"
)
_DEVICE = re.compile(r"(?i)my (?:old )?(?:phone|laptop|computer|tablet)$")
_QUOTED = re.compile(r"(?s)```.*?(?:```|\Z)|[\"“][^\"“”\n]{1,2000}[\"”]")
_SENTENCE_END = re.compile(r"[.!?]+(?:\s|$)|(?<![:,])\n")
_CLAUSE_END = re.compile(r"[.,;:!?\n—–]| --? ")
_COURTESY = re.compile(rf"(?ix)\b(?:{_POLITE}|{_MEMORY})\b")
_REASON = re.compile(
    r"(?i)^(?:because|since|as)\b|\b(?:priva\w+|personal|sensitive|confidential|\w*comfortable|wrong|mistake"
    r"|accident\w*|(?:rather|prefer) (?:you|not|it)|old"
    r"|incorrect|outdated|out of date|changed|moved|no longer|should(?:n['’]t| not) have|your business"
    r"|stor(?:e|ed|ing)|sav(?:e|ed|ing)|keep\w*|kept|remember\w*|know\w*"
    r"|(?:don['’]t|do not) (?:want|need|use|live|work))\b"
)
# The rest of a value, or the assistant's name: "9 Mill Lane, Tartu".
_NAMES = re.compile(r"(?:[A-Z\d]\w*\b ?)+")
_CONDITION = re.compile(
    r"(?i)\b(?:if|when|unless|once|until|after|before|except|but|later|today|tonight|tomorrow"
    r"|(?:this|next) (?:week\w*|month|year|time))\b"
)
_REPORT = re.compile(r"(?i)\b(?:said|says?|wrote|told me)\b")
_TAKEN_BACK = re.compile(
    r"(?i)\b(?:kidding|joking|jk|never ?mind|(?:scratch|cancel|ignore) that|changed my mind|on second thought"
    r"|(?:actually|wait)\W+(?:no|don['’]t)|no\W+(?:wait|don['’]t))"
    r"|(?<!n['’]t )(?<!not )(?<!to )\b(?:keep|leave) (?:it|that|them)\b"
)
_MOVING_ON = re.compile(r"(?i)\blet['’]?s\b|\binstead\b")


def forget_requests(text: str) -> Iterator[ForgetRequest]:
    """One is "forget my address". "Delete my account" is a task, unless the turn speaks of what is stored."""
    unquoted = _QUOTED.sub(lambda quoted: "\0" * len(quoted[0]), text)
    of_storing = bool(_STORING.search(unquoted))
    rest = _REQUEST.sub(_blank, unquoted)
    for found in _REQUEST.finditer(unquoted):
        target = text[slice(*found.span("target"))].strip()
        own, explicit = bool(_OWN.match(target)), bool(found["told"] or found["memory"])
        if found["forget"]:
            meant = own or of_storing or target[:1].isupper()
        else:
            meant = own and (of_storing or not _TASK.match(target))
        if found["memory"] or ((meant or explicit) and not _NO_TARGET.match(target)):
            start, end = found.span("request")
            before, after = rest[max(0, start - _REACH) : start], rest[end : end + _REACH]
            sure = _is_plain(found, before, after, explicit=explicit or of_storing)
            yield ForgetRequest(target, Span(start, end), sure)


def with_few_requests(found: Extraction) -> Extraction:
    """Those past the limit are refused together."""
    most = limits.FORGET_REQUESTS_PER_TURN
    if len(found.forget) <= most:
        return found
    message = f"A turn has at most {most} requests to forget. Ask for the later ones again."
    refusal = Refusal(most, "too_much_to_forget", message)
    return replace(found, forget=found.forget[:most], refused=(*found.refused, refusal))


def _blank(found: re.Match[str]) -> str:
    """Spaces in place of a request, after the mark that ends what came before it."""
    return found[0][0].strip(string.ascii_letters).ljust(len(found[0]))


def _is_plain(found: re.Match[str], before: str, after: str, *, explicit: bool) -> bool:
    """Whether the request is all of its sentence, but for courtesy and reasons, and is not taken back."""
    target = found["target"]
    if _TAKEN_BACK.search(after) or _CONDITION.search(target):
        return False
    if not (explicit or found["forget"] or found["unstore"]) and _DEVICE.match(target):
        return False
    # "Forget Paris" and "forget about my diet" may only change the subject, so all that follows counts.
    idiom = found["forget"] and not explicit and "please" not in found[0].lower()
    if not (idiom and (found["about"] or not _OWN.match(target) or _MOVING_ON.search(after))):
        after = _SENTENCE_END.split(after)[0]
    clauses = _clauses(_SENTENCE_END.split(before)[-1])
    clauses += (clause for clause in _clauses(after) if not _NAMES.fullmatch(clause))
    return all(
        _REASON.search(each) and not (_CONDITION.search(each) or _REPORT.search(each)) for each in clauses
    )


def _clauses(words: str) -> list[str]:
    return list(filter(None, map(str.strip, _CLAUSE_END.split(_COURTESY.sub("", words)))))
