"""The databases that can hold a store. Only the modules in here know a dialect or a driver."""

import re

from hitherto.backends.base import Backend
from hitherto.errors import StoreError

_URL = re.compile(r"([a-z][a-z0-9+.-]+)://", re.IGNORECASE)


def connect(location: str, *, create: bool, key: str | None = None) -> Backend:
    url = _URL.match(location)
    if url and url[1].lower() in ("postgresql", "postgres"):
        return _postgres(location, create=create, key=key)
    if url:
        # The rest of a URL may hold a password, so it is not repeated.
        raise StoreError(
            f"This version has no back end for {url[1]}:// addresses. "
            "Give the path of a file, :memory: or a postgresql:// address.",
            "unsupported_backend",
        )
    from hitherto.backends.sqlite.backend import SqliteBackend

    return SqliteBackend(location, create=create, key=key)


def _postgres(url: str, *, create: bool, key: str | None) -> Backend:
    try:
        from hitherto.backends.postgres.backend import PostgresBackend
    except ImportError as error:
        raise StoreError(
            f"A store on PostgreSQL needs its driver ({error}). "
            "In the checkout, run: pip install '.[postgres]'",
            "missing_extra",
        ) from error
    return PostgresBackend(url, create=create, key=key)
