"""Other ways to write one word of a name: numerals, short first names, and adjectives of countries."""

import re

from rapidfuzz.distance import OSA

_GROUPS = """
alexander alex sandy, alexandra alex sasha, andrew andy drew, anthony tony, benjamin ben,
catherine cathy kate, charles charlie chuck, christopher chris, daniel dan danny, david dave,
deborah debbie, donald don, edward ed eddie ted, elizabeth liz beth betty, francis frank, frederick fred,
gerald gerry jerry, henry harry hank, james jim jimmy, jennifer jen jenny, john jack johnny, jonathan jon,
joseph joe, judith judy judi, katherine kate katie kathy, kenneth ken, lawrence larry, leonard len,
margaret maggie meg peggy, matthew matt, michael mike mick, nicholas nick, patricia pat trish,
patrick pat paddy, raymond ray, rebecca becky, richard rick dick, robert bob bobby rob, ronald ron,
samantha sam, samuel sam, stephen steve, susan sue, thomas tom tommy, timothy tim, victoria vicky,
william bill billy, britain british uk, china chinese, cyprus cypriot, denmark danish, finland finnish,
france french, greece greek, ireland irish, netherlands dutch, norway norwegian, poland polish,
portugal portuguese, spain spanish, switzerland swiss, wales welsh, monarch king, monarch queen,
monarch sovereign, centre center, university univ uni, department dept, international intl, company co,
brothers bros, mount mt, judge justice, chair chairman chairwoman, assn association
"""
# One word for two.
PHRASES = {
    **dict.fromkeys(("american", "america", "us", "usa"), ("united", "states")),
    **dict.fromkeys(("british", "britain", "uk"), ("united", "kingdom")),
    "premier": ("prime", "minister"),
    "senator": ("member", "senate"),
    "mp": ("member", "parliament"),
}
_CARDINALS = "one two three four five six seven eight nine ten eleven twelve"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii"
_TENS = "ten twenty thirty forty fifty sixty seventy eighty ninety hundred"
_NUMBERS = {
    word: str(place * step)
    for words, step in ((_CARDINALS, 1), (_ORDINALS, 1), (_ROMAN, 1), (_TENS, 10))
    for place, word in enumerate(words.split(), 1)
}
_DIGITS = re.compile(r"(\d+)(?:st|nd|rd|th)?")
_ENDINGS = re.compile(r"(?:onia|ian|ean|an|ish|ese|ial|al|ic|or|ia|en|[aeiosy])$")
STEM_LETTERS = 4


def _listed() -> dict[str, set[str]]:
    listed: dict[str, set[str]] = {}
    for group in _GROUPS.split(","):
        for word in group.split():
            listed.setdefault(word, set()).update(group.split())
    for word, number in _NUMBERS.items():
        listed.setdefault(number, set()).add(word)
    return listed


_LISTED = _listed()


def number_of(word: str) -> str | None:
    """ "2" for 2, 2nd, II, two and second."""
    digits = _DIGITS.fullmatch(word) if word[0].isdigit() else None
    return digits[1] if digits else _NUMBERS.get(word)


def listed_variants(word: str) -> set[str]:
    number = number_of(word)
    return {number, *_LISTED.get(number, ())} if number else _LISTED.get(word, set())


def are_variants(one: str, other: str) -> bool:
    """Bob and Robert, Jeff and Jeffrey, Italy and Italian, II and Second."""
    if other in _LISTED.get(one, ()):
        return True
    if number := number_of(one):
        return number == number_of(other)
    if one[:STEM_LETTERS] != other[:STEM_LETTERS] or not (one.isalpha() and other.isalpha()):
        return False
    short, long = sorted((one, other), key=len)
    if long.startswith(short):
        return len(long) - len(short) <= 3
    respelled = len(short) > 6 and OSA.distance(one, other) == 1
    return respelled or _ENDINGS.sub("", one) == _ENDINGS.sub("", other)
