"""Runs in a peer's interpreter: reads one conversation, asks its parent for vectors, and prints rankings."""

import json
import os
import sys
from datetime import datetime
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np

K = 10
DIMENSION_PROBE = "dimension"
_PIPE, sys.stdout = sys.stdout, sys.stderr


def embed(texts):
    print(json.dumps({"embed": list(texts)}), file=_PIPE, flush=True)
    return np.array(json.loads(sys.stdin.readline()), np.float32)


def mem0(turns, questions, folder):
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=folder)
    from mem0 import Memory

    # Never called: turns are added without inference, and the embedder is replaced.
    unused = {
        "provider": "openai",
        "config": {"api_key": "unused", "openai_base_url": "http://unused.invalid"},
    }
    store = {"path": f"{folder}/q", "embedding_model_dims": embed([DIMENSION_PROBE]).shape[1]}
    memory = Memory.from_config(
        {
            "llm": unused,
            "embedder": unused,
            "history_db_path": f"{folder}/history.db",
            "vector_store": {"provider": "qdrant", "config": store},
        }
    )
    memory.embedding_model = SimpleNamespace(embed=lambda text, action=None: embed([text])[0].tolist())
    for turn in turns:
        message = {"role": "user", "content": turn["text"]}
        memory.add([message], user_id="u", infer=False, metadata={"turn": turn["id"], "date": turn["at"]})
    for question in questions:
        found = memory.search(question, filters={"user_id": "u"}, top_k=K, threshold=0)["results"]
        yield [hit["metadata"]["turn"] for hit in found]


def memvara(turns, questions, folder):
    from memvara import Memvara, NullLLM

    embedder = SimpleNamespace(dim=embed([DIMENSION_PROBE]).shape[1], name="lane", encode=embed)
    memory = Memvara(f"{folder}/m.db", user="u", llm=NullLLM(), read_max_episodes=K, embedder=embedder)
    ids = {turn["text"].strip(): turn["id"] for turn in reversed(turns)}
    for turn in turns:
        memory.add([{"role": "user", "content": turn["text"]}], ts=datetime.fromisoformat(turn["at"]))
    for question in questions:
        # More than K, so that its extracted claims do not take the places of turns.
        found = memory.search(question, k=3 * K, include_episodes=True)
        yield [ids[hit.episode.content.strip()] for hit in found if hasattr(hit, "episode")][:K]


if __name__ == "__main__":
    job = json.loads(sys.stdin.readline())
    with TemporaryDirectory() as scratch:
        rankings = list(
            {"mem0": mem0, "memvara": memvara}[sys.argv[1]](job["turns"], job["questions"], scratch)
        )
    print(json.dumps({"rankings": rankings}), file=_PIPE, flush=True)
