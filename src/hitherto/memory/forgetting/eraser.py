"""Carries out `erase` and the expiry of old turns, each as one write."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import islice

from hitherto.errors import InvalidInput, shown
from hitherto.memory.forgetting.receipt import PREVIEW_LINES, ErasureReceipt
from hitherto.memory.forgetting.removal import Removal
from hitherto.memory.forgetting.requests import all_records
from hitherto.memory.forgetting.scrubbing import scrub
from hitherto.memory.forgetting.targets import Target
from hitherto.memory.settings import Settings
from hitherto.model.entry import ENTITY, RELATION, VALUE, Entry
from hitherto.model.instant import FIRST
from hitherto.store.erasure import Holds, all_entries, all_turns, refuse_under
from hitherto.store.handle import COMMON_SCOPE, Store, Write
from hitherto.store.policy import drop_policy, policy_of

_QUOTED = 80


class Eraser:
    """`changed` is told of each scope that an erasure has changed, with the turns that were masked."""

    def __init__(self, store: Store, settings: Settings, changed: Callable[[Store, list[int]], None]) -> None:
        self._store, self._settings, self._changed = store, settings, changed

    def erase(
        self,
        target: Target,
        *,
        all_scopes: bool = False,
        dry_run: bool = False,
        on_deleted: Callable[[list[Entry]], None] = lambda rows: None,
    ) -> ErasureReceipt:
        """The bytes are left for `scrub`. `on_deleted` gets the rows that go from a scope that stays."""
        store, receipt = self._store, ErasureReceipt(dry_run=dry_run)
        self._check_reach(target, all_scopes)
        with nullcontext() if dry_run else store.write() as current:
            stored = store.backend.scopes(store.tenant)
            scopes = stored if all_scopes or target.tenant else [target.scope or store.scope]
            if target.scope or target.tenant:
                changed = self._drop(target, scopes, stored, current, receipt)
            else:
                changed = self._remove(target, scopes, current, receipt, on_deleted)
                if store.scope == COMMON_SCOPE and (others := len(set(stored) - {*scopes, COMMON_SCOPE})):
                    receipt.notes.append(
                        f"Other scopes, which were not searched: {others:,}. all_scopes (--all-scopes) does."
                    )
        if not dry_run:
            if target.scope or target.tenant:
                drop_policy(store, target.scope)
            for scope, turns in changed.items():
                self._changed(store.in_scope(scope), turns)
        return receipt

    def expire(self, cutoff: int) -> ErasureReceipt:
        """Erase the scope's turns that were said before `cutoff`."""
        target = Target(period=range(FIRST, cutoff), expires=True)
        if not any(each.turn.at.micros < cutoff for each in all_turns(self._store)):
            return ErasureReceipt()
        return self.erase(target)

    def scrub(self, receipt: ErasureReceipt) -> None:
        left = scrub(self._store.backend)
        receipt.scrubbed = not left
        receipt.notes += left

    def _check_reach(self, target: Target, all_scopes: bool) -> None:
        store = self._store
        if store.scope != COMMON_SCOPE and (
            all_scopes or target.tenant or target.scope not in (None, store.scope)
        ):
            raise InvalidInput(
                f"A view of the scope {shown(store.scope)} erases only within it. Leave the scope out.",
                "other_scope",
            )
        if target.tenant not in (None, store.tenant):
            raise InvalidInput(
                f"The store was opened as the tenant {shown(store.tenant)}. Open it as "
                f"{shown(target.tenant)} to erase that one.",
                "other_tenant",
            )
        if all_scopes and (target.scope or target.tenant):
            raise InvalidInput("all_scopes does not go with a whole scope or tenant.", "bad_option")

    def _drop(
        self,
        target: Target,
        scopes: list[str],
        stored: list[str],
        current: Write | None,
        receipt: ErasureReceipt,
    ) -> dict[str, list[int]]:
        # A hold that was set here would go with the rest, so it must be lifted first, whatever it covers.
        policy = policy_of(self._store)
        refuse_under(next((hold for hold in policy.holds if target.scope in (None, hold.scope)), None))
        for store in map(self._store.in_scope, scopes):
            wider = Holds(policy.holds_on(store.scope))
            for _, entry in all_entries(store):
                refuse_under(wider.on_row(entry))
                receipt.rows += 1
            for each in all_turns(store):
                refuse_under(wider.on_turn(each.turn))
                receipt.turns += 1
            receipt.decisions += sum(1 for _ in all_records(store))
        if current and target.tenant:
            current.transaction.drop_tenant()
        elif current and target.scope and target.scope in stored:
            current.transaction.eraser(target.scope).drop_scope()
        if current:
            current.transaction.commit(current.transaction.latest_stamp)
        return {scope: [] for scope in scopes}

    def _remove(
        self,
        target: Target,
        scopes: list[str],
        current: Write | None,
        receipt: ErasureReceipt,
        on_deleted: Callable[[list[Entry]], None],
    ) -> dict[str, list[int]]:
        removals, others, relations, documents = {}, set[str](), set[str](), set[str]()
        changed: dict[str, list[int]] = {}
        for scope in scopes:
            removal = Removal(self._store.in_scope(scope), self._settings, target)
            if (labelled := removal.naming.labelled) and len(scopes) == 1:
                # Only the label would go, and with it the way to find the rows that were meant.
                raise InvalidInput(
                    f"That is no entity but the label of {', '.join(map(shown, labelled[:5]))}, so nothing "
                    "was erased. Erase the entity by that key, or only these words as a value.",
                    "label_for_entity",
                )
            others.update(removal.naming.others, labelled)
            relations.update(removal.relations_left)
            documents.update(removal.documents_left)
            if removal.is_empty and removal.unkeyed:
                # It is asked for again, and was cut short after its write.
                changed[scope] = removal.unkeyed
            elif not removal.is_empty:
                changed[scope] = removal.erasure.masked_turns
                removals[scope] = removal
                _count(removal, receipt)
                on_deleted(removal.erasure.deleted_rows)
        for left, note in ((others, _OTHERS), (relations, _RELATIONS), (documents, _DOCUMENTS)):
            if left:
                listed = f" ({', '.join(map(shown, sorted(left)[:5]))})" if receipt.dry_run else ""
                receipt.notes.append(note.format(f"{len(left):,}{listed}"))
        if current and removals:
            refiled = [removal.apply(current) for removal in removals.values()]
            current.transaction.commit(current.stamp if any(refiled) else current.transaction.latest_stamp)
        return changed


