"""Whether a clause asserts anything, on whose word, and about whom."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from hitherto.memory.claims import SPEAKER, Mention
from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.people import People
from hitherto.memory.extract.local.shapes import Clause, Subject
from hitherto.memory.extract.local.tokens import Sentence

SURE, HEDGED = 0.9, 0.6

_EMBEDDING = words.QUESTION_WORDS - {"who", "which"} | {"", "that"}
_CONTINUING = words.COORDINATORS | {","}
_PRESUPPOSING = words.REASONS | {"although", "though", "but", "who"}
_MENTION_WORDS = 6


@dataclass(frozen=True, slots=True)
class Stance:
    """`real` is false for what is asked, ordered, wished or supposed. `supposed` marks the last two."""

    subject: Subject
    real: bool = True
    supposed: bool = False
    hearsay: bool = False
    confidence: float = SURE


class Stances:
    """Reads a turn's sentences in order, since a subject that is left out is the last one."""

    def __init__(self, people: People, classes: Classes) -> None:
        self._people = people
        self._classes = classes
        self._topic: Mention = SPEAKER
        self._last_role: Mention | None = None

    def read(self, sentence: Sentence, clauses: list[Clause]) -> Iterator[Stance]:
        before: tuple[Clause, Stance] | None = None
        asked = self._asked_from(sentence, clauses)
        framed = self._is_framed(sentence, clauses)
        for index, clause in enumerate(clauses):
            stance = Stance(self._subject(sentence, clause, before))
            if before:
                stance = self._governed(clause, stance, *before)
            stance = self._own(sentence, clause, stance)
            if index >= asked and clause.link not in _PRESUPPOSING:
                stance = replace(stance, real=False)
            if self._is_aside(clauses, index + 1, "guessing"):
                stance = replace(stance, confidence=HEDGED)
            if framed or self._is_aside(clauses, index + 1, "wishing"):
                stance = replace(stance, real=False, supposed=True)
            if clause.shape == "full":
                self._topic = stance.subject.person or SPEAKER
            self._note_roles(sentence, clause)
            before = clause, stance
            yield stance

    def _is_framed(self, sentence: Sentence, clauses: list[Clause]) -> bool:
        """Whether the words before its first subject make it all a fiction: "Hypothetical: I own a bar"."""
        start = next((clause.start for clause in clauses if clause.shape == "full"), 0)
        return "<framing>" in self._classes.said(sentence[:start])

    def _asked_from(self, sentence: Sentence, clauses: list[Clause]) -> int:
        """The first clause that a question mark covers: "I'm vegan, any ideas?" asks only at its end."""
        if "?" not in sentence.stop:
            return len(clauses)
        for index, clause in enumerate(clauses):
            if (
                clause.shape == "question"
                and self._classes.has("telling", clause.verb.lemma)
                and clause.subject.thing[0].word == "i"
            ):
                return len(clauses)
            if clause.shape in ("question", "command"):
                return index
        last = len(clauses) - 1
        tagged = last >= 0 and any(token.word == "," for token in sentence[clauses[last].verb.end :])
        return len(clauses) if tagged and clauses[last].shape == "full" else last

    def _is_aside(self, clauses: list[Clause], index: int, kind: str) -> bool:
        """Whether the clause there is a bare "I suppose" or "I wish", which colours the one before it."""
        if index != len(clauses) - 1 or clauses[index].verb.end < clauses[index].end:
            return False
        return self._classes.has(kind, clauses[index].verb.lemma)

    def _subject(self, sentence: Sentence, clause: Clause, before: tuple[Clause, Stance] | None) -> Subject:
        if clause.shape not in ("elided", "fragment"):
            return self._unnamed_for(clause.subject)
        subject = self._inherited(sentence, clause, *before) if before else Subject(self._topic)
        if clause.shape == "fragment" or subject.person is None:
            return subject
        # "Works nights" is not about the speaker, and "Work nights" is about no one else.
        if clause.verb.form == "s" and subject.person is SPEAKER and clause.verb.tense != "past":
            return Subject()
        return Subject(SPEAKER) if clause.verb.form == "base" and before is None else subject

    def _unnamed_for(self, subject: Subject) -> Subject:
        """ "She" after "my sister" is the sister. No claim may show her, so no later stage could tell."""
        person = subject.person
        if (
            person
            and person.form == "pronoun"
            and self._last_role
            and self._people.fits(person, self._last_role)
        ):
            return Subject(self._last_role)
        return subject

    def _note_roles(self, sentence: Sentence, clause: Clause) -> None:
        for index in range(clause.start, clause.end):
            if sentence[index].word in ("my", "our") and (found := self._people.read(sentence, index)):
                self._last_role = None if found[0].name else found[0]
            elif sentence[index].proper and index == clause.start:
                self._last_role = None

    def _inherited(self, sentence: Sentence, clause: Clause, last: Clause, theirs: Stance) -> Subject:
        if clause.link in ("who", "which", "that") or (not clause.link and last.verb.lemma != "be"):
            if antecedent := self._antecedent(sentence, last):
                return Subject(antecedent)
            if clause.link != "who" or last.verb.lemma != "be" or last.shape != "full":
                return Subject()
        if last.shape in ("question", "command"):
            return Subject(self._topic)
        if theirs.subject.person is None and clause.link not in words.COORDINATORS | {"but"}:
            return Subject(
                None
                if clause.verb.lemma == "be" and clause.shape == "elided"
                else theirs.subject.owner or SPEAKER
            )
        return theirs.subject

    def _antecedent(self, sentence: Sentence, clause: Clause) -> Mention | None:
        for index in range(max(clause.verb.end, clause.end - _MENTION_WORDS), clause.end):
            found = self._people.read(sentence, index)
            if found and found[1] >= clause.end and found[0].form == "role":
                return found[0]
        return None

    def _governed(self, clause: Clause, stance: Stance, last: Clause, theirs: Stance) -> Stance:
        """What the clause before makes of this one."""
        has, verb = self._classes.has, last.verb
        shared = replace(theirs, subject=stance.subject)
        if clause.link in _CONTINUING and last.shape != "fragment":
            if (
                clause.shape == "elided"
                and clause.verb.form in ("base", "ing")
                and has("wishing", verb.lemma)
            ):
                return replace(stance, real=False, supposed=True)
            joined = clause.link != "," or clause.shape != "full" or last.link in words.CONDITIONS
            return shared if joined and (theirs.supposed or theirs.hearsay) and not verb.modal else stance
        if clause.link not in _EMBEDDING or last.shape == "fragment":
            return stance
        wishes = (
            has("wishing", verb.lemma) and has("reporting", verb.lemma) and not has("guessing", verb.lemma)
        )
        if wishes or has("supposing", verb.lemma) or theirs.supposed:
            return replace(stance, real=False, supposed=True)
        if not has("reporting", verb.lemma):
            return stance if theirs.real or last.shape == "command" else shared
        return self._reported(stance, last, theirs)

    def _reported(self, stance: Stance, last: Clause, theirs: Stance) -> Stance:
        has, verb, source = self._classes.has, last.verb, theirs.subject.person
        if has("knowing", verb.lemma) or (
            source is SPEAKER and has("telling", verb.lemma) and not verb.negated
        ):
            return stance
        if last.shape in ("command", "question"):
            # "Say I live in Rome" supposes; "did I mention that I live in Rome?" tells.
            told = verb.lemma != "say" and (last.shape == "command" or has("telling", verb.lemma))
            return stance if told else replace(stance, real=False, supposed=True)
        if verb.negated or (has("guessing", verb.lemma) and (verb.tense == "past" or source is not SPEAKER)):
            return replace(stance, real=False, supposed=True)
        if has("guessing", verb.lemma):
            return replace(stance, confidence=HEDGED)
        if source and has("authority", source.role):
            return stance
        if theirs.subject.thing and theirs.subject.thing[0].word == "you":
            return replace(stance, real=False)
        return replace(stance, hearsay=True, confidence=HEDGED)

    def _own(self, sentence: Sentence, clause: Clause, stance: Stance) -> Stance:
        """What the clause's own link, modal and adverbs make of it."""
        verb = clause.verb
        around = clause.fronted + sentence[clause.start : clause.end]
        said = {token.word for token in around if not token.time}
        before = sentence[max(0, clause.start - 2) : clause.start]
        said |= {f"{one.word} {two.word}" for run in (around, before) for one, two in pairwise(run)}
        early = {token.word for token in clause.fronted + sentence[clause.start : verb.end] if not token.time}
        awaited = clause.link in words.TIME_LINKS - {"while"} and verb.tense == "present"
        if (
            clause.link in words.CONDITIONS
            or awaited
            or (not clause.link and sentence.at(clause.start - 1).word in ("like", "wish", "case", "pretend"))
            or verb.modal not in ("", "can", "may")
            or (verb.modal == "may" and stance.subject.person is SPEAKER)
            or early & words.UNREALISED
            or any(self._classes.has("make_believe", word) for word in said)
        ):
            return replace(stance, real=False, supposed=not verb.modal or verb.lemma not in ("like", "love"))
        if clause.shape in ("question", "command"):
            return replace(stance, real=False)
        if said & words.RUMOURS or verb.rumoured or "according to" in said:
            return replace(stance, hearsay=stance.subject.person is not SPEAKER, confidence=HEDGED)
        return replace(stance, confidence=HEDGED) if said & words.HEDGES or verb.modal == "may" else stance


def hands_over(sentence: Sentence, clause: Clause, classes: Classes) -> bool:
    """Whether the rest of the turn is a text to work on, or a part to play: "Translate this: ..."."""
    if clause.shape in ("full", "elided") or (clause.shape == "fragment" and clause.start):
        return False
    verb = sentence[0].word if clause.shape == "fragment" else clause.verb.lemma
    if classes.has("role_play", verb) or (verb == "act" and sentence.at(clause.verb.end).word == "as"):
        return True
    said = {token.word for token in sentence[clause.start : clause.end + 1]}
    return classes.has("text_task", verb) and "my" not in said and bool(said & {":", "following", "below"})
