import io

import pytest

from hitherto.formats.options import ImportOptions
from hitherto.formats.reading import FileRows
from hitherto.formats.source import open_source
from hitherto.model.assertion import Unreadable


class Read:
    """A file's rows, its refusals by line, and its notes."""

    def __init__(self, data, **options):
        self.rows, self.lines, self.refused = [], [], {}
        with open_source(io.BytesIO(data.encode() if isinstance(data, str) else data)) as source:
            file = FileRows(source, ImportOptions(**options))
            for row in file.rows:
                if isinstance(row, Unreadable):
                    self.refused[row.origin[1]] = row.error
                else:
                    self.lines.append(row.pop("origin")[1])
                    self.rows.append(row)
            self.notes = "\n".join(file.notes())

    def column(self, field):
        return [row.get(field) for row in self.rows]

    @property
    def codes(self):
        return {line: error.code for line, error in self.refused.items()}


@pytest.fixture(scope="session")
def read():
    return Read
