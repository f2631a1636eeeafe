"""Rules, and what follows from them."""

from collections.abc import Sequence

from hitherto.api.core import Core
from hitherto.graph.rules import derivation, filing
from hitherto.graph.rules.derivation import USUAL_LIMIT, Derivation
from hitherto.model.instant import When
from hitherto.model.keys import fold
from hitherto.model.row import Row
from hitherto.model.schema import RULE, RULE_PREFIX
from hitherto.store import writing
from hitherto.store.premises import Premises
from hitherto.store.receipt import Receipt, raise_reason


class Rules(Core):
    def rule(self, name: str, text: str) -> Receipt:
        """Keep a Datalog rule under a name, in place of the one that had it. "" removes it."""
        entity = RULE_PREFIX + fold(name, "name").removeprefix(RULE_PREFIX)
        row = {"entity": entity, "relation": RULE, "value": text}
        return writing.write(self._store, [row], on_refused=raise_reason)

    def rules(self, *, as_known: When | None = None) -> list[Row]:
        """The rules in force, by name. Each row's `entity` is `rule:NAME`, and its `value` the text."""
        return list(map(Row, Premises(self._store, self._store.pin(as_known).micros).rules().values()))

    def derive(
        self,
        predicates: str | Sequence[str] | None = None,
        *,
        as_of: When | None = None,
        as_known: When | None = None,
        without: str | Sequence[str] = (),
        limit: int = USUAL_LIMIT,
    ) -> Derivation:
        """What the rules conclude, with proofs. `without` takes ids, and adds what would change."""
        return derivation.derive(self._store, predicates, as_of, as_known, without=without, limit=limit)

    def conclude(self, predicates: str | Sequence[str], *, limit: int = USUAL_LIMIT) -> Receipt:
        """File what the rules conclude now. Each row is checked on read, and holds only while it follows."""
        return filing.file(self._store, derivation.derive(self._store, predicates, limit=limit))
