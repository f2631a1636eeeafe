"""A server's `Memory` against a local one."""

import asyncio
import io
import json
from datetime import UTC, date, datetime

import pytest
from click.testing import CliRunner

import hitherto
import hitherto.aio
from hitherto import limits, plans
from hitherto.cli import group
from hitherto.client import methods
from hitherto.client.results import decode
from hitherto.errors import FileError, InvalidInput, NotFound, StoreError
from hitherto.server.python_client import offered_methods
from tests.served import serving

PUBLIC = {name for name in dir(hitherto.Memory) if not name.startswith("_")}
CEO = {"entity": "acme", "relation": "ceo"}
ROWS = [
    {**CEO, "value": "ada", "names": True, "at": 2015, "through": date(2018, 3, 1)},
    hitherto.Assertion("acme", "ceo", "bob", names=True, at=datetime(2019, 1, 1, tzinfo=UTC)),
    {"entity": "bob", "relation": "height", "value": 1.8, "at": hitherto.Instant.parse("1999-05")},
    {"entity": "", "relation": "refused", "value": "x"},
]
TABLE = 'entity,relation,value,at\nacme,motto,"one,\n""two""",2020\nacme,city,Oslo,never\n'


def height(db):
    return next(iter(db.log("bob", "height"))).id


def written(write):
    return write(stream := io.StringIO()), stream.getvalue()


# Run in this order on both. Each is named after the method that it tries.
CALLS = {
    "declare": lambda db: db.declare("ceo", cardinality="one"),
    "add": lambda db: db.add(iter(ROWS)),
    "resolve": lambda db: db.resolve(**CEO, as_of=2016),
    "history": lambda db: db.history("ada", "ceo", direction="in"),
    "touch": lambda db: db.touch("bob"),
    "during": lambda db: db.during("acme", "ceo", 2016, 2020),
    "log": lambda db: db.log(limit=2),
    "search": lambda db: db.search("ad"),
    "answer": lambda db: db.answer(plans.After("acme", "ceo", plans.Period("2015", "2016"))),
    "ask": lambda db: db.ask("Who was the ceo of acme in 2016?"),
    "withdraw": lambda db: db.withdraw(height(db)),
    "restore": lambda db: db.restore(height(db)),
    "correct": lambda db: db.correct(height(db), value="1.9", until=None),
    "end": lambda db: db.end("bob", "height", "1.9", through=2024),
    "import_file": lambda db: written(lambda to: db.import_file(io.StringIO(TABLE), refused=to)),
    "import_labels": lambda db: db.import_labels(io.StringIO("Q1\tUniverse\n")),
    "sync": lambda db: db.sync([{"entity": "a", "relation": "b", "value": "c"}], source="register"),
    "export": lambda db: [
        written(lambda to, form=form: db.export(to, format=form)) for form in ("csv", "jsonl")
    ],
    "entity": lambda db: db.entity("acme"),
    "neighbors": lambda db: db.neighbors({"acme"}),
    "path": lambda db: db.path("acme", "bob"),
    "diff": lambda db: db.diff(since=2016),
    "vocabulary": lambda db: db.vocabulary(counts=True),
    "communities": lambda db: db.communities(),
    "snapshot": lambda db: db.snapshot(),
    "graphml": lambda db: written(db.graphml),
    "rule": lambda db: db.rule("boss", "boss(X, Y) :- ceo(Y, X)."),
    "rules": lambda db: db.rules(),
    "derive": lambda db: db.derive("boss"),
    "conclude": lambda db: db.conclude("boss"),
    "remember": lambda db: db.remember("I live in Leeds. My dog is called Rex.", at="2025-01-01T09:00+02:00"),
    "turns": lambda db: list(db.turns()),
    "recall": lambda db: (found := db.recall("where do I live?"), found.context(200)),
    "facts": lambda db: db.facts("user"),
    "profile": lambda db: (text := db.profile(), text.facts),
    "explain": lambda db: db.explain(db.facts("user")[0]),
    "decisions": lambda db: list(db.decisions()),
    "process": lambda db: db.process(),
    "reprocess": lambda db: db.reprocess(),
    "forget_requests": lambda db: (db.remember("Forget where I live."), db.forget_requests()),
    "confirm_forget": lambda db: db.confirm_forget(db.forget_requests()[0]),
    "reembed": lambda db: db.reembed(on_progress=lambda *_: None),
    "put_document": lambda db: db.put_document("a.md", "# acme\nfounded:: 1990"),
    "document": lambda db: db.document("a.md"),
    "documents": lambda db: db.documents(),
    "remove_document": lambda db: db.remove_document("a.md"),
    "note": lambda db: db.note("repo", "tests", "Use pytest."),
    "notes": lambda db: db.notes(),
    "remove_note": lambda db: db.remove_note("repo", "tests"),
    "hold": lambda db: db.hold("case 7", entity="ada"),
    "policy": lambda db: db.policy(),
    "lift": lambda db: db.lift("case 7"),
    "retain": lambda db: db.retain(9000),
    "erase": lambda db: db.erase(entity="ada"),
    "scope": lambda db: (db.scope("ü 1/2").add(ROWS), db.scope("ü 1/2").log(), db.scope("u").log()),
}


