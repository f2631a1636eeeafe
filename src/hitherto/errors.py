"""Every error that hitherto raises on purpose. A message names the cause and the fix."""

from collections.abc import Iterator
from contextlib import contextmanager


class Error(Exception):
    """The base of hitherto's errors. `code` is stable; the wording of `message` is not."""

    def __init__(self, message: str, code: str = "error") -> None:
        super().__init__(message, code)
        self.message = message
        self.code = code

    def __str__(self) -> str:
        return self.message


class InvalidInput(Error, ValueError):
    """An argument or a row that can't be accepted as given."""


class NotFound(Error, LookupError):
    """The thing to act on is not in the store."""


class FileError(Error):
    """A file that can't be read or written, or whose meaning is ambiguous."""


class StoreError(Error):
    """The database can't be opened, read or written."""


class Denied(Error):
    """A server refuses this caller: it has no key, too low a role, or asks too much at once."""


@contextmanager
def missing_extra(extra: str, purpose: str = "This") -> Iterator[None]:
    """Around the imports of an optional library. One that is there but can't be loaded says why."""
    try:
        yield
    except ImportError as why:
        cause = str(why).partition("\n")[0].rstrip(".")
        raise Error(
            f"{purpose} needs the extra '{extra}' ({cause}). Run: pip install 'hitherto[{extra}]'",
            "missing_extra",
        ) from why


def shown(value: object, most: int = 60) -> str:
    """A value as a message quotes it: escaped, and short however long the input was."""
    text = repr(value[: most + 1] if isinstance(value, str | bytes) else value)
    return text if len(text) <= most + 2 else text[:most] + "…"
