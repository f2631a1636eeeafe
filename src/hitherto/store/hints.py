"""Says why a read found nothing, when the cause is a name that the store does not have."""

from difflib import SequenceMatcher

from hitherto.errors import shown
from hitherto.model.document import is_bookkeeping
from hitherto.model.entry import ENTITY, FLAGS, NAMES, RELATION, VALUE
from hitherto.model.keys import fold
from hitherto.store.handle import LATEST, Store
from hitherto.store.labels import LABELS_AND_ALIASES
from hitherto.text.tokenizer import tokens

_CANDIDATES = 1000
_WORDS = 4
_LEAST_LIKENESS = 0.6


def unknown_names(store: Store, entity: str | None, relation: str | None) -> list[str]:
    hints = []
    known_entity = None if entity is None else fold(entity, "entity")
    if known_entity is not None and not store.log.has_entity(known_entity):
        hints.append(f"There is no entity {shown(known_entity)}.{_entity_advice(store, known_entity)}")
        known_entity = None
    if relation is not None and (relation := fold(relation, "relation")) not in (
        relations := store.log.relations()
    ):
        relations = [name for name in relations if not is_bookkeeping(name)]
        own = store.log.relations(known_entity) if known_entity else []
        advice = _did_you_mean(_closest(relation, own) or _closest(relation, relations))
        if own and not advice:
            advice = (
                f" {shown(known_entity)} has {', '.join(map(shown, own[:12]))}{', …' if own[12:] else '.'}"
            )
        hints.append(f"There is no relation {shown(relation)}.{advice}")
    return hints


def _entity_advice(store: Store, name: str) -> str:
    words = tokens(name)
    entries = store.log.with_words(words[:_WORDS], LATEST, _CANDIDATES) if words else []
    close = _closest(name, _entities_like(store, name))
    labelled = {entry[ENTITY]: entry[VALUE] for entry in entries if entry[RELATION] in LABELS_AND_ALIASES}
    whole = {entity: label for entity, label in labelled.items() if tokens(label) == words}
    if meant := whole or ({} if close else labelled):
        ids = [f"{shown(entity, 200)} ({shown(meant[entity])})" for entity in sorted(meant)[:3]]
        return f" Did you mean {' or '.join(ids)}?"
    plain = [entry for entry in entries if entry[VALUE] == name and not entry[FLAGS] & NAMES]
    if not plain or is_bookkeeping(plain[0][RELATION]):
        return _did_you_mean(close)
    return (
        f"{_did_you_mean(close)} It is a plain value of {shown(plain[0][RELATION])}; "
        "filed with names (--names, or @ in a template), it would be an entity."
    )


def _entities_like(store: Store, entity: str) -> list[str]:
    """Entities that share the name's words or, since a typo may be anywhere, their first letters."""
    words = tokens(entity)[:_WORDS]
    searches = [words, *([word[:length] for word in words] for length in (3, 1))]
    searches += ([word[:length]] for word in words for length in (None, 3, 2))
    distinct = dict.fromkeys(map(tuple, filter(None, searches)))
    return list(
        {found: None for search in distinct for found in store.log.entities_like(search, _CANDIDATES)}
    )


def _closest(wanted: str, names: list[str]) -> list[str]:
    words = tokens(wanted)
    matcher = SequenceMatcher(b="".join(words)[:200], autojunk=False)
    likeness = {}
    for name in names:
        name_words = tokens(name)
        matcher.set_seq1("".join(name_words))
        # A surname alone is a likely way to ask, however long the rest of the name is.
        if words and set(words) <= set(name_words):
            likeness[name] = 1 + matcher.ratio()
        elif matcher.quick_ratio() >= _LEAST_LIKENESS and (ratio := matcher.ratio()) >= _LEAST_LIKENESS:
            likeness[name] = ratio
    best = sorted(likeness, key=lambda name: (-likeness[name], name))[:3]
    return [name for name in best if likeness[name] > likeness[best[0]] - 0.1]


def _did_you_mean(names: list[str]) -> str:
    return f" Did you mean {' or '.join(shown(name, 200) for name in names)}?" if names else ""