def laid_open(result):
    """All that a caller can tell of a result."""
    if type(result) in (list, tuple):
        return list(map(laid_open, result))
    if isinstance(result, hitherto.store.listing.Listing):
        # A cursor holds a position in the file, which has the audit too.
        return result.to_json() | {"cursor": None}
    return type(result), repr(result), result.to_json() if hasattr(result, "to_json") else result


def test_each_public_method_has_a_remote_form_or_a_reason_and_is_tried_here():
    assert set(offered_methods()) | methods.IN_THE_CLIENT | set(methods.LOCAL) == PUBLIC
    assert set(CALLS) == PUBLIC - set(methods.LOCAL) - {"close"}


def test_each_method_gives_the_same_result_of_the_same_type(clock):
    def opened():
        lengths = lambda texts: [[len(text), 1.0] for text in texts]  # noqa: E731
        return hitherto.open(":memory:", clock=clock, embedder=lengths, forget="ask")

    with opened() as local, opened() as behind, serving(behind, worker=False) as served:
        remote = served.open()
        assert isinstance(remote, hitherto.Memory)
        for name, call in CALLS.items():
            clock.advance(seconds=1)
            assert laid_open(call(remote)) == laid_open(call(local)), name


@pytest.mark.parametrize("name", methods.LOCAL)
def test_a_local_method_says_why_it_is(idle, name):
    with pytest.raises(StoreError, match=methods.LOCAL[name]):
        getattr(idle.open(), name)()


@pytest.mark.parametrize(
    ("call", "kind", "code"),
    [
        (lambda db: db.resolve("a", "b", as_of="soon"), InvalidInput, "bad_instant"),
        (lambda db: db.withdraw("0" * 32), NotFound, "no_such_row"),
        (lambda db: db.log(limit=0), InvalidInput, "bad_limit"),
        (lambda db: db.log(limit="ten"), InvalidInput, "bad_limit"),
        (lambda db: db.recall("tea", weights=[1]), InvalidInput, "bad_weight"),
        (lambda db: db.import_file(io.StringIO("a,b"), at=2020), InvalidInput, "bad_option"),
        (lambda db: db.add("a row"), InvalidInput, "bad_row"),
        (lambda db: db.import_file("no such file.csv"), FileError, None),
        (lambda db: db.import_file(io.BytesIO(b"%PDF-1.7")), FileError, None),
    ],
)
def test_an_error_keeps_its_class_and_code(idle, call, kind, code):
    for db in (idle.db, idle.open()):
        with pytest.raises(kind) as raised:
            call(db)
        assert code in (None, raised.value.code)


