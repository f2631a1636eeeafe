"""A listening server, from its socket to its last request."""

from collections.abc import Iterable
from typing import Any

import uvicorn

from hitherto.access import Keys
from hitherto.access.listening import address_of, listen
from hitherto.api import Memory
from hitherto.api.core import store_of
from hitherto.errors import InvalidInput
from hitherto.server.app import create_app

# How long a stopping server waits for replies to be taken. A write that has begun is always finished.
_GRACE_SECONDS = 30
# Longer than clients and proxies keep an idle connection, so that it is they who close it.
_KEEP_ALIVE_SECONDS = 75


class Server:
    """It listens from the moment that it is made, and answers once it is `run`."""

    def __init__(
        self,
        db: Memory,
        host: str,
        port: int,
        *,
        origins: Iterable[str] = (),
        certificate: tuple[str, str | None] | None = None,
        **options: Any,
    ) -> None:
        self.needs_keys = Keys(store_of(db)).required
        self.app = create_app(db, origins=origins, **options)
        config = uvicorn.Config(
            self.app,
            log_config=None,
            log_level="error",
            access_log=False,
            server_header=False,
            ws="none",
            lifespan="on",
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_GRACE_SECONDS,
            ssl_certfile=certificate and certificate[0],
            ssl_keyfile=certificate and certificate[1],
        )
        try:
            config.load()
        except OSError as why:
            raise InvalidInput(f"Can't use the certificate and its key: {why}.", "bad_option") from None
        self._uvicorn = uvicorn.Server(config)
        self._socket = listen(db, host, port)
        self.url = f"http{'s' * bool(certificate)}://{address_of(self._socket, host)}"

    def run(self) -> None:
        """Answer until `stop`, Ctrl-C or SIGTERM, and then finish the requests that have begun."""
        with self._socket:
            self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True
