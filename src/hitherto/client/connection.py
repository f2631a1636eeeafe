"""HTTP to one server. No error of the transport gets out, and the key is never shown."""

import json
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from itertools import chain
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from hitherto import errors, limits
from hitherto.errors import Error, InvalidInput, StoreError

with errors.missing_extra("client", "Reaching a server"):
    import httpx

KEY_VARIABLE = "HITHERTO_API_KEY"
_CONNECT_SECONDS = 10
# A request that was refused for its rate did nothing, so it is safe to send again.
_RATE_PAUSES = (0.05, 0.25, 1, 2)


class Place(NamedTuple):
    """None leaves the choice to the key."""

    tenant: str | None
    scope: str | None


@cache
def release() -> str:
    return version("hitherto")


class Connection:
    def __init__(self, url: str, key: str | None) -> None:
        key = (key or os.environ.get(KEY_VARIABLE) or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InvalidInput("This is no API key. `hitherto key create` makes one.", "bad_key")
        try:
            parts = urlsplit(url)
            if not parts.hostname or parts.username or parts.query or parts.port == 0:
                raise ValueError
            self._http = httpx.Client(
                base_url=url,
                headers={"authorization": f"Bearer {key}"} if key else {},
                # A write may wait its turn for as long as a local one, and an import takes what it takes.
                timeout=httpx.Timeout(limits.WRITE_WAIT_SECONDS, read=None, connect=_CONNECT_SECONDS),
                # A proxy from the environment would reach its own loopback, and not ours.
                trust_env=parts.scheme == "https" or parts.hostname not in ("localhost", "127.0.0.1", "::1"),
            )
        except (ValueError, httpx.InvalidURL):
            raise InvalidInput(
                "Give a server as https://HOST:PORT, and its key as key= or in HITHERTO_API_KEY.",
                "bad_location",
            ) from None
        self.url = url

    def close(self) -> None:
        self._http.close()

    @contextmanager
    def request(
        self,
        method: str,
        path: str,
        place: Place,
        *,
        query: Mapping[str, str] | None = None,
        head: bytes | None = None,
        rest: Iterable[bytes] | None = None,
    ) -> Iterator[Iterator[bytes]]:
        """Send `head` and then `rest`, and give the lines of the reply, each with its end."""
        if self._http.is_closed:
            raise StoreError(f"The connection to {self.url} was closed. Open it again.", "closed")
        named = {"x-tenant": place.tenant, "x-scope": place.scope}
        headers = {header: quote(name, safe="") for header, name in named.items() if name is not None}
        headers["x-hitherto-version"] = release()
        content = head if rest is None else chain([head or b""], rest)
        try:
            for pause in (*(_RATE_PAUSES if rest is None else ()), None):
                with self._http.stream(method, path, params=query, headers=headers, content=content) as reply:
                    if reply.status_code == 200:
                        yield _lines(reply.iter_bytes())
                        return
                    if reply.status_code != 429 or pause is None:
                        raise self._refusal(reply)
                time.sleep(pause)
        except (httpx.ConnectError, httpx.ConnectTimeout) as why:
            raise StoreError(
                f"Can't reach {self.url} ({why}). Is its server running?", "unreachable"
            ) from None
        except httpx.HTTPError as why:
            raise StoreError(
                f"The connection to {self.url} broke ({why or type(why).__name__}). "
                "A write was made whole or not at all; sending it again is safe.",
                "connection_lost",
            ) from None

    def parse(self, line: bytes) -> dict[str, Any]:
        try:
            if isinstance(parsed := json.loads(line), dict):
                return parsed
        except ValueError:
            pass
        raise StoreError(f"{self.url} does not answer as a hitherto server does.", "bad_reply")

    def _refusal(self, reply: httpx.Response) -> Error:
        if reply.headers.get("content-type") != "application/problem+json":
            status = f"{reply.status_code} {reply.reason_phrase}"
            return StoreError(
                f"{self.url} answered {status}, and not as a hitherto server does.", "bad_reply"
            )
        problem = self.parse(reply.read())
        kind = getattr(errors, str(problem.get("kind")), None)
        detail, code = str(problem.get("detail")), str(problem.get("code"))
        if code == "unauthorized":
            detail = f"{detail.partition(' Send')[0]} Give one as key= or in {KEY_VARIABLE}."
        return (kind if isinstance(kind, type) and issubclass(kind, Error) else Error)(detail, code)


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    begun: list[bytes] = []
    for chunk in chunks:
        *ended, rest = chunk.split(b"\n")
        for line in ended:
            yield b"".join([*begun, line, b"\n"])
            begun = []
        begun.append(rest)
    if last := b"".join(begun):
        yield last
