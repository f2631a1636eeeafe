"""What the lanes compare. Each system loads a history, and ranks its sessions or turns for a question."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal

import apsw
import numpy as np

import hitherto
from benchmarks.recall.cache import CachedEmbedder
from benchmarks.recall.datasets import Question, Session
from hitherto.text.passages import embedded_text, split
from hitherto.text.terms import STOP_WORDS

Unit = Literal["session", "turn"]
# Deep enough to rank every session of a LongMemEval-S history.
DEPTH = 100

# The weights that each generator owns.
GENERATORS = {
    "dense": ("dense", "session_dense", "hop", "session_hop"),
    "lexical": ("lexical", "all_words", "nearby_words"),
    "timeline": ("timeline",),
    "adjacency": ("nearby_words", "session_dense"),
    "second hop": ("hop", "session_hop"),
    "speaker": ("speaker",),
    "priors": ("opening", "short", "long", "dated"),
}


def _name(session: Session, message: dict[str, str], unit: Unit) -> str:
    return session.name if unit == "session" else message["id"]


def _distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))[:DEPTH]


class Cosine:
    """The question as asked, against the product's own vectors. A session scores as its best turn."""

    def __init__(self, history: list[Session], unit: Unit, embed: CachedEmbedder) -> None:
        passages = [
            (_name(session, message, unit), embedded_text(message["content"][start:end], message.get("name")))
            for session in history
            for message in session.messages
            for start, end in split(message["content"])
        ]
        self._names = [name for name, _ in passages]
        self._vectors, self._embed = embed([text for _, text in passages]), embed

    def rank(self, question: Question) -> list[str]:
        order = np.argsort(-(self._vectors @ self._embed([question.text])[0]))
        return _distinct(self._names[row] for row in order.tolist())


class Bm25:
    """SQLite's FTS5 with its Porter stemmer, over whole sessions or over turns."""

    def __init__(self, history: list[Session], unit: Unit) -> None:
        texts: dict[str, list[str]] = {}
        for session in history:
            for message in session.messages:
                text = f"{message.get('name', '')} {message['content']}"
                texts.setdefault(_name(session, message, unit), []).append(text)
        self._db = apsw.Connection(":memory:")
        self._db.execute("CREATE VIRTUAL TABLE said USING fts5(name UNINDEXED, text, tokenize=porter)")
        with self._db:
            rows = [(name, "\n".join(parts)) for name, parts in texts.items()]
            self._db.executemany("INSERT INTO said VALUES (?, ?)", rows)

    def rank(self, question: Question) -> list[str]:
        match = any_word(question.text)
        rows = self._db.execute("SELECT name FROM said(?) ORDER BY rank LIMIT ?", (match, DEPTH))
        return [name for (name,) in rows]


def any_word(text: str) -> str:
    """An FTS5 query for any of a text's words but its stop words."""
    words = dict.fromkeys(re.findall(r"\w+", text.lower()))
    return " OR ".join(f'"{word}"' for word in [word for word in words if word not in STOP_WORDS] or words)


def remembered(history: list[Session], embed: CachedEmbedder, *, facts: bool = False) -> hitherto.Memory:
    db = hitherto.open(":memory:", embedder=embed, extractor="local" if facts else False)
    for session in history:
        receipt = db.remember(session.messages, session=session.name, at=session.at)
        if receipt.refused or receipt.unembedded or receipt.facts.pending:
            raise RuntimeError(f"Session {session.name} was not stored whole: {receipt.to_json()}")
    return db


class Engine:
    """The product's `recall`, with its default weights unless others are given."""

    def __init__(self, db: hitherto.Memory, unit: Unit, weights: Mapping[str, float] | None = None) -> None:
        self._db, self._unit, self._weights = db, unit, weights

    def rank(self, question: Question) -> list[str]:
        k = DEPTH if self._unit == "session" else 10
        found = self._db.recall(question.text, k, now=question.now, by=self._unit, weights=self._weights)
        if found.mode != "hybrid":
            raise RuntimeError(f"The embedder failed: {found.notes}")
        # A fact takes one of the hits, and counts as the turn that last stated it.
        return [hit.session if self._unit == "session" else str(hit.turn.message_id) for hit in found.hits]
