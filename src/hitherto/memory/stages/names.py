"""Which names can be one person's."""

import re
from functools import lru_cache

from hitherto.text.tokenizer import tokens

# English short forms that do not simply begin the name. The first of each line is the full name.
_SHORT_FORMS = """
    abigail abby; alexander sasha xander; alexandra sasha lexi; andrew andy drew; anthony tony; barbara babs;
    catherine cathy kate katie; charles charlie chuck; daniel danny; david dave; deborah debbie; dorothy dot;
    edward ed eddie ted ned; eleanor ellie nell; elizabeth liz lizzie beth betty betsy libby; francisco paco;
    frederick freddie; gabriel gabe; henry harry hank; isabella bella izzy; jacob jake; james jim jimmy jamie;
    jennifer jenny; joanna jo; john jack johnny; jonathan jonny; jose pepe; joseph joe joey;
    katherine kate katie kathy kit; lawrence larry; margaret maggie meg peggy; michael mike mick mikey;
    natalie nat; nathaniel nate; nicholas nick; patricia trish patty; patrick paddy; rebecca becky becca;
    richard rick dick richie; robert bob bobby robbie; sharon shaz; stephen steve; steven steve;
    susan sue susie;
    theodore ted teddy; thomas tom tommy; victoria vicky tori; william bill billy; zachary zack
"""
_FULL_NAMES: dict[str, set[str]] = {}
for _line in _SHORT_FORMS.split(";"):
    for _name in _line.split():
        _FULL_NAMES.setdefault(_name, set()).add(_line.split()[0])

_DIMINUTIVE = re.compile(r"(.{2,}?([^aeiou]))\2?(?:y|ie)")
# Endings that make another person's name of a name: Paul and Paula, Chris and Christa are not alike by them.
_OTHER_NAME = re.compile(r".|le|ne|na|ia|ta|is")
_SHORTEST, _LONGEST_SHORT = 3, 5


def roots(name: str) -> set[str]:
    """Any two names that are alike share one of these."""
    return {each[:_SHORTEST] for first in tokens(name)[:1] for each in (first, *_FULL_NAMES.get(first, ()))}


def stem(first_name: str) -> str:
    """A first name without its fond ending: Sam for Sammy."""
    fond = _DIMINUTIVE.fullmatch(first_name)
    return (
        fond[1] if fond and (len(first_name) - len(fond[1]) > 1 or len(fond[1]) > _SHORTEST) else first_name
    )


@lru_cache(maxsize=4096)
def likeness(one: str, other: str) -> int:
    """3 for one spelling, 2 for a first name or a fond form of it, 1 for a short form, and 0 for neither."""
    ours, theirs = tokens(one), tokens(other)
    if ours == theirs:
        return 3
    if not ours or not theirs or (len(ours) > 1 and len(theirs) > 1 and ours[-1] != theirs[-1]):
        return 0
    if ours[0] == theirs[0] or stem(ours[0]) == stem(theirs[0]):
        return 2
    if not _FULL_NAMES.get(ours[0], set()).isdisjoint(_FULL_NAMES.get(theirs[0], ())):
        return 1
    return int(_shortens(stem(ours[0]), theirs[0]) or _shortens(stem(theirs[0]), ours[0]))


def _shortens(short: str, long: str) -> bool:
    fits = _SHORTEST <= len(short) <= _LONGEST_SHORT and long.startswith(short)
    return fits and not _OTHER_NAME.fullmatch(long[len(short) :])
