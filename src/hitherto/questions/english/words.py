"""A question's words, and the closed classes of English that give it its shape."""

import re
import threading
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import Stemmer  # type: ignore[import-not-found]

from hitherto.text.tokenizer import tokens


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


POSSESSIVE, COMMA = "'s", ","
WH = _set("who whom whose what which where when how")
BE = _set("is are was were be been being am")
AUXILIARIES = BE | _set("do does did has have had will would can could")
DETERMINERS = _set("the a an his her their its my our your this that these those any some")
PREPOSITIONS = _set("of in at on to for from by with into as about under within upon between through")
SELF = _set("i me my mine myself we us our")
PRONOUNS = _set("he she it they him her them his their its")
NEGATIONS = _set("not never no")
FIRST = _set("first firstly earliest initial initially original originally debut inaugural")
ORDINALS = {
    word: place % 5 + 2
    for place, word in enumerate(
        ("second", "third", "fourth", "fifth", "sixth", "2nd", "3rd", "4th", "5th", "6th")
    )
}
LAST = _set("last lastly latest final finally recent recently newest")
NOW = _set("now currently current today still presently nowadays")
PREVIOUS = _set("previous preceding")
FORMER = _set("former formerly previously past earlier")
BEFORE = _set("before prior preceded precede predecessor")
AFTER = _set("after following succeeded succeed successor replaced replace followed subsequent")
DURING = _set("during while whilst throughout")
TIME_NOUNS = _set("time times year years date dates day month period moment")
PEERS = _set("alongside together peer peers colleague colleagues coworker coworkers teammate teammates "
             "classmate classmates contemporaries fellow")  # fmt: skip
# They change what is asked in a way that no plan can say, so to pass over one would give a wrong answer.
UNSUPPORTED = _set("""
    why except excluding without unless nor neither most least longest shortest oldest youngest highest
    lowest largest biggest smallest best worst more fewer less than average
    penultimate twice both either or longer shorter older younger if should
""")
_FILLERS = _set("""
    and so then there ever also just please tell show list give find you know remember remind recall say
    exactly really actually all every each other else very one ones many much long often number total count
    since until till up out altogether different distinct same kind sort again already yet s next
    immediately directly shortly soon
    right okay ok hey hi thanks anyone anybody someone somebody anything something things thing here
""")
# Words that can't be a name or a relation by themselves.
GRAMMAR = frozenset().union(
    WH, AUXILIARIES, DETERMINERS, PREPOSITIONS, SELF, PRONOUNS, NEGATIONS, FIRST, ORDINALS, LAST, NOW,
    PREVIOUS, FORMER, BEFORE, AFTER, DURING, TIME_NOUNS, PEERS, UNSUPPORTED, _FILLERS, (POSSESSIVE, COMMA),
)  # fmt: skip

_IRREGULAR = dict(
    pair.split(":")
    for pair in """
    became:become began:begin begun:begin bought:buy built:build came:come chose:choose chosen:choose
    drove:drive driven:drive gave:give given:give went:go gone:go got:get gotten:get grew:grow grown:grow
    held:hold kept:keep led:lead left:leave lost:lose made:make met:meet paid:pay ran:run sang:sing
    sat:sit sold:sell spent:spend spoke:speak spoken:speak took:take taken:take taught:teach won:win
    wrote:write written:write ate:eat eaten:eat drank:drink wore:wear children:child wives:wife
    people:person men:man women:woman knew:know known:know dying:die died:die dies:die born:born
    """.split()  # noqa: SIM905
)
_NOUN_FORMS = _set("children wives people men women dying dies")
# The u of "colour" and the s of "CPUs", which the stemmer would keep.
_UNSTEMMED = re.compile(r"(?<=\w{3}o)u(?=r)|(?<=^\w\wu)s$")
# The stemmer would take a department for a departure, and an officer for an office.
_WHOLE = _set("department officer accountant engineer committee")
_STEMMER = Stemmer.Stemmer("english", 0)
_STEMMER_LOCK = threading.Lock()


@lru_cache(maxsize=16_384)
def stem(word: str) -> str:
    word = _UNSTEMMED.sub("", _IRREGULAR.get(word, word))
    if word.removesuffix("s") in _WHOLE:
        return word.removesuffix("s")
    with _STEMMER_LOCK:
        stemmed: str = _STEMMER.stemWord(word)
    return stemmed


def root(word: str) -> str:
    """What an owner, a founder or a director has in common with the verb."""
    stemmed = stem(word)
    agent = len(stemmed) > 4 and stemmed.endswith(("er", "or")) and stemmed not in _WHOLE
    return stem(stemmed[:-2]) if agent else stemmed


