"""`hitherto ingest`, and how documents and notes are shown."""

from collections.abc import Iterable
from typing import Any

import click

from hitherto.cli.beliefs import embedder_option
from hitherto.cli.commands import Shared, command, show
from hitherto.cli.conversations import progress_bar
from hitherto.cli.terminal import say, table
from hitherto.formats.documents.ingesting import Ingested
from hitherto.memory.documents.notes import Note, Noted, Notes
from hitherto.memory.documents.reading import Document, Editions
from hitherto.memory.documents.writing import Revised
from hitherto.model.instant import Instant, Precision, period_around

_SHOWN_REFUSALS = 10


@command("ingest")
@click.argument("path", metavar="FILE_OR_FOLDER")
@click.option("--git", is_flag=True, help="Take the versions and their dates from the repository's commits.")
@click.option("--at", metavar="WHEN", help="Since when these versions hold. The default is now.")
@click.option("--encoding", metavar="NAME", help="The files' encoding, such as cp1250, if it can't be told.")
@embedder_option
def ingest(shared: Shared, /, path: str, embedder: str | None, **options: Any) -> None:
    """Store Markdown and text files as documents. Run it again to take in what was changed or deleted."""
    db = shared.open(create=True, embedder=embedder)
    with progress_bar("Ingesting", "commits" if options["git"] else "files") as on_progress:
        done = db.ingest(path, on_progress=on_progress, **options)
    shared.reply(done)


@show.register
def _ingested(done: Ingested) -> None:
    what = (
        "Documents"
        if done.commits is None
        else f"Versions in {done.commits:,} commit{'s' * (done.commits != 1)}"
    )
    say(
        f"{what}: {done.new:,} new, {done.changed:,} changed, {done.removed:,} removed, "
        f"{done.unchanged:,} unchanged."
    )
    say(
        f"Passages: {done.passages_added:,} added, {done.passages_ended:,} ended. "
        f"Facts: {done.facts_added:,} added, {done.facts_ended:,} ended."
    )
    _remarks([refusal.message for refusal in done.reasons], done.refused, done.notes)


def _day(instant: Instant) -> Instant:
    return period_around(instant.micros, max(instant.precision, Precision.DAY))


def _remarks(refusals: list[str], refused: int, notes: Iterable[str]) -> None:
    for refusal in refusals[:_SHOWN_REFUSALS]:
        say(refusal, err=True)
    if refused > _SHOWN_REFUSALS:
        say(f"And {refused - _SHOWN_REFUSALS:,} more. --json lists them.", err=True)
    for note in notes:
        say(note, err=True)


@show.register
def _revised(done: Revised) -> None:
    say(
        f"{done.key}: {done.outcome}. "
        f"Passages: {done.added:,} added, {done.ended:,} ended, {done.kept:,} kept. "
        f"Facts: {done.facts_added:,} added, {done.facts_ended:,} ended."
    )
    _remarks([f"{reason.origin}: {reason.message}" for reason in done.reasons], done.refused, done.notes)


@show.register
def _document(document: Document) -> None:
    for line in document.text.removesuffix("\n").split("\n"):
        say(line.expandtabs(4))


@show.register
def _editions(editions: Editions) -> None:
    if not editions:
        say("No documents.")
        return
    rows = [[each.key, str(each.at), str(each.until or ""), each.by] for each in editions]
    table(["document", "at", "until", "by"], rows)


def _line(note: Note) -> str:
    when = f"{_day(note.at)} until {_day(note.until)}" if note.until else f"from {_day(note.at)}"
    reason = f" Reason: {note.reason}" if note.reason else ""
    who = f"{note.author}, " if note.author else ""
    return " ".join(f"{note.subject}, {note.topic}: {note.text}{reason} ({who}{when})".split())


@show.register
def _noted(noted: Noted) -> None:
    if noted.note:
        say(f"{'Noted' if noted.recorded else 'Already noted'}: {_line(noted.note)}")
    for note in noted.superseded:
        say(f"{'Supersedes' if noted.note else 'Ended'}: {_line(note)}")
    for note in noted.similar:
        say(f"Similar: {_line(note)}")
    if noted.similar:
        say("If one of these is the same matter, note it again with --replaces TOPIC.", dim=True)
    _remarks([], 0, noted.notes)


@show.register
def _notes(notes: Notes) -> None:
    for line in map(_line, notes) if notes else ["No notes."]:
        say(line)
