"""Embeddings from a server that speaks the OpenAI API."""

import json
import os
import time
import urllib.request
from collections.abc import Sequence
from contextlib import suppress
from http.client import IncompleteRead
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit

from hitherto import limits
from hitherto.errors import InvalidInput
from hitherto.providers.failure import ModelError

KEY_VARIABLE = "HITHERTO_EMBEDDER_KEY"
# The smallest default among common servers.
TEXTS_PER_REQUEST = 32
ATTEMPTS = 3
LONGEST_PAUSE_SECONDS = 20.0
_WORTH_RETRYING = {408, 409, 429, *range(500, 600)} - {501}
# Gateways in front of hosted models turn away urllib's own name.
_HEADERS = {"Content-Type": "application/json", "User-Agent": "hitherto"}


class EndpointEmbedder:
    """`spec` is the API's base URL and the model, as in `http://localhost:11434/v1#nomic-embed-text`."""

    def __init__(self, spec: str) -> None:
        address = split_endpoint(spec, "/embeddings")
        if address is None:
            raise InvalidInput(
                "Write an endpoint as BASE_URL#MODEL, such as http://localhost:11434/v1#nomic-embed-text. "
                f"Its key goes in {KEY_VARIABLE}.",
                "bad_embedder",
            )
        self._url, self.model = address

    def __call__(self, texts: Sequence[str]) -> list[list[float]]:
        vectors = []
        for start in range(0, len(texts), TEXTS_PER_REQUEST):
            batch = list(texts[start : start + TEXTS_PER_REQUEST])
            reply = post_json(
                self._url,
                {"model": self.model, "input": batch},
                os.environ.get(KEY_VARIABLE),
                timeout=limits.EMBEDDER_SECONDS,
            )
            vectors += [item["embedding"] for item in sorted(reply["data"], key=lambda i: i.get("index", 0))]
        return vectors


def split_endpoint(spec: str, route: str) -> tuple[str, str] | None:
    """The route's URL and the model, or None. A refusal must not quote `spec`: it may hold a password."""
    base, _, model = spec.partition("#")
    try:
        parts = urlsplit(base)
    except ValueError:
        return None
    if not model or parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
        return None
    return parts._replace(path=parts.path.rstrip("/").removesuffix(route) + route).geturl(), model


def post_json(url: str, body: object, key: str | None, *, timeout: float) -> Any:
    """Send one request, again after a pause if the server is busy or hangs up, and return its JSON reply."""
    request = urllib.request.Request(url, json.dumps(body).encode(), _HEADERS)
    if key := (key or "").strip():
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    # A proxy from the environment would get the text that was meant to stay on this machine.
    is_local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({} if is_local else None))
    attempt = 1
    while True:
        try:
            with opener.open(request, timeout=timeout) as response:
                return json.load(response)
        except HTTPError as refusal:
            with refusal:
                if refusal.code not in _WORTH_RETRYING or attempt == ATTEMPTS:
                    raise _refused(refusal, urlsplit(url).netloc, key) from None
                time.sleep(_pause(refusal.headers.get("Retry-After", ""), attempt))
        except (ConnectionResetError, IncompleteRead):
            if attempt == ATTEMPTS:
                raise
            time.sleep(_pause("", attempt))
        attempt += 1


def _pause(retry_after: str, attempt: int) -> float:
    with suppress(ValueError):
        return min(LONGEST_PAUSE_SECONDS, max(0.0, float(retry_after)))
    return 0.25 * attempt**2


def _refused(refusal: HTTPError, host: str, key: str | None) -> ModelError:
    said = " ".join(refusal.read(2000).decode(errors="replace").split())
    if key:
        said = said.replace(key, "[key]")
    return ModelError(f"{host} answered {refusal.code}: {said[:300]!r}.", "model_refused")
