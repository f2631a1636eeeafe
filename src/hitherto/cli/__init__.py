"""The command line: parse, call one operation, print."""

import io
import sys

from hitherto.cli import beliefs, conversations, evaluation, facts, files, questions
from hitherto.cli.commands import add_operations, group

__all__ = ["beliefs", "conversations", "evaluation", "facts", "files", "group", "main", "questions"]

add_operations()


def main() -> None:
    # A terminal that can't show a character must not cost the whole answer.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    group(prog_name="hitherto")
