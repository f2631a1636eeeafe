"""Brings a file of an older format up to date.

A step and its new version number are one transaction, so a crash leaves the old format or the new one.
To change the format: raise `schema.FORMAT_VERSION`, add the step here, and store a sample of the new one.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager

import apsw

from hitherto.backends.sqlite import schema

# By the format that each step starts from. A step must not commit.
STEPS: dict[int, Callable[[apsw.Connection], None]] = {}


def version_of(connection: apsw.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").get)


def migrate(write: Callable[[], AbstractContextManager[apsw.Connection]]) -> None:
    while True:
        with write() as connection:
            # Read under the lock, since another process may be migrating too.
            version = version_of(connection)
            if version == schema.FORMAT_VERSION:
                return
            STEPS[version](connection)
            connection.execute(f"PRAGMA user_version = {version + 1}; COMMIT")
