"""The text of one rule, such as `near(X, Y) :- berth(X, P), berth(Y, P), X != Y, not sunk(Y).`"""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple, NoReturn, TypeAlias

from hitherto import limits
from hitherto.errors import InvalidInput, shown
from hitherto.model.keys import fold


class Variable(NamedTuple):
    name: str


ANYTHING = Variable("_")

Term: TypeAlias = Variable | str


class Atom(NamedTuple):
    """With one argument, `object` is ANYTHING: `p(X)` is met by any value."""

    predicate: str
    subject: Term
    object: Term
    arity: int

    @property
    def variables(self) -> set[Variable]:
        return _named(self.subject, self.object)


class Test(NamedTuple):
    left: Term
    right: Term
    equal: bool

    @property
    def variables(self) -> set[Variable]:
        return _named(self.left, self.right)


class Rule(NamedTuple):
    head: Atom
    positive: tuple[Atom, ...]
    negative: tuple[Atom, ...]
    tests: tuple[Test, ...]


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


_TOKEN = re.compile(
    r"""(?P<name>[a-z]\w*) | (?P<variable>[A-Z_]\w*) | (?P<quoted>"(?:[^"\\]|\\["\\])*+")
        | (?P<mark>:-|!=|[(),.=]) | (?P<space>(?u:\s)+) | (?P<stray>.)""",
    re.VERBOSE | re.ASCII | re.DOTALL,
)


def parse_rule(text: str) -> Rule:
    rule = _Parser(text).rule()
    if not rule.positive:
        raise _refused("The rule needs at least one condition that is neither a test nor negated.")
    if len(rule.positive) + len(rule.negative) + len(rule.tests) > limits.RULE_CONDITIONS:
        raise _refused(f"A rule has at most {limits.RULE_CONDITIONS} conditions. Split it in two.")
    bound = set().union(*(atom.variables for atom in rule.positive))
    needed = [*rule.head[1 : 1 + rule.head.arity], *(term for test in rule.tests for term in test[:2])]
    needed += (variable for atom in rule.negative for variable in sorted(atom.variables))
    for term in needed:
        if isinstance(term, Variable) and term not in bound:
            raise _refused(
                f"No positive condition gives {shown(term.name)} a value. "
                'If it is the name of something, put it in "double quotes".'
            )
    return rule


def written(predicate: str, *arguments: str) -> str:
    """An atom as a rule would spell it."""
    name = predicate if re.fullmatch(r"[a-z]\w*", predicate, re.ASCII) else _quoted(predicate)
    return f"{name}({', '.join(_quoted(argument) if argument else '_' for argument in arguments)})"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _named(*terms: Term) -> set[Variable]:
    return {term for term in terms if isinstance(term, Variable) and term != ANYTHING}


def _refused(message: str) -> InvalidInput:
    return InvalidInput(message, "bad_rule")


def _tokens(text: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(text):
        if match.lastgroup != "space":
            yield _Token(
                match[0] if match.lastgroup == "mark" else str(match.lastgroup), match[0], match.start()
            )
        if match.lastgroup == "stray":
            # No rule gets past it, and each quote after an unclosed one would be scanned to the end.
            break
    yield from [_Token("end", "", len(text))] * 2


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = list(_tokens(text))[::-1]

    def rule(self) -> Rule:
        head = self._atom()
        self._take(":-", '":-"')
        positive, negative, tests = [], [], []
        while True:
            first, second = self._tokens[-1], self._tokens[-2]
            if first.text == "not" and second.kind != "(":
                self._tokens.pop()
                negative.append(self._atom())
            elif second.kind in ("=", "!="):
                tests.append(self._test())
            else:
                positive.append(self._atom())
            if not self._skip(","):
                break
        self._take("end", "the end of the rule" if self._skip(".") else "a comma or the end of the rule")
        return Rule(head, tuple(positive), tuple(negative), tuple(tests))

    def _atom(self) -> Atom:
        if self._tokens[-1].kind == "quoted":
            predicate = fold(self._constant(), "predicate")
        else:
            predicate = self._take("name", 'a predicate, which starts in lower case or is "in quotes"')
        self._take("(", '"("')
        subject = self._term()
        atom = (
            Atom(predicate, subject, self._term(), 2)
            if self._skip(",")
            else Atom(predicate, subject, ANYTHING, 1)
        )
        self._take(")", '")", as a predicate takes one or two arguments')
        return atom

    def _test(self) -> Test:
        left, equal = self._term(), self._tokens.pop().kind == "="
        return Test(left, self._term(), equal)

    def _term(self) -> Term:
        if self._tokens[-1].kind == "quoted":
            return self._constant()
        return Variable(self._take("variable", 'a Variable or a "constant in quotes"'))

    def _constant(self) -> str:
        text = re.sub(r"\\(.)", r"\1", self._tokens[-1].text[1:-1])
        if not text.strip():
            self._expected("some text between the quotes")
        self._tokens.pop()
        # As names are filed.
        return unicodedata.normalize("NFC", text)

    def _skip(self, kind: str) -> bool:
        return self._tokens[-1].kind == kind and bool(self._tokens.pop())

    def _take(self, kind: str, wanted: str) -> str:
        if self._tokens[-1].kind != kind:
            self._expected(wanted)
        return self._tokens.pop().text

    def _expected(self, wanted: str) -> NoReturn:
        kind, text, start = self._tokens[-1]
        found = "ends" if kind == "end" else f"has {shown(text)}"
        raise _refused(f"At character {start + 1} the rule {found}, where it needs {wanted}.")