def test_python_the_command_line_and_http_give_the_same_answers(served, lasting_url, monkeypatch):
    served.db.add(ROWS)
    served.db.remember("I live in Leeds.", at="2025-01-01")
    key, db, point = served.key("read"), served.db, {"as_of": "2025-05-01"}
    monkeypatch.setenv("HITHERTO_API_KEY", key)
    cases = [
        (db.resolve(**CEO, as_of="2016-07-01"), "at acme ceo 2016-07-01", {**CEO, "when": "2016-07-01"}),
        (
            db.history("ada", "ceo", direction="in"),
            "history ada ceo --in",
            CEO | {"entity": "ada", "inbound": True},
        ),
        (db.log(limit=2), "log --limit 2", {"limit": 2}),
        (db.facts(**point), "facts --as-of 2025-05-01", point),
        (
            db.path("acme", "bob", **point),
            "path acme bob --as-of 2025-05-01",
            {"start": "acme", "end": "bob", **point},
        ),
        (db.recall("Leeds", **point), "recall Leeds --as-of 2025-05-01", {"query": "Leeds", **point}),
    ]
    for result, command, body in cases:
        expected, words = json.loads(json.dumps(result.to_json())), command.split()
        local = [*words, "--db", lasting_url] + ["--embedder", "none"] * (words[0] == "recall")
        through_a_server = [*words, "--db", served.url]
        replies = [
            json.loads(CliRunner().invoke(group, [*args, "--json"]).stdout)
            for args in (local, through_a_server)
        ]
        replies.append(served.http(key).post(f"/v1/{words[0]}", json=body).json())
        for reply in replies:
            assert {name: reply[name] for name in expected} == expected, command
        assert CliRunner().invoke(group, local).output == CliRunner().invoke(group, through_a_server).output


def test_the_command_line_imports_into_a_server_and_exports_from_it(served, tmp_path):
    (tmp_path / "in.csv").write_text(TABLE)
    run = lambda *words: CliRunner().invoke(group, [*map(str, words), "--db", served.url])  # noqa: E731
    loaded = run("import", tmp_path / "in.csv", "--refused", tmp_path / "refused.csv")
    assert (loaded.exit_code, loaded.output.split(".")[0]) == (3, "1 recorded, 0 duplicate, 1 refused")
    assert "never" in (tmp_path / "refused.csv").read_text()
    assert run("export", tmp_path / "out.csv").output.endswith(": 1.\n")
    served.db.export(tmp_path / "local.csv")
    assert (tmp_path / "out.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()
    assert "can't be done through a server" in run("key", "list").output


def test_a_write_and_a_listing_larger_than_a_body_and_a_page_are_whole(served, monkeypatch):
    monkeypatch.setattr(limits, "BODY_BYTES", 10_000)
    monkeypatch.setattr(limits, "PAGE_ROWS", 1000)
    db = served.open()
    receipt = db.add({"entity": f"e{n}", "relation": "r", "value": "v"} for n in range(2500))
    assert [row.id for row in db.log()] == receipt.ids
    assert {row.known for row in served.db.log()} == {receipt.known}
    page = db.log(limit=2200)
    assert [row.id for row in (*page, *db.log(cursor=page.cursor))] == receipt.ids


def test_a_source_of_rows_that_fails_midway_writes_nothing(served):
    def rows():
        yield from ({"entity": f"e{n}", "relation": "r", "value": "v"} for n in range(3000))
        raise KeyError("the source broke")

    db = served.open()
    with pytest.raises(KeyError):
        db.add(rows())
    assert db.add(ROWS).recorded == len(list(db.log())) == 3


def test_opening_tells_of_a_missing_key_a_stopped_server_and_settings_that_are_the_servers():
    with hitherto.open(":memory:") as db, serving(db) as served:
        served.key()
        with pytest.raises(hitherto.Error, match="HITHERTO_API_KEY"):
            hitherto.open(served.url)
        with pytest.raises(InvalidInput, match="its own embedder"):
            hitherto.open(served.url, embedder=False)
    with pytest.raises(StoreError, match="Is its server running"):
        hitherto.open(served.url)


@pytest.mark.parametrize("name", ["pathlib:Path", "hitherto.formats.target:Path", "hitherto.__main__:main"])
def test_a_reply_cannot_name_a_class_from_outside_the_package(name):
    with pytest.raises(hitherto.Error, match="no class of this release"):
        decode({"class": name, "state": {}})


@pytest.mark.parametrize("remote", [False, True])
def test_asyncio_has_the_same_methods_and_iterates_without_blocking(served, lasting_url, remote):
    async def use():
        async with hitherto.aio.open(served.url if remote else lasting_url) as db:
            mine = db.scope("mine")
            await asyncio.gather(*(mine.add([row]) for row in ROWS))
            return await mine.history(**CEO), [row async for row in await mine.log()]

    mine = served.db.scope("mine")
    assert asyncio.run(use()) == (mine.history(**CEO), list(mine.log()))
    assert len(mine.history(**CEO)) == 2 and set(vars(hitherto.aio.Memory)) >= PUBLIC
