"""English words: the closed classes that the grammar turns on, and a dictionary for the rest."""

from functools import lru_cache
from typing import Literal, NamedTuple

from hitherto.memory.vocabulary.patterns import PREPOSITIONS


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


BE = listed("am is are was were be been being")
HAVE = listed("have has had having")
DO = listed("do does did")
MODALS = listed("will shall can could would should might may must ought")
AUXILIARIES = (BE | HAVE | DO | MODALS) - listed("be been being having")

NOMINATIVES = listed("i we he she they")
OBJECT_PRONOUNS = listed("me us him them it you myself ourselves himself herself")
INDEFINITES = listed(
    "everyone everybody someone somebody anyone anybody nobody people something anything everything nothing"
)
PRONOUNS = (
    NOMINATIVES | OBJECT_PRONOUNS | INDEFINITES | listed("her this that these those one ones mine there")
)
POSSESSIVES = listed("my our his her their your its")
DETERMINERS = POSSESSIVES | listed("a an the some any this that these those another no all each both")
QUESTION_WORDS = listed("what where when why how who whom whose which")

COORDINATORS = listed("and or nor & plus")
CONDITIONS = listed("if unless whether suppose supposing assuming provided lest")
REASONS = listed("because since as cause cos cuz given")
TIME_LINKS = listed("when whenever once while after before until till")
CONTRASTS = listed("but so although though whereas yet then")
LINKS = COORDINATORS | CONDITIONS | REASONS | TIME_LINKS | CONTRASTS | QUESTION_WORDS | {"that"}

NEGATIONS = listed("not never neither")
HEDGES = listed("probably maybe perhaps possibly likely kinda sorta presumably seemingly")
RUMOURS = listed("apparently supposedly reportedly allegedly")
# What follows these did not happen, or is only hoped for.
UNREALISED = listed("almost nearly hopefully ideally someday hypothetically theoretically")
FILLERS = listed(
    "btw fyi lol lmao haha hah tbh ngl imo ok okay oh ah um uh hmm hi hey hello yes yeah yep yup nope nah "
    "well anyway anyways please pls plz thanks sorry wow ugh omg bro dude tho "
    "yaar lah eh o however also actually"
)
ADVERBS = (NEGATIONS | HEDGES | RUMOURS | UNREALISED | FILLERS) | listed(
    "just still now already always often sometimes ever even only too again anymore nowadays very quite "
    "rather pretty super here soon ago later instead either together alone abroad twice seldom much forever "
    "full-time fulltime part-time parttime overall meanwhile indeed somewhere anywhere everywhere longer"
)
FUNCTION_WORDS = AUXILIARIES | BE | PRONOUNS | DETERMINERS | LINKS | ADVERBS | PREPOSITIONS

# The shapes of tokens that say how to reach someone.
CONTACTS = listed("phone email street")

NUMBERS = listed(
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred"
)
_SAME_IN_THE_PAST = listed("quit put cut set let hit hurt split shut")

_VERBS_OF_THEIR_OWN = listed("rent lay wound bore")

Form = Literal["", "base", "s", "past", "ing"]


class Entry(NamedTuple):
    """What a word can be. `verb` and `noun` are its lemmas as those, or empty."""

    verb: str = ""
    form: Form = ""
    noun: str = ""
    adjective: bool = False
    adverb: bool = False
    known: bool = True


@lru_cache(maxsize=50_000)
def look_up(word: str) -> Entry:
    if word in FUNCTION_WORDS and word not in AUXILIARIES | BE | {"like", "named", "called"}:
        return Entry(adverb=word in ADVERBS)
    from lemminflect import getAllLemmas  # type: ignore[import-untyped]

    lemmas = getAllLemmas(word)
    if not lemmas:
        return _guessed(word)
    # "Found" and "saw" are far more often past forms than verbs of their own.
    verb = max(lemmas.get("VERB", ("",)), key=lambda lemma: (lemma != word) != (word in _VERBS_OF_THEIR_OWN))
    noun = min(lemmas.get("NOUN", ("",)), key=len)
    adverb = "ADV" in lemmas and (len(lemmas) == 1 or (word.endswith("ly") and not noun))
    return Entry(verb, _form(word, verb), noun, "ADJ" in lemmas, adverb)


def _form(word: str, verb: str) -> Form:
    if not verb:
        return ""
    if word == verb:
        return "past" if word in _SAME_IN_THE_PAST else "base"
    return "ing" if word.endswith("ing") else "s" if word.endswith("s") else "past"


def _guessed(word: str) -> Entry:
    if len(word) > 6 and word.endswith(("ally", "ely", "ngly", "tly", "sly", "edly")):
        return Entry(adverb=True)
    if len(word) > 6 and word.isalpha() and word.endswith(("ing", "ed")):
        from lemminflect import getLemma

        return Entry(getLemma(word, "VERB")[0], "ing" if word.endswith("ing") else "past", known=False)
    return Entry(noun=word if word.endswith("ss") else word.removesuffix("s"), known=word in NUMBERS)


def gerund(verb: str) -> str:
    from lemminflect import getInflection

    return str(getInflection(verb, "VBG")[0])
