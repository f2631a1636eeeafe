"""When two spellings are one value. Only shared words count, never closeness in meaning."""

from functools import lru_cache

from hitherto.text.terms import STOP_WORDS, term
from hitherto.text.tokenizer import tokens

# Words that make another name of a name: York is not New York.
_DISTINGUISHING = frozenset(map(term, ["new", "north", "south", "east", "west", "upper", "lower", "city"]))


@lru_cache(maxsize=16_384)
def stems(value: str) -> tuple[int, ...]:
    words = tokens(value)
    # "C++" and "C#" are not "C".
    signs = "".join(sign for sign in value if sign in "+#")
    telling = [word for word in words if word not in STOP_WORDS] or words or [value] * bool(value)
    return tuple(dict.fromkeys(term(word + signs) for word in telling))


def within(part: str, whole: str) -> bool:
    """Whether all the words of one value are in the other: coffee is within black coffee."""
    return set(stems(part)) <= set(stems(whole))


@lru_cache(maxsize=16_384)
def alike(one: str, other: str) -> bool:
    """Whether two values are the same. A name may be shortened at either end: Calico, Calico Systems."""
    short, long = sorted((stems(one), stems(other)), key=len)
    if len(short) == len(long) or not short:
        return set(short) == set(long)
    if one.islower() or other.islower() or not (one[:1].isupper() and other[:1].isupper()):
        return False
    extra = len(long) - len(short)
    if long[: len(short)] == short:
        return True
    return long[extra:] == short and _DISTINGUISHING.isdisjoint(long[:extra]) and "," not in one + other
