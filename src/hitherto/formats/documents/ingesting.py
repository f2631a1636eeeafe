"""Brings the documents of a store into line with a file, a folder or their history. A version is a write."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from hitherto import limits
from hitherto.errors import FileError, InvalidInput
from hitherto.formats.documents import history
from hitherto.formats.documents.folders import SUFFIXES, Place, Text, read_bytes, read_file
from hitherto.formats.encoding import Decoder
from hitherto.formats.source import printable_path
from hitherto.memory.documents.revision import Start
from hitherto.memory.documents.writing import Revised, read_document, read_key, read_start, revise
from hitherto.model.document import DOCUMENT
from hitherto.model.instant import Instant
from hitherto.store.documents import Version, all_versions, version_at
from hitherto.store.handle import LATEST, Store

Progress = Callable[[int, int], None]

_EMBEDDED_TOGETHER = 64


@dataclass(frozen=True)
class Refusal:
    """Its message names the file, and the line or the commit."""

    code: str
    message: str


@dataclass
class Ingested:
    """The first four count versions of documents. `refused` counts files and facts."""

    new: int = 0
    changed: int = 0
    removed: int = 0
    unchanged: int = 0
    refused: int = 0
    passages_added: int = field(default=0, repr=False)
    passages_ended: int = field(default=0, repr=False)
    facts_added: int = field(default=0, repr=False)
    facts_ended: int = field(default=0, repr=False)
    # Those that changed a document. None where no history was read.
    commits: int | None = field(default=None, repr=False)
    reasons: list[Refusal] = field(default_factory=list, repr=False)
    notes: list[str] = field(default_factory=list, repr=False)
    known: Instant | None = field(default=None, repr=False)

    def add(self, revised: Revised, where: str) -> None:
        setattr(self, revised.outcome, getattr(self, revised.outcome) + 1)
        self.passages_added += revised.added
        self.passages_ended += revised.ended
        self.facts_added += revised.facts_added
        self.facts_ended += revised.facts_ended
        for reason in revised.reasons:
            self.refuse(reason.code, f"{where}{reason.origin}: {reason.message}")

    def refuse(self, code: str, message: str) -> None:
        self.refused += 1
        if len(self.reasons) < limits.IMPORT_REASONS:
            self.reasons.append(Refusal(code, message))

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"reasons": list(map(vars, self.reasons)), "known": str(self.known)}


class Ingest:
    """`embed` is told how many passages were stored, and gives notes on any that it could not embed."""

    def __init__(
        self, store: Store, place: Place, encoding: str | None, embed: Callable[[int], tuple[str, ...]]
    ) -> None:
        # Refused once, and not for each file.
        Decoder("", encoding)
        self._store, self._place, self._encoding, self._embed = store, place, encoding, embed
        self._done = Ingested()
        self._guessed: dict[str, str] = {}
        self._embedding_notes: tuple[str, ...] = ()
        self._unembedded = 0

    def files(self, at: object, on_progress: Progress) -> Ingested:
        start, files = read_start(self._store, at), self._place.files()
        held = self._held(start)
        self._check_any(bool(files or held))
        for done, (key, file) in enumerate(files.items()):
            on_progress(done, len(files))
            self._put(key, partial(read_file, key, file, self._encoding), start)
        self._end_the_rest(held, set(files), start)
        self._note_other_folders(held)
        return self._finish()

    def history(self, on_progress: Progress) -> Ingested:
        commits, held = history.commits(self._place), self._held(None)
        self._check_any(bool(commits))
        present: dict[str, Callable[[], Text]] = {}
        refused: dict[str, bool] = {}
        with history.blobs(self._place) as blobs:

            def read(key: str, blob: bytes) -> Text:
                return read_bytes(key, blobs.read(key, blob), self._encoding)

            for done, commit in enumerate(commits):
                on_progress(done, len(commits))
                # One that is dated in the future has still been made by now.
                start = Start(commit.at, commit.offset) if commit.at.micros <= self._store.clock() else None
                for key, blob in commit.changes.items():
                    present.pop(key, None)
                    if blob is not None:
                        present[key] = partial(read, key, blob)
                    where = f"commit {commit.id[:12]}, "
                    refused[key] = start is not None and not self._put(key, present.get(key), start, where)
            # After a reset or a change of branch, the store has later versions than this history.
            for key, reader in present.items():
                if not refused[key]:
                    self._put(key, reader, None, counts_repeats=False)
        self._end_the_rest(self._held(None), set(present), None)
        self._note_other_folders(held)
        self._done.commits = len(commits)
        if history.is_shallow(self._place):
            self._done.notes.append(
                "This clone is shallow, so earlier versions are missing. "
                "Run `git fetch --unshallow` and ingest it again to add them."
            )
        return self._finish()

    def _held(self, start: Start | None) -> dict[str, Version]:
        """The documents that hold at `start` under the keys of this place."""
        as_of = start.at.micros if start else LATEST
        every = all_versions(self._store.log, DOCUMENT, LATEST)
        found = {key: version_at(versions, as_of) for key, versions in every.items() if self._place.has(key)}
        return {key: version for key, version in found.items() if version and version.digest}

    def _check_any(self, found: bool) -> None:
        if not found:
            raise FileError(
                f"{printable_path(self._place.path)} has no document. Those are the files that end in "
                f"{', '.join(SUFFIXES)}; with --git they must be committed.",
                "no_documents",
            )

    def _put(
        self,
        key: str,
        read: Callable[[], Text] | None,
        start: Start | None,
        where: str = "",
        *,
        counts_repeats: bool = True,
    ) -> bool:
        """False if the file is refused. Its document then stays as it was."""
        try:
            text = read() if read else None
            revised = revise(
                self._store, read_key(key), text and read_document(text.text), start, self._place.folder
            )
        except (FileError, InvalidInput) as error:
            named = "" if isinstance(error, FileError) else f"{key}: "
            self._done.refuse(error.code, f"{where}{named}{error.message}")
            return False
        if text and text.guessed:
            self._guessed[key] = text.guessed
        if counts_repeats or revised.outcome != "unchanged":
            self._done.add(revised, where)
        self._unembedded += revised.added
        # A model that has failed once is not waited for again at every file.
        if self._unembedded >= _EMBEDDED_TOGETHER and not self._embedding_notes:
            self._embedding_notes, self._unembedded = self._embed(self._unembedded), 0
        return True

    def _end_the_rest(self, held: dict[str, Version], present: set[str], start: Start | None) -> None:
        """Only a document that came from a folder of this name can have been deleted from it."""
        for key, version in held.items():
            if key not in present and version.folder == self._place.folder:
                self._put(key, None, start)

    def _note_other_folders(self, held: dict[str, Version]) -> None:
        if others := sorted({version.folder for version in held.values()} - {self._place.folder, ""}):
            self._done.notes.append(
                f"The scope has documents under these paths from {', '.join(others)}. Those with the same "
                "path were superseded, and the rest were left. Give each project its own --scope."
            )

    def _finish(self) -> Ingested:
        done = self._done
        for encoding in sorted(set(self._guessed.values())):
            keys = [key for key, guessed in self._guessed.items() if guessed == encoding]
            more = f" and {len(keys) - 1:,} more" * (len(keys) > 1)
            done.notes.append(f"Read {keys[0]}{more} as {encoding}. If that is wrong, give --encoding.")
        done.notes += self._embed(self._unembedded)
        done.known = self._store.pin(None)
        return done
