"""The slots that facts fill, as data: the TOML files beside this one, and any that a user adds."""

from hitherto.memory.vocabulary.loading import load_vocabulary
from hitherto.memory.vocabulary.slots import Implied, Role, Slot, Value, Vocabulary

__all__ = ["Implied", "Role", "Slot", "Value", "Vocabulary", "load_vocabulary"]
