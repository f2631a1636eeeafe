"""Removes the bytes that erasures have left."""

from hitherto.backends.base import Backend
from hitherto.errors import StoreError
from hitherto.memory.outcomes import UNSCRUBBED


def scrub(backend: Backend) -> list[str]:
    """Gives a note if any remain. The erasure is committed, so a failure here must not say it was undone."""
    try:
        return [] if backend.scrub() else [UNSCRUBBED]
    except StoreError as failure:
        return [
            f"Erased bytes are still on the disk, as the store could not be written anew ({failure.code}). "
            "That needs free space of twice its size. db.process() or `hitherto work` tries again."
        ]