def is_past(word: str) -> bool:
    """Whether it is a past form or a participle."""
    return (word in _IRREGULAR and word not in _NOUN_FORMS) or (len(word) > 4 and word.endswith("ed"))


def is_plural(word: str) -> bool:
    return word in ("people", "children") or (word.endswith("s") and not word.endswith(("ss", "us", "is")))


@dataclass(frozen=True, slots=True)
class Word:
    """`text` has no case or accents. `start` and `end` are places in the tidied question."""

    text: str
    start: int
    end: int
    # Written with a capital, and not just because it opens the question.
    proper: bool


_INITIALS = re.compile(r"(?<![\w.])(?:[^\W\d_]\.){2,}|(?<![\w.])[^\W\d_]\.[^\W\d_](?![\w.])")
_CONTRACTIONS = [
    (re.compile(pattern, re.IGNORECASE), spelled)
    for pattern, spelled in [
        (r"\bwon't\b", "will not"), (r"\bcan't\b", "can not"), (r"n't\b", " not"), (r"'ve\b", " have"),
        (r"'re\b", " are"), (r"\b(I)'m\b", r"\1 am"), (r"'s been\b", " has been"),
        (r"\b(who|what|where|when|how|which)'d\b", r"\1 did"),
        (r"\b(who|what|where|when|how|which)'s\b", r"\1 is"), (r"(?<=s)'(?=\s)", "'s"),
    ]
]  # fmt: skip
_PIECE = re.compile(r"'[sS]\b|[,;:]|[^\s!-/:-@\[-`{-~]+")
_APOSTROPHE_S = re.compile(r"'[sS]\b")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def tidied(text: str) -> str:
    """Contractions are spelled out, and F.C. is FC."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("’", "'")
    if "." in text:
        text = _INITIALS.sub(lambda initials: initials[0].replace(".", ""), text)
    if "'" in text:
        for pattern, spelled in _CONTRACTIONS:
            text = pattern.sub(spelled, text)
    return text


_IDIOMS = [
    (re.compile(pattern, re.IGNORECASE), plain)
    for pattern, plain in [
        (r"\bdo for (?:a living|work)\b|(?<=\w) do(?=\W*$)", " have as occupation"),
        (r"\bused? to\b|\bno longer\b", "formerly"), (r"(?<![\w-])(?-i:ex)[- ](?=\w)", "former "),
        (r"\bt(?:ake|ook) over from\b", "succeeded"),
        (r"\b(?:at the moment|at present|these days)\b", "now"), (r"\bpass(?:ed)? away\b", "die"),
        (r"\bma(?:k?e|de) (?=(?:his|her|their|my|a) debut\b)", ""), (r"\bsworn in\b", "appointed"),
        (r"\bt(?:ake|ook) over (?:at )?(.+) from ([^?.,]+)", r"succeeded \2 at \1"),
        (r"\bwork(s|ed|ing|) under\b", r"report\1 to"),
        (r"\b(?:can|may|could) I ask\b|\bI (?:want|need|would like) to know\b", ""),
    ]
]  # fmt: skip


def plainly(question: str) -> str:
    """A question tidied, and with its idioms in plain words."""
    question = tidied(question)
    for pattern, plain in _IDIOMS:
        question = pattern.sub(plain, question)
    return question


def words_of(question: str) -> list[Word]:
    """The words of a tidied question."""
    words: list[Word] = []
    # In A Question Like This, capitals say nothing.
    pieces = list(_PIECE.finditer(question))
    common = [piece[0] for piece in pieces[1:] if piece[0].lower() in GRAMMAR and len(piece[0]) > 2]
    shouted = question.isupper() or (len(common) > 1 and all(word[0].isupper() for word in common))
    for piece in pieces:
        text = piece[0]
        if text[0] in "',;:":
            words.append(Word(POSSESSIVE if text[0] == "'" else COMMA, *piece.span(), proper=False))
        else:
            proper = text[0].isupper() and bool(words) and not shouted and text != "I"
            words += (Word(token, *piece.span(), proper) for token in tokens(text))
    return words


def name_words(name: str) -> list[str]:
    """A name's words, as they would be in a question."""
    name = tidied(name)
    return tokens(_APOSTROPHE_S.sub("", name) if "'" in name else name)


def relation_words(name: str) -> list[str]:
    """The words of worksAt, works_at, schema:worksAt or a URL that ends so."""
    if "://" in name:
        name = re.split(r"[/#]", name.rstrip("/#"))[-1]
    return tokens(_CAMEL.sub(" ", name))
