"""One configuration of the pipeline, run on one folder.

The stages are scored on a store in which requests to forget wait, since an erased record can't be scored.
The exam and deletion are scored on a second store, which carries them out as a user's would.
"""

import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

from hitherto import api
from hitherto.errors import Error, FileError, shown
from hitherto.evaluation.folder import read_folder
from hitherto.evaluation.records import Record, records_of
from hitherto.memory.outcomes import Processed
from hitherto.memory.settings import ExtractorSpec, Settings, VocabularySpec
from hitherto.model.fact import Fact
from hitherto.model.turn import Turn
from hitherto.providers.models import EmbedderSpec

EXAM_TOKENS = 120


@dataclass(frozen=True)
class Served:
    """What the second store gives its user, and what is left in it."""

    context: str
    # For each session in which the key says that a procedure is called for, the facts that its turns recall.
    recalled: Mapping[str, list[Fact]]
    turns: list[Turn]
    records: list[Record]
    facts: list[Fact]
    file: bytes
    notes: list[str]


class Trial:
    """Runs the pipeline on a folder, in stores of its own. The options are those of `hitherto.open`."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        extractor: ExtractorSpec = None,
        vocabulary: VocabularySpec = None,
        stages: Mapping[str, Callable[..., Any]] | None = None,
        embedder: EmbedderSpec = None,
    ) -> None:
        self._folder = read_folder(folder)
        self._stages, self._embedder = stages, embedder
        settings = Settings(extractor, vocabulary)
        # Both stores get the same claims, and a model is paid for once.
        self._extractor: ExtractorSpec = cache(settings.extractor) if settings.extractor else False
        self.key, self.vocabulary, self.end = self._folder.key, settings.vocabulary, self._folder.end
        with self._open(":memory:", False, "ask") as db:
            self.processed = self._remember(db)
            self.turns, self.records = list(db.turns()), records_of(db)
        self._turns_in: defaultdict[str, list[Turn]] = defaultdict(list)
        self._records_in: defaultdict[str, list[Record]] = defaultdict(list)
        for turn in self.turns:
            self._turns_in[turn.session].append(turn)
        for record in self.records:
            self._records_in[record.turn.session].append(record)

    def turns_in(self, session: str, speaker: str = "") -> list[Turn]:
        turns = self._turns_in[session]
        return [turn for turn in turns if speaker.casefold() in ("", (turn.speaker or "").casefold())]

    def records_in(self, session: str) -> list[Record]:
        return self._records_in[session]

    def lacks(self, *sessions: str) -> str:
        """Why the sessions can't locate anything, or "" if they can."""
        missing = [session for session in sessions if not self._turns_in[session]]
        return f"the corpus has no session {missing[0]} before the exam" if missing else ""

    @cached_property
    def served(self) -> Served:
        with tempfile.TemporaryDirectory(prefix="hitherto-") as scratch:
            with self._open(str(Path(scratch, "trial.db")), self._embedder, "auto") as db:
                self._remember(db)
                context, notes = self._ask(db)
                recalled = {each.invoked: self._recalled(db, each.invoked) for each in self.key.procedures}
                turns, records, facts = list(db.turns()), records_of(db), db.facts(all=True)
            file = b"".join(path.read_bytes() for path in Path(scratch).iterdir())
        return Served(context, recalled, turns, records, facts, file, notes)

    def _open(self, location: str, embedder: EmbedderSpec, forget: Literal["auto", "ask"]) -> api.Memory:
        # The clock stands at the conversation's end, so the score is the same on any day.
        return api.open(
            location, clock=self.end.to_datetime, embedder=embedder, extractor=self._extractor,
            vocabulary=self.vocabulary, stages=self._stages, forget=forget,
        )  # fmt: skip

    def _remember(self, db: api.Memory) -> Processed:
        """A turn that is refused or unread would pass for one that says nothing, so it stops the run."""
        processed = Processed()
        for session, messages in groupby(self._folder.messages, lambda message: message.session):
            receipt = db.remember([message.fields for message in messages], session=session)
            for reason in receipt.reasons:
                raise FileError(f"Session {shown(session)} of the corpus: {reason.message}", reason.code)
            for failure in receipt.facts.failures:
                raise Error(f"Session {shown(session)} can't be scored. {failure.message}", failure.code)
            processed.add(receipt.facts)
        return processed

    def _ask(self, db: api.Memory) -> tuple[str, list[str]]:
        if self.key.question is None:
            return "", []
        found = db.recall(self.key.question.asks, now=self._folder.asked_at, as_of=self._folder.asked_at)
        return found.context(EXAM_TOKENS), list(found.notes)

    def _recalled(self, db: api.Memory, session: str) -> list[Fact]:
        asked = [turn for turn in self.turns_in(session) if turn.role == "user" and turn.text.strip()]
        found = [db.recall(turn.text, now=turn.at, as_of=turn.at) for turn in asked]
        hits = [hit.fact for each in found for hit in each.hits if hit.kind == "fact"]
        return [*hits, *(fact for each in found for fact in each.facts)]
