"""`hitherto remember`, `recall` and `reembed`."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, get_args

import click

from hitherto.api.conversations import Reembedded
from hitherto.cli.beliefs import embedder_option, model_options, show_model_use
from hitherto.cli.commands import Shared, command, say_if_elsewhere, show
from hitherto.cli.terminal import say
from hitherto.formats.options import DateOrder
from hitherto.model.document import OWN
from hitherto.operations import OPERATIONS
from hitherto.operations import conversations as operations
from hitherto.operations.transcripts import Loaded, remember_files
from hitherto.retrieval.context import dated, local_day, voice

if TYPE_CHECKING:
    from hitherto.retrieval.results import Hit, Recall

_Callback = Callable[..., None]
_SHOWN_REFUSALS = 10
_RECALL_HELP = {argument.name: argument.help.text for argument in OPERATIONS["recall"].arguments}


def _recall_option(name: str, *flags: str, **settings: Any) -> Callable[[_Callback], _Callback]:
    return click.option(*flags, "--" + name.replace("_", "-"), name, help=_RECALL_HELP[name], **settings)


@command("remember")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--session", metavar="NAME", help="The session of messages that name none. The default is FILE's name."
)
@click.option("--at", metavar="WHEN", help="The time of messages that have none.")
@click.option(
    "--date-order", type=click.Choice(get_args(DateOrder)), help="The order in dates such as 01/02/2024."
)
@click.option("--encoding", metavar="NAME", help="The files' encoding, such as cp1250, if it can't be told.")
@click.option(
    "--no-wait", "wait", flag_value=False, default=True, help="Only store the turns, for `hitherto work`."
)
@model_options
def remember(shared: Shared, /, files: tuple[str, ...], **options: Any) -> None:
    """Store conversations under their own dates. Loading a file again adds only what is new.

    FILE is JSON Lines or JSON of messages, or an export of ChatGPT or Claude, or - for standard input.
    """
    models = {name: options.pop(name) for name in ("embedder", "extractor", "vocabulary", "forget")}
    with progress_bar("Remembering") as on_progress:
        loaded = remember_files(
            lambda: shared.open(create=True, **models), files, on_progress=on_progress, **options
        )
    shared.reply(loaded)


@command("recall")
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@_recall_option("k", "-k", default=10, show_default=True)
@_recall_option("by", type=click.Choice(["turn", "session"]), default="turn")
@_recall_option("budget", type=int, metavar="TOKENS")
@_recall_option("now", metavar="WHEN")
@_recall_option("as_of", metavar="WHEN")
@_recall_option("as_known", metavar="WHEN")
@_recall_option("session", metavar="NAME", multiple=True)
@_recall_option("speaker", metavar="NAME", multiple=True)
@_recall_option("role", metavar="NAME", multiple=True)
@_recall_option("metadata", metavar="KEY=VALUE", multiple=True)
@_recall_option("since", metavar="WHEN")
@_recall_option("until", metavar="WHEN")
@_recall_option("scopes", metavar="NAME", multiple=True)
@embedder_option
def recall(
    shared: Shared, /, words: tuple[str, ...], metadata: tuple[str, ...], embedder: str | None, **given: Any
) -> None:
    """Find the facts and turns that bear on QUERY, which may name a time, such as last Tuesday.

    A filter can be given more than once, to allow several values.
    """
    wanted = _wanted_metadata(metadata)
    db = shared.open(create=False, embedder=embedder)
    arguments = {name: value for name, value in given.items() if value != ()}
    shared.reply(operations.recall(db, " ".join(words), metadata=wanted, **arguments))
    if "scopes" not in arguments:
        say_if_elsewhere(db)


@command("reembed")
@embedder_option
def reembed(shared: Shared, /, embedder: str | None) -> None:
    """Embed the turns that lack vectors, or change the store to another embedder.

    The old vectors serve until the new ones are complete. If it is stopped, run it again to go on.
    """
    with progress_bar("Embedding") as on_progress:
        done = shared.open(create=False, embedder=embedder).reembed(on_progress=on_progress)
    shared.reply(done)


def _wanted_metadata(pairs: tuple[str, ...]) -> dict[str, list[object]]:
    wanted: dict[str, list[object]] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter("Write it as KEY=VALUE.", param_hint="--metadata")
        # A shell can't tell 7 from "7", so either matches.
        wanted.setdefault(key, []).append(value)
        with suppress(ValueError, RecursionError):
            wanted[key].append(json.loads(value))
    return wanted


@contextmanager
def progress_bar(label: str, unit: str = "turns") -> Iterator[Callable[[int, int], None]]:
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), unit, progress.TimeRemainingColumn()
    with progress.Progress(label, *columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@show.register
def _loaded(loaded: Loaded) -> None:
    say(
        f"{loaded.recorded:,} recorded, {loaded.duplicate:,} duplicate, {loaded.refused:,} refused, "
        f"in {loaded.sessions:,} session{'s' * (loaded.sessions != 1)}."
    )
    for refusal in loaded.reasons[:_SHOWN_REFUSALS]:
        say(refusal.message, err=True)
    if loaded.refused > _SHOWN_REFUSALS:
        say(f"And {loaded.refused - _SHOWN_REFUSALS:,} more. --json lists them.", err=True)
    show_model_use(loaded.facts)
    for note in loaded.notes:
        say(note, err=True)


@show.register
def _recalled(recalled: operations.Recalled) -> None:
    if recalled.context is not None:
        for line in recalled.context.splitlines():
            say(line)
    elif not recalled.found.hits:
        say("Nothing found.")
    else:
        _show_hits(recalled.found)
    for note in recalled.found.notes:
        say(note, err=True)


def _show_hits(found: Recall) -> None:
    """The facts come first and whole, however few of them are among the hits."""
    for fact in dict.fromkeys([*found.facts, *(hit.fact for hit in found.hits if hit.kind == "fact")]):
        if fact.evidence[0].turn is None or fact.slot not in ("note", "event"):
            say(f"- {dated(fact)}")
    for rank, hit in enumerate((hit for hit in found.hits if hit.kind == "turn"), 1):
        _show_hit(rank, hit)


def _show_hit(rank: int, hit: Hit) -> None:
    start, end = hit.span
    before, after = "… " * bool(hit.turn.text[:start].strip()), " …" * bool(hit.turn.text[end:].strip())
    say(f"{rank}. {hit.citation or voice(hit.turn)}: {before}{' '.join(hit.text.split())}{after}")
    where = f"scope {hit.scope}, " * bool(hit.scope) + f"session {hit.session}, " * (
        not hit.role.startswith(OWN)
    )
    say(
        f"   {local_day(hit.turn)}{', outdated' * hit.superseded}, {where}found by {', '.join(hit.why)}",
        dim=True,
    )


@show.register
def _reembedded(done: Reembedded) -> None:
    say(f"Turns embedded: {done.embedded:,}. The store's embedder is {done.embedder}.")
