import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import hitherto
from hitherto.providers.endpoint import ATTEMPTS, KEY_VARIABLE
from hitherto.providers.models import embedder_for
from tests.talk import Toy, texts, user


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        status = self.server.statuses.pop(0) if self.server.statuses else 200
        self.server.agent = self.headers["User-Agent"]
        if status is None:
            return
        data = [{"index": n, "embedding": row} for n, row in enumerate(Toy()(body["input"]).tolist())]
        reply = {"data": data[::-1]} if status == 200 else {"error": f"no: {self.headers['Authorization']}"}
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "sesame\n")
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.statuses = [], []
        running.spec = f"http://127.0.0.1:{running.server_port}/v1/#small"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


def test_an_endpoint_embeds_in_bounded_requests_whatever_the_order_of_its_reply(server):
    with hitherto.open(":memory:", embedder=server.spec) as db:
        db.remember(user("Our beagle snores", *map(str, range(40))))
        assert texts(db.recall("dog"))[0] == "Our beagle snores"
    sent = {(path, key, body["model"]) for path, key, body in server.requests}
    assert sent == {("/v1/embeddings", "Bearer sesame", "small")}
    assert max(len(body["input"]) for _, _, body in server.requests) == 32


@pytest.mark.parametrize("statuses", [[429, 503], [529, None]])
def test_an_endpoint_that_is_busy_or_hangs_up_is_tried_again(server, statuses):
    server.statuses = list(statuses)
    assert embedder_for(server.spec)(["tea"]).shape == (1, 256)


def test_a_model_on_this_machine_is_called_by_our_name_and_through_no_proxy(server, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{server.server_port}")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    embedder_for(server.spec)(["tea"])
    # A proxy is asked for the whole address.
    assert (server.requests[0][0], server.agent) == ("/v1/embeddings", "hitherto")


@pytest.mark.parametrize(("status", "tries"), [(429, ATTEMPTS), (401, 1)])
def test_a_refusal_is_reported_after_bounded_tries_and_without_the_key(server, status, tries):
    server.statuses = [status] * 10
    with pytest.raises(hitherto.Error, match=str(status)) as error:
        embedder_for(server.spec)(["tea"])
    assert len(server.requests) == tries and "sesame" not in str(error.value)


@pytest.mark.parametrize(
    "spec", ["http://models.invalid/v1", "https://me:sesame@models.invalid#m", "http://[#m"]
)
def test_a_badly_written_endpoint_is_refused_without_being_quoted(spec):
    with pytest.raises(hitherto.Error, match="BASE_URL#MODEL") as error:
        embedder_for(spec)
    assert "sesame" not in str(error.value)
