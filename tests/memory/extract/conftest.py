import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from hitherto.memory.claims import Kind, Utterance
from hitherto.memory.extract import LocalExtractor


@pytest.fixture(scope="session")
def extract():
    extractor = LocalExtractor()
    return lambda text, **more: extractor(Utterance(text, **more))


@pytest.fixture(scope="session")
def said(extract):
    """A turn's claims in slots, written as "my sister: not eats meat (began)"."""

    def written(claim):
        who = (
            ""
            if claim.subject.form == "speaker"
            else f"{claim.subject.name or claim.subject.words.lower()}: "
        )
        kind = "" if claim.kind is Kind.STATE else f" ({claim.kind})"
        return f"{who}{'not ' * claim.negated}{claim.slot} {claim.value}".strip() + kind

    return lambda text, **more: {
        written(claim) for claim in extract(text, **more).claims if claim.slot not in ("note", "event")
    }


class Scripted(BaseHTTPRequestHandler):
    """Each entry of the script is a reply's text, a whole choice, or a status with its error."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "key": self.headers["Authorization"], **body})
        entry = self.server.script.pop(0)
        status, error = entry if isinstance(entry, tuple) else (200, None)
        choice = (
            entry if isinstance(entry, dict) else {"message": {"content": entry}, "finish_reason": "stop"}
        )
        reply = {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 7}}
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(json.dumps({"error": error} if error else reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Scripted) as running:
        running.requests, running.script = [], []
        running.spec = f"http://127.0.0.1:{running.server_port}/v1#small"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()
