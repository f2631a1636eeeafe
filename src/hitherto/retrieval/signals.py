"""What a generator hands to the scorer, and the weights that the scorer gives it."""

import json
import math
from collections.abc import Mapping
from importlib.resources import files
from types import MappingProxyType
from typing import Final, NamedTuple

from hitherto.errors import InvalidInput, shown
from hitherto.retrieval.columns import Floats, Mask

# Fitted on the development splits by `python -m benchmarks.recall tune`.
WEIGHTS_FILE: Final = files(__package__) / "weights.json"
WEIGHTS: Final[Mapping[str, float]] = MappingProxyType(json.loads(WEIGHTS_FILE.read_bytes()))
# Not fitted, since the lanes' questions seldom ask for a slot.
_ALL_WEIGHTS: Final[Mapping[str, float]] = MappingProxyType({**WEIGHTS, "fact": 1.5})


class Signal(NamedTuple):
    """A value for each turn. A signal with `found` proposes those turns, in its generator's name."""

    values: Floats
    generator: str = ""
    found: Mask | None = None


def weights_with(changes: Mapping[str, float] | None) -> Mapping[str, float]:
    if not changes:
        return _ALL_WEIGHTS
    if not isinstance(changes, Mapping):
        raise InvalidInput(f"weights must map signals to numbers, not be {shown(changes)}.", "bad_weight")
    for name, weight in changes.items():
        if name not in _ALL_WEIGHTS or not isinstance(weight, int | float) or not math.isfinite(weight):
            raise InvalidInput(
                f"Can't weigh {shown(name)} by {shown(weight)}. "
                f"Give a number for any of: {', '.join(_ALL_WEIGHTS)}.",
                "bad_weight",
            )
    return {**_ALL_WEIGHTS, **changes}
