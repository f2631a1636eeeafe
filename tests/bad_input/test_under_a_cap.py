import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from hitherto import limits
from hitherto.server.bodies import parse_json

# Each case, with its code and what its message says of the limit.
REFUSALS = {
    "too_long": {
        "entity": "512", "relation": "128", "field": "2,048", "source": "512", "evidence": "512",
        "session": "512", "role": "64", "message": "5,000,000", "metadata": "16,384", "query": "1,000,000",
        "rule": "2,048", "document": "5,000,000", "lines of a document": "200,000",
        "heading over many facts": "512", "note": "100,000", "topic": "200", "scope": "512",
        "key of a document": "500",
    },
    "too_large": {
        "labels": "268,435,456", "gzip": "250", "gzipped chat": "250", "zip": "250", "workbook": "250",
        "parquet": "1,073,741,824",
    },
    "line_too_long": {"line": "33,554,432", "item of a list": "33,554,432"},
    "too_wide": {"columns": "16,384"},
    "bad_instant": {"instant": "Write it as"},
    "bad_metadata": {"keys of metadata": "64", "shared metadata": "64"},
    "bad_message": {"nested parts": "8"},
    "too_many_claims": {"claims": "1,000"},
    "too_much_to_forget": {"requests": "100"},
    "bad_json": {"nested JSON": "nested", "nested chat": "nested"},
    "bad_vocabulary": {"nested vocabulary": "nested", "vocabulary": "4,194,304"},
    "bad_mapping": {"mapping": "1,048,576"},
    "bad_zip": {"zip with bzip2": "oddly compressed", "gzip in a zip": "packed twice"},
    "bad_workbook": {"workbook that understates": "styles"},
    "too_many_words": {"search": "64"},
    "question_too_long": {"question": "1,000"},
    "bad_rule": {"conditions": "32"},
    "too_many_rules": {"rules": "1,000"},
    "bad_limit": {"seeds": "1,000", "hops": "32", "conclusions": "5,000,000", "retention": "36,500"},
    "too_many_rows": {"batch": "100,000", "batch of batches": "1,000,000"},
    "too_deep": {"nested body": "64"},
}  # fmt: skip
CASES = {case: (code, words) for code, cases in REFUSALS.items() for case, words in cases.items()}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
def test_input_past_each_limit_is_refused_under_a_cap_on_memory_and_cpu(tmp_path):
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("capped.py")],
        cwd=tmp_path, capture_output=True, text=True, check=False,
        # Each thread's own arena would count against the cap, so it would depend on the cores.
        env=os.environ | {"MALLOC_ARENA_MAX": "1", "OMP_NUM_THREADS": "1", "ARROW_IO_THREADS": "1"},
    )  # fmt: skip
    assert done.returncode == 0, done.stdout + done.stderr
    answers = {case: (code, message) for case, code, message in map(json.loads, done.stdout.splitlines())}
    assert answers.keys() == CASES.keys()
    for case, (code, words) in CASES.items():
        assert answers[case][0] == code and re.search(rf"\b{words}\b(?!,\d)", answers[case][1]), answers[case]


def test_the_manual_gives_each_of_those_limits_with_its_code():
    rows = (Path(__file__).parents[2] / "docs" / "limits.md").read_text(encoding="utf-8").splitlines()
    for case, (code, words) in CASES.items():
        if words[0].isdigit():
            assert any(f"`{code}`" in row and re.search(rf" {words}\b(?!,\d)", row) for row in rows), case


def test_brackets_in_a_bodys_text_are_not_counted():
    text = '\\"[{' * limits.BODY_CONTAINERS
    assert parse_json(json.dumps({"text": text}).encode()) == {"text": text}
