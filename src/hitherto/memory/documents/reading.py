"""Documents as they stood at one moment, as known at another."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hitherto.errors import NotFound, shown
from hitherto.memory.documents.writing import joined
from hitherto.model.document import DOCUMENT
from hitherto.model.instant import Instant
from hitherto.model.turn import Turn
from hitherto.store import documents
from hitherto.store.documents import Life, Version
from hitherto.store.handle import Store, moment


class Point(NamedTuple):
    as_of: Instant
    as_known: Instant

    def to_json(self) -> dict[str, Any]:
        return {"as_of": str(self.as_of), "as_known": str(self.as_known)}


def point_of(store: Store, as_of: object, as_known: object) -> Point:
    known = store.pin(as_known)
    if as_of is not None:
        return Point(moment(as_of, "as_of"), known)
    return Point(Instant(max(store.clock(), store.log.latest_stamp())), known)


@dataclass(frozen=True)
class Passage:
    """`at` is since when the document has had these words."""

    heading: str
    text: str
    at: Instant

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"at": str(self.at)}


@dataclass(frozen=True)
class Edition:
    """A version of a document, which held from `at` until `until`."""

    key: str
    at: Instant
    until: Instant | None
    known: Instant = field(repr=False)
    by: str = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        times = {"at": str(self.at), "until": self.until and str(self.until), "known": str(self.known)}
        return {"key": self.key, **times, "by": self.by}


@dataclass(frozen=True)
class Document(Edition):
    text: str = field(repr=False)
    passages: list[Passage] = field(repr=False)
    as_of: Instant = field(repr=False)
    as_known: Instant = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        own = {"text": self.text, "passages": [passage.to_json() for passage in self.passages]}
        return super().to_json() | own | Point(self.as_of, self.as_known).to_json()


class Editions(list[Edition]):
    """Versions of documents, with the instants under which the read can be repeated."""

    def __init__(self, editions: list[Edition], point: Point) -> None:
        super().__init__(editions)
        self.as_of, self.as_known = point

    def to_json(self) -> dict[str, Any]:
        listed = [edition.to_json() for edition in self]
        return {"documents": listed, **Point(self.as_of, self.as_known).to_json()}


def terms(versions: list[Version]) -> Iterator[tuple[Version, Instant | None]]:
    """The versions that brought a new text, each with its end."""
    changes = [
        version
        for before, version in zip([None, *versions], versions, strict=False)
        if before is None or before.digest != version.digest
    ]
    for version, following in zip(changes, [*changes[1:], None], strict=False):
        if version.digest is not None:
            yield version, following.at if following else None


def editions(versions: list[Version]) -> Iterator[Edition]:
    return (Edition(each.key, each.at, until, each.known, each.by) for each, until in terms(versions))


def holds(edition: Edition, as_of: Instant) -> bool:
    return edition.at <= as_of and (edition.until is None or as_of < edition.until)


def _with_turns(store: Store, lives: list[Life]) -> list[tuple[Life, Turn]]:
    found = store.backend.turns(store.tenant, store.scope).with_ids([life.turn for life in lives])
    turns = {stored.turn.id: stored.turn for stored in found}
    return [(life, turns[life.turn]) for life in lives if life.turn in turns]


def document(store: Store, key: str, point: Point) -> Document:
    every = list(editions(documents.versions_of(store.log, key, point.as_known.micros)))
    edition = next((each for each in every if holds(each, point.as_of)), None)
    if edition is None:
        when = f" at {point.as_of}. Its first version is of {every[0].at}" if every else ""
        ended = f", and it was removed at {every[-1].until}" if every and every[-1].until else ""
        raise NotFound(
            f"There is no document {shown(key)}{when}{ended}. `documents` lists them.", "no_such_document"
        )
    lives = documents.lives_in(documents.life_rows(store.log, key, point.as_known.micros))
    passages = _with_turns(store, documents.standing_at(lives, point.as_of.micros))
    return Document(
        **vars(edition),
        text=joined(passages),
        passages=[Passage(life.heading, turn.text, life.at) for life, turn in passages],
        **point._asdict(),
    )


def listed(store: Store, prefix: str, point: Point, *, history: bool) -> Editions:
    every = documents.all_versions(store.log, DOCUMENT, point.as_known.micros)
    found = [
        edition
        for key, versions in every.items()
        if key.startswith(prefix)
        for edition in editions(versions)
        if holds(edition, point.as_of) or (history and edition.at <= point.as_of)
    ]
    return Editions(found, point)
