"""Read one turn, sentence by sentence."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

from hitherto.memory.claims import SPEAKER, Claim, Kind, Mention, Utterance
from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.clauses import Clause, Clauses, Subject
from hitherto.memory.extract.local.matching import Frame, Match, Matcher
from hitherto.memory.extract.local.people import People
from hitherto.memory.extract.local.phrases import Phrase, read_phrases
from hitherto.memory.extract.local.relations import Relation, Relations
from hitherto.memory.extract.local.stance import Stance, Stances
from hitherto.memory.extract.local.statements import Statement, Statements
from hitherto.memory.extract.local.times import dating, mark_times
from hitherto.memory.extract.local.tokens import NOTHING, Sentence, Token, sentences
from hitherto.memory.extract.local.verbs import Verb
from hitherto.memory.vocabulary import Vocabulary

# How far back "it" can look for its meaning, and how much of the turn before is context.
BEHIND_WORDS = 40
CONTEXT_CHARACTERS = 300

_SELF_STANDING = words.listed("now here btw fyi still only not no again too also since currently")
_REPEATING = words.listed("only no just")
_OWNED_WORDS = 8


class TurnReader:
    def __init__(self, vocabulary: Vocabulary, classes: Classes, matcher: Matcher, turn: Utterance) -> None:
        self._vocabulary, self._classes, self._matcher, self._turn = vocabulary, classes, matcher, turn
        self._people = People(classes, turn.text)
        self._stances = Stances(self._people, classes)
        self._relations = Relations(self._people, classes, turn.text)
        self._statements = Statements(vocabulary, classes, self._people, turn.text)
        self._sentences = list(sentences(turn.text))
        self._said = self._words(token for sentence in self._sentences for token in sentence)
        before = turn.earlier[-1].text[-CONTEXT_CHARACTERS:] if turn.earlier else ""
        self._context = self._said | self._words(token for each in sentences(before) for token in each)
        self._behind: deque[Token] = deque(maxlen=BEHIND_WORDS)
        self._last_verb = ""
        self._introduced = bool(self._context & {"<role>"})

    def claims(self) -> Iterator[Claim]:
        for sentence in self._sentences:
            mark_times(sentence, self._turn.text)
            clauses = Clauses(sentence, self._people, self._classes).read()
            for index, stance in enumerate(self._stances.read(sentence, clauses)):
                clause = clauses[index]
                if self._hands_over(sentence, clause):
                    return
                if clause.end > clause.start:
                    yield from self._read(sentence, clause, stance, _note_end(clauses, index))
                self._behind += sentence[clause.start : clause.end]

    def _hands_over(self, sentence: Sentence, clause: Clause) -> bool:
        """Whether the rest of the turn is a text to work on, or a part to play: "Translate this: ..."."""
        if clause.shape not in ("command", "question") and not (
            clause.shape == "fragment" and clause.start == 0
        ):
            return False
        verb = sentence[clause.start].word if clause.shape == "fragment" else clause.verb.lemma
        said = {token.word for token in sentence[clause.start : clause.end + 1]}
        if self._classes.has("role_play", verb) or (verb == "act" and "as" in {t.word for t in sentence}):
            return True
        return self._classes.has("text_task", verb) and bool(said & {":", "following", "below"})

    def _words(self, tokens: Iterable[Token]) -> set[str]:
        said, previous = set[str](), NOTHING
        for token in tokens:
            said.update((token.word, token.entry.verb, f"{previous.word} {token.word}"))
            said.update(
                f"<{name}>" for _, names in self._classes.ending_at((previous, token), 2) for name in names
            )
            if token.time:
                said.add("when")
            previous = token
        return said

    def _read(self, sentence: Sentence, clause: Clause, stance: Stance, note_end: int) -> Iterator[Claim]:
        statement = self._statement(sentence, clause, stance)
        claims = list(self._requests(statement))
        if stance.real:
            claims += self._stated(statement)
        slots = {claim.slot for claim in claims}
        if stance.real and not claims and self._is_about_someone(stance.subject, clause):
            claims += self._statements.note(statement, note_end)
        if not stance.supposed or clause.link not in ("", "that"):
            claims += (claim for claim in self._taken_for_granted(statement) if claim.slot not in slots)
        self._context.update(claim.slot for claim in claims)
        return iter(claims)

    def _statement(self, sentence: Sentence, clause: Clause, stance: Stance) -> Statement:
        subject = stance.subject
        phrases = read_phrases(sentence[clause.verb.end : clause.end])
        said = self._words(clause.fronted + sentence[clause.start : clause.end])
        if any(phrase.lead == "every" for phrase in phrases):
            said.add("<frequency>")
        thing = (
            Phrase("", subject.thing)
            if subject.thing and not (subject.person and subject.person.role)
            else None
        )
        personal = subject.person is not None
        frame = Frame(
            clause.verb.lemma, phrases, thing, personal, said, self._said, self._context, self._behind
        )
        return Statement(sentence, clause, stance, frame)

    def _requests(self, statement: Statement) -> Iterator[Claim]:
        """An order can state a lasting wish: "keep your answers short", "call me Al"."""
        clause = statement.clause
        asks_you = clause.shape == "question" and statement.frame.said & {"you"}
        if (clause.shape == "command" or asks_you) and not statement.stance.supposed:
            ordered = replace(statement, clause=replace(clause, verb=replace(clause.verb, tense="present")))
            matches = self._matcher.matches(statement.frame)
            yield from self._claims(ordered, (each for each in matches if each.pattern.change == "request"))

    def _stated(self, statement: Statement) -> list[Claim]:
        clause, frame, subject = statement.clause, statement.frame, statement.stance.subject
        if clause.shape == "fragment":
            return self._fragment(statement)
        claims = list(self._claims(statement, self._matcher.matches(frame)))
        if claims and subject.person is SPEAKER:
            self._last_verb = frame.verb
        if not clause.verb.negated and (clause.verb.tense == "present" or frame.verb != "be"):
            kind = Kind.STATE if clause.verb.tense == "present" or frame.verb == "have" else Kind.BEGAN
            if clause.verb.phase == "used" or (
                frame.verb == "have" and clause.verb.tense == "past" and "<pet>" in frame.said
            ):
                kind = Kind.PAST
            when = tuple(dating(statement.tokens, kind, self._turn.text))
            for relation in self._relations.stated(statement.sentence, clause, subject):
                named = replace(self._related(relation), kind=kind, when=when)
                claims = [
                    claim
                    for claim in claims
                    if claim.slot != named.slot or claim.value not in named.value + "s"
                ]
                claims.append(named)
        return claims

    def _fragment(self, statement: Statement) -> list[Claim]:
        """With no verb, try "be" ("Vegan now"), then the last verb ("I don't drink coffee. Tea only")."""
        frame, clause = statement.frame, statement.clause
        marked = frame.said & _SELF_STANDING or any(phrase.lead and phrase.tokens for phrase in frame.phrases)
        negated = statement.sentence[clause.start].word == "not"
        verbs = ["be"] if marked or clause.link == "," else []
        verbs += [self._last_verb] if frame.said & _REPEATING and self._last_verb in ("eat", "drink") else []
        for verb in verbs:
            tried = replace(
                statement, clause=replace(clause, verb=replace(clause.verb, lemma=verb, negated=negated))
            )
            matches = self._matcher.matches(replace(frame, verb=verb))
            strict = (each for each in matches if verb != "be" or each.pattern.strictness > 1)
            if claims := list(self._claims(tried, strict)):
                return claims
        return []

    def _claims(self, statement: Statement, matches: Iterable[Match]) -> Iterator[Claim]:
        seen = set()
        for match in matches:
            claim = self._statements.claim(statement, match)
            if claim and (key := (claim.slot, claim.kind, claim.negated)) not in seen:
                if self._vocabulary.slot(claim.slot).cardinality == "one":
                    seen.add(key)
                yield claim

    def _taken_for_granted(self, statement: Statement) -> Iterator[Claim]:
        """What a phrase assumes, whatever its clause does: "my wife Ada", "my job at Larch"."""
        sentence, clause = statement.sentence, statement.clause
        yield from map(self._related, self._relations.mentioned(sentence, clause.start, clause.end))
        for index in range(clause.start, clause.end):
            if (
                sentence[index].word in ("my", "our")
                and not statement.stance.supposed
                and clause.verb.tense != "past"
            ):
                end = index + 1
                limit = min(
                    index + _OWNED_WORDS, clause.verb.end - 1 if index < clause.verb.end else clause.end
                )
                while end < limit and sentence[end].word not in words.AUXILIARIES | words.LINKS | {",", "my"}:
                    end += 1
                owned = Clause("full", index, Subject(SPEAKER), Verb("my", index + 1), end=end)
                inner = self._statement(sentence, owned, Stance(owned.subject))
                yield from self._claims(inner, self._matcher.matches(inner.frame))

    def _related(self, relation: Relation) -> Claim:
        slot = self._vocabulary.slot(self._vocabulary.roles[relation.role].slot)
        value = relation.name if slot.names else f"{relation.words} named {relation.name}"
        detail = relation.words if slot.names and relation.words.lower() != slot.name else ""
        self._introduced = True
        return Claim(relation.owner, slot.name, value, relation.span, names=slot.names, detail=detail)

    def _is_about_someone(self, subject: Subject, clause: Clause) -> bool:
        """Notes are of the speaker's own world, so that a pasted article makes none."""
        who: Mention | None = subject.person or subject.owner
        if who is None or who.form in ("speaker", "role") or self._turn.role != "user":
            return who is not None
        if who.form == "pronoun":
            return self._introduced
        return len(self._turn.text) <= CONTEXT_CHARACTERS and (
            clause.verb.lemma != "be" or not subject.person
        )


def _note_end(clauses: list[Clause], index: int) -> int:
    """A note takes in a clause that completes it: "I know a place that sells eels"."""
    following = clauses[index + 1] if index + 1 < len(clauses) else None
    completes = following and following.shape == "elided" and following.link in ("that", "who", "which")
    return following.end if following and completes else clauses[index].end
