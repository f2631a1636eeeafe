"""The operations that erase, and those that govern erasure."""

from typing import Annotated

from hitherto.api import Memory
from hitherto.errors import InvalidInput
from hitherto.memory.forgetting.receipt import ErasureReceipt
from hitherto.operations.table import Help, operation
from hitherto.store.policy import Policy

HoldName = Annotated[str, Help("The hold's name, such as a case number.")]


@operation(writes=True, admin=True)
def erase(
    db: Memory,
    *,
    entity: Annotated[str | None, Help("Its rows, its own turns, and each mention of its names.")] = None,
    value: Annotated[str | None, Help("These words, wherever they stand.")] = None,
    session: Annotated[str | None, Help("Its turns, and the facts that only they gave.")] = None,
    turn: Annotated[list[str] | None, Help("The turn with this id, and the facts that only it gave.")] = None,
    document: Annotated[str | None, Help("All versions of the document with this key.")] = None,
    since: Annotated[str | None, Help("What was said or began from this moment on.")] = None,
    until: Annotated[str | None, Help("What was said or began before this moment.")] = None,
    whole_scope: Annotated[str | None, Help("All that the scope of this name holds.")] = None,
    whole_tenant: Annotated[str | None, Help("All that the tenant in use holds. Give its name.")] = None,
    all_scopes: Annotated[bool, Help("Search every scope of the tenant.")] = False,
    match_case: Annotated[
        bool, Help("Take the entity or value only with the case and accents given.")
    ] = False,
    dry_run: Annotated[bool, Help("Show what would go, and change nothing.")] = False,
) -> ErasureReceipt:
    """Erase one thing at all times, with all that was derived from it. This can't be undone."""
    return db.erase(
        entity=entity, value=value, session=session, turn=turn, document=document,
        since=since, until=until,
        scope=whole_scope, tenant=whole_tenant, all_scopes=all_scopes, match_case=match_case, dry_run=dry_run,
    )  # fmt: skip


@operation(writes=True, admin=True)
def hold(
    db: Memory,
    name: HoldName,
    *,
    entity: Annotated[str | None, Help("Hold only the rows and turns that name this entity.")] = None,
    session: Annotated[str | None, Help("Hold only this session.")] = None,
) -> Policy:
    """Set a legal hold, which blocks erasure, expiry and forgetting. With no scope, it covers the tenant."""
    return db.hold(name, entity=entity, session=session)


@operation(writes=True, admin=True)
def lift(db: Memory, name: HoldName) -> Policy:
    """Lift a legal hold."""
    return db.lift(name)


@operation(writes=True, admin=True)
def retain(
    db: Memory,
    days: Annotated[int | None, Help("How long a turn is kept after it was said.")] = None,
    *,
    clear: Annotated[bool, Help("Remove the period that was set here.")] = False,
) -> Policy:
    """Set the retention period, past which `work` erases turns. With no scope, it is the tenant's default."""
    if (days is None) != clear:
        raise InvalidInput("Give a number of days, or clear (--clear).", "bad_option")
    return db.retain(days)


@operation(admin=True)
def policy(db: Memory) -> Policy:
    """List the legal holds and retention periods."""
    return db.policy()
