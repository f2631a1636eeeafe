"""Who may do what through a door that listens on a network: keys, roles, tenants, scopes and the audit."""

from hitherto.access.caller import Caller
from hitherto.access.gate import Gate, is_loopback
from hitherto.access.keys import Key, Keys, Role

__all__ = ["Caller", "Gate", "Key", "Keys", "Role", "is_loopback"]
