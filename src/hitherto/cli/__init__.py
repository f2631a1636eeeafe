"""The command line: parse, call one operation, print."""

import io
import sys

# Importing one of these registers its commands, and how its replies are shown.
from hitherto.cli import (  # noqa: F401
    agents,
    beliefs,
    conversations,
    copying,
    documents,
    erasure,
    evaluation,
    facts,
    files,
    graph,
    questions,
    rules,
    serving,
    upkeep,
)
from hitherto.cli.commands import add_operations, group

__all__ = ["group", "main"]

add_operations()


def main() -> None:
    # A terminal that can't show a character must not cost the whole answer.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    group(prog_name="hitherto")
