"""The list of commands by subject, and what to say when a command line is mistyped."""

import click

from hitherto.errors import shown

SUBJECTS = {
    "Write facts": "import add end correct withdraw restore declare",
    "Read facts": "ask at during history touch answer search log export",
    "The graph": "entity neighbors path diff communities vocabulary graphml rule rules derive conclude",
    "Conversations": "remember recall facts profile explain work reprocess reembed eval",
    "Documents and notes": "ingest put_document document documents remove_document note notes remove_note",
    "Serve": "mcp serve key audit",
    "Erase": "erase requests confirm hold lift retain policy",
    "Keep the store": "verify backup copy rekey",
}
# Names from Python and from other tools, whose nearest spelling is some other command.
_MEANT = {
    "resolve": "at",
    "import_file": "import",
    "import_labels": "import --labels FILE",
    "sync": "import FILE --snapshot SOURCE",
    "snapshot": "import FILE --snapshot SOURCE",
    "process": "work",
    "forget_requests": "requests",
    "confirm_forget": "confirm",
    "query": "ask",
    "delete": "withdraw",
    "forget": "erase",
    "encrypt": "rekey",
    "help": "--help",
}


def list_commands(group: click.Group, formatter: click.HelpFormatter) -> None:
    widest = max(map(len, group.commands))
    for subject, names in SUBJECTS.items():
        with formatter.section(subject):
            formatter.write_dl(
                [(name.ljust(widest), group.commands[name].get_short_help_str(200)) for name in names.split()]
            )


def check_name(ctx: click.Context, name: str) -> None:
    if name in _MEANT:
        ctx.fail(f"No such command {shown(name)}. Did you mean `hitherto {_MEANT[name]}`?")


def advice(ctx: click.Context, error: click.UsageError) -> str:
    """A sentence to add to Click's own message, or nothing."""
    arguments = [param.name for param in ctx.command.params if isinstance(param, click.Argument)]
    if isinstance(error, click.NoSuchOption) and error.option_name in ("--as-of", "--at"):
        return "Give the time after RELATION, with no flag." if "when" in arguments else ""
    if isinstance(error, click.MissingParameter) and ctx.command.name == "history":
        return "For all its relations, use `hitherto touch ENTITY`."
    if "unexpected extra argument" not in error.message:
        return ""
    if arguments == ["file"]:
        return "It takes one FILE at a time. Put a name that has spaces in quotes."
    if arguments:
        return "Put words that belong together in quotes."
    if ctx.command.name == "erase":
        return "Say what kind of thing it is, as with --entity, --value or --session."
    return "It takes options only. The store goes after --db."
