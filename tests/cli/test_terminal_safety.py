"""No command lets stored text, or a file's, send a control sequence to a terminal."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import hitherto
from hitherto.cli import group
from hitherto.formats import target

# Sets the title, clears the screen in the one-byte form, returns the carriage, and reverses the line.
BAD = "zq\x1b]0;x\x07\x9b2J\r\u202eqz"
# Keys drop control characters, but not the marks of direction.
KEY = "zq\u202eqz"
STYLE = re.compile(r"\x1b\[[0-9;]*m")
UNSAFE = re.compile(r"[\x00-\x09\x0b-\x1f\x80-\x9f\u2028-\u202e\u2066-\u2069]")

# Each of these prints the planted text. In order, as later ones change the store.
SHOWING = """
at {k} motto 2021; during {k} motto 2020 2021; history {k} motto; touch {k}; log; search zq; entity {k}
answer at {k} motto; ask "Who does Ann know?"; neighbors Ann; path Ann Bo; diff Ann --since 2000; vocabulary
communities; graphml -; rules; derive; export; export --format csv; recall zq; recall zq --budget 500
facts; explain {fact}; profile; requests; document {k}.md; documents; notes; policy; key list
erase --entity {k} --dry-run; import bad.csv --refused -; import --labels labels.json; remember chat.jsonl
import new.csv --snapshot s --dry-run; ingest folder; put_document {k}.md new; note {k} t2 text
hold {k} --entity Bo; remove_note {k} t; remove_document {k}.md
"""
# These print only counts and ids, unless they fail.
COUNTING = """
verify; lift {k}; audit; work; reprocess; conclude near; retain 36500; backup copy.db; copy store.db other.db
add Cy motto {k}; declare {k} --cardinality many; end Ann knows {k} --until 2024; rule {k} ""
withdraw {row}; restore {row}; correct {row} --at 2019; confirm 1; reembed; key revoke {k}
"""
# They serve a protocol, ask for a key, or read no store.
NOT_RUN = {"serve", "mcp", "rekey", "eval"}


def lines(text):
    return [line.strip() for line in re.split("[;\n]", text) if line.strip()]


@pytest.fixture
def planted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HITHERTO_EMBEDDER", "none")
    monkeypatch.setenv("HITHERTO_DB", "store.db")
    monkeypatch.setattr(target, "_is_screen", lambda stream: stream is sys.stdout.buffer)
    with hitherto.open("store.db", forget="ask") as db:
        edges = [("Ann", "knows", KEY), (KEY, KEY, "Bo")]
        db.add(hitherto.Assertion(*edge, names=True, at="2020", source=BAD, evidence=BAD) for edge in edges)
        [row] = db.add([hitherto.Assertion(KEY, "motto", BAD, at="2020", evidence=BAD)]).ids
        db.add([hitherto.Assertion("user", "motto", BAD, at="2020")])
        db.rule(KEY, "near(X, Y) :- knows(X, Y).")
        db.remember({"role": "user", "name": BAD, "content": f"I live in Leeds. {BAD}"}, session=KEY)
        db.remember(f"Forget my {KEY} motto, maybe.")
        db.put_document(f"{KEY}.md", f"# {BAD}\nsays:: {BAD}")
        db.note(KEY, "t", BAD, reason=BAD, author=BAD)
        db.hold(KEY, entity="Nobody")
        fact = next(fact.id for fact in db.facts() if "zq" in fact.text)
    CliRunner().invoke(group, ["key", "create", KEY])
    Path("bad.csv").write_text(f'entity,relation,value,at,"{BAD}"\na,b,"{BAD}","{BAD}",x\n', encoding="utf-8")
    Path("new.csv").write_text(f'entity,relation,value,at\n{KEY},b,"{BAD}",2020\n', encoding="utf-8")
    Path("labels.json").write_text(json.dumps({BAD: "x" * 3000}))
    Path("chat.jsonl").write_text(json.dumps({"role": "user", "content": "Hi", "at": BAD}))
    Path("folder").mkdir()
    Path("folder", f"{KEY}2.md").write_text(f"# rule:{BAD}\na:: b", encoding="utf-8")
    return {"k": KEY, "row": row, "fact": fact}


def test_no_command_prints_a_control_sequence(planted):
    unsafe, silent = {}, {}
    for line in lines(SHOWING) + lines(COUNTING):
        result = CliRunner().invoke(group, shlex.split(line.format(**planted)), color=True)
        assert not isinstance(result.exception, Exception) and "Usage:" not in result.output, line
        output = STYLE.sub("", result.output)
        if UNSAFE.search(output):
            unsafe[line] = output
        if line in lines(SHOWING) and "zq" not in output:
            silent[line] = output
    assert (unsafe, silent) == ({}, {})


def test_every_command_is_walked():
    assert {line.split()[0] for line in lines(SHOWING + COUNTING)} | NOT_RUN == set(group.commands)
