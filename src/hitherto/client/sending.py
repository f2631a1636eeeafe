"""Arguments on their way to a server. They travel as plain JSON, so a server builds no object but a plan."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from datetime import date
from numbers import Integral, Number, Real
from typing import Any

from hitherto import plans
from hitherto.errors import InvalidInput, shown
from hitherto.memory.outcomes import ForgetRequest
from hitherto.model.assertion import Assertion
from hitherto.model.fact import Fact
from hitherto.model.instant import Instant
from hitherto.model.row import Row

_PLAN_KINDS = {
    name: kind
    for name, kind in vars(plans).items()
    if isinstance(kind, type) and is_dataclass(kind) and kind.__module__ == plans.__name__ and name[0] != "_"
}


def plain(value: Any) -> Any:
    if value is None or isinstance(value, str | bool | float):
        return value
    if isinstance(value, Integral):
        return int(value) if abs(int(value)) < 2**62 else str(value)
    if isinstance(value, Mapping):
        return {str(name): plain(each) for name, each in value.items()}
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Instant):
        return str(value)
    if isinstance(value, Fact | ForgetRequest):
        return value.id
    if isinstance(value, Row):
        return value.to_json()
    if isinstance(value, Assertion):
        return plain(vars(value))
    if type(value) in _PLAN_KINDS.values():
        parts = {field.name: plain(getattr(value, field.name)) for field in fields(value) if field.init}
        return {"plan": type(value).__name__, "parts": parts}
    if isinstance(value, Number):
        # A Decimal's digits are kept, as the store would keep them.
        return float(value) if isinstance(value, Real) else str(value)
    # A message of OpenAI, Anthropic or LangChain, and one of numpy's values.
    for spelling in ("model_dump", "tolist"):
        if hasattr(value, spelling):
            return plain(getattr(value, spelling)())
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(map(plain, value))
    raise InvalidInput(f"{shown(value)} can't be sent to a server. Give plain values.", "bad_type")


def plan_from(sent: Any) -> Any:
    match sent:
        case {"plan": str(name), "parts": dict(parts)} if name in _PLAN_KINDS:
            try:
                return _PLAN_KINDS[name](**{field: plan_from(part) for field, part in parts.items()})
            except TypeError:
                raise InvalidInput(f"These are not the parts of a plan {name}.", "bad_plan") from None
    return sent
