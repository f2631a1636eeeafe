"""The two data sets as histories and questions. Labels stay here: a `History` holds none.

LongMemEval marks evidence in its session ids and with `has_answer`, so sessions are renamed and only each
turn's role and text are passed on.
"""

import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

LOCOMO_FILE = "locomo/locomo10.json.gz"
LONGMEMEVAL_FILE = "longmemeval/longmemeval_s_{}.json.gz"
LOCOMO_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
LOCOMO_DEV_CONVERSATIONS = 3


@dataclass(frozen=True)
class Session:
    name: str
    at: datetime
    messages: list[dict[str, str]]


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    now: datetime
    kind: str
    # Each piece of evidence, as the names under which it may be found: a session can occur twice.
    evidence: list[frozenset[str]]
    # Where the evidence is sessions: the places, among all turns with text, of those that hold the answer.
    answer_turns: tuple[int, ...] = ()

    @property
    def abstention(self) -> bool:
        return self.id.endswith("_abs")


@dataclass(frozen=True)
class Case:
    history: list[Session]
    questions: list[Question]


def _load(path: Path) -> Any:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        return json.load(file)


def longmemeval(path: Path) -> Iterator[Case]:
    """A split, or the official 500-question file in its first or its cleaned release."""
    for item in _load(path):
        names: dict[str, set[str]] = {}
        history = []
        listed = zip(
            item["haystack_session_ids"], item["haystack_dates"], item["haystack_sessions"], strict=True
        )
        for place, (label, date, turns) in enumerate(listed):
            messages = [{"role": turn["role"], "content": turn["content"]} for turn in turns]
            history.append(Session(f"s{place}", _longmemeval_date(date), messages))
            names.setdefault(label, set()).add(f"s{place}")
        evidence = [frozenset(names.get(label, ())) for label in dict.fromkeys(item["answer_session_ids"])]
        now = _longmemeval_date(item["question_date"])
        spoken = [turn for turns in item["haystack_sessions"] for turn in turns if turn["content"].strip()]
        answers = tuple(place for place, turn in enumerate(spoken) if turn.get("has_answer"))
        yield Case(
            history,
            [Question(item["question_id"], item["question"], now, item["question_type"], evidence, answers)],
        )


def _longmemeval_date(text: str) -> datetime:
    year, month, day, hour, minute = map(int, re.findall(r"\d+", text))
    return datetime(year, month, day, hour, minute, tzinfo=UTC)


def locomo(path: Path, split: str) -> Iterator[Case]:
    """The first three conversations are for development. Questions are asked at the last session's date."""
    items = _load(path)
    for item in items[:LOCOMO_DEV_CONVERSATIONS] if split == "dev" else items[LOCOMO_DEV_CONVERSATIONS:]:
        talk = item["conversation"]
        history = [
            Session(name, _locomo_date(talk[f"{name}_date_time"]), [_locomo_message(turn) for turn in turns])
            for name, turns in talk.items()
            if isinstance(turns, list)
        ]
        stored = {message["id"] for session in history for message in session.messages}
        now = max(session.at for session in history)
        questions = []
        for place, asked in enumerate(item["qa"]):
            evidence = [frozenset([each]) for each in _locomo_evidence(asked["evidence"]) if each in stored]
            if evidence and (kind := LOCOMO_CATEGORIES.get(asked["category"])):
                questions.append(
                    Question(f"{item['sample_id']}/{place}", asked["question"], now, kind, evidence)
                )
        yield Case(history, questions)


def _locomo_date(text: str) -> datetime:
    return datetime.strptime(text, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)


def _locomo_message(turn: dict[str, Any]) -> dict[str, str]:
    photo = f" [shares {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    return {"id": turn["dia_id"], "role": "user", "name": turn["speaker"], "content": turn["text"] + photo}


def _locomo_evidence(listed: list[str]) -> list[str]:
    # The key has "D8:6; D9:17", "D:11:26" and "D30:05".
    found = re.findall(r"D:?(\d+):(\d+)", " ".join(listed))
    return list(dict.fromkeys(f"D{int(session)}:{int(turn)}" for session, turn in found))
