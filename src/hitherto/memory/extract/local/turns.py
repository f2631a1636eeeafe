"""Read one turn, sentence by sentence and clause by clause."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

from hitherto.memory.claims import SPEAKER, Claim, Kind, Utterance
from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.amendments import redate, take_back
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.clauses import Clauses
from hitherto.memory.extract.local.endings import as_events, displaced, stopped
from hitherto.memory.extract.local.fragments import readings
from hitherto.memory.extract.local.matching import Frame, Matcher
from hitherto.memory.extract.local.notes import note, note_end
from hitherto.memory.extract.local.people import People
from hitherto.memory.extract.local.phrases import Phrase, read_phrases
from hitherto.memory.extract.local.relations import Relations
from hitherto.memory.extract.local.shapes import Clause, Subject
from hitherto.memory.extract.local.stance import Stance, Stances, hands_over
from hitherto.memory.extract.local.statements import Statement, Statements, with_towns
from hitherto.memory.extract.local.times import mark_times
from hitherto.memory.extract.local.tokens import Sentence, Token, sentences
from hitherto.memory.extract.local.verbs import Verb
from hitherto.memory.vocabulary import Vocabulary
from hitherto.memory.vocabulary.patterns import Pattern

# How far back "it" can look for its meaning, and how much of the turn before is context.
BEHIND_WORDS = 40
CONTEXT_CHARACTERS = 300

# Words that start a phrase which takes something for granted, and the "verb" of the patterns for it.
_OWNING = {"my": "my", "our": "my", "here": "here"}
_OWNED_WORDS = 8
_ENDS_THE_OWNED = words.AUXILIARIES | words.LINKS - {"as"} | {"my"}


class TurnReader:
    def __init__(self, vocabulary: Vocabulary, classes: Classes, matcher: Matcher, turn: Utterance) -> None:
        self._vocabulary, self._classes, self._matcher, self._turn = vocabulary, classes, matcher, turn
        self._people = People(classes, turn.text)
        self._relations = Relations(vocabulary, self._people, classes, turn.text)
        self._statements = Statements(vocabulary, classes, self._people, turn.text)
        self._sentences = list(sentences(turn.text))
        earlier = list(sentences(turn.earlier[-1].text[-CONTEXT_CHARACTERS:])) if turn.earlier else []
        self._said = classes.said(token for each in self._sentences for token in each)
        self._context = self._said | classes.said(token for each in earlier for token in each)
        self._question = earlier[-1] if earlier and turn.earlier[-1].role != turn.role else Sentence()
        self._claims: list[Claim] = []
        self._behind: deque[Token] = deque(maxlen=BEHIND_WORDS)
        self._last_verb = ""
        self._noted_until = 0

    def claims(self) -> list[Claim]:
        stances = Stances(self._people, self._classes)
        for sentence in self._sentences:
            mark_times(sentence, self._turn.text)
            clauses = Clauses(sentence, self._people, self._classes).read()
            for index, stance in enumerate(stances.read(sentence, clauses)):
                clause = clauses[index]
                if hands_over(sentence, clause, self._classes):
                    return self._claims
                if clause.end > clause.start:
                    self._read(self._statement(sentence, clause, stance), note_end(clauses, index))
                self._behind += clause.fronted[-1:] + sentence[clause.start : clause.end]
        return self._claims

    def _statement(self, sentence: Sentence, clause: Clause, stance: Stance) -> Statement:
        rest = sentence[clause.verb.end : clause.end]
        if clause.link == "where" and sentence.at(clause.start - 2).word == "is":  # "That is where I live"
            rest = [replace(sentence[clause.start - 1], word="there"), *rest]
        phrases = read_phrases(rest)
        said = self._classes.said(clause.fronted + sentence[clause.start : clause.end])
        if any(phrase.lead == "every" for phrase in phrases):
            said.add("<frequency>")
        thing = Phrase("", stance.subject.thing) if stance.subject.thing else None
        others = [token.word for token in stance.subject.thing] in (["they"], ["someone"])
        personal = stance.subject.person is not None or (others and "my" in said)
        frame = Frame(
            clause.verb.lemma, phrases, thing, personal, said, self._said, self._context, self._behind
        )
        return Statement(sentence, clause, stance, frame)

    def _read(self, statement: Statement, end_of_note: int) -> None:
        real = statement.stance.real
        claims = self._stated(statement) if real else self._requested(statement)
        single = [claim for claim in claims if self._vocabulary.slot(claim.slot).cardinality == "one"]
        take_back(self._claims, single, statement)
        if real and not claims and not redate(self._claims, statement, self._turn.text):
            claims = self._noted(statement, end_of_note)
        elif single and all(claim.kind is Kind.PLAN and claim.negated for claim in single):
            # To call a plan off files nothing, so the news is kept in its own words.
            claims += self._noted(statement, end_of_note)
        claims += self._taken_for_granted(statement, claims)
        if real and not any(map(_is_an_end, claims)):
            claims = self._with_ends(statement, claims)
        self._context.update(claim.slot for claim in claims)
        self._claims += with_towns(claims)

    def _matched(self, statement: Statement, allowed: Callable[[Pattern], bool]) -> list[Claim]:
        return self._matcher.claims(
            statement.frame,
            lambda match: self._statements.claim(statement, match) if allowed(match.pattern) else None,
        )

    def _with_ends(self, statement: Statement, stated: list[Claim]) -> list[Claim]:
        """Add the ends that show no slot. Each may come to nothing, so the news is kept too."""
        text = self._turn.text
        found = self._matcher.ends(statement.frame, lambda match: self._statements.claim(statement, match))
        ends = [*(found or stopped(statement, text)), *displaced(statement, stated, text)]
        return as_events(stated, ends, self._vocabulary)

    def _requested(self, statement: Statement) -> list[Claim]:
        """An order can state something lasting: "call me Al", "I'd like short answers"."""
        clause = statement.clause
        of_you = [token.word for token in clause.subject.thing] == ["you"]
        polite = clause.verb.modal == "would" and clause.subject.person is SPEAKER
        if (clause.shape == "command" or of_you or polite) and clause.link not in words.CONDITIONS:
            return self._matched(statement, lambda pattern: pattern.change == "request")
        return []

    def _stated(self, statement: Statement) -> list[Claim]:
        if statement.clause.shape == "fragment":
            return self._completed(statement)
        claims = self._matched(statement, _is_no_request) or self._requested(statement)
        if claims and statement.stance.subject.person is SPEAKER:
            self._last_verb = statement.frame.verb
        named = self._relations.stated(statement)
        return [claim for claim in claims if not any(_says_less(claim, each) for each in named)] + named

    def _completed(self, fragment: Statement) -> list[Claim]:
        in_a_list = any(claim.span.start >= fragment.sentence[0].start for claim in self._claims[-1:])
        for statement, guessed in readings(fragment, self._question, self._last_verb, in_a_list=in_a_list):
            if claims := self._matched(statement, _is_strict if guessed else _is_no_request):
                return claims
        return []

    def _noted(self, statement: Statement, end: int) -> list[Claim]:
        if statement.span.end <= self._noted_until or not self._is_about_someone(statement):
            return []
        found = note(statement, end, self._classes, self._turn.text)
        self._noted_until = found.span.end if found else 0
        return [found] if found else []

    def _is_about_someone(self, statement: Statement) -> bool:
        """Notes are of the speaker's own world, so that a pasted article makes none."""
        subject = statement.stance.subject
        who = subject.person or subject.owner
        if who is None or who.form in ("speaker", "role") or self._turn.role != "user":
            return who is not None
        if who.form == "pronoun":
            return "<role>" in self._context
        defines = statement.frame.verb == "be" and subject.person
        return len(self._turn.text) <= CONTEXT_CHARACTERS and not defines

    def _taken_for_granted(self, statement: Statement, stated: list[Claim]) -> list[Claim]:
        """What a phrase assumes, whatever its clause does: "my wife Ada", "my job at Larch"."""
        clause, supposed, found = statement.clause, statement.stance.supposed, list[Claim]()
        if not supposed or clause.link not in ("", "that"):
            over = {claim.slot for claim in stated if claim.kind in (Kind.ENDED, Kind.PAST)}
            mentioned = self._relations.mentioned(statement.sentence, clause.start, clause.end)
            found += (claim for claim in mentioned if claim.slot not in over)
        if not supposed and clause.verb.tense != "past":
            slots = {claim.slot for claim in stated + found}
            found += (claim for claim in self._owned(statement.sentence, clause) if claim.slot not in slots)
        return found

    def _owned(self, sentence: Sentence, clause: Clause) -> Iterator[Claim]:
        for index in range(clause.start, clause.end):
            if lemma := _OWNING.get(sentence[index].word):
                limit = clause.verb.end - 1 if index < clause.verb.end else clause.end
                end = _end_of_owned(sentence, index + 1, min(limit, index + _OWNED_WORDS))
                owned = Clause("full", index, Verb(lemma, index + 1), Subject(SPEAKER), end=end)
                statement = self._statement(sentence, owned, Stance(owned.subject))
                yield from (replace(claim, when=()) for claim in self._matched(statement, _is_no_request))


def _end_of_owned(sentence: Sentence, end: int, limit: int) -> int:
    while end < limit and sentence[end].word not in _ENDS_THE_OWNED:
        if sentence[end].word == "," and sentence.at(end + 1).shape not in words.CONTACTS:
            break
        end += 1
    return end


def _is_no_request(pattern: Pattern) -> bool:
    return pattern.change != "request"


def _is_an_end(claim: Claim) -> bool:
    return claim.kind in (Kind.ENDED, Kind.ENDING) or (claim.kind is Kind.BEGAN and claim.negated)


def _is_strict(pattern: Pattern) -> bool:
    return pattern.strictness > 1 and pattern.slot != "name" and _is_no_request(pattern)


def _says_less(claim: Claim, named: Claim) -> bool:
    """Beside "a beagle named Rex", neither "a beagle" nor "its name is Rex" adds anything."""
    return claim.slot == "name" or (claim.slot == named.slot and claim.value.removesuffix("s") in named.value)
