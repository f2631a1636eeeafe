"""What the doors can do. Importing a module of operations enters them in the table."""

from hitherto.operations import (  # noqa: F401
    beliefs,
    conversations,
    documents,
    erasure,
    graph,
    questions,
    reads,
    rules,
    snapshots,
    writes,
)
from hitherto.operations.table import OPERATIONS

__all__ = ["OPERATIONS"]
