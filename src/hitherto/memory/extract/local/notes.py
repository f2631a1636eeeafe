"""A statement that fits no slot is kept in its own words, as an event if it is over or due."""

from hitherto.memory.claims import Claim, Kind, Span
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.shapes import Clause
from hitherto.memory.extract.local.statements import Statement
from hitherto.memory.extract.local.times import dating
from hitherto.memory.extract.local.tokens import span_of

NOTE_WORDS = 40

_RELATIVES = frozenset({"that", "who", "which", "what", "how", "where"})


def note(statement: Statement, end: int, classes: Classes, text: str) -> Claim | None:
    """Its words run to the token before `end`."""
    clause, stance, verb = statement.clause, statement.stance, statement.clause.verb
    subject = stance.subject.person or stance.subject.owner
    happened = (verb.tense == "past" or (verb.perfect and not verb.progressive)) and verb.phase != "used"
    due = "@" in statement.frame.said and (verb.tense == "future" or verb.progressive) and not verb.perfect
    if subject is None or (verb.tense == "future" and not due) or not _is_worth_keeping(statement, classes):
        return None
    kind = Kind.EVENT if happened or due else Kind.NOTE
    said = span_of(statement.sentence[clause.start : min(end, clause.start + NOTE_WORDS)])
    return Claim(
        subject,
        kind.value,
        text[said.start : said.end],
        Span(statement.span.start, max(statement.span.end, said.end)),
        kind,
        confidence=stance.confidence,
        hearsay=stance.hearsay,
        when=tuple(dating(statement.tokens, Kind.EVENT if kind is Kind.EVENT else Kind.STATE, text)),
    )


def note_end(clauses: list[Clause], index: int) -> int:
    """A note takes in the clauses that complete it: "I know a place that sells eels"."""
    while index + 1 < len(clauses) and _completes(clauses[index + 1]):
        index += 1
    return clauses[index].end


def _completes(clause: Clause) -> bool:
    """Whether a clause means little without the one before it."""
    bare = (
        clause.shape == "elided"
        and clause.verb.form in ("base", "ing")
        and not (clause.verb.negated or clause.verb.auxiliary)
    )
    return bare or clause.link in _RELATIVES


def _is_worth_keeping(statement: Statement, classes: Classes) -> bool:
    """Talk about the talk itself, wishes and passing moods are not."""
    clause, verb = statement.clause, statement.clause.verb
    if clause.shape == "fragment" or verb.phase == "obliged" or statement.frame.said & {"you", "your"}:
        return False
    if clause.shape == "elided" and _completes(clause):
        return False
    if clause.link in _RELATIVES - {"that", "who"} or (verb.modal and "we" in statement.frame.said):
        return False
    if any(classes.has(name, verb.lemma) for name in ("wishing", "guessing", "supposing")):
        return False
    if (
        classes.has("chatting", verb.lemma)
        and "<frequency>" not in statement.frame.said
        and (verb.tense != "past" or verb.progressive or "@" not in statement.frame.said)
    ):
        return False
    rest = [token for token in statement.sentence[verb.end : clause.end] if token.content]
    if verb.lemma in ("be", "have", "get", "do") and any("mood" in classes.of(token) for token in rest[:2]):
        return False
    substance = any("vague" not in classes.of(token) for token in rest)
    return substance or (classes.has("milestone", verb.lemma) and not verb.negated)
