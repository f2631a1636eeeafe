"""Gives the product one input past each limit, under a cap on memory and CPU, and prints what it answered."""

import gzip
import io
import json
import resource
import struct
import sys
import zipfile
from pathlib import Path

import openpyxl
import pyarrow
from pyarrow import parquet

import hitherto
from hitherto import limits
from hitherto.formats.chats import read_chats
from hitherto.server.bodies import parse_json

MEMORY_BYTES, CPU_SECONDS = 2**29, 60
MEBIBYTE = 2**20
HEADER = b"entity,relation,value,at\n"


class Endless(io.RawIOBase):
    def __init__(self, start, repeated):
        self._next, self._block = start, repeated * MEBIBYTE

    def readinto(self, buffer):
        data = (self._next or self._block)[: len(buffer)]
        self._next = self._next[len(data) :]
        buffer[: len(data)] = data
        return len(data)


def gzip_bomb(start, repeated):
    """Four gibibytes, as gzip files may be joined."""
    return io.BytesIO(gzip.compress(start) + gzip.compress(repeated * 16 * MEBIBYTE) * 256)


def zipped(name, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(name, "w", method) as archive:
        for member, data in members.items():
            archive.writestr(member, data)
    return name


def workbook(padding, *, understated=False):
    openpyxl.Workbook().save(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    styles = parts.pop("xl/styles.xml")
    data = bytearray(
        Path(zipped("book.xlsx", parts | {"xl/styles.xml": styles + b" " * padding})).read_bytes()
    )
    if understated:
        entry = data.rindex(b"PK\1\2")
        struct.pack_into("<I", data, entry + 16, zipfile.crc32(styles))
        struct.pack_into("<I", data, entry + 24, len(styles))
    return io.BytesIO(data)


def parquet_bomb(text, rows):
    def repeated(value):
        return pyarrow.DictionaryArray.from_arrays(pyarrow.repeat(pyarrow.scalar(0, "int8"), rows), [value])

    table = pyarrow.table({"entity": repeated("a"), "relation": repeated("b"), "value": repeated("c")})
    table = table.append_column("at", repeated("2020")).append_column("unused", repeated(text))
    parquet.write_table(table, file := io.BytesIO(), store_schema=False, dictionary_pagesize_limit=2**24)
    return io.BytesIO(file.getvalue())


def written(name, text):
    Path(name).write_text(text)
    return name


def nested(depth):
    part = "text"
    for _ in range(depth):
        part = [{"type": "tool_result", "content": part}]
    return part


def fact(**fields):
    return [{"entity": "a", "relation": "b", "value": "c", "at": "2020", **fields}]


def body(repeated):
    """Of the greatest size that a server takes."""
    return parse_json(b"[" + repeated * ((limits.BODY_BYTES - 3) // len(repeated)) + b"0]")


def cases(db):
    def chats(file):
        return list(read_chats(file))

    long, many = "x" * 50 * MEBIBYTE, 20_000
    message = {"role": "user", "content": "Hi"}
    return {
        "line": lambda: db.import_file(Endless(HEADER, b"x")),
        "item of a list": lambda: db.import_file(Endless(b'[{"entity": "', b"x")),
        "columns": lambda: db.import_file(io.BytesIO(HEADER[:-1] + b",x" * MEBIBYTE + b"\na,b,c,2020\n")),
        "field": lambda: db.add(fact(value=long)),
        "entity": lambda: db.add(fact(entity=long)),
        "relation": lambda: db.add(fact(relation=long)),
        "source": lambda: db.add(fact(source=long)),
        "evidence": lambda: db.add(fact(evidence=long)),
        "scope": lambda: db.scope(long),
        "session": lambda: db.remember("Hi", session=long),
        "role": lambda: db.remember(message | {"role": long}),
        "keys of metadata": lambda: db.remember("Hi", metadata=dict.fromkeys(map(str, range(many)))),
        "claims": lambda: db.remember(message | {"claims": [{"value": "Hi"}] * MEBIBYTE}).facts.refusals[-1],
        "requests": lambda: db.scope("few").remember("Forget my code. " * 2000).facts.refusals[-1],
        "conditions": lambda: db.rule("r", "p(X) :- " + "q(X), " * limits.RULE_CONDITIONS + "q(X)."),
        "rules": lambda: db.add(
            fact(entity=f"rule:{n}", relation="rule", value="p(X) :- q(X).", at=None)[0]
            for n in range(limits.RULES + 1)
        ),
        "hops": lambda: db.neighbors("a", depth=2**60),
        "conclusions": lambda: db.derive(limit=2**60),
        "retention": lambda: db.retain(2**60),
        "key of a document": lambda: db.put_document(long, "a"),
        "topic": lambda: db.note("s", long, "a"),
        "batch": lambda: body(b"0.0,"),
        "batch of batches": lambda: body(b"[" + b"[[]]," * 1000 + b"0],"),
        "nested body": lambda: parse_json(b"[" * many),
        "instant": lambda: db.add(fact(at=long)),
        "message": lambda: db.remember(long),
        "metadata": lambda: db.remember("Hi", metadata={"k": long}),
        "shared metadata": lambda: chats(
            io.StringIO(json.dumps({"metadata": dict.fromkeys(range(many)), "messages": [message] * many}))
        ),
        "nested parts": lambda: db.remember({"role": "user", "content": nested(5000)}),
        "nested JSON": lambda: db.import_file(Endless(b"", b"[")),
        "nested chat": lambda: chats(Endless(b"", b"[")),
        "nested vocabulary": lambda: hitherto.open(
            ":memory:", vocabulary=written("v.toml", "a=" + "[" * many)
        ),
        "vocabulary": lambda: hitherto.open(":memory:", vocabulary="/dev/zero"),
        "mapping": lambda: db.import_file(io.BytesIO(HEADER), mapping=Endless(b"", b" ")),
        "labels": lambda: db.import_labels(Endless(b'{"a": "', b"x")),
        "gzip": lambda: db.import_file(gzip_bomb(HEADER, b" ")),
        "gzipped chat": lambda: chats(gzip_bomb(b"[{", b" ")),
        "zip": lambda: chats(zipped("a.zip", {"conversations.json": long})),
        "zip with bzip2": lambda: chats(zipped("b.zip", {"conversations.json": "[]"}, zipfile.ZIP_BZIP2)),
        "gzip in a zip": lambda: chats(zipped("c.zip", {"conversations.json": gzip.compress(b"[]")})),
        "workbook": lambda: db.import_file(workbook(20 * MEBIBYTE)),
        "workbook that understates": lambda: db.import_file(workbook(MEBIBYTE, understated=True)),
        "parquet": lambda: db.import_file(parquet_bomb("x" * MEBIBYTE, 5000)),
        "query": lambda: db.recall(long),
        "search": lambda: db.search(" ".join(map(str, range(MEBIBYTE)))),
        "question": lambda: db.ask(long),
        "rule": lambda: db.rule("r", "p(X) :- " + "q(X), " * MEBIBYTE + "q(X)."),
        "seeds": lambda: db.neighbors(list(map(str, range(MEBIBYTE)))),
        "document": lambda: db.put_document("d", long),
        "lines of a document": lambda: db.put_document("d", "a\n" * MEBIBYTE),
        "heading over many facts": lambda: db.put_document("d", f"# {long[:4_000_000]}\n" + "a:: b\n" * many),
        "note": lambda: db.note("s", "t", long[: limits.NOTE_CHARACTERS + 1]),
    }


def answer(case):
    try:
        result = case()
        [refusal, *_] = getattr(result, "reasons", [result])
    except hitherto.Error as error:
        refusal = error
    return refusal.code, refusal.message


if __name__ == "__main__":
    with hitherto.open(":memory:", embedder=False) as store:
        # Arrow reserves address space that it does not use, so the cap starts from what is mapped by now.
        store.import_file(parquet_bomb("x", 1))
        every = cases(store)
        mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (mapped + MEMORY_BYTES,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS,) * 2)
        for name in sys.argv[1:] or every:
            print(json.dumps([name, *answer(every[name])]), flush=True)
