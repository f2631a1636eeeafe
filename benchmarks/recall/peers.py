"""mem0 and Memvara, each in its own interpreter, with their vectors made here by the lane's embedder."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from benchmarks.recall.cache import CachedEmbedder
from benchmarks.recall.datasets import Case

NAMES = {"mem0": "mem0 2.2.1, vector search", "memvara": "Memvara 0.21.0"}


def rank_turns(peer: str, python: Path, case: Case, embed: CachedEmbedder) -> list[list[str]]:
    """The peer's top ten turns for each question. It gets each turn with its speaker's name and its date."""
    turns = [
        {
            "id": message["id"],
            "text": f"{message['name']}: {message['content']}",
            "at": session.at.isoformat(),
        }
        for session in case.history
        for message in session.messages
    ]
    command = [str(python), "-I", str(Path(__file__).with_name("peer_worker.py")), peer]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker:
        assert worker.stdin and worker.stdout
        reply: Any = {"turns": turns, "questions": [question.text for question in case.questions]}
        while True:
            print(json.dumps(reply), file=worker.stdin, flush=True)
            request = json.loads(worker.stdout.readline() or "null")
            if request is None:
                sys.exit(f"{peer} stopped before it answered.")
            if "rankings" in request:
                return list(request["rankings"])
            reply = embed(request["embed"]).tolist()
