"""`hitherto facts`, `explain`, `work` and their kin."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import click

from hitherto.cli.commands import FAILED, Shared, command, show
from hitherto.cli.terminal import say, table
from hitherto.memory.explanation import Explanation
from hitherto.memory.outcomes import UNSCRUBBED, ForgetRequest, Processed
from hitherto.model.fact import Fact
from hitherto.operations import beliefs as operations
from hitherto.operations.table import OPERATIONS
from hitherto.retrieval.context import dated
from hitherto.retrieval.facts.beliefs import Believed
from hitherto.retrieval.facts.profile import Profile

# How long a watching worker rests when there is nothing to do, and when a turn has just failed.
IDLE_SECONDS, AFTER_FAILURE_SECONDS = 1, 60

embedder_option = click.option(
    "--embedder",
    metavar="MODEL",
    help="A hub name, a folder, BASE_URL#MODEL, or none for keywords only. "
    "The default is HITHERTO_EMBEDDER, else all-MiniLM-L6-v2.",
)


def model_options(callback: Callable[..., None]) -> Callable[..., None]:
    """The options of the commands that make facts. Each is an argument of `hitherto.open`."""
    options = [
        embedder_option,
        click.option(
            "--extractor",
            metavar="MODEL",
            help="local, BASE_URL#MODEL, or none. The default is HITHERTO_EXTRACTOR, else local.",
        ),
        click.option("--vocabulary", metavar="FILE", help="More slots. The default is HITHERTO_VOCABULARY."),
        click.option(
            "--forget",
            type=click.Choice(["auto", "ask"]),
            help="With ask, every request to forget is pending. The default is HITHERTO_FORGET, else auto.",
        ),
    ]
    for option in reversed(options):
        callback = option(callback)
    return callback


def _help(operation: str, argument: str) -> str:
    return next(each.help.text for each in OPERATIONS[operation].arguments if each.name == argument)


@command("work", help=OPERATIONS["work"].help)
@click.option("--limit", type=int, help=_help("work", "limit"))
@click.option("--retry", is_flag=True, help=_help("work", "retry"))
@click.option("--watch", is_flag=True, help="Keep running, and take turns as they come.")
@model_options
def work(shared: Shared, /, limit: int | None, retry: bool, watch: bool, **models: Any) -> None:
    db = shared.open(create=watch, **models)
    while watch:
        done = operations.work(db, limit=limit, retry=retry)
        if done.processed or done.failures:
            shared.reply(done)
        if done.failures or not done.processed:
            time.sleep(AFTER_FAILURE_SECONDS if done.failures else IDLE_SECONDS)
    _conclude(shared, operations.work(db, limit=limit, retry=retry))


@command("reprocess", help=OPERATIONS["reprocess"].help)
@click.option("--session", metavar="NAME", help=_help("reprocess", "session"))
@model_options
def reprocess(shared: Shared, /, session: str | None, **models: Any) -> None:
    _conclude(shared, operations.reprocess(shared.open(create=False, **models), session=session))


def _conclude(shared: Shared, done: Processed) -> None:
    shared.reply(done)
    if done.failures:
        raise click.exceptions.Exit(FAILED)


@command("confirm", help=OPERATIONS["confirm"].help)
@click.argument("request")
@click.option("--fact", "facts", metavar="ID", multiple=True, help=_help("confirm", "facts"))
@click.option("--decline", is_flag=True, help=_help("confirm", "decline"))
@embedder_option
def confirm(
    shared: Shared, /, request: str, facts: tuple[str, ...], decline: bool, embedder: str | None
) -> None:
    db = shared.open(create=False, embedder=embedder)
    shared.reply(operations.confirm(db, request, facts=list(facts) or None, decline=decline))


@show.register
def _believed(believed: Believed) -> None:
    if believed:
        _show_facts(believed)
    else:
        say("No facts.")
    say(f"As of {believed.as_of}, as known at {believed.as_known}.", dim=True)


def _show_facts(facts: Sequence[Fact]) -> None:
    table(["id", "fact", "source"], [[fact.id, dated(fact), _source(fact)] for fact in facts])


def _source(fact: Fact) -> str:
    first, more = fact.evidence[0], len(fact.evidence) - 1
    place = f"session {first.session}" if first.session is not None else first.reference
    return ", ".join(filter(None, [first.source, place])) + f", and {more} more" * bool(more)


@show.register
def _explanation(explanation: Explanation) -> None:
    fact = explanation.fact
    say(dated(fact))
    say(f"Id {fact.id}, salience {explanation.salience:.2f}.", dim=True)
    for decision in explanation.decisions:
        say()
        say(f'Said by {decision.speaker} in session {decision.session}, {decision.said}: "{decision.quote}"')
        if decision.statement.by:
            say(f"Written by {decision.statement.by}.", dim=True)
        for stage, (outcome, why) in decision.summary().items():
            say(f"  {stage:<10} {outcome}: {why}")
    for evidence in () if explanation.decisions else fact.evidence:
        words = evidence.quote or evidence.reference or "no evidence given"
        say(f"From {evidence.source}, {evidence.said}: {words}")
    endings = [
        *(f"Replaced: {dated(each)}" for each in explanation.replaced),
        *(f"Replaced by: {dated(each)}" for each in explanation.replaced_by),
        *(f'Ended in session {each.session}: "{each.quote}"' for each in explanation.ended_by),
    ]
    for line in ["", *endings] if endings else []:
        say(line)


@show.register
def _profile(profile: Profile) -> None:
    for line in profile.splitlines() or ["No facts."]:
        say(line)


@show.register
def _processed(done: Processed) -> None:
    say(
        f"{done.processed:,} processed, with {done.claims:,} claims; "
        f"{done.pending:,} pending, of which {done.failed:,} failed."
    )
    show_model_use(done)
    for note in done.notes:
        say(note, err=True)


def show_model_use(done: Processed) -> None:
    if (usage := done.usage).calls:
        say(f"Model calls: {usage.calls:,}; tokens: {usage.input_tokens:,} in, {usage.output_tokens:,} out.")
    if done.refusals:
        say(f"Claims refused: {done.refused_claims:,}. The first: {done.refusals[0].message}", err=True)


@show.register
def _requests(requests: operations.Requests) -> None:
    for request in requests.pending:
        say(f'Request {request.id}, session {request.session}: forget "{request.target}". It may mean:')
        _show_facts(request.candidates)
    say(
        "To answer: hitherto confirm REQUEST, with --fact ID or --decline."
        if requests.pending
        else "No request is pending."
    )


@show.register
def _answered(request: ForgetRequest) -> None:
    erased = request.erased
    if request.status == "declined":
        say("Declined. Nothing was erased.")
    else:
        say(f"Facts erased: {erased.facts:,}; rows: {erased.rows:,}; turns masked: {erased.turns:,}.")
    if not erased.scrubbed:
        say(UNSCRUBBED, err=True)
