"""Libraries that only some operations need."""

from importlib import import_module
from typing import Any

from hitherto.errors import Error


def library(name: str, purpose: str, *, extra: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise Error(
            f"{purpose} needs {name}. Run: pip install 'hitherto[{extra}]'", "missing_extra"
        ) from None
