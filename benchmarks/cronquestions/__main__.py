"""python -m benchmarks.cronquestions"""

import json
import time
from itertools import islice
from pathlib import Path
from typing import Any

import click

from benchmarks.cronquestions import lane, report, scoring
from benchmarks.cronquestions.data import Dataset, LaneError
from benchmarks.cronquestions.plot import plot
from benchmarks.cronquestions.seeded_graph import seeded_facts
from benchmarks.cronquestions.seeded_questions import QUESTIONS, seeded_questions
from benchmarks.cronquestions.wikidata12k import write_wikidata12k

_FOLDER = click.Path(file_okay=False, path_type=Path)
_EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_SEEDED_NOTE = (
    "It is generated to the shape of CronQuestions' graph, with gold answers from a brute-force scan. "
    "These are not CronQuestions scores."
)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except LaneError as why:
            raise click.ClickException(str(why)) from None


@click.group(cls=_Commands, context_settings={"show_default": True})
def main() -> None:
    """Ask temporal questions of hitherto, bare SQLite and peers, and compare answers and cost."""


@main.command()
@click.argument("folder", type=_FOLDER)
@click.option("--seed", default=7)
@click.option("--scale", default=1.0, type=click.FloatRange(0.005, 10), help="1 is the real graph's size.")
def seeded(folder: Path, seed: int, scale: float) -> None:
    """Write a seeded graph and its questions to FOLDER."""
    facts = seeded_facts(seed, scale)
    questions = seeded_questions(facts, seed, round(QUESTIONS * scale))
    Dataset.write(folder, facts, questions, {"name": "the seeded graph", "note": _SEEDED_NOTE, "seed": seed})
    click.echo(f"Wrote {len(facts):,} facts and {len(questions):,} questions to {folder}.")


@main.command()
@click.argument("data", type=_EXISTING_FOLDER)
@click.argument("folder", type=_FOLDER)
def wikidata12k(data: Path, folder: Path) -> None:
    """Write Wikidata12k and the real questions that it can answer to FOLDER.

    DATA holds graphs/wikidata12k.tsv and cronquestions/.
    """
    click.echo(write_wikidata12k(data, folder).about()["note"])


@main.command()
@click.argument("folder", type=_EXISTING_FOLDER)
@click.option("--out", type=_FOLDER, required=True, help="Where the report and the predictions go.")
@click.option("--split", default="test", help="Which pickle of questions to ask.")
@click.option("--ablations/--no-ablations", default=True, help="Also drive hitherto in two wrong ways.")
@click.option("--tenfold", is_flag=True, help="Also load and read ten times the facts.")
@click.option("--memvara", type=_EXISTING_FILE, help="The Python of an environment that has Memvara.")
@click.option("--semantica", type=_EXISTING_FILE, help="The Python of an environment that has Semantica.")
@click.option("--semantica-years", default=8, type=click.IntRange(1), help="How many years it is asked `at`.")
@click.option(
    "--cache",
    type=_FOLDER,
    default=Path.home() / ".cache" / "hitherto-bench" / "cronquestions",
    help="Where stores are built, and the peers' answers are kept.",
)
def run(folder: Path, memvara: Path | None, semantica: Path | None, **options: Any) -> None:
    """Run the lane on FOLDER, which has the layout of the data_v2 release.

    The exit status is 1 if a prediction of hitherto's differs from the control's.
    """
    peers = {name: python for name, python in [("memvara", memvara), ("semantica", semantica)] if python}
    settings, started = lane.Settings(peers=peers, **options), time.monotonic()
    result = lane.run(
        Dataset.find(folder),
        settings,
        lambda phase: click.echo(f"{time.monotonic() - started:4.0f} s  {phase}", err=True),
    )
    (settings.out / "report.json").write_text(json.dumps(result, indent=1), encoding="utf-8")
    (settings.out / "report.md").write_text(report.markdown(result), encoding="utf-8")
    plot(result, settings.out / report.PLOT)
    click.echo(report.markdown(result))
    if result["stores"]["wire"]["differ"] or result["stores"]["replay"]["differ"]:
        raise LaneError("hitherto's predictions differ from the control's. Print them with `misses`.")


@main.command("postgres")
@click.argument("folder", type=_EXISTING_FOLDER)
@click.option("--out", type=_FOLDER, required=True, help="Where the report and the predictions go.")
@click.option("--split", default="test", help="Which pickle of questions to ask.")
@click.option("--loads", default=3, type=click.IntRange(1), help="The median of this many loads is given.")
def on_postgres(folder: Path, out: Path, split: str, loads: int) -> None:
    """Run the lane on a PostgreSQL server that this starts. The exit status is 1 if a prediction differs."""
    from benchmarks.cronquestions import postgres

    result = postgres.run(Dataset.find(folder), out, split, loads)
    (out / "postgres.json").write_text(json.dumps(result, indent=1), encoding="utf-8")
    click.echo(postgres.markdown(result))
    if result["differ"]:
        raise LaneError("hitherto's predictions differ from the control's.")


@main.command()
@click.argument("out", type=_EXISTING_FOLDER)
@click.argument("store", type=click.Choice(list(report.LABELS)))
@click.option("--limit", type=click.IntRange(1), help="Print only the first few.")
def misses(out: Path, store: str, limit: int | None) -> None:
    """Print what STORE got wrong in the run saved in OUT, with its calls and intervals."""
    for miss in islice(scoring.misses(out, store), limit):
        click.echo(f"{miss}\n")


@main.command()
@click.argument("out", type=_EXISTING_FOLDER)
@click.option("--page", type=_EXISTING_FILE, default="docs/store-benchmarks.md")
def publish(out: Path, page: Path) -> None:
    """Put the tables and the plot of the run saved in OUT into the docs."""
    if not (out / "report.json").exists():
        raise LaneError(f"{out} has no report.json. Name the --out folder of a finished run.")
    report.publish(out, page)


if __name__ == "__main__":
    main()
