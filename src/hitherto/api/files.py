"""Importing and exporting files."""

from hitherto.api.core import Core


class Files(Core):
    pass
