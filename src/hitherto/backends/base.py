"""What the store needs from a database. A back end stores and finds entries; it holds no resolution rule.

All times are microseconds, and both `as_of` and `as_known` are inclusive bounds.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Literal, NamedTuple, Protocol, TypeAlias

from hitherto.backends.decisions import DecisionReader, DecisionWriter
from hitherto.backends.erasure import Eraser
from hitherto.backends.turns import ModelWriter, TurnReader, TurnWriter
from hitherto.backends.upkeep import Upkeep
from hitherto.model.entry import Entry

Direction: TypeAlias = Literal["out", "in"]

# Tenants and scopes whose names start so hold the store's own records, and no caller can name them.
RESERVED = "hitherto:"

# The tenant's latest stamp, the scope's revision, and the entries, all from one snapshot. The stamp of a
# tenant with no writes is BEFORE_ALL. The revision changes whenever a `Profile` of the scope may have.
Found: TypeAlias = tuple[int, int, list[Entry]]


class Profile(NamedTuple):
    """What a reader must know about a relation before it can choose the cheapest sound way to read it."""

    revision: int
    has_scalars: bool
    cardinality_declarations: list[Entry]


class Selection(NamedTuple):
    """Which entries a listing wants. Each of `words` must start a word of some field."""

    entity: str | None = None
    relation: str | None = None
    value: str | None = None
    words: Sequence[str] = ()


class LogReader(Protocol):
    """The committed entries of one scope. Making one reads and writes nothing."""

    def latest_stamp(self) -> int: ...

    def profile(self, relation: str) -> Profile: ...

    def entries(self, entity: str, relation: str, direction: Direction, as_known: int) -> Found:
        """Every entry of the relation that has `entity` as its subject ("out") or its value ("in")."""

    def covering(self, entity: str, relation: str, direction: Direction, as_of: int, as_known: int) -> Found:
        """Of those, the ones whose subject, value and start are shared by an entry that covers `as_of`."""

    def newest(self, entity: str, relation: str, as_of: int, as_known: int, limit: int | None) -> Found:
        """A pair's entries that start by `as_of`, the latest start first."""

    def pairs_pointing_at(self, entity: str, relation: str, as_of: int | None, as_known: int) -> Found:
        """The whole pairs of the subjects that have `entity` as a value, at `as_of` if that is given."""

    def touching(self, entity: str, as_known: int) -> Found:
        """Every entry that has `entity` as its subject or as the target of an edge, each once."""

    def page(self, selection: Selection, as_known: int, after: int, limit: int) -> list[tuple[int, Entry]]:
        """Entries in the order of writing, each with its position, from the first position past `after`."""

    def find(self, address: bytes, /) -> list[Entry]:
        """Every entry about the row with this content address."""

    def of_value(self, entity: str, relation: str, value: str, as_known: int) -> list[Entry]:
        """A pair's entries that have this value."""

    def with_words(self, words: Sequence[str], as_known: int, limit: int) -> list[Entry]:
        """Some of the newest entries whose value has all these words. One that ends in * is a prefix."""

    def entities_with(self, words: Sequence[str], limit: int) -> list[str]:
        """Entities that have all these words."""

    def has_entity(self, entity: str) -> bool: ...

    def entities_like(self, prefixes: Sequence[str], limit: int) -> list[str]:
        """Entities in which each of `prefixes` starts a word."""

    def relations(self, entity: str | None = None) -> list[str]:
        """The relations of the scope, or those that touch `entity`."""


class LogWriter(Protocol):
    """One scope inside a transaction. Its reads see what the transaction has appended."""

    was_empty: bool

    def append(self, batch: Sequence[tuple[int, bytes, Entry]]) -> None:
        """Add entries, each with its place in this transaction and its content address.

        Of first filings with one address, only the earliest is kept. Other acts are always kept.
        """

    def pair(self, entity: str, relation: str) -> list[Entry]: ...

    def newest(self, entity: str, relation: str, as_of: int, as_known: int, limit: int) -> list[Entry]:
        """As for a reader."""

    def of_relation(self, relation: str) -> list[Entry]:
        """Every entry of a relation that has few, such as `rule`."""

    def ever_had(self, entity: str, relation: str, value: str) -> bool: ...

    def find(self, address: bytes, /) -> list[Entry]:
        """Every entry about the row with this content address."""


class Transaction(Protocol):
    """Holds the tenant's write lock. Leaving it without `commit` undoes all that was done in it."""

    latest_stamp: int

    def log(self, scope: str) -> LogWriter: ...

    def turns(self, scope: str) -> TurnWriter: ...

    def embedders(self) -> ModelWriter: ...

    def decisions(self, scope: str) -> DecisionWriter: ...

    def eraser(self, scope: str) -> Eraser: ...

    def drop_tenant(self) -> None:
        """Drop each scope, and delete the tenant's embedders, stamp and name. Only `commit` follows."""

    def count_added(self) -> int:
        """How many of the appended entries were kept."""

    def commit(self, stamp: int) -> None:
        """Make the writes visible, whole and durable, and `stamp` the tenant's latest."""


class Backend(Protocol):
    # Whether a thread that is in a transaction still reads only what is committed.
    isolates_reads: bool
    # Whether a read may wait for a network or a writer, so that an event loop must not make one.
    reads_may_wait: bool

    def log(self, tenant: str, scope: str) -> LogReader: ...

    def turns(self, tenant: str, scope: str) -> TurnReader: ...

    def decisions(self, tenant: str, scope: str) -> DecisionReader: ...

    def scrub(self) -> bool:
        """Remove the bytes that erasures have left behind. False if a long read keeps some alive for now."""

    def upkeep(self) -> Upkeep: ...

    def tenants(self) -> list[str]:
        """In order of name, the reserved ones too."""

    def scopes(self, tenant: str) -> list[str]: ...

    def transaction(self, tenant: str) -> AbstractContextManager[Transaction]:
        """Waits for the writers before it."""

    def close(self) -> None: ...
