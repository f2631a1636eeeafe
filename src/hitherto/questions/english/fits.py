"""How well a clause's words describe one relation, and which of them are left over."""

from dataclasses import dataclass

from hitherto.questions.english import thesaurus
from hitherto.questions.english.relations import KIN, KIND, SYNONYM, Match, Relations
from hitherto.questions.english.syntax import Clause
from hitherto.questions.english.words import POSSESSIVE, Word, stem


@dataclass(frozen=True)
class Fit:
    """How well a clause's words describe a relation. A perfect score is 0."""

    score: float
    # The word that says most about it, if any does.
    word: Word | None
    match: Match
    unread: tuple[Word, ...]
    warnings: tuple[str, ...]
    # Whether a word that is left over speaks of some other relation.
    torn: bool


def fit_of(relations: Relations, clause: Clause, relation: str, *, guess: bool) -> Fit:
    called = relations.names.label(relation) or relation
    score, torn = 0.0, False
    best: tuple[float, Word | None, Match] = (0, None, Match(0))
    heads, unread, warnings = [], [], []
    for word in clause.content:
        matches = relations.matches(word.text, guess=guess and not word.proper)
        match, key, kind = matches.get(relation), stem(word.text), clause.is_kind(word)
        light = key in thesaurus.LIGHT
        if match:
            score += 0.1 * match.strength if light else 0.5 * (match.strength - 1)
            heads.append(match.head)
            last = match.head in relations.wordings[relation][-1].content[-1:]
            # A role is a job_title sooner than an office_location.
            noun = not relations.wordings[relation][-1].is_verb
            if kind and noun and match.strength == SYNONYM and not last:
                score -= 0.06 * relations.unsaid(relation, [match.head], [word.text])
            weight = match.strength - 0.3 * (kind or light) + 0.06 * last
            best = max(best, (weight, word, match), key=lambda b: b[0])
            if match.guessed:
                warnings.append(f"{word.text!r} was taken to mean {called!r}.")
        elif light or (key, stem(clause.after(word))) in thesaurus.COMPOUNDS:
            continue
        elif relations.is_kind(word.text, relation):
            score += 0.5 * (KIND - 1)
            best = max(best, (0.1, word, Match(KIND)), key=lambda b: b[0])
        elif key in thesaurus.KINDS and (kind or not matches):
            score -= 0.3 if matches else 0.1
        else:
            score -= 1 if word.proper else 0.5
            unread.append(word)
            torn = torn or word.proper or word.text.isdigit() or (not kind and _is_claimed(matches))
    # Where my brother lives is not where I live.
    owned = {clause.items.index(each) + 1 for each in clause.mentions if clause.owns(each)}
    torn = torn or any(clause.items.index(w) in owned or clause.before(w) == POSSESSIVE for w in unread)
    # A deputy mayor is not the mayor.
    if best[1] and stem(best[1].text) not in thesaurus.LIGHT and not clause.is_verb(best[1]):
        torn = torn or any(clause.after(word) == best[1].text for word in unread)
    unsaid = relations.unsaid(relation, heads, [word.text for word in clause.content])
    score -= 0.14 * unsaid
    wording = relations.wordings[relation][-1]
    partly = heads and unsaid > 0.6 and not wording.is_verb and wording.content[-1] not in heads
    if best[1] and partly and best[2].strength < KIN:
        warnings.append(f"{best[1].text!r} was taken to mean {called!r}.")
    # Where Ada lives is not who she lives_with.
    score -= 0.45 * (
        wording.preposition == "with" and clause.says({"where", "when"}) and "with" not in clause.texts
    )
    if any(each.preposition in clause.texts for each in relations.wordings[relation]):
        score += 0.02
    return Fit(score, best[1], best[2], tuple(unread), tuple(warnings), torn)


def _is_claimed(matches: dict[str, Match]) -> bool:
    return any(not match.guessed for match in matches.values())
