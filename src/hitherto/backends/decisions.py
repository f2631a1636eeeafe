"""What the making of facts needs from a database: a queue of turns, and a record of each decision.

Records are working state. Reads of what was so never depend on them, so they may change in place.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from hitherto.model.entry import Entry


class Job(NamedTuple):
    """A turn that waits for its facts. `claims` is the JSON of any that its sender supplied."""

    turn: int
    claims: str | None = None
    attempts: int = 0
    error: str | None = None


class Record(NamedTuple):
    """A decision about a turn. It is found by its `keys`, in order of `said`; `body` is JSON."""

    id: str
    turn: int
    said: int
    known: int
    keys: frozenset[int]
    # The content address of a row that it filed.
    row: bytes | None
    body: str


class DecisionReader(Protocol):
    """The committed queue and records of one scope."""

    def jobs(self, after: int, limit: int) -> list[Job]: ...

    def jobs_for(self, turns: Sequence[int]) -> list[Job]: ...

    def backlog(self) -> tuple[int, int]:
        """How many turns wait, and how many of those have failed."""

    def get(self, ids: Sequence[str]) -> list[Record]: ...

    def of_turns(self, turns: Sequence[int]) -> list[Record]: ...

    def under(self, key: int) -> list[Record]: ...

    def page(self, after: str, limit: int) -> list[Record]:
        """In order of id."""

    def rows_of_turns(self, turns: Sequence[int]) -> list[tuple[int, Entry]]:
        """Turns' numbers, each with a row that was filed from it."""


class DecisionWriter(Protocol):
    """One scope inside a transaction. Its reads see what the transaction has written."""

    def enqueue(self, jobs: Iterable[Job], leased_until: int) -> int:
        """Count the jobs that are new. A turn that is queued already keeps its job."""

    def lease(self, after: int, limit: int, *, now: int, until: int, attempts_below: int) -> list[Job]:
        """Take the oldest jobs past turn `after` that no one holds at `now`."""

    def release(self, jobs: Iterable[Job]) -> None:
        """Give jobs back, with their attempts and errors as given."""

    def finish(self, turn: int) -> bool:
        """Remove a turn's job, and say whether it still had one."""

    def get(self, ids: Sequence[str]) -> list[Record]: ...

    def of_turns(self, turns: Sequence[int]) -> list[Record]: ...

    def near(self, keys: Iterable[int], said: int, turn: int, limit: int) -> set[str]:
        """Under each key, the ids of the `limit` records up to this place, and of the `limit` after it."""

    def put(self, record: Record) -> None: ...

    def remove(self, id: str) -> None: ...
