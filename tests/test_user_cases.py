"""Each fault that users reported against similar tools has a test that is named after its case."""

import re
from pathlib import Path


def test_each_case_has_a_test(shared):
    cases = re.findall(r"(?m)^\*\*([A-Z]\d+)\. ", (shared / "cases" / "user-cases.md").read_text("utf-8"))
    tests = "".join(file.read_text("utf-8") for file in Path(__file__).parent.rglob("test_*.py"))
    assert cases and [case for case in cases if f"\ndef test_{case.lower()}_" not in tests] == []
