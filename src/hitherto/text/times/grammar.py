"""Rules over tokens, and the parser that applies them.

A pattern is a row of steps: `of|in` is one of these words, `MONTH` a token of that kind, `<year>` whatever
that symbol's rules read, and `[step]` is optional. A rule's function takes the speaker, then each kind and
symbol by its name in lower case, or by the name before a colon (`first:<year>`). It returns None to decline.

Invariant: no symbol is defined through itself. So a phrase has a greatest length, and a parse is linear.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from hitherto.text.times.cycles import Speaker
from hitherto.text.times.tokens import Token

_Build = TypeVar("_Build", bound=Callable[..., object])

# Readings far behind are not asked for again, so a long text need not keep them.
_MOST_REMEMBERED = 10_000


@dataclass(frozen=True, slots=True)
class _Step:
    tags: tuple[str, ...]
    symbol: str | None
    name: str | None
    optional: bool

    @staticmethod
    def parse(text: str) -> _Step:
        name, _, body = text.strip("[]").rpartition(":")
        optional = text.startswith("[")
        if body.startswith("<"):
            return _Step((), body[1:-1], name or body[1:-1], optional)
        return _Step(
            tuple(body.split("|")), None, name or (body.lower() if body.isupper() else None), optional
        )


@dataclass(frozen=True, slots=True, eq=False)
class _Rule:
    symbol: str
    steps: tuple[_Step, ...]
    build: Callable[..., object]


class Rules(list[_Rule]):
    """A module's rules. Where two read the same words as the same symbol, the earlier one wins."""

    def reads(self, symbol: str, *patterns: str) -> Callable[[_Build], _Build]:
        def register(build: _Build) -> _Build:
            for pattern in patterns:
                self.append(_Rule(symbol, tuple(map(_Step.parse, pattern.split())), build))
            return build

        return register

    def includes(self, symbol: str, *patterns: str) -> None:
        """Each pattern has one kind or symbol, whose value is passed on as it is."""
        self.reads(symbol, *patterns)(lambda _, **only: only.popitem()[1])


class Grammar:
    def __init__(self, *parts: Rules) -> None:
        self._rules: dict[str, list[_Rule]] = defaultdict(list)
        for part in parts:
            for rule in part:
                self._rules[rule.symbol].append(rule)
        self.vocabulary = frozenset(
            tag for part in parts for rule in part for step in rule.steps for tag in step.tags
        )
        self._openers: dict[str, dict[str, list[_Rule]]] = {}

    def openers(self, symbol: str) -> dict[str, list[_Rule]]:
        """The symbol's rules, under each tag that they can begin with."""
        if symbol not in self._openers:
            by_tag = defaultdict(list)
            for rule in self._rules[symbol]:
                for tag in set(self._first_tags(rule.steps)):
                    by_tag[tag].append(rule)
            self._openers[symbol] = dict(by_tag)
        return self._openers[symbol]

    def _first_tags(self, steps: Iterable[_Step]) -> Iterator[str]:
        for step in steps:
            yield from self.openers(step.symbol) if step.symbol else step.tags
            if not step.optional:
                return


class Parser:
    """Reads one row of tokens, and remembers what each symbol gave at each place."""

    def __init__(self, grammar: Grammar, tokens: Sequence[Token], speaker: Speaker) -> None:
        self._grammar = grammar
        self._tokens = tokens
        self._speaker = speaker
        self._known: dict[tuple[str, int], dict[int, Any]] = {}

    def longest_first(self, symbol: str, place: int) -> list[tuple[int, Any]]:
        """The end and the value of each reading that starts at `place`."""
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        return sorted(self._readings(symbol, place).items(), reverse=True)

    def _readings(self, symbol: str, place: int) -> dict[int, Any]:
        """The value of each reading that starts at `place`, by where it ends."""
        readings = self._known.get((symbol, place))
        if readings is None:
            readings = self._known[symbol, place] = {}
            openers = self._grammar.openers(symbol)
            for tag in self._tokens[place].tags:
                for rule in openers.get(tag, ()):
                    self._follow(rule, 0, place, {}, readings)
        return readings

    def _follow(
        self, rule: _Rule, done: int, place: int, named: dict[str, Any], into: dict[int, Any]
    ) -> None:
        if done == len(rule.steps):
            if place not in into and (value := rule.build(self._speaker, **named)) is not None:
                into[place] = value
            return
        step = rule.steps[done]
        if place < len(self._tokens):
            if step.symbol:
                for end, value in self._readings(step.symbol, place).items():
                    self._follow(rule, done + 1, end, {**named, step.name or "": value}, into)
            else:
                tags = self._tokens[place].tags
                for tag in step.tags:
                    if tag in tags:
                        more = {**named, step.name: tags[tag]} if step.name else named
                        self._follow(rule, done + 1, place + 1, more, into)
        if step.optional:
            self._follow(rule, done + 1, place, named, into)
