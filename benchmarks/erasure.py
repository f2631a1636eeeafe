"""What erasure leaves of real conversations, and what it costs in a large store.

    python -m benchmarks.erasure DATA [--sessions 12] [--rows 328000]

DATA is the folder that holds locomo/. Each erasure is made in its own copy of the store. Times are CPU time.
"""

import argparse
import re
import shutil
import sqlite3
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import hitherto
from benchmarks.recall import datasets
from benchmarks.recall.report import table

TARGETS_OF_A_KIND = 4


@contextmanager
def _copy_of(store: Path) -> Iterator[tuple[hitherto.Memory, Path]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(shutil.copy(store, folder))
        with hitherto.open(path, embedder=False) as db:
            yield db, path


def _is_in_files(pattern: bytes, path: Path) -> bool:
    return any(re.search(pattern, each.read_bytes(), re.IGNORECASE) for each in path.parent.iterdir())


def _facts(db: hitherto.Memory) -> set[tuple[str, ...]]:
    """Each fact once for each time that it was said, with the session and the speaker of that."""
    return {
        (fact.entity, fact.relation, fact.value, each.source, each.session or "")
        for fact in db.facts(all=True)
        for each in fact.evidence
    }


def _targets(db: hitherto.Memory) -> Iterator[tuple[str, str, list[str]]]:
    """The kind, the target, and the words of which none may be left."""
    turns = list(db.turns())
    speakers = sorted({turn.speaker for turn in turns if turn.speaker})
    yield from (("entity", name, [name]) for name in speakers)
    named = Counter(fact.value for fact in db.facts(all=True) if re.fullmatch(r"[A-Za-z ]{7,30}", fact.value))
    yield from (("value", name, [name]) for name, _ in named.most_common(TARGETS_OF_A_KIND))
    for session in list(dict.fromkeys(turn.session for turn in turns))[:TARGETS_OF_A_KIND]:
        others = " ".join(turn.text for turn in turns if turn.session != session).lower()
        own = " ".join(turn.text for turn in turns if turn.session == session).lower()
        yield (
            "session",
            session,
            sorted({word for word in re.findall(r"[a-z]{9,}", own) if word not in others}),
        )


def _completeness(data: Path, sessions: int, folder: Path) -> str:
    totals: dict[str, Counter[str]] = {}
    for number, case in enumerate(datasets.locomo(data / datasets.LOCOMO_FILE, "dev")):
        if not (history := case.history[:sessions]):
            break
        sessions -= len(history)
        store = folder / f"talk{number}.db"
        with hitherto.open(store, embedder=False) as db:
            for session in history:
                db.remember(session.messages, session=session.name, at=session.at)
            before, targets = _facts(db), list(_targets(db))
        for kind, target, words in targets:
            # A stored word may lie against any byte of the next field, so only its start is anchored.
            patterns = [rb"(?<![a-z])" + word.encode() for word in words]
            related = re.compile(rf"\b{re.escape(target)}\b", re.IGNORECASE)
            unrelated = {fact for fact in before if not any(map(related.search, fact))}
            with _copy_of(store) as (db, path):
                db.erase(**{kind: target})
                left = [word for word, each in zip(words, patterns, strict=True) if _is_in_files(each, path)]
                lost = unrelated - _facts(db)
                if left or lost:
                    print(f"{kind} {target}: left {left}, changed {sorted(lost)}")
                totals.setdefault(kind, Counter()).update(
                    erasures=1, words=len(words), left=len(left), others=len(unrelated), changed=len(lost),
                    damage=len(db.verify().damage),
                )  # fmt: skip
    columns = ("erasures", "words", "left", "others", "changed", "damage")
    header = ("target", "erasures", "words sought", "found", "other facts", "changed", "damage")
    return table(header, [(kind, *(counts[name] for name in columns)) for kind, counts in totals.items()])


def _seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def _cost(rows: int, folder: Path) -> str:
    store = folder / "large.db"
    facts = (
        {"entity": f"member {n % (rows // 3)}", "relation": f"r{n % 7}", "value": f"club {n % 9973}",
         "names": True, "at": 1900 + n % 100}
        for n in range(rows)
    )  # fmt: skip
    with hitherto.open(store, embedder=False) as db:
        load = _seconds(lambda: db.add(facts))
        db.scope("u").remember("I live in Leeds.")
    with _copy_of(store) as (_, path), closing(sqlite3.connect(path)) as bare:
        timed = [
            ("loading the rows", load),
            ("SQLite's VACUUM alone", _seconds(lambda: bare.execute("VACUUM"))),
        ]
    for target in ({"entity": "member 7"}, {"value": "club 7"}, {"until": "1950"}, {"scope": "u"}):
        with _copy_of(store) as (db, _):
            timed.append((f"erase {target}", _seconds(lambda: db.erase(**target))))  # noqa: B023
    return table(
        (f"{rows:,} rows", "seconds", "to loading"), [(n, f"{s:.1f}", f"{s / load:.2f}") for n, s in timed]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sessions", type=int, default=100, help="of the development conversations")
    parser.add_argument("--rows", type=int, default=328_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print(_completeness(arguments.data, arguments.sessions, Path(folder)), end="\n\n", flush=True)
        print(_cost(arguments.rows, Path(folder)))


if __name__ == "__main__":
    main()
