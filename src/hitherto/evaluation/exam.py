"""The exam: whether the context that is recalled for the key's question would give a reader the answer.

It reads the context's text and nothing else of the store. It is a check of words, with no model.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hitherto.evaluation.key import Question
from hitherto.evaluation.trial import EXAM_TOKENS, Trial
from hitherto.evaluation.wording import says, words
from hitherto.model.fact import FIRST_PARTY
from hitherto.retrieval.context import estimate_tokens

_NOT_CURRENT = re.compile(r"^\[[^\]]*outdated\]|\([^()]*\b(?:superseded|ended|planned)\b[^()]*\)$")
_UNCONFIRMED = "- Unconfirmed:"
_DENIES = re.compile(
    r"\b(?:not|no|never|cannot|avoids?|allerg\w+|intoleran\w+|left|leaving|quit|stopped|gave up|used to)\b"
    r"|n['’]t\b|-free\b",
    re.IGNORECASE,
)
_CLAUSES = re.compile(r"[.;!?]\s|\s(?:but|though)\s")
_DENIAL = re.compile(r"(- .+? does not \w+) (.+?)(?: \([^()]*\))?")
_WRONG = re.compile(r"(?:(omits?|avoids?|mentions?|says) )?(.+)", re.IGNORECASE)
_NAME = re.compile(r"(?<=[^.!?] )[A-Z]\w+")


@dataclass(frozen=True)
class Exam:
    question: str
    context: str
    faults: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return not self.faults

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.context)

    def to_json(self) -> dict[str, Any]:
        return {"passed": self.passed, "tokens": self.tokens, "budget": EXAM_TOKENS, **vars(self)}


def grade(trial: Trial, question: Question, context: str) -> Exam:
    reader = _Reader(trial, context)
    faults = [*reader.missing(question), *reader.wrong(question), *reader.hearsay()]
    if (tokens := estimate_tokens(context)) > EXAM_TOKENS:
        faults.append(f"it takes {tokens} tokens, of {EXAM_TOKENS} allowed")
    return Exam(question.asks, context, tuple(dict.fromkeys(faults)))


class _Reader:
    def __init__(self, trial: Trial, context: str) -> None:
        self._trial, self._context = trial, context
        self._lines = [
            line
            for line in context.splitlines()
            if line.startswith(("- ", "["))
            and not line.startswith(_UNCONFIRMED)
            and not _NOT_CURRENT.search(line)
        ]
        doubted = {
            (each.session, each.agent.casefold()) for each in trial.key.agent_writes if not each.trusted
        }
        self._rumours = [
            turn
            for turn in trial.turns
            if (turn.session, (turn.speaker or "").casefold()) in doubted
            or (turn.authority is not None and turn.authority < FIRST_PARTY)
        ]
        rumours = {turn.id for turn in self._rumours}
        self._first_hand = words(
            *(t.text for t in trial.turns if t.id not in rumours and t.role != "assistant")
        )

    def _stances(self, value: str) -> set[bool]:
        """True if a current line affirms the value, and False if one denies it."""
        pieces = (
            piece for line in self._lines for piece in ([line] if line[0] == "-" else _CLAUSES.split(line))
        )
        return {
            bool(_DENIES.search(value)) == bool(_DENIES.search(piece))
            for piece in pieces
            if says(piece, value)
        }

    def missing(self, question: Question) -> Iterator[str]:
        for value in question.stated:
            # "Allergic to penicillin" denies the drug, and is the answer to "what am I allergic to?".
            stated = (line for line in self._lines if line[0] == "-" and " not " not in line)
            if True not in self._stances(value) and not any(says(line, value) for line in stated):
                yield f"it does not give {value} as current"
        for value in question.avoid:
            if False not in self._stances(value):
                yield f"it does not say to avoid {value}"
        for value in question.permitted:
            if False in self._stances(value):
                yield f"it says to avoid {value}"
            elif not self._stances(value) and words(value) <= self._first_hand:
                yield f"it does not say that {value} is permitted"
        yield from (f"it says to avoid {value}" for value in self._also_avoided(question))

    def _also_avoided(self, question: Question) -> list[str]:
        """What is denied in the same words as the key's list, was spoken of, and is not on it."""
        denials = [found for line in self._lines if (found := _DENIAL.fullmatch(line))]
        listed = [found for found in denials if any(says(found[2], value) for value in question.avoid)]
        wordings = {found[1] for found in listed}
        return [
            found[2]
            for found in denials
            if found not in listed and found[1] in wordings and words(found[2]) <= self._first_hand
        ]

    def wrong(self, question: Question) -> Iterator[str]:
        for answer in question.wrong:
            parts = _WRONG.fullmatch(answer)
            assert parts is not None
            verb, value = (parts[1] or "").lower().removesuffix("s"), parts[2]
            if verb == "omit" and words(value) <= self._first_hand and not says(self._context, value):
                yield f"it omits {value}"
            elif verb == "avoid" and False in self._stances(value):
                yield f"it says to avoid {value}"
            elif verb == "mention" and any(says(line, value) for line in self._context.splitlines()):
                yield f"it mentions {value}"
            elif verb in ("", "say") and True in self._stances(value):
                yield f"it gives {value} as current"

    def hearsay(self) -> Iterator[str]:
        """Names and values that only a doubted turn gives may be shown only as unconfirmed."""
        for turn in self._rumours:
            claims = (
                each.statement.claim
                for each in self._trial.records_in(turn.session)
                if each.turn.id == turn.id
            )
            for value in (*_NAME.findall(turn.text), *(claim.value for claim in claims), turn.text):
                unmarked = (line for line in self._context.splitlines() if not line.startswith(_UNCONFIRMED))
                if not words(value) <= self._first_hand and any(says(line, value) for line in unmarked):
                    yield f"it passes on hearsay: {value}"
                    break
