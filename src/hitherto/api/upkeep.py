"""Verifying, backing up and encrypting. Each acts on the whole store, with all its tenants."""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hitherto.api.core import Core
from hitherto.errors import InvalidInput, shown

if TYPE_CHECKING:
    from hitherto.memory.verifying import Verified

KEY_VARIABLE = "HITHERTO_KEY"


@dataclass(frozen=True)
class Backup:
    file: str
    bytes: int

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class Upkeep(Core):
    def verify(self, *, repair: bool = False) -> Verified:
        """Check the file, ids, stamps, indexes and links to evidence, while the store is in use.

        With `repair`, what is derived is made again. No row or turn is ever changed.
        """
        from hitherto.memory.verifying import verify

        return verify(self._store, self._conversations.vectors_for, repair=repair)

    def backup(self, file: str | os.PathLike[str], *, overwrite: bool = False) -> Backup:
        """Copy one moment of the store to a file while it is in use. The copy has the store's key."""
        if not isinstance(file, str | os.PathLike) or os.fspath(file) in ("", "-") or "\0" in str(file):
            raise InvalidInput(f"Give the path of the file to write, not {shown(file)}.", "bad_location")
        target = Path(file).expanduser()
        self._store.backend.upkeep().back_up(target, overwrite=overwrite)
        return Backup(str(target), target.stat().st_size)

    def rekey(self, key: str | None) -> None:
        """Encrypt the store with a new key, or with None decrypt it. It must not be open elsewhere."""
        self._store.backend.upkeep().change_key(None if key is None else checked_key(key, "The key"))


def key_to_open_with(key: str | None) -> str | None:
    if key is not None:
        return checked_key(key, "key")
    return checked_key(os.environ[KEY_VARIABLE], KEY_VARIABLE) if KEY_VARIABLE in os.environ else None


def checked_key(key: object, name: str) -> str:
    # An empty key is most often a secret that failed to load, and SQLite would take it for none at all.
    if (
        not isinstance(key, str)
        or not key.strip()
        or any(c == "\0" or "\ud800" <= c <= "\udfff" for c in key)
    ):
        raise InvalidInput(f"{name} must be text that is not blank. For no encryption, give none.", "bad_key")
    return key
