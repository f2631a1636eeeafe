"""The error of a model that could not answer."""

from collections.abc import Iterator
from contextlib import contextmanager

from hitherto.errors import Error


class ModelError(Error):
    """A model that can't be loaded or reached, or whose answer can't be used."""


@contextmanager
def blamed_on(model: str) -> Iterator[None]:
    """Turn whatever a model's library or a caller's function raises into a `ModelError`."""
    try:
        yield
    except ModelError:
        raise
    except Exception as why:
        cause = " ".join(str(why).split())[:300].rstrip(".")
        raise ModelError(f"{model} failed ({type(why).__name__}: {cause}).", "model_failed") from why
