"""Bounds on what a packed file may unpack to, so that a small file can't fill the memory or take hours."""

import zipfile
from copy import copy

from hitherto import limits
from hitherto.errors import FileError

_BLOCK_BYTES = 2**20


def check_unpacked(name: str, packed: int, unpacked: int, *, free: int = limits.UNPACKED_BYTES) -> None:
    """The first `free` bytes may be packed however tightly."""
    if unpacked > max(free, packed * limits.UNPACKED_RATIO):
        raise FileError(
            f"{name} unpacks to over {free:,} bytes and over {limits.UNPACKED_RATIO} times its size. "
            "If you trust it, unpack it, or save it as CSV, first.",
            "too_large",
        )


def check_zip(name: str, size: int, members: list[zipfile.ZipInfo]) -> None:
    """`size` is the archive's, as members may share their packed bytes."""
    for member in members:
        # The zipfile module unpacks other methods with no bound on memory.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.flag_bits & 1:
            raise FileError(f"{name} is encrypted or oddly compressed. Unpack it first.", "bad_zip")
    check_unpacked(name, size, sum(member.file_size for member in members))


def check_stated_size(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
    """A member that is read in one call is unpacked whole, and only then cut to the size that it states."""
    longer = copy(member)
    longer.file_size += 1
    with archive.open(longer) as stream:
        size = sum(map(len, iter(lambda: stream.read(_BLOCK_BYTES), b"")))
    if size > member.file_size:
        raise zipfile.BadZipFile(f"{member.filename} is larger than it says")
