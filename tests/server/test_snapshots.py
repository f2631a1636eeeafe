import io
import json

import pytest

import hitherto

ROW = {"entity": "acme", "relation": "status", "value": "open"}


def test_a_snapshot_is_loaded_over_http(served):
    http = served.http(served.key("write"))
    for rows, date in (([ROW], "2025-01-31"), ([], "2025-02-28")):
        reply = http.post("/v1/sync", json={"rows": rows, "source": "register", "effective": date})
    assert (reply.json()["ended"], served.db.resolve("acme", "status").values) == (1, [])


def test_a_client_reads_and_saves_its_mappings_itself(served, tmp_path):
    saved = tmp_path / "mapping.json"
    with hitherto.open(served.url, key=served.key("write")) as db:
        db.import_file(io.StringIO("a,b\n1,2\n"), facts="{a} has {b}", snapshot="s", save_mapping=saved)
        receipt = db.import_file(io.StringIO("a,b\n1,3\n"), mapping=saved)
    assert [(change.kind, change.row.value) for change in receipt.changes] == [("added", "3"), ("ended", "2")]


@pytest.mark.parametrize("name", ["mapping", "save_mapping"])
def test_a_server_opens_no_mapping_of_a_callers_choice(served, tmp_path, name):
    head = json.dumps({"arguments": {name: str(tmp_path / "mapping.json")}})
    http = served.http(served.key("admin"))
    reply = http.post("/v1/python/methods/import_file", content=f"{head}\nentity,relation,value\n")
    assert "local_only" in reply.text
    assert not (tmp_path / "mapping.json").exists()
