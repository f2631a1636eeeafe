import json
import shutil
from pathlib import Path

import pytest
import yaml

from hitherto.evaluation.components import Trial

EXAMPLE = Path(__file__).parents[2] / "examples" / "evaluation"


@pytest.fixture(scope="session")
def example():
    return EXAMPLE


@pytest.fixture(scope="session")
def trial():
    """The example, run with the default stages."""
    return Trial(EXAMPLE, embedder=False)


@pytest.fixture(scope="session", params=["example", "mem101"])
def folder(request):
    """The example, and Mem-101, whose key was written by someone else."""
    return EXAMPLE if request.param == "example" else request.getfixturevalue("shared") / "data" / "mem101"


@pytest.fixture(scope="session")
def default(folder):
    return Trial(folder, embedder=False)


@pytest.fixture
def copy(tmp_path):
    """The example, to be changed."""
    return shutil.copytree(EXAMPLE, tmp_path / "copy")


@pytest.fixture
def scored(tmp_path):
    """Runs a key on turns. Each turn is the whole of a session, and they are said a month apart."""

    def run(key, *turns, **options):
        lines = [
            json.dumps({"session": number, "ts": f"2024-{number:02}-15T12:00:00Z", "text": text})
            for number, text in enumerate(turns, 1)
        ]
        (tmp_path / "corpus.jsonl").write_text("\n".join(lines))
        (tmp_path / "gold.yml").write_text(yaml.safe_dump(key))
        return Trial(tmp_path, embedder=False, **options)

    return run
