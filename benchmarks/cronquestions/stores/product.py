"""hitherto, through its public API only."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import hitherto
from benchmarks.cronquestions.calls import Call
from benchmarks.cronquestions.driving import midyear


def write_importable(facts: Path, table: Path) -> Path:
    """The fact file with a header, and a column that marks future starts, which are otherwise refused."""
    this_year = datetime.now(UTC).year
    with facts.open(encoding="utf-8") as lines, table.open("w", encoding="utf-8") as file:
        file.write("subject\trelation\tobject\tstart\tthrough\tplanned\n")
        for line in lines:
            if not line.isspace():
                start = line.split("\t")[3]
                file.write(line.rstrip("\n") + ("\ttrue\n" if start and int(start) > this_year else "\t\n"))
    return table


def load(table: Path, database: Path, clock: str) -> dict[str, Any]:
    with hitherto.open(database) as db:
        return counts(db.import_file(table, date_numbers="years", clock=clock))


def counts(receipt: Any) -> dict[str, Any]:
    return {"rows": receipt.recorded, "duplicate": receipt.duplicate, "refused": receipt.refused_by_code}


class Hitherto:
    def __init__(self, database: Path) -> None:
        self._db = hitherto.open(database)

    def close(self) -> None:
        self._db.close()

    def prepare(self, call: Call) -> Callable[[], Any]:
        if call.kind == "touch":
            return partial(self._db.touch, call.entity)
        if call.kind == "history":
            return partial(self._db.history, call.entity, call.relation, direction=call.direction)
        return partial(self._held, call.entity, call.relation, call.direction, midyear(call.year))

    def rows(self, _: Call, returned: Any) -> Sequence[Any]:
        return returned

    def _held(self, entity: str, relation: str, direction: str, as_of: hitherto.Instant) -> list[Any]:
        return self._db.resolve(entity, relation, as_of=as_of, direction=direction).held
