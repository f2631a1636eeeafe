"""The error of an extractor that called its model in vain, so that the calls are still counted."""

from hitherto.memory.claims import Usage
from hitherto.providers.failure import ModelError


class FailedCalls(ModelError):
    def __init__(self, message: str, code: str, usage: Usage | None = None) -> None:
        super().__init__(message, code)
        self.usage = usage or Usage()
