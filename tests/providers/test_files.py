import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

PROGRAM = """
import hitherto
db = hitherto.open(":memory:")
print(db.remember("I keep bees").notes, db.recall("bees").mode)
"""


def run_with_a_hub_at(port, home, **settings):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "HITHERTO_"))}
    hub = {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HOME": str(home), "no_proxy": "127.0.0.1"}
    return subprocess.run(
        [sys.executable, "-c", PROGRAM], env=kept | hub | settings, capture_output=True, text=True
    )


def test_a_hub_that_cannot_be_reached_is_asked_once_and_the_turn_is_kept(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = run_with_a_hub_at(closed.getsockname()[1], tmp_path)
    assert "from the Hugging Face hub failed" in done.stdout and done.stdout.endswith("keyword\n")
    assert done.stderr == ""


class Hub(BaseHTTPRequestHandler):
    """Every file is there, and is the two bytes `{}`."""

    def do_HEAD(self):
        self.server.asked.append(self.path)
        self.send_response(200)
        for name, value in {"ETag": "a" * 40, "X-Repo-Commit": "b" * 40, "Content-Length": 2}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"{}")

    def log_message(self, *_):
        pass


def test_v3_the_one_download_is_announced_and_can_be_switched_off(tmp_path):
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.asked = []
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        for switch in {"HITHERTO_EMBEDDER": "none"}, {"HF_HUB_OFFLINE": "1"}:
            done = run_with_a_hub_at(hub.server_port, tmp_path, **switch)
            assert (done.stdout.split()[-1:], done.stderr, hub.asked) == (["keyword"], "", [])
        notice = run_with_a_hub_at(hub.server_port, tmp_path).stderr
        hub.shutdown()
    assert "is downloading the model" in notice and "HITHERTO_EMBEDDER=none" in notice
    assert hub.asked and [path for path in hub.asked if "all-MiniLM-L6-v2" not in path] == []
