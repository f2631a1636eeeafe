"""Which operations a door on a network offers, and with which role."""

from hitherto.access.keys import Role
from hitherto.client.methods import stays_local
from hitherto.operations import OPERATIONS
from hitherto.operations.table import Argument, Operation


def role_for(operation: Operation) -> Role:
    return "admin" if operation.admin else "write" if operation.writes else "read"


def offered_arguments(operation: Operation) -> list[Argument]:
    """All but those that would make the server open a file or call a model of the caller's choice."""
    return [each for each in operation.arguments if not stays_local(each.name, each.annotation)]


def offered_operations() -> list[Operation]:
    return [
        operation
        for operation in OPERATIONS.values()
        if not operation.local
        and not any(each.required and stays_local(each.name, each.annotation) for each in operation.arguments)
    ]
