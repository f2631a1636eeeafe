"""A piece with no verb borrows one: from the question before it, from its label, or from the last clause."""

from collections.abc import Iterator
from dataclasses import replace

from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.matching import Frame
from hitherto.memory.extract.local.phrases import Phrase
from hitherto.memory.extract.local.statements import Statement
from hitherto.memory.extract.local.tokens import Sentence
from hitherto.memory.extract.local.verbs import after_adverbs
from hitherto.memory.extract.local.words import listed
from hitherto.memory.vocabulary.patterns import PREPOSITIONS

_FRAGMENT_WORDS = 12
_LABEL_WORDS = 4
# With one of these, a piece is a statement and not a heading: "Vegan now".
_SELF_STANDING = listed(
    "now here btw fyi still only not no again too also since currently originally allergic back"
)
_REPEATING = listed("only no just")
_FINITE = words.AUXILIARIES - {"do", "may"}


def readings(
    statement: Statement, question: Sentence, last_verb: str, *, in_a_list: bool
) -> Iterator[tuple[Statement, bool]]:
    """Each way to complete a fragment, the likeliest first, and whether its verb is a mere guess."""
    frame, clause = statement.frame, statement.clause
    if clause.end - clause.start > _FRAGMENT_WORDS or not _FINITE.isdisjoint(frame.said):
        return
    if completed := _labelled(frame, clause.link) if frame.behind else _answering(frame, question):
        yield replace(statement, frame=completed), False
    if "no more" in frame.said:
        ended = replace(clause, verb=replace(clause.verb, lemma="quit", tense="past"))
        phrases = [
            replace(each, negated=False, tokens=[t for t in each.tokens if t.word != "more"])
            for each in frame.phrases
        ]
        yield replace(statement, clause=ended, frame=replace(frame, verb="quit", phrases=phrases)), True
    first = statement.sentence[clause.start].word
    marked = frame.said & _SELF_STANDING or any(phrase.lead in ("at", "on") for phrase in frame.phrases)
    linked = (clause.link == "as" and clause.start == 1) or (clause.link == "," and in_a_list)
    if (marked or linked) and first not in ("the", "in", "from", "at", "with"):
        yield _with_verb(statement, "be", negated=first == "not"), True
    if frame.said & _REPEATING and last_verb in ("eat", "drink"):  # "I don't drink beer. Cider only."
        yield _with_verb(statement, last_verb, negated=first == "not"), False


def _with_verb(statement: Statement, lemma: str, *, negated: bool) -> Statement:
    clause = replace(statement.clause, verb=replace(statement.clause.verb, lemma=lemma, negated=negated))
    return replace(statement, clause=clause, frame=replace(statement.frame, verb=lemma))


def _labelled(frame: Frame, link: str) -> Frame | None:
    """As if the colon of "my new number: 555 0100" were "is"."""
    label = list(frame.behind)[-_LABEL_WORDS:]
    starts = [index for index, token in enumerate(label) if token.word in ("my", "our", "new")]
    if link not in (":", "=", "-", "—", "–") or not starts:
        return None
    return replace(frame, thing=Phrase("", label[starts[0] + 1 :]), personal=False, said=frame.said | {"my"})


def _answering(frame: Frame, question: Sentence) -> Frame | None:
    """As if "Leeds" had repeated the words of "Where do you live?"."""
    said = [token.word for token in question]
    asking = next((word for word in said if word in words.QUESTION_WORDS), "")
    you = next((index for index, word in enumerate(said) if word in ("you", "your")), 0)
    if not ("?" in question.stop and asking and frame.phrases and you) or said[you - 1] not in (
        "do",
        "is",
        "are",
    ):
        return None
    if said[you] == "your":
        return replace(frame, thing=Phrase("", question[you + 1 :]), said=frame.said | {"my"})
    word = question.at(after_adverbs(question, you + 1))
    verb = word.entry.verb if said[you - 1] == "do" and word.word != "do" else "be"
    lead = said[-1] if said[-1] in PREPOSITIONS else ""
    if asking == "where" and not lead:
        lead = "at" if verb in ("work", "study") else "in"
    first = frame.phrases[0]
    phrases = [
        replace(each, lead=each.lead or lead) if each.first is first else each for each in frame.phrases
    ]
    adjective = [Phrase("", [word])] if said[you - 1] == "are" and word.content else []
    return replace(frame, verb=verb, phrases=adjective + phrases)
