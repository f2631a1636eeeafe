import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

REFUSALS = {
    "too_long": "field, entity, message, metadata, query, rule, document, lines of a document, note, "
    "heading over many facts",
    "too_large": "labels, gzip, gzipped chat, zip, workbook, parquet",
    "line_too_long": "line, item of a list",
    "too_wide": "columns",
    "bad_instant": "instant",
    "bad_metadata": "shared metadata",
    "bad_message": "nested parts",
    "bad_json": "nested JSON, nested chat",
    "bad_vocabulary": "nested vocabulary, vocabulary",
    "bad_mapping": "mapping",
    "bad_zip": "zip with bzip2, gzip in a zip",
    "bad_workbook": "workbook that understates",
    "too_many_words": "search",
    "question_too_long": "question",
    "bad_limit": "seeds",
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
def test_input_past_each_limit_is_refused_under_a_cap_on_memory_and_cpu(tmp_path):
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("capped.py")],
        cwd=tmp_path, capture_output=True, text=True, check=False,
        # Each thread's own arena would count against the cap, so it would depend on the cores.
        env=os.environ | {"MALLOC_ARENA_MAX": "1", "OMP_NUM_THREADS": "1", "ARROW_IO_THREADS": "1"},
    )  # fmt: skip
    assert done.returncode == 0, done.stdout + done.stderr
    assert dict(map(json.loads, done.stdout.splitlines())) == {
        case: code for code, cases in REFUSALS.items() for case in cases.split(", ")
    }
