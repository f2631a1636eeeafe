import io

import pytest

from hitherto.formats.options import ReadOptions
from hitherto.formats.reading import FileRows
from hitherto.formats.source import open_source
from hitherto.model.assertion import Unreadable
from hitherto.model.instant import Instant


class Read:
    """A file's rows with their times as text, its refusals by line, and its notes."""

    def __init__(self, data, **options):
        self.rows, self.lines, self.refused = [], [], {}
        with open_source(io.BytesIO(data.encode() if isinstance(data, str) else data)) as source:
            file = FileRows(source, ReadOptions(**options))
            for row in file.rows:
                if isinstance(row, Unreadable):
                    self.refused[row.origin[1]] = row.error
                else:
                    self.lines.append(row.pop("origin")[1])
                    self.rows.append({k: str(v) if isinstance(v, Instant) else v for k, v in row.items()})
            self.notes = "\n".join(file.notes())

    def column(self, field):
        return [row.get(field) for row in self.rows]

    @property
    def codes(self):
        return {line: error.code for line, error in self.refused.items()}


@pytest.fixture(scope="session")
def read():
    return Read
