"""A class with the calls and replies of mem0's `Memory`.

A memory is a current fact, or a message that was kept as it is. Its id ends with its scope, since mem0's
calls on one memory name no user.
"""

import os
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any, Self

from hitherto import api
from hitherto.errors import InvalidInput, NotFound, shown
from hitherto.model.entry import is_id
from hitherto.model.fact import Fact
from hitherto.model.instant import Instant
from hitherto.model.turn import Turn

_OWNERS = ("user_id", "agent_id", "run_id")
_VERBATIM = "mem0:verbatim"
# Turns that facts stand for are left out of a search, so more are asked for than are wanted.
_HITS_FOR_EACH = 4

Results = dict[str, list[dict[str, Any]]]


class NoSuchMemory(NotFound, ValueError):
    """A ValueError, as mem0 raises."""


class Memory:
    """Give it a hitherto `Memory`, or the place of a store. The default is HITHERTO_DB, else hitherto.db."""

    def __init__(self, db: api.Memory | str | os.PathLike[str] | None = None) -> None:
        place = db or os.environ.get("HITHERTO_DB", "hitherto.db")
        self._owns = isinstance(place, str | os.PathLike)
        self.db = api.open(place) if isinstance(place, str | os.PathLike) else place

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        """Only `db` is read: there is no vector store or model to choose."""
        return cls(config.get("db"))

    def add(
        self,
        messages: str | Mapping[str, Any] | Iterable[Mapping[str, Any]],
        *,
        user_id: str | None = None,
        agent_id: str | None = None,
        run_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        timestamp: Any = None,
        infer: bool = True,
    ) -> Results:
        scope, labels = _place({"user_id": user_id, "agent_id": agent_id, "run_id": run_id})
        db, labels = self.db.scope(scope), {**(metadata or {}), **labels}
        if isinstance(timestamp, int | float):
            timestamp = datetime.fromtimestamp(timestamp, UTC)
        if not infer:
            given = [messages] if isinstance(messages, str | Mapping) else messages
            messages = [{**_as_message(each), "claims": []} for each in given]
            labels[_VERBATIM] = True
        before = {fact.id: fact for fact in db.facts()}
        receipt = db.remember(messages, session=run_id or "default", at=timestamp, metadata=labels)
        for reason in receipt.reasons:
            raise InvalidInput(f"Message {reason.index} was not stored. {reason.message}", reason.code)
        if infer:
            return {"results": _changes(before, {fact.id: fact for fact in db.facts()}, scope)}
        new = (turn for turn in db.turns(run_id or "default") if turn.id in receipt.ids and _is_kept(turn))
        return {"results": [_event(turn.id, turn.text, "ADD", scope) for turn in new]}

    def search(
        self,
        query: str,
        *,
        top_k: int = 20,
        filters: Mapping[str, Any] | None = None,
        threshold: float | None = None,
        rerank: bool = False,
        limit: int | None = None,
        **owners: str | None,
    ) -> Results:
        """`threshold` and `rerank` change nothing: scores only order the results."""
        scope, labels = _place(owners, filters)
        db, wanted = self.db.scope(scope), limit or top_k
        found = db.recall(query, _HITS_FOR_EACH * wanted, metadata=_narrowing(labels))
        told = {each.turn for fact in db.facts(all=True) for each in fact.evidence}
        results = [
            _memory(hit.fact if hit.kind == "fact" else hit.turn, hit.turn, scope) | {"score": hit.score}
            for hit in found.hits
            if (
                hit.fact.status == "current"
                if hit.kind == "fact"
                else hit.turn.id not in told and (hit.role == "user" or _is_kept(hit.turn))
            )
        ]
        return {"results": results[:wanted]}

    def get_all(
        self,
        *,
        filters: Mapping[str, Any] | None = None,
        top_k: int | None = None,
        limit: int | None = None,
        **owners: str | None,
    ) -> Results:
        """All of them, unless `top_k` is given."""
        scope, labels = _place(owners, filters)
        wanted = (_narrowing(labels) or {}).items()
        memories = [
            _memory(each, turn, scope)
            for each, turn in self._every(scope)
            if not (isinstance(each, Turn) and not _is_kept(each))
            and all(turn and turn.metadata.get(name) == value for name, value in wanted)
        ]
        return {"results": memories[: limit or top_k]}

    def get(self, memory_id: str) -> dict[str, Any] | None:
        id_, _, scope = memory_id.partition(":")
        every = self._every(scope) if scope else []
        return next((_memory(each, turn, scope) for each, turn in every if each.id == id_), None)

    def history(self, memory_id: str) -> list[dict[str, Any]]:
        """The values that it replaced, and those that replaced it, the earliest first."""
        id_, _, scope = memory_id.partition(":")
        try:
            line = self._line_of(self.db.scope(scope), id_) if scope and is_id(id_) else []
        except NotFound:
            kept = self.get(memory_id)
            return [_change(memory_id, None, kept["memory"], kept["created_at"])] if kept else []
        changes = [
            _change(f"{new.id}:{scope}", old.text if old else None, new.text, _iso(new.evidence[0].said))
            for old, new in zip([None, *line], line, strict=False)
        ]
        if line and line[-1].superseded and line[-1].until:
            changes.append(_change(f"{line[-1].id}:{scope}", line[-1].text, None, _iso(line[-1].until)))
        return changes

    def delete(self, memory_id: str) -> dict[str, str]:
        """A fact ends now, and stays in the history. A message is erased."""
        id_, _, scope = memory_id.partition(":")
        found = next((each for each, _ in (self._every(scope) if scope else []) if each.id == id_), None)
        if found is None:
            raise NoSuchMemory(f"No memory has the id {shown(memory_id)}.", "no_such_fact")
        if isinstance(found, Turn):
            self.db.scope(scope).erase(turn=id_)
        else:
            self.db.scope(scope).end(found.entity, found.relation, found.value)
        return {"message": "Deleted."}

    def delete_all(
        self, user_id: str | None = None, agent_id: str | None = None, run_id: str | None = None
    ) -> dict[str, str]:
        """Erase all that a user, an agent or a run has, at all times."""
        scope, labels = _place({"user_id": user_id, "agent_id": agent_id, "run_id": run_id})
        db = self.db.scope(scope)
        if not (wanted := _narrowing(labels)):
            db.erase(scope=scope)
        elif turns := [turn.id for turn in db.turns() if wanted.items() <= turn.metadata.items()]:
            db.erase(turn=turns)
        return {"message": "Deleted."}

    def close(self) -> None:
        if self._owns:
            self.db.close()

    def _every(self, scope: str) -> list[tuple[Fact | Turn, Turn | None]]:
        """Each current fact and each turn, with the turn that has its labels."""
        db = self.db.scope(scope)
        turns = {turn.id: turn for turn in db.turns()}
        facts = [(fact, turns.get(fact.evidence[-1].turn or "")) for fact in db.facts()]
        return [*facts, *((turn, turn) for turn in turns.values())]

    @staticmethod
    def _line_of(db: api.Memory, id_: str) -> list[Fact]:
        line, waiting = {}, [id_]
        while waiting:
            if (explained := db.explain(waiting.pop())).fact.id not in line:
                line[explained.fact.id] = explained.fact
                waiting += (fact.id for fact in (*explained.replaced, *explained.replaced_by))
        return sorted(line.values(), key=lambda fact: fact.at)


