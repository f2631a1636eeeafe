"""Documents and notes: texts that change."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from hitherto.api.core import Core
from hitherto.errors import InvalidInput, shown
from hitherto.formats.documents.folders import Place
from hitherto.formats.documents.ingesting import Ingest, Ingested
from hitherto.memory.documents import notes, reading, writing
from hitherto.memory.documents.notes import Draft, Noted, Notes
from hitherto.memory.documents.reading import Document, Editions, Point, point_of
from hitherto.memory.documents.similar import similar
from hitherto.memory.documents.writing import Revised, read_document, read_key, read_start
from hitherto.model.instant import Instant, When
from hitherto.model.keys import fold


class Documents(Core):
    def put_document(self, key: str, text: str, *, at: When | None = None) -> Revised:
        """Store a version of a Markdown or plain text, which holds from `at` until its next version.

        Passages that it no longer has end, with their facts, and only new ones are embedded.
        """
        store = self._store
        key, text, start = read_key(key), read_document(text), read_start(store, at)
        self._conversations.check_embedder(store)
        revised = writing.revise(store, key, text, start)
        return replace(revised, notes=self._conversations.embed_new(store, revised.added))

    def ingest(
        self,
        path: str | os.PathLike[str],
        *,
        git: bool = False,
        at: When | None = None,
        encoding: str | None = None,
        on_progress: Callable[[int, int], None] | None = None,
    ) -> Ingested:
        """Put a file, or each Markdown and text file of a folder, and remove those that have been deleted.

        With `git`, the versions and their dates are those of the repository's commits. `on_progress` gets
        the files or commits done, and their number.
        """
        if not isinstance(path, str | os.PathLike) or not os.fspath(path):
            raise InvalidInput(f"Give the path of a file or folder, not {shown(path)}.", "bad_type")
        if git and at is not None:
            raise InvalidInput("With git, the commits give the dates. Leave out at.", "bad_option")
        store, report = self._store, on_progress or (lambda done, total: None)
        self._conversations.check_embedder(store)
        ingest = Ingest(store, Place.of(path), encoding, partial(self._conversations.embed_new, store))
        return ingest.history(report) if git else ingest.files(at, report)

    def remove_document(self, key: str, *, at: When | None = None) -> Revised:
        """End all of a document's passages and facts. Reads of an earlier time still see them."""
        return writing.remove(self._store, read_key(key), read_start(self._store, at))

    def document(self, key: str, *, as_of: When | None = None, as_known: When | None = None) -> Document:
        """A document's text and passages as they stood at `as_of`."""
        return reading.document(self._store, read_key(key), point_of(self._store, as_of, as_known))

    def documents(
        self,
        prefix: str = "",
        *,
        as_of: When | None = None,
        as_known: When | None = None,
        history: bool = False,
    ) -> Editions:
        """The documents whose keys start with `prefix`. With `history`, their earlier versions too."""
        point = point_of(self._store, as_of, as_known)
        return reading.listed(self._store, fold(prefix, "prefix"), point, history=history)

    def note(
        self,
        subject: str,
        topic: str,
        text: str,
        *,
        reason: str | None = None,
        replaces: str | Iterable[str] | None = None,
        author: str | None = None,
        at: When | None = None,
    ) -> Noted:
        """Keep a decision or convention. It supersedes the subject's note on the same topic.

        `replaces` names other topics, or notes by their ids, that it supersedes too. Where a server knows
        who is calling, that name is the author.
        """
        store = self._store
        draft = Draft.read(subject, topic, text, reason, store.by or author)
        several = isinstance(replaces, Iterable) and not isinstance(replaces, str)
        others: list[object] = [] if replaces is None else [*replaces] if several else [replaces]
        start = read_start(store, at)
        self._conversations.check_embedder(store)
        noted = notes.file(store, draft, others, start)
        remarks = self._conversations.embed_new(store, 1)
        assert noted.note is not None
        then = Point(start.at if start else Instant(max(store.clock(), noted.known.micros)), noted.known)
        beside = notes.listed(store, subject, None, then, history=False)
        return replace(noted, similar=similar(store, noted.note, beside), notes=remarks)

    def remove_note(self, subject: str, topic: str, *, at: When | None = None) -> Noted:
        """End a note that nothing replaces. Reads of an earlier time still see it."""
        return notes.remove(self._store, subject, topic, read_start(self._store, at))

    def notes(
        self,
        subject: str | None = None,
        topic: str | None = None,
        *,
        as_of: When | None = None,
        as_known: When | None = None,
        history: bool = False,
    ) -> Notes:
        """The notes that hold at `as_of`, by subject and topic. With `history`, superseded ones too."""
        point = point_of(self._store, as_of, as_known)
        return notes.listed(self._store, subject, topic, point, history=history)
