"""Mentions of people: "I", "she", "Ada", "my sister Ada", "Ada (my sister)", "Ada's brother"."""

from dataclasses import replace

from hitherto.memory.claims import SPEAKER, Mention
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.tokens import Sentence, Token, span_of
from hitherto.memory.extract.local.words import NUMBERS, listed

_NAME_WORDS = 3
_MODIFIERS = 3
_OWNERS = {"my": SPEAKER, "our": SPEAKER} | {
    owner: Mention("pronoun", pronoun) for owner, pronoun in (("his", "he"), ("her", "she"))
}
_CLOSERS = {",": ",", "(": ")", "—": "—", "-": "-", "–": "–"}
_NAMING = listed("named called")

Found = tuple[Mention, int]


class People:
    """Each method reads at an index of a sentence, and returns a mention and the index after it."""

    def __init__(self, classes: Classes, text: str) -> None:
        self._classes = classes
        self._text = text

    def read(self, sentence: Sentence, index: int) -> Found | None:
        """A person, who is not merely the owner of what follows."""
        word = sentence.at(index).word
        if word in ("i", "we", "me", "us"):
            return SPEAKER, index + 1
        if word in ("he", "she", "him") or (word == "her" and not sentence.at(index + 1).content):
            pronoun = "he" if word in ("he", "him") else "she"
            return Mention("pronoun", pronoun, span=span_of([sentence[index]])), index + 1
        owner, start = self.owner(sentence, index) or (SPEAKER, index + (word == "the"))
        found = self._role(sentence, index, start, owner) or self._named(sentence, index)
        return None if found and sentence.at(found[1]).word == "'s" else found

    def owner(self, sentence: Sentence, index: int) -> Found | None:
        """The owner in "my", "Ada's" or "my sister's"."""
        token = sentence.at(index)
        owner = _OWNERS.get(token.word)
        if owner and owner is not SPEAKER:
            owner = replace(owner, span=span_of([token]))
        start = index + bool(owner)
        found = self._role(sentence, index, start, owner or SPEAKER) or self._named(sentence, index)
        if found and sentence.at(found[1]).word == "'s":
            return found[0], found[1] + 1
        return (owner, start) if owner else None

    def fits(self, pronoun: Mention, person: Mention) -> bool:
        return self._classes.pronouns[person.role] in ("", pronoun.words)

    def name_end(self, sentence: Sentence, index: int) -> int:
        """The index after the name that starts there; the same index if none does."""
        end = index
        while end < index + _NAME_WORDS and self._is_name(sentence.at(end)):
            if end > index and sentence[end].text.islower() and not sentence[end - 1].word.endswith("."):
                break
            end += 1
        return end

    def _is_name(self, token: Token) -> bool:
        if token.shape != "word" or token.time or token.word in self._classes.roles:
            return token.capital and token.word in ("dr", "doctor")
        if token.capital:
            return token.content and (len(token.text) <= 2 or not token.text.isupper())
        if token.text.istitle() and self._classes.has("given_name", token.word):
            return True
        return (
            token.proper
            and not (token.text.islower() and token.word.endswith("s"))
            and token.word.rstrip(".").isalpha()
            and not self._classes.of(token) - {"given_name"}
        )

    def _role(self, sentence: Sentence, first: int, start: int, owner: Mention) -> Found | None:
        bare = start == first or sentence[first].word == "the"
        role, end = self._role_words(sentence, start, 0 if bare else _MODIFIERS)
        if not role:
            return None
        name, after = self._name_after(sentence, end)
        word = sentence[end - 1]
        # With no "my", only "Mum" and "the wife" are surely the speaker's, and "Brother Day" is a title.
        if bare and not self._classes.of(word) & (
            {"own_role", "pet"} if name and start > first else {"own_role"}
        ):
            return None
        if bare and name and (name.islower() or (start == first and word.capital)):
            return None
        span = span_of(sentence[first : end if not name else after])
        said = self._text[span.start : span.end].rstrip(",)—–- ")
        return Mention("role", said, name, role, None if owner is SPEAKER else owner, span), after

    def _role_words(self, sentence: Sentence, start: int, modifiers: int) -> tuple[str, int]:
        """The last role of a short phrase: "best friend" in "old best friend", and none in "dog bed"."""
        roles, role, end = self._classes.roles, "", start
        for index in range(start, start + modifiers + 1):
            token = sentence.at(index)
            pair = f"{sentence.at(index - 1).word} {token.word}"
            if found := roles.get(pair) or roles.get(token.word) or roles.get(token.entry.noun):
                role, end = found, index + 1
            elif (
                role
                or not (token.content or token.word in NUMBERS)
                or (token.entry.form == "s" and index > start)
            ):
                break
        following = sentence.at(end)
        if following.content and not following.entry.verb and not self._is_name(following):
            return "", start
        former = any(self._classes.has("former", token.word) for token in sentence[start:end])
        if (
            role
            and former
            and not role.startswith("ex")
            and role != "friend"
            and "pet" not in self._classes.of(sentence[end - 1])
        ):
            role = "ex" if self._classes.has("beloved", sentence[end - 1].word) else "acquaintance"
        return role, end

    def _name_after(self, sentence: Sentence, index: int) -> tuple[str, int]:
        mark = sentence.at(index).word
        start = index + (mark in _CLOSERS or mark in _NAMING)
        end = self.name_end(sentence, start)
        if end == start:
            return "", index
        closed = sentence.at(end).word == _CLOSERS.get(mark)
        # In "I rang my sister, Ada was out", the name starts a clause of its own.
        if (
            mark == ","
            and not closed
            and sentence.at(end).entry.verb
            and sentence.at(index - 3).shape == "word"
        ):
            return "", index
        return self._said(sentence[start:end]), end + (
            closed and (mark == "(" or _goes_on(sentence, end + 1))
        )

    def _named(self, sentence: Sentence, index: int) -> Found | None:
        end = self.name_end(sentence, index)
        if end == index:
            return None
        name, mark = self._said(sentence[index:end]), sentence.at(end).word
        if mark in _CLOSERS and sentence.at(end + 1).word in ("my", "our", "the"):
            role, after = self._role_words(sentence, end + 2, _MODIFIERS)
            closed = sentence.at(after).word == _CLOSERS[mark]
            if (
                role
                and (closed or after == len(sentence))
                and (mark != "," or sentence[end + 1].word != "the")
            ):
                span = span_of(sentence[index : after + (mark == "(" and closed)])
                mention = Mention("role", self._text[span.start : span.end], name, role, span=span)
                return mention, after + (closed and (mark == "(" or _goes_on(sentence, after + 1)))
        return Mention("name", name, name, span=span_of(sentence[index:end])), end

    def _said(self, tokens: list[Token]) -> str:
        return self._text[slice(*span_of(tokens))]


def _goes_on(sentence: Sentence, index: int) -> bool:
    token = sentence.at(index)
    return bool(token.entry.verb or token.entry.adverb or token.word in ("will", "can", "and"))
