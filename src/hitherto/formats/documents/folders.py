"""Which files under a path are documents, what their keys are, and their text."""

import io
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from hitherto import limits
from hitherto.errors import FileError
from hitherto.formats.source import open_source, printable_path
from hitherto.model.keys import fold

SUFFIXES = (".md", ".markdown", ".mdx", ".txt", ".text", ".rst")
_OTHERS_FILES = ("node_modules", "site-packages")
_LFS_POINTER = "version https://git-lfs."


class Text(NamedTuple):
    text: str
    # The code page that it was read in, if that had to be guessed.
    guessed: str | None


@dataclass(frozen=True)
class Place:
    """A file or folder to ingest. Keys are paths from `root`, so they don't depend on how it was spelled."""

    path: Path
    root: Path
    in_repository: bool

    @staticmethod
    def of(given: str | os.PathLike[str]) -> "Place":
        path = Path(given)
        try:
            # A link to a file keeps its own name.
            path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
            repository = next(filter(_is_repository, (path, *path.parents)), None)
            here = Path.cwd()
        except (OSError, ValueError, RuntimeError) as why:
            raise FileError(f"Can't read {printable_path(given)}: {why}.", "unreadable_file") from None
        return Place(
            path, repository or (here if here in path.parents else path.parent), repository is not None
        )

    @property
    def relative(self) -> str:
        """Its path from the root, which is "." for the root itself."""
        return self.path.relative_to(self.root).as_posix()

    @property
    def folder(self) -> str:
        """What tells its documents from those of another project that have the same paths."""
        return key_for(self.root.name) or "/"

    def has(self, key: str) -> bool:
        """Whether a file with this key is one that would be taken from here."""
        own = key_for(self.relative)
        if key == own:
            return True
        inside = key if own == "." else key.removeprefix(f"{own}/") if key.startswith(f"{own}/") else ""
        parts = PurePosixPath(inside).parts
        return inside.lower().endswith(SUFFIXES) and not any(map(_is_passed_over, parts))

    def files(self) -> dict[str, Path]:
        """By key. A folder that can't be listed is an error, as its files would seem to be deleted."""
        if not self.path.exists():
            raise FileError(
                f"There is no file or folder {printable_path(self.path)}. Check the path.", "no_file"
            )
        if not self.path.is_dir():
            return {key_for(self.relative): self.path}
        found = {key_for(file.relative_to(self.root).as_posix()): file for file in self._walk()}
        found = {key: file for key, file in sorted(found.items()) if self.has(key)}
        if not self.in_repository:
            return found
        kept = set(self._without_ignored(self.root, list(found.values())))
        return {key: file for key, file in found.items() if file in kept}

    def _walk(self) -> Iterator[Path]:
        for folder, folders, names in os.walk(self.path, onerror=_cannot_list):
            folders[:] = [name for name in folders if not _is_passed_over(name)]
            files = (Path(folder, name) for name in names if name.lower().endswith(SUFFIXES))
            # A link may lead out of the folder, to something that nobody meant to store.
            yield from (file for file in files if not file.is_symlink() and file.is_file())

    def _without_ignored(self, repository: Path, files: list[Path]) -> list[Path]:
        """Git fails when it is asked about a submodule's files, so each repository is asked about its own."""
        by_owner: dict[Path, list[Path]] = {}
        for file in files:
            between = [folder for folder in reversed(file.parents) if repository in folder.parents]
            by_owner.setdefault(next(filter(_is_repository, between), file), []).append(file)
        ignored = _ignored(repository, [self.path, *by_owner] if self.root == repository else [*by_owner])
        # A folder that is itself ignored was named on purpose.
        if self.path in ignored:
            return files
        return [
            file
            for owner, own in by_owner.items()
            if owner not in ignored
            for file in (own if own == [owner] else self._without_ignored(owner, own))
        ]


def _is_repository(folder: Path) -> bool:
    return (folder / ".git").exists()


def _ignored(repository: Path, paths: list[Path]) -> set[Path]:
    try:
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", "-C", repository, "check-ignore", "--stdin", "-z"],
            input=b"\0".join(map(os.fsencode, paths)),
            capture_output=True,
            check=False,
            env=git_environment(),
        )
    except FileNotFoundError:
        return set()
    # Ignored files are where secrets are kept, so they are not taken on a guess.
    if done.returncode > 1:
        said = " ".join(done.stderr.decode(errors="replace").split())
        raise FileError(
            f"Git can't tell which files of {printable_path(repository)} it ignores ({said}). "
            "Mend that, or name the files one by one.",
            "git_failed",
        )
    return {Path(os.fsdecode(name)) for name in done.stdout.split(b"\0") if name}


def git_environment() -> dict[str, str]:
    """In a hook, Git's own variables would make it read another repository than the one that is named."""
    located = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
    return {name: value for name, value in os.environ.items() if name not in located}


def key_for(relative: str) -> str:
    return fold(printable_path(relative), "key")


def _is_passed_over(name: str) -> bool:
    return name.startswith(".") or name in _OTHERS_FILES


def _cannot_list(why: OSError) -> None:
    raise FileError(f"Can't list {printable_path(why.filename)}: {why.strerror}.", "unreadable_file")


class _Named(io.BytesIO):
    name = ""


def read_file(key: str, file: Path, encoding: str | None) -> Text:
    try:
        check_size(key, file.stat().st_size)
    except OSError as why:
        raise FileError(f"Can't read {key}: {why.strerror}.", "unreadable_file") from None
    return _read(key, file, encoding)


def read_bytes(key: str, data: bytes, encoding: str | None) -> Text:
    stream = _Named(data)
    stream.name = key
    return _read(key, stream, encoding)


def check_size(key: str, size: int) -> None:
    """No encoding takes more than four bytes for a character."""
    if size > 4 * limits.DOCUMENT_CHARACTERS:
        raise _too_long(key)


def _read(key: str, file: Path | _Named, encoding: str | None) -> Text:
    chunks, length = [], 0
    try:
        with open_source(file, encoding=encoding) as source:
            for chunk in source.chunks():
                chunks.append(chunk)
                if (length := length + len(chunk)) > limits.DOCUMENT_CHARACTERS:
                    raise _too_long(key)
    except FileError as error:
        # Its advice is about tables.
        if error.code == "not_text":
            raise _not_text(key) from None
        raise
    text = "".join(chunks)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FileError(
            f"{key}, line {line}: there is a NUL character, which no text has. Remove it, or name the file's "
            "encoding with --encoding.",
            "not_text",
        )
    if text.startswith(_LFS_POINTER):
        raise FileError(f"{key} only points to a file in Git LFS. Ingest its checked-out copy.", "not_text")
    return Text(text, source.guessed_encoding)


def _not_text(key: str) -> FileError:
    return FileError(f"{key} is not Markdown or plain text. Save it as one of those.", "not_text")


def _too_long(key: str) -> FileError:
    return FileError(f"{key} has over {limits.DOCUMENT_CHARACTERS:,} characters. Split it.", "too_long")