def _place(owners: Mapping[str, Any], filters: Mapping[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
    """The scope, and all that was named. The first owner that is given has the scope."""
    labels = {name: each for name, each in {**owners, **(filters or {})}.items() if each is not None}
    for name, each in labels.items():
        if (
            name in ("AND", "OR", "NOT")
            or isinstance(each, Mapping)
            or each == "*"
            or name in owners.keys() - _OWNERS
        ):
            raise InvalidInput(f"{shown(name)} is not supported. Filter by equal values only.", "bad_option")
    owner = next((name for name in _OWNERS if name in labels), None)
    if owner is None:
        raise InvalidInput("Give a user_id, an agent_id or a run_id.", "bad_option")
    return str(labels[owner]) if owner == "user_id" else f"{owner}:{labels[owner]}", labels


def _narrowing(labels: Mapping[str, Any]) -> dict[str, Any] | None:
    """All but the owner, whom the scope stands for."""
    owner = next(name for name in _OWNERS if name in labels)
    return {name: each for name, each in labels.items() if name != owner} or None


def _as_message(given: str | Mapping[str, Any]) -> Mapping[str, Any]:
    return {"role": "user", "content": given} if isinstance(given, str) else given


def _is_kept(turn: Turn) -> bool:
    return _VERBATIM in turn.metadata and turn.role != "system"


def _changes(before: dict[str, Fact], after: dict[str, Fact], scope: str) -> list[dict[str, Any]]:
    gone = [fact for id_, fact in before.items() if id_ not in after]
    events = []
    for new in (fact for id_, fact in after.items() if id_ not in before):
        old = next(
            (fact for fact in gone if (fact.entity, fact.relation) == (new.entity, new.relation)), None
        )
        events.append(_event(new.id, new.text, "UPDATE" if old else "ADD", scope))
        if old:
            gone.remove(old)
            events[-1]["previous_memory"] = old.text
    return events + [_event(fact.id, fact.text, "DELETE", scope) for fact in gone]


def _event(id_: str, text: str, event: str, scope: str) -> dict[str, Any]:
    return {"id": f"{id_}:{scope}", "memory": text, "event": event}


def _memory(kept: Fact | Turn, turn: Turn | None, scope: str) -> dict[str, Any]:
    labels = dict(turn.metadata) if turn else {}
    labels.pop(_VERBATIM, None)
    owners = {name: labels.pop(name) for name in _OWNERS if name in labels}
    said = [kept.at] if isinstance(kept, Turn) else [each.said for each in kept.evidence]
    times = {"created_at": _iso(said[0]), "updated_at": _iso(said[-1])}
    return {"id": f"{kept.id}:{scope}", "memory": kept.text, "metadata": labels or None, **times, **owners}


def _change(memory_id: str, old: str | None, new: str | None, at: str) -> dict[str, Any]:
    event = "DELETE" if new is None else "ADD" if old is None else "UPDATE"
    return {
        "id": f"{memory_id}:{event}", "memory_id": memory_id, "old_memory": old, "new_memory": new,
        "event": event, "created_at": at, "updated_at": at, "is_deleted": new is None,
    }  # fmt: skip


def _iso(instant: Instant) -> str:
    return instant.to_datetime().isoformat()
