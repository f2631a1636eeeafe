"""The databases that can hold a store. Only the modules in here know a dialect or a driver."""

import re

from hitherto.backends.base import Backend
from hitherto.errors import StoreError

_URL = re.compile(r"([a-z][a-z0-9+.-]+)://", re.IGNORECASE)


def connect(location: str, *, create: bool, key: str | None = None) -> Backend:
    if url := _URL.match(location):
        # The rest of a URL may hold a password, so it is not repeated.
        raise StoreError(
            f"This version has no back end for {url[1]}:// addresses. Give the path of a file, or :memory:.",
            "unsupported_backend",
        )
    from hitherto.backends.sqlite.backend import SqliteBackend

    return SqliteBackend(location, create=create, key=key)