_OTHERS = (
    "Other entities' names that hold this one, and were left: {}. Erase those by key, or this as a value."
)
_RELATIONS = "Relations whose own name holds the words, and were left: {}."
_DOCUMENTS = "Documents and notes that have a version in the span, and were left: {}. Erase those by key."


def _count(removal: Removal, receipt: ErasureReceipt) -> None:
    erasure = removal.erasure
    rows, masked = len(erasure.deleted_rows), len(erasure.masked_turns)
    receipt.rows += rows
    receipt.rows_masked += len(erasure.rows) - rows
    receipt.turns += len(erasure.turns) - masked
    receipt.turns_masked += masked
    receipt.decisions += len(removal.gone)
    receipt.retractions += len(erasure.retractions())
    if receipt.dry_run:
        receipt.names += [name for name in removal.naming.names if name not in receipt.names]
        for lines in (_row_lines(removal), _turn_lines(removal)):
            receipt.preview += islice(lines, min(PREVIEW_LINES // 2, PREVIEW_LINES - len(receipt.preview)))


def _row_lines(removal: Removal) -> Iterator[str]:
    for entry, new in removal.erasure.rows.values():
        fact = f"{entry[ENTITY]} {entry[RELATION]} {shown(entry[VALUE], _QUOTED)}"
        yield f"{'mask' if new else 'delete'} row: {fact}"


def _turn_lines(removal: Removal) -> Iterator[str]:
    for stored, new in removal.erasure.turns.values():
        words = shown(stored.turn.text, _QUOTED)
        yield f"{'mask' if new else 'delete'} turn of {stored.turn.session}: {words}"
