"""Answering questions, in words or as typed plans."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, cast
from weakref import WeakKeyDictionary

from hitherto.api.conversations import Conversations
from hitherto.model.instant import When
from hitherto.plans import Plan
from hitherto.questions.asked import Asked
from hitherto.questions.stored import PlanAnswer, StoredReads

if TYPE_CHECKING:
    from hitherto.api.facts import Facts
    from hitherto.formats.source import File
    from hitherto.questions.asking import Asker
    from hitherto.store.receipt import Receipt

_PASSAGES = 8
# Keyed by a scope's log, which all its views share, so that an index goes when its scope is let go.
_ASKERS: WeakKeyDictionary[object, Asker] = WeakKeyDictionary()


class Questions(Conversations):
    def ask(
        self, question: str, *, now: When | None = None, as_known: When | None = None, consult: bool = True
    ) -> Asked:
        """Answer a question in plain English from the facts, with the plan that it was read as.

        Time words and the present tense are read against `now`. If the extractor is a language model, it is
        consulted on a question that was not understood, unless `consult` is false.
        """
        asker, store, endpoint = self._asker(), self._store, self._conversations.settings.endpoint
        reply, reads = asker.ask(store, question, now, as_known)
        if reply.status != "not_understood" or not (consult and endpoint):
            return reply
        from hitherto.providers.chat import ChatModel
        from hitherto.questions.fallback import with_model

        recall = partial(self.recall, question, _PASSAGES, now=reads.now, as_known=reads.as_known)
        return with_model(ChatModel(endpoint), reply, asker, store, reads, recall)

    def answer(self, plan: Plan, *, as_known: When | None = None) -> PlanAnswer:
        """Answer a plan from `hitherto.plans`, as the store knew things at `as_known`."""
        return StoredReads(self._store, as_known).answer(plan)

    def import_labels(self, file: File, *, encoding: str | None = None) -> Receipt:
        """Load the labels of a graph of ids, as one write. Each line has an id, its label and any aliases."""
        from hitherto.formats.labels import label_rows

        # Through `add`, so that the file is read here even where the store is remote.
        return cast("Facts", self).add(label_rows(file, encoding=encoding))

    def _asker(self) -> Asker:
        from hitherto.questions.asking import Asker

        if (asker := _ASKERS.get(self._store.log)) is None:
            settings = self._conversations.settings
            asker = Asker(settings.words_for, self._conversations.embedder)
            asker = _ASKERS.setdefault(self._store.log, asker)
        return asker
