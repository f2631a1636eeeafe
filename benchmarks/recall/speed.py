"""The speed of `recall` and `remember`, each as a ratio to a bare baseline that is timed in turn with it.

The texts are LongMemEval's. For `recall` the vectors are random, which costs the same as real ones and
needs no model; `remember` runs the default embedder.
"""

import subprocess
import sys
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import apsw
import numpy as np

import hitherto
from benchmarks.recall import datasets
from benchmarks.recall.datasets import Case, Question, Session
from benchmarks.recall.report import table
from benchmarks.recall.systems import any_word
from benchmarks.statistics import percentile
from hitherto.providers.models import embedder_for
from hitherto.text.passages import embedded_text, split

_DIMENSION = 384
_QUESTIONS = 100
_SMALL_HISTORIES = 10
_VECTORS = np.random.default_rng(0).standard_normal((4099, _DIMENSION), np.float32)
_COLD = """
import sys, time, zlib
began = time.perf_counter()
import numpy as np, hitherto
vectors = np.load(sys.argv[2])
def given(texts): return vectors[[zlib.crc32(text.encode()) % len(vectors) for text in texts]]
found = hitherto.open(sys.argv[1], embedder=given).recall("Which trip did I take first?")
assert found.mode == "hybrid" and found.hits and not found.notes
print(time.perf_counter() - began)
"""


def given(texts: Sequence[str]) -> np.ndarray:
    return _VECTORS[[zlib.crc32(text.encode()) % len(_VECTORS) for text in texts]]


class Bare:
    """A cosine scan over one vector for each turn, and one FTS5 query that leaves out stop words."""

    def __init__(self, history: list[Session], path: Path) -> None:
        texts = [message["content"] for session in history for message in session.messages]
        self._vectors = given(texts)
        self._db = apsw.Connection(str(path))
        self._db.execute("PRAGMA mmap_size = 2147483648").fetchall()
        self._db.execute("CREATE VIRTUAL TABLE said USING fts5(text, tokenize=porter)")
        with self._db:
            self._db.executemany("INSERT INTO said VALUES (?)", zip(texts))

    def search(self, text: str) -> object:
        match = any_word(text)
        nearest = np.argpartition(-(self._vectors @ given([text])[0]), 10)[:10]
        return nearest, self._db.execute(
            "SELECT rowid FROM said(?) ORDER BY rank LIMIT 10", (match,)
        ).fetchall()


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _fill(db: hitherto.Memory, history: list[Session]) -> None:
    for number, session in enumerate(history):
        db.remember(session.messages, session=f"s{number}", at=session.at)


def _recalls(
    history: list[Session], questions: list[Question], folder: Path, *, facts: bool = False
) -> list[tuple[float, float]]:
    """The seconds that hitherto and the baseline take for each question."""
    folder.mkdir()
    bare = Bare(history, folder / "bare.db")
    with hitherto.open(folder / "store.db", embedder=given, extractor="local" if facts else False) as db:
        _fill(db, history)
        db.recall("warm")
        return [
            (_seconds(partial(db.recall, each.text, now=each.now)), _seconds(partial(bare.search, each.text)))
            for each in questions
        ]


def _row(label: str, pairs: list[tuple[float, float]], target: float) -> list[str]:
    ours, bare = ([1000 * seconds for seconds in each] for each in zip(*pairs, strict=True))
    cells = (f"{median(each):.2f} ms (p95 {percentile(each, 95):.2f})" for each in (ours, bare))
    return [label, *cells, f"{median(ours) / median(bare):.2f}", f"{target:g}"]


def _remembering(label: str, history: list[Session], path: Path) -> list[str]:
    """A session to a call, with a durable commit each, against the embedder given all texts at once."""
    embed = embedder_for("default")
    assert embed is not None
    embed(["warm"])
    ours = alone = 0.0
    with hitherto.open(path, embedder="default", extractor=False) as db:
        for part, sessions in enumerate(history[start::4] for start in range(4)):
            texts = [
                embedded_text(message["content"][start:end], message.get("name"))
                for session in sessions
                for message in session.messages
                for start, end in split(message["content"])
            ]
            alone += _seconds(partial(embed, texts))
            ours += _seconds(partial(_fill, db.scope(f"part {part}"), sessions))
    turns = sum(len(session.messages) for session in history)
    return [
        label,
        f"{turns / ours:.0f} turns/s",
        f"{turns / alone:.0f} turns/s",
        f"{ours / alone:.2f}",
        "1.3",
    ]


def _first(cases: list[Case], turns: int) -> Iterator[Session]:
    for session in (session for case in cases for session in case.history):
        if turns <= 0:
            return
        yield replace(session, messages=session.messages[:turns])
        turns -= len(session.messages)


def _large_store(folder: Path, questions: list[Question]) -> str:
    store, vectors = folder / "store.db", folder / "vectors.npy"
    np.save(vectors, _VECTORS)
    cold = median(
        float(subprocess.check_output([sys.executable, "-c", _COLD, store, vectors])) for _ in range(3)
    )
    with hitherto.open(store, embedder=given, extractor=False) as db:
        db.recall("warm")
        after_write = []
        for question in questions[:20]:
            db.remember(question.text, session="new")
            after_write.append(_seconds(partial(db.recall, question.text, now=question.now)))
    return (
        f"The large store is {store.stat().st_size / 1e6:.0f} MB. "
        "A fresh process imports hitherto, loads the store and "
        f"answers its first recall in {cold:.2f} s. "
        f"A recall just after a write takes {1000 * median(after_write):.0f} ms.\n"
    )


def run(data: Path, turns: int) -> str:
    cases = list(datasets.longmemeval(data / datasets.LONGMEMEVAL_FILE.format("test")))
    questions = [case.questions[0] for case in cases[:: max(1, len(cases) // _QUESTIONS)]][:_QUESTIONS]
    talk = next(datasets.locomo(data / datasets.LOCOMO_FILE, "dev"))
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, with_facts = (
            [
                pair
                for number, case in enumerate(cases[:_SMALL_HISTORIES])
                for pair in _recalls(
                    list(_first([case], 500)), questions, folder / f"{number}-{facts}", facts=facts
                )
            ]
            for facts in (False, True)
        )
        large = _recalls(list(_first(cases, turns)), questions, folder / "large")
        rows = [
            _row("median `recall`, 500 turns", small, 10),
            _row("the same, with facts on", with_facts, 10),
            _row(f"median `recall`, {turns:,} turns", large, 3),
            _remembering(
                "`remember`, LongMemEval's long turns", list(_first(cases, 300)), folder / "long.db"
            ),
            _remembering("`remember`, LoCoMo's short turns", talk.history, folder / "short.db"),
        ]
        return (
            table(["", "hitherto", "baseline", "ratio", "target"], rows)
            + "\n"
            + _large_store(folder / "large", questions)
        )
