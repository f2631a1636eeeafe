"""`python -m benchmarks.recall`: each command prints its part of docs/recall-benchmarks.md."""

import json
import random
from pathlib import Path

import click

from benchmarks.recall import datasets, lanes, report, speed, tuning
from benchmarks.recall.cache import CachedEmbedder

_data = click.argument("data", type=click.Path(exists=True, path_type=Path))
_split = click.option("--split", type=click.Choice(["dev", "test"]), default="test", show_default=True)
_embedder = click.option("--embedder", default="default", help="Another model, as `hitherto.open` takes it.")
_facts = click.option(
    "--facts", is_flag=True, help="Compare with facts on, and time that, in place of ablations."
)
_PYTHON = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group()
def main() -> None:
    """DATA is the folder that holds longmemeval/ and locomo/. Vectors are kept in ~/.cache/hitherto-bench."""


@main.command()
@_data
@_split
@_embedder
@_facts
@click.option("--sample", type=click.IntRange(1), help="Only this many questions, drawn with a fixed seed.")
def longmemeval(data: Path, split: str, embedder: str, facts: bool, sample: int | None) -> None:
    """Session recall. DATA may also be the official file of 500 questions."""
    file = data if data.is_file() else data / datasets.LONGMEMEVAL_FILE.format(split)
    cases = list(datasets.longmemeval(file))
    random.Random(0).shuffle(cases)
    results = lanes.run(cases[:sample], "session", CachedEmbedder(embedder), {}, facts=facts)
    click.echo(report.longmemeval(results))


@main.command()
@_data
@_split
@_embedder
@_facts
@click.option("--mem0", type=_PYTHON, help="An interpreter that has mem0ai 2.2.1.")
@click.option("--memvara", type=_PYTHON, help="An interpreter that has memvara 0.21.0.")
def locomo(data: Path, split: str, embedder: str, facts: bool, **pythons: Path | None) -> None:
    """Turn recall. DATA may also be locomo10.json."""
    cases = datasets.locomo(data if data.is_file() else data / datasets.LOCOMO_FILE, split)
    peers = {peer: python for peer, python in pythons.items() if python}
    click.echo(report.locomo(lanes.run(cases, "turn", CachedEmbedder(embedder), peers, facts=facts)))


@main.command()
@_data
@click.option("--locomo-only", is_flag=True, help="Fit on LoCoMo's development conversations alone.")
def tune(data: Path, locomo_only: bool) -> None:
    """Print weights fitted on the development splits."""
    embed = CachedEmbedder()
    sets = tuning.development_sets(data, embed, locomo_only=locomo_only)
    click.echo(json.dumps(tuning.tune(sets, embed), indent=2))


@main.command("speed")
@_data
@click.option("--turns", type=click.IntRange(1000), default=100_000, show_default=True)
def speed_(data: Path, turns: int) -> None:
    """Time recall and remember beside their baselines."""
    click.echo(speed.run(data, turns))


if __name__ == "__main__":
    main()
