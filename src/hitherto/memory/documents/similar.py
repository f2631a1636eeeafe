"""The notes of a subject that may be on the same matter as a new one, under another topic's name."""

from collections.abc import Sequence

from hitherto.memory.documents.notes import Note
from hitherto.store.handle import Store
from hitherto.text.terms import STOP_WORDS, term
from hitherto.text.tokenizer import tokens

MOST_SIMILAR = 5
# Each measure is divided by the least that counts as similar.
_SHARED_TOPIC_WORDS, _SPELLING, _SHARED_TEXT_WORDS, _COSINE = 0.5, 0.8, 0.5, 0.6


def similar(store: Store, note: Note, among: Sequence[Note]) -> list[Note]:
    """By the words and spelling of their topics, the words of their texts, and their stored vectors."""
    others = [other for other in among if other.key != note.key]
    if not others:
        return []
    from rapidfuzz import fuzz

    cosines = _cosines(store, note, others)
    topic, text = _terms(note.topic), _terms(note.text)

    def closeness(other: Note) -> float:
        its_topic, its_text = _terms(other.topic), _terms(other.text)
        return max(
            len(topic & its_topic) / max(min(len(topic), len(its_topic)), 1) / _SHARED_TOPIC_WORDS,
            fuzz.ratio(note.topic.casefold(), other.topic.casefold()) / 100 / _SPELLING,
            len(text & its_text) / max(len(text | its_text), 1) / _SHARED_TEXT_WORDS,
            cosines.get(other.id, 0) / _COSINE,
        )

    scored = sorted(((closeness(other), other) for other in others), key=lambda each: -each[0])
    return [other for score, other in scored[:MOST_SIMILAR] if score >= 1]


def _terms(text: str) -> set[int]:
    return {term(word) for word in tokens(text.replace("_", " ")) if word not in STOP_WORDS}


def _cosines(store: Store, note: Note, others: Sequence[Note]) -> dict[str, float]:
    """Between the notes' first passages. No model is called, and a note that has no vector is left out."""
    import numpy as np

    reader = store.backend.turns(store.tenant, store.scope)
    model = next((model for model in reader.models() if model.active), None)
    if model is None:
        return {}
    vectors = {
        stored.turn.id: np.frombuffer(data, "<f2", len(model.probe) // 4).astype(np.float32)
        for stored in reader.with_ids([each.id for each in (note, *others)])
        for number, data in reader.vectors(model.id, stored.number - 1, 1)
        if number == stored.number and data
    }
    own = vectors.pop(note.id, None)
    return {} if own is None else {id_: float(vector @ own) for id_, vector in vectors.items()}
