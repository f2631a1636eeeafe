"""The same `Memory` for asyncio. Each call runs in a thread, so the event loop never waits for the store.

A call that is cancelled still runs to its end: a write is then made whole, and only its receipt is lost.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Generator, Iterable, Iterator
from functools import wraps
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

from hitherto import api
from hitherto.store.listing import Listing

__all__ = ["Memory", "open"]

_ITEMS_AT_A_TIME = 500


class Memory:
    """Has each method of `hitherto.Memory` as a coroutine, but for `scope`, which does no work."""

    def __init__(self, db: api.Memory) -> None:
        self._db = db

    def scope(self, name: str) -> "Memory":
        return Memory(self._db.scope(name))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __repr__(self) -> str:
        return repr(self._db).replace("hitherto.", "hitherto.aio.", 1)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Callable[..., Coroutine[Any, Any, Any]]: ...


class _Items:
    """A result that reads the store as it is iterated, for `async for`. It has that result's attributes."""

    def __init__(self, items: Iterable[Any]) -> None:
        self._items = items

    def __getattr__(self, name: str) -> Any:
        return getattr(self._items, name)

    async def __aiter__(self) -> AsyncIterator[Any]:
        items = iter(self._items)
        while batch := await asyncio.to_thread(list, islice(items, _ITEMS_AT_A_TIME)):
            for item in batch:
                yield item


class _Opening:
    """Can be awaited, or used in `async with`."""

    def __init__(self, opening: Callable[[], api.Memory]) -> None:
        self._opening = opening

    def __await__(self) -> Generator[Any, None, Memory]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> Memory:
        self._db = Memory(await asyncio.to_thread(self._opening))
        return self._db

    async def __aexit__(self, *_: object) -> None:
        await self._db.close()


def open(*arguments: Any, **keywords: Any) -> _Opening:
    """As `hitherto.open`, with `await` or `async with`."""
    return _Opening(lambda: api.open(*arguments, **keywords))


def _in_a_thread(name: str) -> Callable[..., Coroutine[Any, Any, Any]]:
    @wraps(getattr(api.Memory, name))
    async def method(self: Memory, /, *arguments: Any, **keywords: Any) -> Any:
        result = await asyncio.to_thread(getattr(self._db, name), *arguments, **keywords)
        return _Items(result) if isinstance(result, Iterator | Listing) else result

    return method


for _name in dir(api.Memory):
    if not _name.startswith("_") and _name not in vars(Memory):
        setattr(Memory, _name, _in_a_thread(_name))
