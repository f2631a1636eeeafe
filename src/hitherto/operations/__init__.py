"""What the doors can do. Importing a module of operations enters them in the table."""

from hitherto.operations import beliefs, conversations, questions, reads, writes
from hitherto.operations.table import OPERATIONS

__all__ = ["OPERATIONS", "beliefs", "conversations", "questions", "reads", "writes"]
