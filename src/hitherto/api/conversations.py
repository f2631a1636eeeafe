"""Remembering and recalling conversations."""

from hitherto.api.core import Core


class Conversations(Core):
    pass
