"""Answering questions, in words or as typed plans."""

from __future__ import annotations

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from hitherto.api.core import Core
from hitherto.model.instant import When
from hitherto.plans import Plan
from hitherto.questions.asked import Asked
from hitherto.questions.stored import PlanAnswer, StoredReads
from hitherto.store import writing

if TYPE_CHECKING:
    from hitherto.formats.source import File
    from hitherto.store.receipt import Receipt
    from hitherto.questions.asking import Asker

# Keyed by a scope's log, which all its views share, so that an index goes when its scope is let go.
_ASKERS: WeakKeyDictionary[object, Asker] = WeakKeyDictionary()


class Questions(Core):
    def ask(self, question: str, *, now: When | None = None, as_known: When | None = None) -> Asked:
        """Answer a question in plain English from the facts, with the plan that it was read as.

        Time words and the present tense are read against `now`. Check `status` and `warnings` of the reply.
        """
        return self._asker().ask(self._store, question, now, as_known)

    def answer(self, plan: Plan, *, as_known: When | None = None) -> PlanAnswer:
        """Answer a plan from `hitherto.plans`, as the store knew things at `as_known`."""
        return StoredReads(self._store, as_known).answer(plan)

    def import_labels(self, file: File, *, encoding: str | None = None) -> Receipt:
        """Load the labels of a graph of ids, as one write. Each line has an id, its label and any aliases."""
        from hitherto.formats.labels import label_rows

        return writing.write(self._store, label_rows(file, encoding=encoding))

    def _asker(self) -> Asker:
        from hitherto.questions.asking import Asker

        if (asker := _ASKERS.get(self._store.log)) is None:
            settings = self._conversations.settings
            vectors = self._conversations._vectors
            asker = Asker(settings.words_for, vectors and vectors._embedder)
            asker = _ASKERS.setdefault(self._store.log, asker)
        return asker
