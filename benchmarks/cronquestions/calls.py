"""One call to a store, as plain values that can cross to a peer's environment."""

from typing import NamedTuple

KINDS = ("at", "history", "touch")


class Call(NamedTuple):
    """`at` asks about 1 July of `year`. `touch` has an entity only."""

    kind: str
    entity: str
    relation: str | None = None
    direction: str | None = None
    year: int | None = None

    def __str__(self) -> str:
        return f"{self.kind}({', '.join(str(part) for part in self[1:] if part is not None)})"


def spread(calls: list[Call], kind: str, count: int) -> list[Call]:
    """At most `count` calls of a kind, evenly spaced, so that a sample has no order of its own."""
    of_kind = [call for call in calls if call.kind == kind]
    count = min(count, len(of_kind))
    return [of_kind[place * len(of_kind) // count] for place in range(count)]
