"""A bare answer takes its verb from the question before it: "Where do you live?" "Leeds." """

from dataclasses import replace

from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.matching import Frame
from hitherto.memory.extract.local.phrases import Phrase
from hitherto.memory.extract.local.tokens import Sentence
from hitherto.memory.extract.local.verbs import after_adverbs
from hitherto.memory.vocabulary.patterns import PREPOSITIONS

_LABEL_WORDS = 4


def as_answer(frame: Frame, question: Sentence) -> Frame | None:
    """The fragment's frame as if it had repeated the question's words."""
    said = [token.word for token in question]
    asking = next((word for word in said if word in words.QUESTION_WORDS), "")
    if "?" not in question.stop or not asking or not frame.phrases or words.MODALS.intersection(said):
        return None
    if "your" in said and said[said.index("your") - 1] in ("is", "are"):
        return replace(frame, thing=Phrase("", question[said.index("your") + 1 :]), said=frame.said | {"my"})
    if "you" not in said or said[said.index("you") - 1] not in ("do", "are"):
        return None
    index = after_adverbs(question, said.index("you") + 1)
    if said[said.index("you") - 1] == "are":
        verb, before = "be", [Phrase("", question[index : index + 1])] * question.at(index).content
    else:
        verb, before = "be" if question.at(index).word == "do" else question.at(index).entry.verb, []
    lead = (
        said[-1]
        if said[-1] in PREPOSITIONS
        else ""
        if asking != "where"
        else "at"
        if verb in ("work", "study")
        else "in"
    )
    first = frame.phrases[0]
    phrases = [
        replace(each, lead=lead) if each.first is first and not each.lead else each for each in frame.phrases
    ]
    return replace(frame, verb=verb, phrases=before + phrases)


def as_labelled(frame: Frame, link: str) -> Frame | None:
    """The fragment's frame as if the colon of "my new number: 555 0100" were "is"."""
    label = list(frame.behind)[-_LABEL_WORDS:]
    starts = [index for index, token in enumerate(label) if token.word in ("my", "our", "new")]
    if link not in (":", "=", "-", "—", "–") or not starts:
        return None
    return replace(frame, thing=Phrase("", label[starts[0] + 1 :]), personal=False, said=frame.said | {"my"})
