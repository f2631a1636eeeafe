"""Erases the turns that have outlived their scope's retention period."""

from collections.abc import Callable

from hitherto.errors import Denied
from hitherto.memory.forgetting.eraser import Eraser
from hitherto.memory.outcomes import Processed
from hitherto.model.calendar import DAY
from hitherto.store.erasure import OnHold
from hitherto.store.handle import Store
from hitherto.store.policy import Policy, policy_of


class Expiry:
    """A scope is looked through once a day, since an erasure rewrites the file."""

    def __init__(self, eraser: Callable[[Store], Eraser]) -> None:
        self._eraser = eraser
        self._done: dict[str, tuple[int, Policy]] = {}

    def run(self, store: Store, result: Processed) -> None:
        policy = policy_of(store)
        if (days := policy.days_for(store.scope)) is None:
            return
        due = (store.clock() // DAY - days) * DAY, Policy(policy.holds_on(store.scope), {})
        if self._done.get(store.scope) != due:
            try:
                result.expired += self._eraser(store).expire(due[0]).turns
            except Denied:
                # A server's caller who may not erase leaves this to the server's own worker.
                return
            except OnHold as refusal:
                result.warnings.append(f"Old turns are past their retention period. {refusal.message}")
            self._done[store.scope] = due
