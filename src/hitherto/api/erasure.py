"""Erasing, and what governs it: legal holds and retention."""

from hitherto.api.core import Core
from hitherto.memory.forgetting.receipt import ErasureReceipt
from hitherto.memory.forgetting.targets import read_target
from hitherto.model.instant import When
from hitherto.store import policy
from hitherto.store.policy import Policy


class Erasure(Core):
    def erase(
        self,
        *,
        entity: str | None = None,
        value: str | None = None,
        session: str | int | None = None,
        turn: str | list[str] | None = None,
        document: str | None = None,
        since: When | None = None,
        until: When | None = None,
        scope: str | None = None,
        tenant: str | None = None,
        all_scopes: bool = False,
        match_case: bool = False,
        dry_run: bool = False,
    ) -> ErasureReceipt:
        """Remove one target at all times, with all that was derived from it. This can't be undone.

        `since` and `until` bound one span of time. docs/erasure.md says what each kind of target takes.
        """
        target = read_target(
            since, until, match_case=match_case,
            entity=entity, value=value, session=session, turn=turn, document=document,
            scope=scope, tenant=tenant,
        )  # fmt: skip
        eraser = self._conversations.eraser(self._store)
        receipt = eraser.erase(target, all_scopes=all_scopes, dry_run=dry_run)
        if not dry_run:
            eraser.scrub(receipt)
        return receipt

    def hold(self, name: str, *, entity: str | None = None, session: str | int | None = None) -> Policy:
        """Block erasure, expiry and forgetting: in a view's scope, or from the store itself in all scopes."""
        policy.hold(self._store, name, entity, session)
        return self.policy()

    def lift(self, name: str) -> Policy:
        """Lift a legal hold, in the scope that set it."""
        policy.lift(self._store, name)
        return self.policy()

    def retain(self, days: int | None) -> Policy:
        """Have `process` erase the turns that were said more than `days` ago. None removes the period."""
        policy.retain(self._store, days)
        return self.policy()

    def policy(self) -> Policy:
        """The legal holds and retention periods that bear on this scope, or on any from the store itself."""
        return policy.policy_of(self._store)
