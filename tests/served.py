"""A real server on a free port of loopback, in a thread of the test's process."""

import threading
from contextlib import ExitStack, contextmanager

import httpx

import hitherto
from hitherto.access import Keys
from hitherto.api.core import store_of
from hitherto.server.running import Server


class Served:
    """`db` is the store as its owner has it, in the default tenant. It needs no key until one is made."""

    def __init__(self, db, server, stack):
        self.db, self.url, self.app = db, server.url, server.app
        self.keys = Keys(store_of(db))
        self._stack = stack

    def key(self, role="admin", *, name="ida", tenants=("default",), scope=None):
        """Make a key, and give its secret."""
        return self.keys.create(name, role, tenants, scope)[1]

    def http(self, key=None, **headers):
        """An httpx client. A header is given as x_scope="u1"."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers |= {"authorization": f"Bearer {key}"} if key else {}
        client = httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False, verify=False)
        return self._stack.enter_context(client)

    def open(self, key=None, **options):
        return self._stack.enter_context(hitherto.open(self.url, key=key, **options))


@contextmanager
def serving(db, **options):
    server = Server(db, "127.0.0.1", 0, **options)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        with ExitStack() as stack:
            yield Served(db, server, stack)
    finally:
        server.stop()
        thread.join()
