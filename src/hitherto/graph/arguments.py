"""Checks of what the graph operations are given."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from hitherto import limits
from hitherto.errors import InvalidInput, shown
from hitherto.model.keys import fold

Way: TypeAlias = Literal["out", "in", "both"]
Keys: TypeAlias = str | Iterable[str]


def keys(given: object, field: str) -> list[str]:
    """One key or several, folded and each once."""
    several = given if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]
    folded = list(dict.fromkeys(fold(key, field) for key in several))
    if len(folded) > limits.GRAPH_KEYS:
        raise InvalidInput(
            f"{field} has {len(folded):,} names; the limit is {limits.GRAPH_KEYS:,}. Give fewer.", "bad_limit"
        )
    return folded


def only(relations: object) -> list[str]:
    """The relations to keep to. None at all means every one."""
    return [] if relations is None else keys(relations, "relations")


def way(direction: object) -> Way:
    if direction == "out" or direction == "in" or direction == "both":
        return direction
    raise InvalidInput(f'direction must be "out", "in" or "both", not {shown(direction)}.', "bad_direction")


def whole(number: object, field: str, *, least: int = 1, most: int = limits.GRAPH_ITEMS) -> int:
    if type(number) is not int or not least <= number <= most:
        raise InvalidInput(
            f"{field} must be a whole number from {least} to {most:,}, not {shown(number)}.", "bad_limit"
        )
    return number


def offset(number: object) -> int:
    return whole(number, "offset", least=0, most=limits.GRAPH_ROWS)
