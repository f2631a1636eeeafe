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
_PERIODS = listed("day week month year night morning evening fortnight")
_HABITUAL = listed("every each daily weekly monthly nightly")
_PARTICLES_BEFORE_OF = listed("out instead off outside")


@dataclass(slots=True, eq=False)
class Phrase:
    """`lead` is its preposition, "" for an object, or "every" for how often. `tokens` has no determiner."""

    lead: str = ""
    tokens: list[Token] = field(default_factory=list)
    determiner: Token = NOTHING
    negated: bool = False
    listed_after: "Phrase | None" = None  # the first of its list: "tea" for "milk" in "tea and milk"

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
    if token.time:
        return Phrase("when", [token]) if phrase.lead != "when" else phrase.tokens.append(token)
    if phrase.lead == "when" or last.word in words.OBJECT_PRONOUNS:
        phrases.append(Phrase("aside" if phrase.lead == "when" else ""))
        return _take(phrases, token, following)
    if word in _HABITUAL or (word in ("a", "per") and following.word in _PERIODS and last is not NOTHING):
        return Phrase("every", [token])
    if word == "of" and (last.word in _AMOUNTS or (phrase.empty and phrase.lead in _PARTICLES_BEFORE_OF)):
        phrase.tokens.clear()
    elif _continues(last, token, following):
        phrase.tokens.append(token)
    elif word in _JOINERS:
        return _next_in_list(phrases, word)
    elif word in PREPOSITIONS and not (token.content and following.capital):
        return Phrase(word, negated=phrase.empty and phrase.negated)
    elif word in words.NEGATIONS and phrase.listed_after and phrase.empty:
        phrase.negated = True
    elif word in words.DETERMINERS and not token.content:
        if phrase.tokens and not _is_verb_phrase(phrase):
            return Phrase("aside" if phrase.lead else "", determiner=token, negated=word == "no")
        if phrase.tokens:
            phrase.tokens.append(token)
        else:
            phrase.determiner, phrase.negated = token, phrase.negated or word == "no"
    elif token.content or word in words.PRONOUNS or word in words.BE:
        phrase.tokens.append(token)
    elif phrase.tokens or token.shape == "mark":
        return Phrase("aside")
    return None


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
