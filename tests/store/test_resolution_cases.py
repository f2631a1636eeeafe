"""The model-labelled cases that pin admission and resolution."""

import json
from pathlib import Path

import pytest

CASES = json.loads(Path(__file__).with_name("resolution.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, db, clock):
    for step in case["steps"]:
        if write := step.get("write"):
            clock.set(write["clock"])
            receipt = db.add(write["assertions"])
            got = {count: getattr(receipt, count) for count in ("recorded", "duplicate", "refused")}
        elif declare := step.get("declare"):
            clock.set(declare["clock"])
            db.declare(declare["relation"], cardinality=declare["cardinality"])
            continue
        else:
            answer = db.resolve(**step["resolve"])
            got = {
                "values": [row.value for row in answer.held],
                "conflicts": [row.value for row in answer.conflicts],
            }
        assert got == step["expect"], (case["why"], step)
