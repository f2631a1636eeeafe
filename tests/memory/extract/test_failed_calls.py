import pytest

import hitherto
from hitherto.memory.claims import Usage


@pytest.mark.parametrize(
    ("script", "usage"),
    [
        (["no list", "nor here"], Usage(2, 200, 14)),
        (["no list", (401, "no key")], Usage(2, 100, 7)),
    ],
)
def test_the_calls_of_a_turn_that_failed_are_counted(server, script, usage):
    server.script += script
    with hitherto.open(":memory:", embedder=False, extractor=server.spec) as db:
        report = db.remember("I live in Leeds.").facts
    assert (report.failed, report.usage) == (1, usage)
