"""The parsers, each as a function of one text, with good samples to start from."""

import io
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import hitherto
from hitherto.formats.chats import read_chats
from hitherto.formats.labels import label_rows
from hitherto.memory.claims import Utterance
from hitherto.memory.extract.checks import Checker
from hitherto.memory.extract.local import LocalExtractor
from hitherto.memory.extract.replies import proposed_claims
from hitherto.memory.vocabulary import load_vocabulary
from hitherto.model.rules.syntax import parse_rule
from hitherto.text.times import find_durations, find_times

_NOW = hitherto.Instant.parse("2025-06-01T12:00:00Z")
_FACTS = (
    "entity,relation,value,names,at,until\nAda,works at,Acme,true,2001-03,2009\n"
    'Bo,works at,Acme,true,2005-01-02,\nAcme,motto,"Onward, ""all""",false,3 May 1999 10:30 pm,n/a\n'
)
_TALK = [
    "I moved to Leeds last March, and my sister Ada has worked at Acme since 2019. I don't eat meat now.",
    "Please forget my address, 9 Mill Lane. My email is bo@example.org and my phone is +44 20 7946 0000.",
    "To deploy: 1. run the tests 2. tag it, then push. Bo said that he's allergic to nuts, I think?",
    "We're going to Rome from 3 to 9 May. I used to live in York for two years before I quit my job.",
]


class Target(NamedTuple):
    read: Callable[[str], object]
    samples: list[str]


def _empty() -> hitherto.Memory:
    return hitherto.open(":memory:", clock=_NOW.to_datetime, embedder=False)


@cache
def _filled() -> hitherto.Memory:
    db = _empty()
    db.import_file(_file(_FACTS))
    db.remember(_TALK[::3])
    return db


def _file(text: str) -> io.BytesIO:
    """A lone surrogate stands for a byte that is not UTF-8."""
    return io.BytesIO(text.encode(errors="surrogateescape"))


_extractor = cache(LocalExtractor)
_checker = cache(lambda: Checker(load_vocabulary()))


def _times(text: str) -> object:
    return find_times(text, now=_NOW), find_durations(text)


def _import(text: str, **options: object) -> object:
    return _filled().import_file(_file(text), dry_run=True, refused=io.StringIO(), **options)


def _template(text: str) -> object:
    return _import("no,role,who,from\n7,clerk,Ada,2001\n", facts=text)


def _mapping(text: str) -> object:
    return _import(_FACTS, mapping=_file(text))


def _export(text: str) -> object:
    with _empty() as db:
        return db.import_file(_file(text), clock="replay"), db.export(io.StringIO(), format="csv")


def _exported() -> str:
    with _empty() as db:
        db.import_file(_file(_FACTS))
        db.remember("I live in Leeds.")
        db.export(out := io.StringIO())
    return out.getvalue()


def _markdown(text: str) -> object:
    with _empty() as db:
        return db.put_document("page.md", text), db.document("page.md")


def _chat(text: str) -> object:
    return list(read_chats(_file(text), on_refused=lambda *_: None))


def _remember(text: str) -> object:
    with _empty() as db:
        return db.remember(text.split("\t", 3))


def _reply(text: str) -> object:
    return _checker()(Utterance(_TALK[0]), proposed_claims(text) or [])


