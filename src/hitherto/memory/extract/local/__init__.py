"""The default extractor: a small grammar of English, driven by the vocabulary. It needs no model.

tokens      sentences of words          stance      asserted or not, and on whose word
times       the words that date         matching    a clause against the vocabulary's patterns
clauses     subject and verb group      kinds       state, start, end or plan, from the tense
phrases     what follows the verb       statements  claims, notes and events
"""

from dataclasses import replace

from hitherto.memory.claims import Claim, Extraction, Span, Utterance
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.clauses import Clauses
from hitherto.memory.extract.local.matching import Matcher
from hitherto.memory.extract.local.people import People
from hitherto.memory.extract.local.procedures import read_procedure, read_remark
from hitherto.memory.extract.local.spelling import PlainText
from hitherto.memory.extract.local.stance import Stances
from hitherto.memory.extract.local.tokens import sentences
from hitherto.memory.extract.local.turns import TurnReader
from hitherto.memory.extract.personal import Labeller
from hitherto.memory.extract.requests import forget_requests, with_few_requests
from hitherto.memory.vocabulary import Vocabulary, load_vocabulary


class LocalExtractor:
    """Reads the turns of users and agents. It keeps no state, so threads can share one."""

    def __init__(self, vocabulary: Vocabulary | None = None) -> None:
        self._vocabulary = vocabulary or load_vocabulary()
        self._classes = Classes(self._vocabulary)
        self._matcher = Matcher(self._vocabulary, self._classes)
        self._label = Labeller(self._vocabulary)

    def __call__(self, turn: Utterance) -> Extraction:
        if turn.role not in ("user", "agent"):
            return Extraction()
        plain = PlainText(turn.text)
        earlier = tuple(replace(each, text=PlainText(each.text).text) for each in turn.earlier)
        return plain.in_original(self._read(replace(turn, text=plain.text, earlier=earlier)))

    def _read(self, turn: Utterance) -> Extraction:
        requests = tuple(forget_requests(turn.text)) if turn.role == "user" else ()
        procedure = read_procedure(turn.text)
        # The words of a request or of a step state nothing themselves.
        spans = [each.span for each in (*requests, procedure) if each]
        text = list(turn.text)
        for start, end in spans:
            text[start:end] = "\n" * (end - start)
        reader = TurnReader(self._vocabulary, self._classes, self._matcher, replace(turn, text="".join(text)))
        claims: dict[object, Claim] = {}
        for claim in filter(None, (procedure or read_remark(turn), *reader.claims())):
            personal = claim.personal or self._label(claim.subject, claim.slot, claim.value)
            key = (claim.subject.words, claim.slot, claim.value, claim.kind, claim.negated)
            claims.setdefault(key, replace(claim, personal=personal))
        return with_few_requests(Extraction(tuple(claims.values()), requests))

    def unasserted(self, turn: Utterance) -> list[Span]:
        """The sentences that only ask, wish or suppose, by which another extractor's claims are checked."""
        people, spans = People(self._classes, turn.text), []
        stances = Stances(people, self._classes)
        stated = {claim.span.start for claim in self(turn).claims}
        for sentence in sentences(turn.text):
            clauses = Clauses(sentence, people, self._classes).read()
            real = [
                not self._classes.has("wishing", clause.verb.lemma)
                and (stance.real or clause.shape == "command")
                for clause, stance in zip(clauses, stances.read(sentence, clauses), strict=True)
            ]
            if not any(real) and stated.isdisjoint(token.start for token in sentence):
                spans.append(Span(sentence[0].start, sentence[-1].end + len(sentence.stop)))
        return spans
