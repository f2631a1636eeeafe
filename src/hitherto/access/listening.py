"""The socket of a door on a network."""

import socket

from hitherto.access.gate import is_loopback
from hitherto.access.keys import Keys
from hitherto.api import Memory
from hitherto.api.core import store_of
from hitherto.errors import Denied, InvalidInput, shown


def listen(db: Memory, host: str, port: int) -> socket.socket:
    if not (is_loopback(host) or Keys(store_of(db)).required):
        raise Denied(
            f"This store has no keys, so anyone who reached {shown(host)} could read and erase it. "
            "Make one with `hitherto key create NAME`, or listen on 127.0.0.1.",
            "no_keys",
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as why:
        raise InvalidInput(
            f"Can't listen on {host} port {port}: {why.strerror}. Give another --host or --port.",
            "cannot_listen",
        ) from None


def address_of(listening: socket.socket, host: str) -> str:
    return f"{f'[{host}]' if ':' in host else host}:{listening.getsockname()[1]}"
