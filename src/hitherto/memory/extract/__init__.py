"""Stage one: which claims a turn makes. Three ways lead to the one claim type."""

from hitherto.memory.extract.local import LocalExtractor

__all__ = ["LocalExtractor"]
