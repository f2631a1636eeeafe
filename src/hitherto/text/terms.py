"""Words reduced to the terms that the index of turns holds: stemmed, then hashed to 32 bits.

Hashes need no shared vocabulary, so writers never contend for one and an erased turn leaves no word behind.
Stored passages hold this module's output: a change here needs a migration that rebuilds them.
"""

import threading
import zlib
from functools import lru_cache

import Stemmer  # type: ignore[import-not-found]

_STEMMER = Stemmer.Stemmer("english", 0)
_STEMMER_LOCK = threading.Lock()  # A stemmer keeps the word that it works on.
# Longer tokens are hashes and encoded data: stemming them is slow, and caching them wasteful.
_LONGEST_WORD = 40

# A question says "did I buy" where the turn said "I bought". Forms that are other words too are left out.
_IRREGULAR = """
    ate:eat eaten:eat became:become began:begin begun:begin bought:buy broke:break broken:break
    brought:bring built:build came:come caught:catch chose:choose chosen:choose drank:drink drawn:draw
    drew:draw driven:drive drove:drive fed:feed fell:fall fallen:fall felt:feel flew:fly flown:fly
    forgot:forget forgotten:forget fought:fight found:find gave:give given:give gone:go went:go got:get
    gotten:get grew:grow grown:grow heard:hear held:hold hid:hide hidden:hide hung:hang kept:keep
    knew:know known:know learnt:learn led:lead lent:lend lost:lose made:make meant:mean met:meet paid:pay
    ran:run ridden:ride rode:ride said:say sang:sing sung:sing sat:sit saw:see seen:see sent:send
    shot:shoot slept:sleep sold:sell spent:spend spoke:speak spoken:speak stole:steal stolen:steal
    stood:stand swam:swim taken:take took:take taught:teach thought:think threw:throw thrown:throw
    told:tell understood:understand woke:wake wore:wear worn:wear won:win written:write wrote:write
    children:child feet:foot men:man mice:mouse teeth:tooth wives:wife women:woman
"""
_BASE_FORMS = dict(pair.split(":") for pair in _IRREGULAR.split())

_FUNCTION_WORDS = """
    a about after again all also am an and any are as at be because been before being between both but by
    can could d did didn do does doesn doing don during each ever for from had has have having he her here
    hers him his how i if in into is isn it its just ll m many me mine more most much my myself no nor not
    of off on once only or other our ours out over own re s she should so some such t than that the their
    theirs them then there these they this those through to too under until up us ve very was wasn we were
    what when where which while who whom whose why will with would you your yours
"""
# Left out of a query that has other words. The index holds them, so "The Who" can still be found.
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())


def term(word: str) -> int:
    """The term of one of the tokenizer's words."""
    return _stemmed_term(word) if len(word) <= _LONGEST_WORD else zlib.crc32(word.encode())


@lru_cache(maxsize=131_072)
def _stemmed_term(word: str) -> int:
    with _STEMMER_LOCK:
        stem: str = _STEMMER.stemWord(_BASE_FORMS.get(word, word))
    return zlib.crc32(stem.encode())
