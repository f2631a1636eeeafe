"""What is tried, with a language model, when a question was not understood."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from hitherto.providers.chat import ChatModel
from hitherto.providers.failure import ModelError
from hitherto.questions import modelled
from hitherto.questions.asked import Asked
from hitherto.questions.asking import Asker, answered
from hitherto.questions.english.mentions import Cutter, Mention
from hitherto.questions.english.relations import Relations
from hitherto.questions.english.words import tidied, words_of
from hitherto.questions.stored import StoredReads
from hitherto.retrieval.results import Recall
from hitherto.store.handle import Store

_BEARERS = 5
_RELATIONS = 100
_PASSAGE_CHARACTERS = 2000


def with_model(
    model: ChatModel,
    unread: Asked,
    asker: Asker,
    store: Store,
    reads: StoredReads,
    recall: Callable[[], Recall],
) -> Asked:
    """A model that fails, or is refused, leaves the question not understood, with the reason."""
    notes = [unread.note]
    attempts: list[Callable[[], Asked | None]] = [
        lambda: _by_plan(model, unread, asker, store, reads),
        lambda: _by_passages(model, unread, recall()),
    ]
    for attempt in attempts:
        try:
            if reply := attempt():
                return reply
        except ModelError as failure:
            notes.append(failure.message)
            if failure.code != "bad_reply":
                break
    return replace(unread, note=" ".join(filter(None, notes)))


def _by_plan(model: ChatModel, unread: Asked, asker: Asker, store: Store, reads: StoredReads) -> Asked | None:
    # The index is let go while the model works, so that other questions need not wait for it.
    with asker.current(store) as relations:
        offer = _offer(tidied(unread.question), relations)
    plan = modelled.proposed_plan(model, unread.question, str(reads.now)[:10], offer) if offer else None
    if plan is None:
        return None
    with asker.current(store) as relations:
        warning = f"The language model {model.model} proposed this plan. Check that it is what you asked."
        return answered(unread.question, reads.answer(plan), relations.names, [warning])


def _offer(question: str, relations: Relations) -> dict[str, dict[str, Any]]:
    names = relations.names
    cuts = Cutter(question, words_of(question), names, relations.is_ordinary).cuts([], respell=True)
    mentions = [item for cut in cuts[:3] for item in cut.items if isinstance(item, Mention)]
    offer: dict[str, dict[str, Any]] = {}
    for entity in (each.entity for mention in mentions for each in mention.candidates[:_BEARERS]):
        offer[entity] = {"label": names.label(entity) or entity, "out": {}, "in": {}}
        for relation, direction in names.sides(entity)[:_RELATIONS]:
            offer[entity][direction][relation] = names.label(relation) or relation
    return offer


def _by_passages(model: ChatModel, unread: Asked, recalled: Recall) -> Asked | None:
    hits = recalled.hits
    passages = [
        {"text": hit.text[:_PASSAGE_CHARACTERS], "said": str(hit.turn.at)[:10] if hit.turn else ""}
        for hit in hits
    ]
    worded = modelled.worded_answer(model, unread.question, passages) if passages else None
    if worded is None:
        return None
    answer, citations = worded
    quotes = [
        f"“{quote}” ({', '.join(filter(None, [hits[at].session or 'a fact', passages[at]['said']]))})"
        for at, quote in citations
    ]
    warning = (
        f"The language model {model.model} worded this. Its quotations were checked; its reasoning was not."
    )
    return Asked(
        question=unread.question, status="answered", values=[answer], quotes=quotes, warnings=[warning],
        as_known=unread.as_known,
    )  # fmt: skip
