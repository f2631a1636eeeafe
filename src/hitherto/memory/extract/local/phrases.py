"""What follows a verb, as a flat list of phrases: its objects, and each preposition with its own."""

from dataclasses import dataclass, field

from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.tokens import NOTHING, Token
from hitherto.memory.extract.local.words import listed
from hitherto.memory.vocabulary.patterns import PREPOSITIONS

_JOINERS = words.COORDINATORS | {",", "/"}
_AMOUNTS = listed(
    "lot lots bit couple plenty loads bunch kind sort type pair cup cups glass glasses tons ton"
)
_PERIODS = listed("day week month year night morning evening fortnight shift weekend")
_HABITUAL = listed(
    "every each daily weekly monthly nightly mondays tuesdays wednesdays thursdays fridays saturdays sundays"
)
_ROUGHLY = listed("about around like")
_AFTERTHOUGHTS = listed(
    "right straight today first last next yet though anymore most more best better nonstop late early"
)
_PARTICLES_BEFORE_OF = listed("out instead off outside")


@dataclass(slots=True, eq=False)
class Phrase:
    """`lead` is its preposition, "" for an object, "@" for a time, or "every" for how often."""

    lead: str = ""
    tokens: list[Token] = field(default_factory=list)
    determiner: Token = NOTHING
    negated: bool = False
    listed_after: "Phrase | None" = None  # the first of its list: "tea" for "milk" in "tea and milk"

    @property
    def first(self) -> "Phrase":
        return self.listed_after or self

    @property
    def empty(self) -> bool:
        return not self.tokens and self.determiner is NOTHING


def read_phrases(tokens: list[Token]) -> list[Phrase]:
    phrases = [Phrase()]
    for index, token in enumerate(tokens):
        following = tokens[index + 1] if index + 1 < len(tokens) else NOTHING
        if begun := _take(phrases, token, following):
            phrases.append(begun)
    return [phrase for phrase in phrases if phrase.lead or not phrase.empty]


def _take(phrases: list[Phrase], token: Token, following: Token) -> Phrase | None:
    """Add the token to the last phrase, or return the phrase that it begins."""
    phrase, word = phrases[-1], token.word
    last = phrase.tokens[-1] if phrase.tokens else NOTHING
    if token.time and phrase.lead != "@":
        return Phrase("@", [token])
    if not token.time and (phrase.lead == "@" or _is_pronoun(last, token)):
        phrases.append(Phrase("aside" if phrase.lead == "@" else ""))
        return _take(phrases, token, following)
    if phrase.lead != "every" and not token.time and _says_how_often(last, token, following):
        return Phrase("every", [token])
    if last.counts and word in ("times", "days", "hours") and len(phrase.tokens) > 1:
        return Phrase("aside", [phrase.tokens.pop(), token])
    if last.word == "old" and len(phrase.tokens) == 3 and phrase.tokens[0].counts and token.content:
        return Phrase("", [token], listed_after=phrase)  # "a 30 year old nurse" says two things
    if word == "of" and (
        last.word in _AMOUNTS
        or last.word.endswith(("mg", "mcg", "units"))
        or (phrase.empty and phrase.lead in _PARTICLES_BEFORE_OF)
    ):
        phrase.tokens.clear()
    elif token.time or _continues(last, token, following):
        phrase.tokens.append(token)
    elif word == "," and last.entry.adjective and following.entry.adjective and phrase.determiner.word:
        return None  # "a warm, dry house"
    elif word == "," and following.shape in words.CONTACTS and last.shape not in words.CONTACTS:
        return None  # "my email, ada@example.org"
    elif word == "such" or (word == "as" and phrase.empty and phrase.listed_after):
        return _next_in_list(phrases, word) if phrase.tokens else None
    elif word in _JOINERS:
        return _next_in_list(phrases, word)
    elif word in ("is", "called") and phrase.empty and phrase.lead:
        return None  # "the firm that I work for is called Larch"
    elif word in _ROUGHLY and following.counts:
        return None
    elif word in PREPOSITIONS and not (token.content and following.capital):
        return Phrase(word, negated=phrase.empty and phrase.negated)
    elif word in words.DETERMINERS and not token.content and not _is_pronoun(token, following):
        return _determined(phrases, token)
    else:
        return _extended(phrase, token, following)
    return None


def _determined(phrases: list[Phrase], token: Token) -> Phrase | None:
    phrase = phrases[-1]
    if not phrase.tokens:
        if phrase.lead in ("named", "called") and phrase.listed_after:  # "a dog named Rex and a cat"
            phrase.lead, phrase.listed_after = "", phrases[0]
        phrase.determiner, phrase.negated = token, phrase.negated or token.word == "no"
    elif _is_verb_phrase(phrase):
        phrase.tokens.append(token)
    else:
        return Phrase("aside" if phrase.lead else "", determiner=token, negated=token.word == "no")
    return None


def _extended(phrase: Phrase, token: Token, following: Token) -> Phrase | None:
    if token.word == "there":
        return Phrase("in", [token])
    if token.word in words.NEGATIONS and phrase.listed_after and phrase.empty:
        phrase.negated = True
    elif phrase.tokens and token.word in _AFTERTHOUGHTS and not (token.capital or following.content):
        return Phrase("aside")
    elif (
        token.word in words.PRONOUNS
        and not (token.content or token.counts)
        and phrase.tokens
        and not _is_verb_phrase(phrase)
    ):
        return Phrase("aside", [token])
    elif token.content or token.word in words.PRONOUNS or token.word in words.BE:
        phrase.tokens.append(token)
    elif phrase.tokens or token.shape == "mark":
        return Phrase("aside")
    return None


def _is_pronoun(token: Token, following: Token) -> bool:
    """ "Her" and "that" are pronouns unless a common noun follows."""
    if token.word in ("her", "that", "this"):
        return following.proper if following.content and token.word == "her" else not following.content
    return token.word in words.OBJECT_PRONOUNS and not token.content


def _says_how_often(last: Token, token: Token, following: Token) -> bool:
    if token.word in ("a", "per"):
        return following.word in _PERIODS and last is not NOTHING
    if token.word == "most":
        return following.word == "of" or following.entry.noun in _PERIODS
    return token.word in _HABITUAL and not (token.word.endswith("ly") and following.content)


def _continues(last: Token, token: Token, following: Token) -> bool:
    """Whether a small word is inside a phrase: "head of sales", "St Anne's", "Marks & Spencer"."""
    if last is NOTHING:
        return False
    if token.word == "&":
        return last.capital and following.capital
    return token.word in ("'s", "of") or (last.word == "of" and token.word in words.DETERMINERS)


def _is_verb_phrase(phrase: Phrase) -> bool:
    """Whether it is a lone verb that awaits its object: "to mow", "mowing"."""
    form = phrase.tokens[0].entry.form
    bare = phrase.determiner is NOTHING and len(phrase.tokens) == 1
    return bare and (form == "ing" or (form == "base" and phrase.lead == "to"))


def _next_in_list(phrases: list[Phrase], joiner: str) -> Phrase | None:
    phrase = phrases[-1]
    if phrase.empty and phrase.listed_after:
        return None
    if not phrase.tokens or phrase.lead == "every":
        return Phrase("aside")
    negated = phrase.negated and joiner in ("or", "nor")
    return Phrase(phrase.lead, negated=negated, listed_after=phrase.listed_after or phrase)
