"""`hitherto eval components`."""

from __future__ import annotations

import json
import pkgutil
import re
import runpy
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hitherto.cli.beliefs import embedder_option
from hitherto.cli.commands import FAILED, Shared, group
from hitherto.cli.terminal import say
from hitherto.memory.settings import ExtractorSpec
from hitherto.providers.failure import blamed_on

if TYPE_CHECKING:
    from hitherto.evaluation.components import Exam, Metric
    from hitherto.evaluation.scorecard import Scorecard

_FUNCTION = re.compile(r"(?P<where>.+\.py|[\w.]+):(?P<name>[^\W\d]\w*)")
_FOLDED = (
    "The folded rate is misleading: it counts each unlocated entry as wrong, "
    "and so blames a stage for what the scorer could not find."
)


@group.group("eval", cls=type(group))
def evaluate() -> None:
    """Score the memory against an answer key."""


@evaluate.command("components")
@click.argument("folder")
@click.option("--show", is_flag=True, help="Print what each entry located, or why it located nothing.")
@click.option(
    "--fold-unlocated", "folded", is_flag=True, help="Add the misleading rate: correct over entries."
)
@click.option(
    "--baseline", metavar="FILE", help="Saved --json output. Exit 1 if a rate or a located count is lower."
)
@click.option(
    "--extractor", metavar="MODEL",
    help="local, BASE_URL#MODEL, or your own as FILE.py:FUNCTION or MODULE:FUNCTION. "
    "The default is HITHERTO_EXTRACTOR, else local.",
)  # fmt: skip
@click.option("--vocabulary", metavar="FILE", help="More slots, as TOML. The default is HITHERTO_VOCABULARY.")
@embedder_option
def components(
    shared: Shared, /, folder: str, show: bool, folded: bool, baseline: str | None, **models: str | None
) -> None:
    """Score each stage on FOLDER, which holds corpus.jsonl, gold.yml and perhaps agent_writes.jsonl.

    It works in stores of its own, and never opens --db.
    """
    from hitherto.evaluation.components import Trial
    from hitherto.evaluation.scorecard import Scorecard, read_baseline

    earlier = None if baseline is None else read_baseline(baseline)
    extractor = _extractor(models["extractor"])
    card = Scorecard.of(
        Trial(folder, extractor=extractor, vocabulary=models["vocabulary"], embedder=models["embedder"])
    )
    regressions = list(card.regressions(earlier)) if earlier else []
    if shared.as_json:
        compared = {"regressions": regressions} if earlier else {}
        click.echo(json.dumps(card.to_json(folded=folded) | compared, indent=2))
    else:
        _show(card, findings=show, folded=folded)
    for regression in regressions:
        say(f"Worse than the baseline. {regression}.", err=True)
    if regressions:
        raise click.exceptions.Exit(FAILED)


def _extractor(spec: str | None) -> ExtractorSpec:
    named = _FUNCTION.fullmatch(spec or "")
    if named is None:
        return spec
    where, is_file = named["where"], named["where"].endswith(".py")
    # As Python would when it runs the file or the module, so that its own imports work.
    sys.path.insert(0, str(Path(where).resolve().parent if is_file else Path.cwd()))
    with blamed_on(f"Loading the extractor {spec}"):
        names = runpy.run_path(where) if is_file else vars(pkgutil.resolve_name(where))
    function: ExtractorSpec = names.get(named["name"])
    if not callable(function):
        raise click.BadParameter(f"{where} has no function {named['name']}.", param_hint="--extractor")
    return function


def _show(card: Scorecard, *, findings: bool, folded: bool) -> None:
    for title, metrics in (("stage", card.stages), ("check", card.checks)):
        _table(title, metrics, folded=folded)
        say()
    if card.exam:
        _show_exam(card.exam, context=findings)
    if findings:
        for metric in (*card.stages, *card.checks):
            _show_findings(metric)
    elif any(metric.correct < metric.entries for metric in (*card.stages, *card.checks)):
        say("--show tells which entries are wrong or unlocated, and why.", dim=True)
    if folded:
        say(_FOLDED)
    if (usage := card.usage).calls:
        say(f"Model calls: {usage.calls:,}; tokens in: {usage.input_tokens:,}; out: {usage.output_tokens:,}.")
    for note in card.notes:
        say(note, err=True)


def _table(title: str, metrics: list[Metric], *, folded: bool) -> None:
    def line(name: str, *cells: object, last: str) -> str:
        return f"{name:<12}" + "".join(f"{cell!s:>9}" for cell in cells) + f"{last:>21}" * folded

    click.secho(line(title, "correct", "located", "entries", "rate", last="folded (misleading)"), bold=True)
    for each in metrics:
        row = line(
            each.stage,
            each.correct,
            each.located,
            each.entries,
            _rate(each.rate),
            last=_rate(each.folded_rate),
        )
        say(f"{row}  {each.note}".rstrip())


def _rate(rate: float | None) -> str:
    return "--" if rate is None else f"{rate:.3f}"


def _show_exam(exam: Exam, *, context: bool) -> None:
    say(f"exam: {'passed' if exam.passed else 'FAILED'}, from a context of {exam.tokens} tokens")
    for fault in exam.faults:
        say(f"  {fault}")
    for line in (exam.question, *exam.context.splitlines()) if context else ():
        say(f"    {line}", dim=True)


def _show_findings(metric: Metric) -> None:
    if metric.findings:
        say()
        click.secho(metric.stage, bold=True)
    for finding in metric.findings:
        say(f"  {finding.outcome:<11}{finding.entry}: {finding.why}")
        for record in finding.records:
            say(f"{'':15}{record}", dim=True)
