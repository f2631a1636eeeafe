"""Read one turn, sentence by sentence and clause by clause."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

from hitherto.memory.claims import SPEAKER, Claim, Kind, Utterance
from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.amendments import redate, take_back
from hitherto.memory.extract.local.answers import as_answer, as_labelled
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.clauses import Clauses
from hitherto.memory.extract.local.matching import Frame, Matcher
from hitherto.memory.extract.local.notes import completes, note
from hitherto.memory.extract.local.people import People
from hitherto.memory.extract.local.phrases import Phrase, read_phrases
from hitherto.memory.extract.local.relations import Relations
from hitherto.memory.extract.local.shapes import Clause, Subject
from hitherto.memory.extract.local.stance import Stance, Stances
from hitherto.memory.extract.local.statements import Statement, Statements, with_towns
from hitherto.memory.extract.local.times import mark_times
from hitherto.memory.extract.local.tokens import Sentence, Token, sentences
from hitherto.memory.extract.local.verbs import Verb
from hitherto.memory.vocabulary import Vocabulary
from hitherto.memory.vocabulary.patterns import Pattern

# How far back "it" can look for its meaning, and how much of the turn before is context.
BEHIND_WORDS = 40
CONTEXT_CHARACTERS = 300

# With one of these, a piece with no verb is a statement and not a heading: "Vegan now".
_SELF_STANDING = words.listed(
    "now here btw fyi still only not no again too also since currently originally allergic"
)
_REPEATING = words.listed("only no just")
_OWNING = {"my": "my", "our": "my", "here": "here"}
_OWNED_WORDS = 8
_FRAGMENT_WORDS = 10
_ENDS_THE_OWNED = words.AUXILIARIES | words.LINKS - {"as"} | {",", "my"}


class TurnReader:
    def __init__(self, vocabulary: Vocabulary, classes: Classes, matcher: Matcher, turn: Utterance) -> None:
        self._vocabulary, self._classes, self._matcher, self._turn = vocabulary, classes, matcher, turn
        self._people = People(classes, turn.text)
        self._stances = Stances(self._people, classes)
        self._relations = Relations(vocabulary, self._people, classes, turn.text)
        self._statements = Statements(vocabulary, classes, self._people, turn.text)
        self._sentences = list(sentences(turn.text))
        self._said = classes.said(token for sentence in self._sentences for token in sentence)
        before = turn.earlier[-1].text[-CONTEXT_CHARACTERS:] if turn.earlier else ""
        earlier = list(sentences(before))
        self._context = self._said | classes.said(token for each in earlier for token in each)
        self._question = earlier[-1] if earlier and turn.earlier[-1].role != turn.role else Sentence()
        self._claims: list[Claim] = []
        self._behind: deque[Token] = deque(maxlen=BEHIND_WORDS)
        self._last_verb = ""

    def claims(self) -> list[Claim]:
        for sentence in self._sentences:
            mark_times(sentence, self._turn.text)
            clauses = Clauses(sentence, self._people, self._classes).read()
            for index, stance in enumerate(self._stances.read(sentence, clauses)):
                clause = clauses[index]
                if self._hands_over(sentence, clause):
                    return self._claims
                if clause.end > clause.start:
                    self._read(self._statement(sentence, clause, stance), _note_end(clauses, index))
                self._behind += clause.fronted[-1:] + sentence[clause.start : clause.end]
        return self._claims

    def _hands_over(self, sentence: Sentence, clause: Clause) -> bool:
        """Whether the rest of the turn is a text to work on, or a part to play: "Translate this: ..."."""
        if clause.shape in ("full", "elided") or (clause.shape == "fragment" and clause.start):
            return False
        verb = sentence[0].word if clause.shape == "fragment" else clause.verb.lemma
        said = {token.word for token in sentence[clause.start : clause.end + 1]}
        if self._classes.has("role_play", verb) or (
            verb == "act" and sentence.at(clause.verb.end).word == "as"
        ):
            return True
        return (
            self._classes.has("text_task", verb)
            and "my" not in said
            and bool(said & {":", "following", "below"})
        )

    def _statement(self, sentence: Sentence, clause: Clause, stance: Stance) -> Statement:
        subject = stance.subject
        rest = sentence[clause.verb.end : clause.end]
        if clause.link == "where" and sentence.at(clause.start - 2).word == "is":  # "That is where I live"
            rest = [replace(sentence[clause.start - 1], word="there"), *rest]
        phrases = read_phrases(rest)
        said = self._classes.said(clause.fronted + sentence[clause.start : clause.end])
        if any(phrase.lead == "every" for phrase in phrases):
            said.add("<frequency>")
        thing = Phrase("", subject.thing) if subject.thing else None
        personal = subject.person is not None
        frame = Frame(
            clause.verb.lemma, phrases, thing, personal, said, self._said, self._context, self._behind
        )
        return Statement(sentence, clause, stance, frame)

    def _read(self, statement: Statement, note_end: int) -> None:
        clause, stance, text = statement.clause, statement.stance, self._turn.text
        claims = self._stated(statement) if stance.real else self._requested(statement)
        take_back(self._claims, [claim for claim in claims if self._is_single(claim.slot)], statement)
        stated = {claim.slot for claim in claims}
        ended = {claim.slot for claim in claims if claim.kind in (Kind.ENDED, Kind.PAST)}
        if (
            stance.real
            and not claims
            and not redate(self._claims, statement, text)
            and self._is_about_someone(statement)
        ):
            noted = (
                self._claims
                and self._claims[-1].slot in ("note", "event")
                and self._claims[-1].span.end >= statement.span.end
            )
            claims += filter(None, [None if noted else note(statement, note_end, self._classes, text)])
        if not stance.supposed or clause.link not in ("", "that"):
            mentioned = self._relations.mentioned(statement.sentence, clause.start, clause.end)
            claims += (claim for claim in mentioned if claim.slot not in ended)
        if not stance.supposed and clause.verb.tense != "past":
            claims += (claim for claim in self._taken_for_granted(statement) if claim.slot not in stated)
        self._context.update(claim.slot for claim in claims)
        self._claims += with_towns(claims)

    def _is_single(self, slot: str) -> bool:
        return self._vocabulary.slot(slot).cardinality == "one"

    def _matched(self, statement: Statement, allowed: Callable[[Pattern], bool] | None = None) -> list[Claim]:
        allowed = allowed or _is_no_request
        return self._matcher.claims(
            statement.frame,
            lambda match: self._statements.claim(statement, match) if allowed(match.pattern) else None,
        )

    def _requested(self, statement: Statement) -> list[Claim]:
        """An order can state something lasting: "keep your answers short", "call me Al"."""
        clause = statement.clause
        ordered = clause.shape == "command" or [token.word for token in clause.subject.thing] == ["you"]
        ordered |= (
            clause.verb.modal == "would" and clause.subject.person is SPEAKER
        )  # "I'd like short answers"
        if not ordered or clause.link in words.CONDITIONS:
            return []
        return self._matched(statement, lambda pattern: pattern.change == "request")

    def _stated(self, statement: Statement) -> list[Claim]:
        if statement.clause.shape == "fragment":
            return self._fragment(statement)
        claims = self._matched(statement) or self._requested(statement)
        if claims and statement.stance.subject.person is SPEAKER:
            self._last_verb = statement.frame.verb
        if named := self._relations.stated(statement):
            slots = {claim.slot for claim in named} | {"name"}
            unnamed = (
                c for c in claims if c.slot not in slots or not any(c.value in n.value + "s" for n in named)
            )
            return [claim for claim in unnamed if claim.slot != "name"] + named
        return claims

    def _fragment(self, statement: Statement) -> list[Claim]:
        """With no verb, try the question's, then "be" ("Vegan now"), then the last ("No coffee. Tea only")."""
        frame, clause = statement.frame, statement.clause
        first = statement.sentence[clause.start].word
        if clause.end - clause.start > _FRAGMENT_WORDS or not words.AUXILIARIES.isdisjoint(
            frame.said - {"do", "may"}
        ):
            return []
        answer = as_labelled(frame, clause.link) if self._behind else as_answer(frame, self._question)
        if answer and (claims := self._matched(replace(statement, frame=answer))):
            return claims
        marked = frame.said & _SELF_STANDING or any(phrase.lead in ("at", "on") for phrase in frame.phrases)
        listed = self._claims and self._claims[-1].span.start >= statement.sentence[0].start
        linked = clause.start == 1 if clause.link == "as" else clause.link == "," and listed
        verbs = ["be"] if (marked or linked) and first not in ("the", "in", "from", "at", "with") else []
        verbs += [self._last_verb] if frame.said & _REPEATING and self._last_verb in ("eat", "drink") else []
        for lemma in verbs:
            verb = replace(clause.verb, lemma=lemma, negated=first == "not")
            tried = replace(statement, clause=replace(clause, verb=verb), frame=replace(frame, verb=lemma))
            if claims := self._matched(tried, _names_a_class if lemma == "be" else _is_no_request):
                return claims
        return []

    def _taken_for_granted(self, statement: Statement) -> Iterator[Claim]:
        """What a phrase assumes, whatever its clause does: "my job at Larch", "here in Leeds"."""
        sentence, clause = statement.sentence, statement.clause
        for index in range(clause.start, clause.end):
            if lemma := _OWNING.get(sentence[index].word):
                end, subject = index + 1, Subject(SPEAKER)
                limit = min(
                    index + _OWNED_WORDS, clause.verb.end - 1 if index < clause.verb.end else clause.end
                )
                while end < limit and sentence[end].word not in _ENDS_THE_OWNED:
                    end += 1
                owned = Clause("full", index, Verb(lemma, index + 1), subject, end=end)
                found = self._matched(self._statement(sentence, owned, Stance(subject)))
                yield from (
                    replace(claim, when=()) for claim in found if not self._relations.at(sentence, index)
                )

    def _is_about_someone(self, statement: Statement) -> bool:
        """Notes are of the speaker's own world, so that a pasted article makes none."""
        subject = statement.stance.subject
        who = subject.person or subject.owner
        if who is None or who.form in ("speaker", "role") or self._turn.role != "user":
            return who is not None
        if who.form == "pronoun":
            return "<role>" in self._context
        return len(self._turn.text) <= CONTEXT_CHARACTERS and (
            statement.frame.verb != "be" or not subject.person
        )


def _is_no_request(pattern: Pattern) -> bool:
    return pattern.change != "request"


def _names_a_class(pattern: Pattern) -> bool:
    return pattern.strictness > 1 and pattern.slot != "name" and _is_no_request(pattern)


def _note_end(clauses: list[Clause], index: int) -> int:
    """A note takes in the clauses that complete it: "I know a place that sells eels"."""
    while index + 1 < len(clauses) and completes(clauses[index + 1]):
        index += 1
    return clauses[index].end
