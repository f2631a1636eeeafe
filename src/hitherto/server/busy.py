"""Whether any thread has work."""

from collections.abc import Iterator
from contextlib import contextmanager


class Busy:
    def __init__(self) -> None:
        self._tasks: set[object] = set()

    def __bool__(self) -> bool:
        return bool(self._tasks)

    @contextmanager
    def working(self) -> Iterator[None]:
        self._tasks.add(task := object())
        try:
            yield
        finally:
            self._tasks.remove(task)
