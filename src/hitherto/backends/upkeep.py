"""What verifying and backing up need from a database. All of it spans every tenant."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol


class Damage(NamedTuple):
    """One thing that is wrong. It is `repairable` if it lies in what can be made again from the rest."""

    code: str
    message: str
    repairable: bool = False


class Upkeep(Protocol):
    def addresses(self, tenant: str, scope: str, after: int, through: int) -> dict[int, bytes]:
        """By position, the content address that each entry is stored under, or as much of it as is kept."""

    def check(self) -> Iterator[Damage]:
        """What no reader of a scope can see: faults of storage and indexes, and rows whose owner is gone.

        It changes nothing, and a write that runs beside it is never taken for damage.
        """

    def repair(self) -> None:
        """Mend all that `check` calls repairable."""

    def back_up(self, target: Path, *, overwrite: bool) -> None:
        """Write one snapshot of the whole store to a file that appears whole or not at all."""

    def change_key(self, key: str | None) -> None:
        """Encrypt the store with another key, or with None decrypt it."""
