"""From a turn's text to sentences of words. Contractions are spelled out, and quoted speech is left out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hitherto.memory.claims import Span
from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.words import Entry, listed, look_up
from hitherto.memory.extract.personal import EMAIL, PHONE, STREET
from hitherto.memory.vocabulary.patterns import PREPOSITIONS

# A longer run with no full stop is not prose, and is read in pieces.
SENTENCE_WORDS = 120

# Accents and vowel signs, which `\w` leaves out.
_MARKS = r"\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0dff\u0e31-\u0e3a\u0e47-\u0e4e"
_LETTERS = re.compile(rf"(?:[^\W\d_]|[{_MARKS}])++\.*")
_TOKEN = re.compile(
    r"(?P<code>```(?s:.*?)(?:```|\Z)|(?m:^>.*))"
    r"|(?P<quoted>[\"“](?=\S)[^\"“”\n]{1,2000}[\"”]|(?<!\w)['‘](?=I\b|[Mm]y )[^\n]{1,300}?['’](?!\w))"
    rf"|(?P<link>https?://\S+)|(?P<email>{EMAIL})|(?P<street>(?=[\dA-Zfau]){STREET})|(?P<phone>{PHONE})"
    r"|(?P<number>[$£€]?\d+(?:[.,:/]\d+)*(?:%|(?<=[.,]\d\d\d)\w*|(?=-?years?\b)|(?![\w-])))"
    r"|(?P<word>(?i:st|dr|mr|mrs|ms|prof|mt|e\.g|i\.e|vs)\.|(?:[A-Z]\.){2,4}"
    rf"|\w[\w{_MARKS}]*(?:(?:['’&]|-(?!intoleran|year|old\b)|(?<=[A-Z])\.(?=\d)|\.(?=com|js|io))\w+)*(?:\+\+|#)?)"
    r"|(?P<stop>[.!?…]+|\n)|(?P<mark>--|(?<!\w)-|-(?!\w)|[,;:()&/—–=→]|[☀-➿\U0001f300-\U0001faff])"
)
_SPELLED_OUT = {
    "im": "i am",
    "ive": "i have",
    "hes": "he is",
    "shes": "she is",
    "thats": "that is",
    "weve": "we have",
    "whats": "what is",
    "theyre": "they are",
    "youre": "you are",
    "cannot": "can not",
    "gonna": "going to",
    "can't": "can not",
    "cant": "can not",
    "won't": "will not",
    "wont": "will not",
    "ain't": "am not",
    "wanna": "want to",
    "gotta": "have to",
    "let's": "let us",
    "u": "you",
    "ur": "your",
    "w": "with",
    **{
        f"{verb}nt": f"{verb} not"
        for verb in listed("do does did is are was have has had would could should")
    },
    "favorite": "favourite",
    "fave": "favourite",
    "fav": "favourite",
    "favorites": "favourites",
    "color": "colour",
    "colors": "colours",
    "bc": "because",
    "coz": "because",
    "yrs": "years",
}
_CLITICS = {"n't": "not", "'m": "am", "'ve": "have", "'re": "are", "'ll": "will", "'d": "would", "'s": "'s"}
_NEVER_OWNERS = listed("he she it that there here what who where how name")
_AFTER_IS = words.DETERMINERS | words.ADVERBS | PREPOSITIONS | listed("been got allergic")
# A quotation of more words than this is someone's speech, not a title.
_TITLE_WORDS = 6


@dataclass(slots=True, eq=False)
class Token:
    """A word or a mark. `first` is true at the start of a sentence, where a capital says nothing."""

    text: str
    word: str
    start: int
    end: int
    shape: str
    entry: Entry
    first: bool = False
    time: Span | None = None  # the time phrase that it belongs to
    capital: bool = False
    content: bool = False  # it can be part of a noun phrase's substance
    proper: bool = False  # it may be a name: it has a capital, or the dictionary lacks it
    counts: bool = False  # it is a number, in digits or in words

    def __post_init__(self) -> None:
        word, entry, is_word = self.word, self.entry, self.shape == "word"
        rest = self.text[self.first :]
        self.capital = self.shape == "title" or (is_word and rest != rest.lower() and word != "i")
        named = self.capital and (self.text.istitle() or word in ("it", "us"))
        small = word in words.FUNCTION_WORDS or entry.adverb or word == "'s"
        self.content = self.shape not in ("mark", "") and (named or not small)
        unknown = is_word and not (entry.known or entry.verb or not _LETTERS.fullmatch(word))
        self.proper = self.content and (self.capital or unknown)
        self.counts = self.shape == "number" or word.partition("-")[0] in words.NUMBERS


NOTHING = Token("", "", 0, 0, "", Entry())


class Sentence(list[Token]):
    """Tokens, with the mark that closed them."""

    stop = ""

    def at(self, index: int) -> Token:
        """The token there, or a blank one beyond either end."""
        return self[index] if 0 <= index < len(self) else NOTHING


def span_of(tokens: Sequence[Token]) -> Span:
    return Span(tokens[0].start, tokens[-1].end)


def sentences(text: str) -> Iterator[Sentence]:
    sentence = Sentence()
    for found in _TOKEN.finditer(text):
        shape = found.lastgroup or ""
        if shape == "word":
            sentence += _words(found[0], found.start(), sentence.at(len(sentence) - 1))
        elif shape == "quoted":
            sentence.append(_quotation(found))
        elif shape not in ("stop", "code"):
            sentence.append(Token(found[0], found[0].lower(), *found.span(), shape, Entry()))
        if sentence and (shape in ("stop", "code") or len(sentence) >= SENTENCE_WORDS):
            sentence.stop = found[0] if shape == "stop" else ""
            yield _settled(sentence)
            sentence = Sentence()
    if sentence:
        yield _settled(sentence)


def _words(text: str, start: int, previous: Token) -> list[Token]:
    word, end = text.lower().replace("’", "'"), start + len(text)
    first = previous.shape in ("", "mark") and previous.word not in (",", "&", "/", "(")
    spelled = _SPELLED_OUT.get(word, word)
    if (
        word in ("its", "id", "ill")
        and text != "ID"
        and not previous.content
        and previous.word not in _AFTER_IS
    ):
        spelled = {"its": "it is", "id": "i would", "ill": "ill" if previous.entry.verb else "i will"}[word]
    if spelled == word and (clitic := next((c for c in _CLITICS if word.endswith(c) and word != c), "")):
        cut = end - len(clitic)
        stem = word.removesuffix(clitic)
        return [
            Token(text[: -len(clitic)], stem, start, cut, "word", look_up(stem), first),
            Token(clitic, _CLITICS[clitic], cut, end, "word", look_up(_CLITICS[clitic])),
        ]
    if " " in spelled:
        return [Token(part, part, start, end, "word", look_up(part), first) for part in spelled.split()]
    return [Token(text, spelled, start, end, "word", look_up(spelled), first)]


def _quotation(found: re.Match[str]) -> Token:
    inner = found[0][1:-1].rstrip(",.")
    if len(inner.split()) > _TITLE_WORDS or re.match(r"(?i)(i|my|we)\b", inner):
        return Token(found[0], '"', *found.span(), "mark", Entry())
    return Token(inner, inner.lower(), found.start() + 1, found.start() + 1 + len(inner), "title", Entry())


def _settled(sentence: Sentence) -> Sentence:
    """Decide each "'s": it is "has" in "Ada's got", "is" in "Ada's a vet", and an owner in "Ada's vet"."""
    for index, token in enumerate(sentence):
        following, beyond = sentence.at(index + 1), sentence.at(index + 2)
        if token.word == "would" and token.text == "'d" and following.entry.form == "past":
            token.word = "had"
        elif token.word == "'s":
            past = following.entry.form == "past"
            verbal = (past or following.entry.form == "ing" or following.entry.adjective) and not (
                (beyond.content and not beyond.capital) or beyond.word in words.AUXILIARIES
            )
            owner = sentence[index - 1].word not in _NEVER_OWNERS
            named_place = sentence.at(index - 2).word in PREPOSITIONS or sentence.at(index - 2).capital
            if not owner or ((following.word in _AFTER_IS or verbal) and not named_place):
                passive = following.entry.adjective or following.word in (
                    "based",
                    "called",
                    "named",
                    "married",
                )
                token.word = "has" if following.word in ("been", "got") or (past and not passive) else "is"
                token.entry = look_up(token.word)
    return sentence
