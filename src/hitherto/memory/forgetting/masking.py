"""What takes the place of a row, and of a turn's labels, that stay but hold the words of an erasure."""

import re
import secrets
from dataclasses import replace
from functools import cache, lru_cache

from hitherto import limits
from hitherto.memory import ledger
from hitherto.memory.documents.notes import names_of
from hitherto.model.document import NOTE_PREFIX, OWN, SOURCE_PREFIX, entity_of, is_bookkeeping, source_of
from hitherto.model.entry import (
    AT,
    ENTITY,
    EVIDENCE,
    FLAGS,
    LINE,
    NAMES,
    PROVENANCE,
    RELATION,
    VALUE,
    Entry,
    pack_provenance,
    unpack_provenance,
)
from hitherto.model.fact import cited
from hitherto.model.keys import cut
from hitherto.model.schema import RULE, is_declaration
from hitherto.model.turn import Turn
from hitherto.store import erasure
from hitherto.text.mentions import Mentions

# Sources and roles that name no one.
_OWN_SOURCES = frozenset({"api", "import", "user", "agent", RULE, ledger.SOURCE, erasure.SOURCE})
_OWN_ROLES = frozenset({"user", "assistant", "agent", "system", "tool"})
_PASSAGE_ID = re.compile(r"[0-9a-f]{32}")
_SUFFIX = re.compile(r"\.[a-zA-Z]{1,8}$")


class Masking:
    """Show it all notes first, then the turns, then the rows: each follows what was done to those before."""

    def __init__(self, mentions: Mentions) -> None:
        self._mentions, self._lowered = mentions, mentions.lowered()
        # The keys of the notes that have the words in their subject or topic.
        self._named_notes: set[str] = set()
        self._new_passage_ids: dict[str, str] = {}
        self.label = cache(self._new_label)
        self._provenance = lru_cache(1024)(self._new_provenance)

    def see_note(self, turn: Turn) -> None:
        if self._mentions.are_in(*names_of(turn)):
            self._named_notes.add(turn.session)

    def turn(self, turn: Turn) -> Turn:
        """All but its text."""
        struck, session = self._mentions.struck, self.label(turn.session)
        new = replace(turn, session=session, speaker=struck(turn.speaker), message_id=struck(turn.message_id))
        new = replace(new, by=struck_writer(turn.by, self._mentions))
        if not turn.role.startswith(OWN):
            role = turn.role if turn.role in _OWN_ROLES else self._lowered.struck(struck(turn.role))
            return replace(new, role=role, metadata=struck(turn.metadata))
        if session == turn.session:
            return new
        # A passage's id is made from its key, so a new document under the old key would take it for its own.
        self._new_passage_ids[turn.id] = secrets.token_hex(16)
        return replace(new, id=self._new_passage_ids[turn.id])

    def row(self, entry: Entry) -> Entry:
        """The same object if nothing changes."""
        entity, relation, value, evidence = entry[ENTITY], entry[RELATION], entry[VALUE], entry[EVIDENCE]
        provenance = self._provenance(entry[PROVENANCE])
        if is_bookkeeping(relation):
            if (source := unpack_provenance(provenance)[0]).startswith(SOURCE_PREFIX):
                entity = entity_of(source.removeprefix(SOURCE_PREFIX))
            value = _PASSAGE_ID.sub(lambda id_: self._new_passage_ids.get(id_[0], id_[0]), value)
            # A note's version names its passage.
            evidence = self._new_passage_ids.get(evidence or "", evidence)
        elif not (entry[FLAGS] & NAMES or is_declaration(entity, relation)):
            value = self._struck(value, limits.SCALAR_BYTES)
        if evidence and not cited(evidence):
            evidence = self._struck(evidence, limits.EVIDENCE_BYTES)
        if (value, provenance, evidence) == (entry[VALUE], entry[PROVENANCE], entry[EVIDENCE]):
            return entry
        return (entity, relation, value, *entry[AT:PROVENANCE], provenance, evidence, entry[LINE])

    def _new_label(self, name: str) -> str:
        """The name of a session or a document. A random ending keeps it apart from others so masked."""
        prefix = NOTE_PREFIX if name.startswith(NOTE_PREFIX) else ""
        new: str = self._mentions.struck(name.removeprefix(prefix))
        new = prefix + (self._lowered.struck(new) if name in self._named_notes else new)
        if new == name:
            return name
        # With its suffix, a document whose file is gone is still ended by `ingest`.
        stem = _SUFFIX.sub("", new)
        return f"{cut(stem, limits.NAME_BYTES // 2)}~{secrets.token_hex(4)}{new.removeprefix(stem)}"

    def _new_provenance(self, provenance: str) -> str:
        source, by, file = unpack_provenance(provenance)
        if source.startswith(SOURCE_PREFIX):
            source = source_of(self.label(source.removeprefix(SOURCE_PREFIX)))
        elif source not in _OWN_SOURCES:
            source = self._struck(source, limits.SOURCE_BYTES)
        return pack_provenance(
            source, struck_writer(by, self._mentions), self._struck(file, limits.ORIGIN_BYTES)
        )

    def _struck(self, text: str, limit: int) -> str:
        return cut(self._mentions.struck(text), limit) if self._mentions.spans(text) else text


def struck_writer(by: str, mentions: Mentions) -> str:
    """A turn, its statements and their rows must agree on it, or the rows would be filed again."""
    return cut(mentions.struck(by), limits.NAME_BYTES) if by and mentions.spans(by) else by
