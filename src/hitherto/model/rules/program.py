"""A set of named rules that has a meaning: one arity for each head, and no negation inside a recursion."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain

from hitherto import limits
from hitherto.errors import InvalidInput, shown
from hitherto.model.entry import ENTITY, VALUE, Entry
from hitherto.model.instant import END_OF_TIME
from hitherto.model.resolution import by_pair, resolve
from hitherto.model.rules.syntax import Rule, parse_rule
from hitherto.model.schema import RULE, is_declaration

parsed = lru_cache(4 * limits.RULES)(parse_rule)


def rules_in_force(entries: Iterable[Entry]) -> dict[str, Entry]:
    """Of the entries of the relation `rule`, the newest text under each name, in order of name."""
    declarations = [entry for entry in entries if is_declaration(entry[ENTITY], RULE)]
    held = (resolve(pair, "one", as_of=END_OF_TIME)[0] for pair in by_pair(declarations))
    return {entry[ENTITY]: entry for entry in chain.from_iterable(held)}


class Program:
    def __init__(self, rows: Mapping[str, Entry]) -> None:
        if len(rows) > limits.RULES:
            raise InvalidInput(f"A scope holds at most {limits.RULES:,} rules.", "too_many_rules")
        self.rows = rows
        self.rules_for: dict[str, dict[str, Rule]] = {}
        self.arity: dict[str, int] = {}
        for name, row in rows.items():
            rule = parsed(row[VALUE])
            self.rules_for.setdefault(rule.head.predicate, {})[name] = rule
            self.arity.setdefault(rule.head.predicate, rule.head.arity)
        # Predicates that depend on each other, each group after all those that it uses.
        self.strata = _components({head: self._uses(head) for head in self.rules_for})
        for stratum in self.strata:
            for head in stratum:
                for name, rule in self.rules_for[head].items():
                    self._check(name, rule, stratum)

    def needed_for(self, predicates: Iterable[str]) -> set[str]:
        """The predicates, and all that their rules mention, however indirectly."""
        needed = set(predicates)
        waiting = list(needed)
        while waiting:
            new = self._uses(waiting.pop()) - needed
            needed |= new
            waiting += new
        return needed

    def _uses(self, head: str) -> set[str]:
        rules = self.rules_for.get(head, {}).values()
        return {atom.predicate for rule in rules for atom in rule.positive + rule.negative}

    def _check(self, name: str, rule: Rule, stratum: set[str]) -> None:
        for atom in (rule.head, *rule.positive, *rule.negative):
            if self.arity.get(atom.predicate, atom.arity) != atom.arity:
                raise InvalidInput(
                    f"{shown(name)} gives {shown(atom.predicate)} another number of arguments than a rule "
                    "that concludes it. Use one number throughout.",
                    "rule_arity",
                )
        for atom in rule.negative:
            if atom.predicate in stratum:
                raise InvalidInput(
                    f"{shown(name)} negates {shown(atom.predicate)}, which depends on that rule's own "
                    "conclusion. Negate only what can be worked out first.",
                    "negation_in_recursion",
                )


def _components(uses: Mapping[str, set[str]]) -> list[set[str]]:
    """Strongly connected components by Kosaraju's two passes, without recursion: chains may be long."""
    used_by: dict[str, list[str]] = {head: [] for head in uses}
    for head, used in uses.items():
        for predicate in used & used_by.keys():
            used_by[predicate].append(head)
    finished: list[str] = []
    seen: set[str] = set()
    stack = [(head, False) for head in uses]
    while stack:
        head, done = stack.pop()
        if done:
            finished.append(head)
        elif head not in seen:
            seen.add(head)
            stack += [(head, True), *((user, False) for user in used_by[head])]
    components = []
    for root in reversed(finished):
        members, waiting = set(), [root]
        while waiting:
            if (head := waiting.pop()) in seen:
                seen.remove(head)
                members.add(head)
                waiting += uses[head]
        if members:
            components.append(members)
    return components
