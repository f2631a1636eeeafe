"""The whole graph at a moment, for other tools."""

from dataclasses import dataclass, field
from typing import Any

from hitherto.errors import missing_extra
from hitherto.graph import whole
from hitherto.graph.results import Result
from hitherto.graph.view import View
from hitherto.model.entry import ENTITY, RELATION
from hitherto.model.fact import SAME
from hitherto.model.instant import Instant
from hitherto.model.pooling import names_in
from hitherto.model.row import Row
from hitherto.model.schema import is_declaration

_TEXTS = ("entity", "relation", "value")
_TIMES = ("at", "until", "known")
_PROVENANCE = ("source", "evidence", "id")


@dataclass(frozen=True, kw_only=True)
class Snapshot(Result):
    """The rows that hold, as they were filed, and the other names of each pooled entity."""

    rows: list[Row] = field(repr=False)
    same: dict[str, list[str]] = field(repr=False)

    def main_names(self) -> dict[str, str]:
        return {name: main for main, others in self.same.items() for name in others}

    def to_pandas(self) -> Any:
        """One row for each fact, under main names. An unknown start and an open end are NaT."""
        import numpy

        with missing_extra("pandas", "A pandas frame"):
            import pandas

        def column(name: str, cells: list[Any]) -> Any:
            if name in _TIMES:
                return pandas.Series(numpy.array(cells, "datetime64[us]")).dt.tz_localize("UTC")
            return pandas.Series(cells, dtype={"names": bool, "confidence": float}.get(name, "string"))

        return pandas.DataFrame({name: column(name, cells) for name, cells in self._columns().items()})

    def to_polars(self) -> Any:
        """The same as a Polars frame, with nulls."""
        with missing_extra("polars", "A Polars frame"):
            import polars
        kinds = {"names": polars.Boolean, "confidence": polars.Float64, **dict.fromkeys(_TIMES, polars.Int64)}
        columns = self._columns()
        frame = polars.DataFrame(columns, {name: kinds.get(name, polars.String) for name in columns})
        return frame.with_columns(polars.col(*_TIMES).cast(polars.Datetime("us", "UTC")))

    def _columns(self) -> dict[str, list[Any]]:
        names = (*_TEXTS, "names", *_TIMES, "confidence", *_PROVENANCE)
        columns = {name: [getattr(row, name) for row in self.rows] for name in names}
        main = self.main_names()
        columns["entity"] = [main.get(name, name) for name in columns["entity"]]
        columns["value"] = [main.get(row.value, row.value) if row.names else row.value for row in self.rows]
        return columns | {name: list(map(_micros, columns[name])) for name in _TIMES}


def snapshot(view: View, relations: list[str]) -> Snapshot:
    held = [
        entry for entry in whole.facts(view, relations) if not is_declaration(entry[ENTITY], entry[RELATION])
    ]
    rows = [row for row in map(Row, held) if not (view.merge and row.names and row.relation == SAME)]
    return Snapshot(rows=rows, same=view.same(names_in(held)), as_of=view.as_of, as_known=view.as_known)


def _micros(instant: Instant | None) -> int | None:
    return None if instant is None or instant.unknown else instant.micros
