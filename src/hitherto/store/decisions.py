"""Decision records and waiting jobs in an export, so that an imported store goes on like the first."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

from hitherto.backends.base import Transaction
from hitherto.backends.decisions import Job, Record
from hitherto.errors import InvalidInput
from hitherto.model.instant import UNKNOWN, Instant
from hitherto.store.handle import Store

KINDS = ("decision", "job")

_PAGE = 500


def _check(row: Mapping[str, Any]) -> str:
    content = {name: value for name, value in row.items() if name not in ("check", "scope", "origin")}
    return hashlib.blake2b(json.dumps(content, sort_keys=True).encode(), digest_size=8).hexdigest()


def dump_decisions(store: Store, as_known: Instant) -> Iterator[dict[str, Any]]:
    """A turn whose records have changed since `as_known` is given as a job instead, to be read again."""
    turns, reader = (
        store.backend.turns(store.tenant, store.scope),
        store.backend.decisions(store.tenant, store.scope),
    )
    after = 0
    while page := [each for each in turns.page(after, _PAGE) if each.turn.known <= as_known]:
        ids = {stored.number: stored.turn.id for stored in page}
        jobs = {job.turn: job for job in reader.jobs_for(list(ids))}
        rows = []
        for record in sorted(reader.of_turns(list(ids)), key=lambda each: (each.turn, each.id)):
            if record.known <= as_known.micros:
                rows.append(_plain(record) | {"turn": ids[record.turn]})
            else:
                jobs.setdefault(record.turn, Job(record.turn))
        stamps = {stored.number: str(stored.turn.known) for stored in page}
        rows += (
            {
                "kind": "job",
                "id": ids[job.turn],
                "known": stamps[job.turn],
                **job._asdict(),
                "turn": ids[job.turn],
            }
            for job in jobs.values()
        )
        yield from (row | {"check": _check(row)} for row in rows)
        after = page[-1].number


def _plain(record: Record) -> dict[str, Any]:
    # Keys are text, since many readers of JSON round large numbers.
    keys = [f"{key:x}" for key in sorted(record.keys)]
    spelled = {"keys": keys, "row": record.row and record.row.hex(), "known": str(Instant(record.known))}
    return {"kind": "decision", **record._asdict(), **spelled}


def load_decision(transaction: Transaction, scope: str, row: Mapping[str, Any], latest: int) -> bool:
    """Add an exported record or job, and say whether it is new. `latest` is the last stamp of the import."""
    if row.get("check") != _check(row):
        raise InvalidInput(f"The {row['kind']} was changed after the export. Remove its line.", "id_mismatch")
    turn = transaction.turns(scope).numbers([row["turn"]]).get(row["turn"])
    if turn is None:
        raise InvalidInput(
            f"The {row['kind']}'s turn is not stored. Keep an export's lines in order.", "bad_turn"
        )
    writer = transaction.decisions(scope)
    if row["kind"] == "job":
        return bool(writer.enqueue([Job(turn, row["claims"], row["attempts"], row["error"])], UNKNOWN))
    if writer.get([row["id"]]):
        return False
    keys, address = frozenset(int(key, 16) for key in row["keys"]), row["row"] and bytes.fromhex(row["row"])
    writer.put(
        Record(
            row["id"],
            turn,
            row["said"],
            min(Instant.parse(row["known"]).micros, latest),
            keys,
            address,
            row["body"],
        )
    )
    return True
