"""Running this module stores a sample of today's format. That of a released format must never change."""

import gzip
import tempfile
import zlib
from datetime import UTC, datetime
from pathlib import Path

import hitherto
from hitherto.api.core import written_by
from hitherto.backends.sqlite.schema import FORMAT_VERSION

FOLDER = Path(__file__).parent
KEY = "the sample's key"

ROWS = [
    {"entity": "acme", "relation": "ceo", "value": "ada", "names": True, "at": "2015", "source": "registry"},
    {"entity": "acme", "relation": "ceo", "value": "bo", "names": True, "at": "2019-03", "confidence": 0.5},
    {"entity": "Zoë", "relation": "motto", "value": "Ça tient", "at": "unknown", "evidence": "letter 4"},
    {"entity": "rome", "relation": "ruler", "value": "caesar", "at": "-0048", "through": "-0043-03-15"},
]
MESSAGES = ["I live in Leeds.", {"role": "assistant", "content": "Noted."}, "My dog is called Biscuit."]


def embed(texts):
    def vector(text):
        places = [zlib.crc32(word.strip(".?").encode()) % 16 for word in text.lower().split()]
        return [places.count(place) + 0.01 for place in range(16)]

    return list(map(vector, texts))


def opened(path, month, tenant="default", key=None):
    return hitherto.open(path, tenant, lambda: datetime(2025, month, 1, tzinfo=UTC), key, embed)


def fill(path):
    with opened(path, 1) as db:
        db.declare("ceo", cardinality="one")
        ids = db.add(ROWS).ids
        db.scope("u1").remember(MESSAGES, session="first", at="2024-12-01T09:00+01:00")
    with opened(path, 2) as db:
        db.correct(ids[1], value="cy")
        db.scope("u1").remember("I moved to York last week.", session="second", at="2025-01-20")
        written_by(db.scope("u1"), "bot").remember(
            "I work at Larch.", session="waiting", at="2025-01-21", wait=False
        )
        db.scope("docs").put_document("a.md", "# Port\n\nWe use 8080.", at="2024-01-01")
        db.scope("docs").put_document("a.md", "# Port\n\nWe use 9090.", at="2025-01-01")
    with opened(path, 3, "other") as db:
        db.add([ROWS[0] | {"value": "di"}])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        fill(store := Path(folder, "store.db"))
        for name, key in ("plain", None), ("encrypted", KEY):
            with hitherto.open(store) as whole:
                whole.rekey(key)
            sample = FOLDER / f"format-{FORMAT_VERSION}-{name}.gz"
            sample.write_bytes(gzip.compress(store.read_bytes(), mtime=0))
            print(f"Wrote {sample.name} ({sample.stat().st_size:,} bytes).")
