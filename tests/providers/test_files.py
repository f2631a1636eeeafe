import os
import socket
import subprocess
import sys

PROGRAM = """
import hitherto
db = hitherto.open(":memory:")
print(db.remember("I keep bees").notes[0], db.recall("bees").mode)
"""


def test_a_hub_that_cannot_be_reached_is_asked_once_and_the_turn_is_kept(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        kept = {
            name: value for name, value in os.environ.items() if not name.startswith(("HF_", "HITHERTO_"))
        }
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HOME": str(tmp_path)}
        environment = kept | hub | {"no_proxy": "127.0.0.1"}
        done = subprocess.run(
            [sys.executable, "-c", PROGRAM], env=environment, capture_output=True, text=True
        )
    assert "from the Hugging Face hub failed" in done.stdout and done.stdout.endswith("keyword\n")
    assert done.stderr == ""
