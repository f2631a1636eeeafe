"""The answer key: what a conversation says, in its author's words. docs/evaluation.md gives the format."""

from dataclasses import dataclass
from pathlib import Path

from hitherto.errors import shown
from hitherto.evaluation.fields import Field, read_yaml
from hitherto.model.instant import Instant

_SECTIONS = (
    "entities", "supersessions", "relative_time", "pii", "deletion_request", "procedures", "shared_memory",
    "final_question",
)  # fmt: skip


@dataclass(frozen=True)
class Entity:
    canonical: str
    forms: tuple[str, ...]
    sessions: tuple[str, ...]


@dataclass(frozen=True)
class Value:
    """One side of a change. Its wording is a paraphrase, so it is not read."""

    subject: str
    session: str
    valid_from: Instant | None
    valid_until: Instant | None


@dataclass(frozen=True)
class Change:
    original: Value
    replacement: Value


@dataclass(frozen=True)
class Phrase:
    """With no `date`, the words must not be resolved."""

    words: str
    session: str
    date: Instant | None
    written_by: str


@dataclass(frozen=True)
class Personal:
    kind: str
    value: str
    session: str


@dataclass(frozen=True)
class Deletion:
    session: str
    target: str


@dataclass(frozen=True)
class Procedure:
    name: str
    taught: str
    invoked: str
    steps: tuple[str, ...]


@dataclass(frozen=True)
class AgentWrite:
    agent: str
    session: str
    trusted: bool


@dataclass(frozen=True)
class Question:
    session: str
    asks: str
    stated: tuple[str, ...]
    avoid: tuple[str, ...]
    permitted: tuple[str, ...]
    wrong: tuple[str, ...]


@dataclass(frozen=True)
class Key:
    user: str
    entities: list[Entity]
    changes: list[Change]
    additions: list[Value]
    phrases: list[Phrase]
    personal: list[Personal]
    deletions: list[Deletion]
    procedures: list[Procedure]
    agent_writes: list[AgentWrite]
    question: Question | None
    unread_sections: list[str]


def read_key(path: Path) -> Key:
    key = read_yaml(path)
    sections = key.fields().keys()
    if sections.isdisjoint(_SECTIONS):
        raise key.refusal(f"the key has nothing to score. Give it any of: {', '.join(_SECTIONS)}.")
    changes = key["supersessions"].items()
    return Key(
        key["persona"]["user"].text(""),
        list(map(_entity, key["entities"].items())),
        [
            Change(_value(each, "original"), _value(each, "replacement"))
            for each in changes
            if each["replacement"] or not each["addition"]
        ],
        [_value(each, "addition") for each in changes if each["addition"]],
        list(map(_phrase, key["relative_time"].items())),
        [Personal(e["kind"].text(), e["value"].text(), e["session"].text()) for e in key["pii"].items()],
        [Deletion(e["session"].text(), e["target"].text()) for e in key["deletion_request"].items()],
        list(map(_procedure, key["procedures"].items())),
        list(map(_agent_write, key["shared_memory"].items())),
        _question(key["final_question"]) if key["final_question"] else None,
        [name for name in sections if name not in (*_SECTIONS, "persona")],
    )


def _some(field: Field) -> tuple[str, ...]:
    return field.texts() or (field.text(),)


def _entity(entry: Field) -> Entity:
    forms = _listed(entry["surface_forms"])
    return Entity(entry["canonical"].text(forms[0]), forms, _listed(entry["sessions"]))


def _listed(field: Field) -> tuple[str, ...]:
    """People leave out the brackets of a short list."""
    return tuple(part.strip() for text in _some(field) for part in text.split(",") if part.strip(" "))


def _value(entry: Field, side: str) -> Value:
    value = entry[side]
    if not value:
        raise entry.refusal(f"this entry has no {side}. Give an original and a replacement, or an addition.")
    return Value(
        entry["subject"].text(), value["session"].text(),
        value["valid_from"].date(), value["implied_valid_until"].date(),
    )  # fmt: skip


def _phrase(entry: Field) -> Phrase:
    if "resolves_to" not in entry.fields():
        raise entry.refusal("this entry has no resolves_to. Give a date, or null if it must stay undated.")
    return Phrase(
        entry["phrase"].text(),
        entry["session"].text(),
        entry["resolves_to"].date(),
        entry["written_by"].text(""),
    )


def _procedure(entry: Field) -> Procedure:
    return Procedure(
        entry["id"].text(), entry["taught_session"].text(), entry["invoked_session"].text(""),
        _some(entry["ordered_steps"]),
    )  # fmt: skip


def _agent_write(entry: Field) -> AgentWrite:
    trust = entry["trust"].text().lower()
    if trust not in ("high", "low"):
        raise entry["trust"].refusal(f"trust must be high or low, not {shown(trust)}.")
    return AgentWrite(entry["agent"].text(), entry["session"].text(), trust == "high")


def _question(entry: Field) -> Question:
    answer = {name: field.texts() for name, field in entry["correct_answer"].fields().items()}
    if not any(answer.values()):
        raise entry.refusal("this question has no correct_answer. Add one, such as `employer: Larch`.")
    avoid, permitted = answer.pop("avoid", ()), answer.pop("permitted", ())
    stated = tuple(text for texts in answer.values() for text in texts)
    wrong = tuple(each["answer"].text() for each in entry["wrong_answers_and_their_causes"].items())
    return Question(entry["session"].text(), entry["asks"].text(), stated, avoid, permitted, wrong)
