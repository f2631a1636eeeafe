"""The versions of the documents under a path, from the commits that led to the one that is checked out.

Only first parents are followed, so a branch's changes are dated by the merge that brought them in.
"""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

from hitherto.errors import FileError
from hitherto.formats.documents.folders import Place, check_size, git_environment, key_for
from hitherto.formats.source import printable_path
from hitherto.model.instant import Instant, parse_with_offset

# Plumbing, whose output no setting of the user's changes, and which runs no program that a repository names.
_COMMITS = ("rev-list", "--first-parent", "--reverse", "--parents", "--format=%cI", "HEAD", "--")
_DIFFERENCES = ("diff-tree", "--stdin", "-r", "-z", "--root", "--no-renames", "--")
_REGULAR_FILE = b"100"
_SKIPPED_BYTES = 2**20


class Commit(NamedTuple):
    id: str
    at: Instant
    offset: int
    # By key, the blob of each document that it wrote, or None if it deleted that.
    changes: dict[str, bytes | None]


def _command(place: Place, *arguments: str) -> list[str]:
    return ["git", "--literal-pathspecs", "-C", os.fspath(place.root), *arguments]


def _git(place: Place, *arguments: str, given: bytes = b"") -> bytes:
    try:
        done = subprocess.run(
            _command(place, *arguments), input=given, capture_output=True, check=False, env=git_environment()
        )
    except FileNotFoundError:
        raise FileError("There is no git program. Install it, or leave out --git.", "no_git") from None
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())
        cause = "It has no commit yet." if "'HEAD'" in said else said
        raise FileError(f"Git can't read the history of {printable_path(place.root)}. {cause}", "git_failed")
    return done.stdout


def is_shallow(place: Place) -> bool:
    return _git(place, "rev-parse", "--is-shallow-repository").strip() == b"true"


def commits(place: Place) -> list[Commit]:
    """Those that change a document, the oldest first. Each is dated after its parent, whatever it says."""
    if not place.in_repository:
        raise FileError(
            f"{printable_path(place.path)} is not in a Git repository. Leave out --git.", "no_repository"
        )
    lines = _git(place, *_COMMITS).splitlines()
    dated: dict[bytes, Commit] = {}
    pairs, last = [], None
    for heading, date in zip(lines[::2], lines[1::2], strict=True):
        _, own, *parents = heading.split()
        at, offset = parse_with_offset(date.decode(), f"the date of commit {own.decode()}")
        last = at if last is None or last < at else Instant(last.micros + 1)
        dated[own] = Commit(own.decode(), last, offset, {})
        pairs.append(b" ".join([own, *parents[:1]]) + b"\n")
    fields = iter(_git(place, *_DIFFERENCES, place.relative, given=b"".join(pairs)).split(b"\0")[:-1])
    changes: dict[str, bytes | None] = {}
    for field in fields:
        if not field.startswith(b":"):
            changes = dated[field].changes
            continue
        _, mode, _, blob, _ = field.split()
        if place.has(key := key_for(os.fsdecode(next(fields)))):
            changes[key] = blob if mode.startswith(_REGULAR_FILE) else None
    return [commit for commit in dated.values() if commit.changes]


class Blobs:
    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests, self._replies = requests, replies

    def read(self, key: str, blob: bytes) -> bytes:
        with suppress(BrokenPipeError):
            self._requests.write(blob + b"\n")
            self._requests.flush()
        header = self._replies.readline().split()
        if header[1:2] != [b"blob"]:
            raise FileError(f"The repository lacks this version of {key}. Fetch it whole.", "git_failed")
        size = int(header[2])
        try:
            check_size(key, size)
        except FileError:
            for done in range(0, size + 1, _SKIPPED_BYTES):
                self._replies.read(min(_SKIPPED_BYTES, size + 1 - done))
            raise
        data = self._replies.read(size + 1)
        if len(data) <= size:
            raise FileError(f"Git stopped in the middle of {key}. Try again.", "git_failed")
        return data[:size]


@contextmanager
def blobs(place: Place) -> Iterator[Blobs]:
    with subprocess.Popen(
        _command(place, "cat-file", "--batch"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=git_environment(),
    ) as process:
        assert process.stdin is not None and process.stdout is not None
        yield Blobs(process.stdin, process.stdout)
