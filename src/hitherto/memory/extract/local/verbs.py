"""The verb group: auxiliaries and verbs of phase, such as "have stopped", down to the main verb."""

from dataclasses import dataclass
from typing import Literal

from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.tokens import Sentence, Token
from hitherto.memory.extract.local.words import Form, listed

Phase = Literal["", "began", "ended", "used", "kept", "future", "obliged", "rumoured"]

# The words between a verb of phase and the verb that it governs, the form of that verb, and the phase.
_PHASES: dict[str, tuple[tuple[str, Form, Phase], ...]] = {
    "start": (("", "ing", "began"), ("to", "base", "began")),
    "begin": (("", "ing", "began"), ("to", "base", "began")),
    "resume": (("", "ing", "began"),),
    "switch": (("to", "ing", "began"),),
    "stop": (("", "ing", "ended"),),
    "quit": (("", "ing", "ended"),),
    "give": (("up", "ing", "ended"),),
    "keep": (("", "ing", "kept"),),
    "continue": (("", "ing", "kept"), ("to", "base", "kept")),
    "end": (("up", "ing", ""),),
    "manage": (("to", "base", ""),),
    "happen": (("to", "base", ""),),
    "tend": (("to", "base", ""),),
    "decide": (("to", "base", "future"), ("not to", "base", "future")),
    "seem": (("to", "base", "rumoured"),),
    "appear": (("to", "base", "rumoured"),),
    "use": (("to", "base", "used"),),
    "go": (("to", "base", "future"), ("back to", "ing", "began")),
    "have": (("to", "base", "obliged"),),
    "be": (
        *((f"{word} to", "base", "future") for word in ("about", "due", "set", "supposed", "scheduled")),
        *((f"{word} to", "base", "") for word in ("able", "allowed")),
        *(
            (f"{word} to", "base", "rumoured")
            for word in ("said", "rumoured", "rumored", "believed", "reported")
        ),
        ("listed as", "ing", "rumoured"),
        ("back to", "ing", "kept"),
    ),
}
_PARTICIPLES_LIKE_BASES = listed("become come run read")
# After "do", these are verbs though they can be nouns: "I do work there".
_STRESSED = listed("have like love live work eat drink own drive play enjoy smoke")
# "My hobby is knitting" does not say that the hobby knits.
_NAMED_BY_GERUNDS = listed("hobby passion pastime sport activity favourite job major exercise")
_ADJECTIVES_IN_ING = listed("amazing interesting exciting boring annoying willing outgoing")


@dataclass(slots=True)
class Verb:
    """`form` is that of the group's first word, and `end` is the index after its last."""

    lemma: str = ""
    end: int = 0
    form: Form = ""
    tense: Literal["present", "past", "future"] = "present"
    perfect: bool = False
    progressive: bool = False
    negated: bool = False
    rumoured: bool = False
    modal: str = ""
    phase: Phase = ""
    auxiliary: bool = False  # the group starts with one, so it can't be mistaken for a noun


def after_adverbs(sentence: Sentence, index: int) -> int:
    while True:
        token, following = sentence.at(index), sentence.at(index + 1).word
        if (token.word, following) in (("no", "longer"), ("kind", "of"), ("sort", "of")):
            index += 2
        elif (token.entry.adverb and not token.capital) or token.time or token.word in ("both", "all"):
            index += 1
        else:
            return index


def read_verb(sentence: Sentence, start: int) -> Verb | None:
    """The verb group that starts there, perhaps after adverbs."""
    index = after_adverbs(sentence, start)
    token = sentence.at(index)
    if not (token.entry.verb or token.word in words.MODALS) or (token.capital and token.text.istitle()):
        return None
    if token.word == "'s":  # An owner's: any other has become "is" or "has".
        return None
    verb = Verb(form=token.entry.form, auxiliary=token.word in words.AUXILIARIES)
    if token.word in ("am", "are") or token.word in words.MODALS:
        verb.form = "base"
    elif token.word == "been":
        verb.perfect = True
    elif token.entry.form == "past" or token.word == "was":
        verb.tense = "past"
    verb.progressive = verb.form == "ing"
    while (governed := _governed(sentence, index, verb)) is not None:
        index = governed
    verb.lemma, verb.end = verb.lemma or sentence[index].entry.verb or "do", index + 1
    reach = after_adverbs(sentence, verb.end) if verb.lemma in ("be", "do", "have") else verb.end
    verb.negated = any(
        token.word in words.NEGATIONS or (token.word == "longer" and not token.time)
        for token in sentence[start:reach]
    )
    return verb


def _governed(sentence: Sentence, index: int, verb: Verb) -> int | None:
    """If the word at `index` only helps another verb, note what it adds and return where that verb is."""
    token, place = sentence[index], after_adverbs(sentence, index + 1)
    following = sentence.at(place)
    form = "" if following.capital and following.text.istitle() else following.entry.form
    if token.word in words.MODALS:
        verb.modal = "" if token.word in ("will", "shall") else token.word
        verb.tense = "present" if verb.modal else "future"
        return place if form else None
    if token.word in words.DO and form and following.word == following.entry.verb:
        return place if place > index + 1 or not following.entry.noun or following.word in _STRESSED else None
    if token.word in words.HAVE and following.word == "got" and not _is_change(sentence, place):
        verb.lemma = "have"
        return place
    if token.word in words.HAVE and _is_participle(sentence, place, token):
        verb.perfect = True
        return place
    naming = sentence.at(index - 1).entry.noun in _NAMED_BY_GERUNDS
    if token.word in words.BE and form == "ing" and following.word not in _ADJECTIVES_IN_ING and not naming:
        verb.progressive = True
        return place
    return _phase(sentence, index, verb)


def _is_change(sentence: Sentence, got: int) -> bool:
    """Tell "have got married" and "have just got a dog" from "have got a dog"."""
    return sentence.at(got + 1).entry.form == "past" or sentence[got - 1].word in ("just", "finally")


def _is_participle(sentence: Sentence, index: int, have: Token) -> bool:
    token, following = sentence.at(index), sentence.at(index + 1)
    # "I have mixed feelings" has an adjective where "I have moved house" has a verb.
    adjective = token.entry.adjective and following.content and not following.proper and token.word != "left"
    return token.word in _PARTICIPLES_LIKE_BASES or (
        token.entry.form == "past" and (not adjective or have.text == "'ve")
    )


def _phase(sentence: Sentence, index: int, verb: Verb) -> int | None:
    token = sentence[index]
    for between, form, phase in _PHASES.get(token.entry.verb, ()):
        if (phase == "used" and token.word != "used") or (
            token.word in ("go", "went", "goes") and between == "to"
        ):
            continue
        start = after_adverbs(sentence, index + 1) if token.entry.verb == "be" else index + 1
        place = start + len(between.split())
        if [each.word for each in sentence[start:place]] != between.split():
            continue
        place = after_adverbs(sentence, place)
        governed = sentence.at(place)
        fits = governed.word == governed.entry.verb if form == "base" else governed.entry.form == form
        if fits and governed.entry.verb and not governed.capital:
            if phase == "rumoured":
                verb.rumoured = True
            elif token.entry.verb == "decide" and verb.tense == "past":
                pass  # "I decided to go vegan" tells of what was then done.
            elif phase == "future":
                # "I was going to move" tells of a plan that came to nothing.
                verb.modal = "would" if verb.tense == "past" else verb.modal
                verb.tense, verb.progressive, verb.perfect = "future", False, False
            elif phase and not (phase == "obliged" and verb.tense == "past"):
                verb.phase = phase
            return place
    return None
