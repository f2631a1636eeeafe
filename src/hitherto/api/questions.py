"""Answering typed plans."""

from hitherto.api.core import Core


class Questions(Core):
    pass