def _quote(text: str) -> object:
    return _checker()(Utterance(text), [{"value": "Leeds", "quote": text[: len(text) // 2] + "z"}])


def targets() -> dict[str, Target]:
    return {
        "instants": Target(hitherto.Instant.parse, ["2021-03-04T05:06:07.8+01:00", "-0044-03", "9999-12-31"]),
        "times": Target(
            _times,
            [
                "from the 3rd of March 2021 until next Friday at 5:30 pm, two and a half weeks ago",
                "in the early 1990s, between Q3 '19 and Easter 44 BC, for 3-4 months, 2021-03-04T05:06Z",
                "the day after last Christmas, the first Monday of next month, in 9999 years, 12/31/99",
            ],
        ),
        "questions": Target(
            lambda text: _filled().ask(text),
            [
                "Who worked at Acme before Bo did?",
                "What did we know on 2020-01-01 about where Ada worked between 2002 and March 2004?",
                "How long was Ada's first job at Acme? When did Bo leave, and how many were there last year?",
            ],
        ),
        "queries": Target(
            lambda text: (_filled().recall(text).context(200), _filled().search(text)),
            ["Where did I live before Leeds, and what does my sister do now?", "what you said last May"],
        ),
        "rules": Target(parse_rule, ['near(X, Y) :- "is at"(X, P), at(Y, "a\\"b"), X != Y, not sunk(Y).']),
        "markdown": Target(
            _markdown,
            [
                "---\ntitle: x\n---\n# Ada {#a}\n- works at:: [[Acme|A]], [[B#c]]\n\n## [Life](u)\n"
                "born:: 1815\n> see [[Bo]] `x`\n```\ncode\n```\nTitle\n===\n<!-- c -->\n1. a\n"
            ],
        ),
        "tables": Target(
            _import,
            [
                _FACTS,
                "sep=;\nReport\nSubject;Predicate;Object;From (dd/mm/yy);To;Confidence\n"
                'a;b;="01";13/02/99;1.3.2004 12:00+01;0,5\nTotal: 1\n',
            ],
        ),
        "json": Target(
            _import,
            [
                '{"rows": [{"entity": "a", "relation": "b", "value": 1.5e3, "at": 2001, "names": false}]}',
                '// c\n{"entity":"a","relation":"b","value":["x"],"at":"2001","until":null,"confidence":1}\n',
                '{"type":"entity","name":"A","entityType":"p","observations":["x"]}\n'
                '{"type":"relation","from":"A","to":"B","relationType":"knows"}\n',
            ],
        ),
        "exports": Target(_export, [_exported()]),
        "chats": Target(
            _chat,
            [
                '[{"role":"user","content":[{"type":"text","text":"Hi"}],"name":"A","timestamp":1.7e9}]',
                '{"session":"s","speaker":"A","text":"Hi","at":"2021-03-04T05:06+01:00","metadata":{"k":1}}\n',
                '[{"id":"c","title":"t","create_time":1700000000,"current_node":"b","mapping":{"a":'
                '{"parent":null,"message":null},"b":{"parent":"a","message":{"id":"b","author":'
                '{"role":"user"},"create_time":1700000001,"content":{"content_type":"text","parts":["Hi"]}}}}}]',
                '[{"uuid":"c","name":"t","chat_messages":[{"uuid":"m","sender":"human","text":"Hi",'
                '"created_at":"2024-01-02T03:04:05Z","attachments":[],"content":[]}]}]',
            ],
        ),
        "templates": Target(_template, ['"firm "{no:08} {role} @{who} at={from} evidence="a b"']),
        "mappings": Target(
            _mapping,
            [
                '{"columns": {"entity": "entity"}, "date_order": "dmy", "separator": ",", "sheet": 1, '
                '"encoding": "utf-8", "century_start": 1930, "at": "at"}'
            ],
        ),
        "labels": Target(
            lambda text: label_rows(_file(text)),
            ["id,label,aliases\nQ1,Ada,A|B\n", "Q1\tAda\tA\n", '{"Q1": ["Ada", "A"], "Q2": "Bo"}'],
        ),
        "extractor": Target(lambda text: _extractor()(Utterance(text)), _TALK),
        "remember": Target(_remember, ["\t".join(_TALK[:2]), "\t".join(_TALK[::3])]),
        "quotes": Target(_quote, _TALK),
        "replies": Target(
            _reply,
            [
                '<think>x</think>{"claims": [{"quote": "I moved to Leeds", "subject": "my sister Ada", '
                '"slot": "lives_in", "value": "Leeds", "kind": "began", "when": "last March", "steps": []}]}'
            ],
        ),
    }
