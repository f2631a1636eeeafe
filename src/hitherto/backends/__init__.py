"""The databases that can hold a store. Only the modules in here know a dialect or a driver."""

import re

from hitherto.backends.base import Backend
from hitherto.errors import StoreError, missing_extra

_URL = re.compile(r"([a-z][a-z0-9+.-]+)://", re.IGNORECASE)
# An address that lacks its scheme, which would otherwise become a new file of that name.
_BARE_ADDRESS = re.compile(r"(?:[^/\\]*@)?[\w.-]{2,}:\d{2,5}(?:/.*)?|host=.*|dbname=.*")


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
    if _BARE_ADDRESS.fullmatch(location):
        raise StoreError(
            "That looks like an address. Start it with postgresql://, or with http:// or https:// for a "
            "server. For a file of that name, put ./ before it.",
            "unsupported_backend",
        )
    from hitherto.backends.sqlite.backend import SqliteBackend

    return SqliteBackend(location, create=create, key=key)


def _postgres(url: str, *, create: bool, key: str | None) -> Backend:
    with missing_extra("postgres", "A store on PostgreSQL"):
        from hitherto.backends.postgres.backend import PostgresBackend
    return PostgresBackend(url, create=create, key=key)
