"""Bodies of any size, in both directions, in bounded memory."""

import asyncio
import io
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeAlias

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from hitherto import limits
from hitherto.backends.scratch import new_scratch
from hitherto.errors import Denied, InvalidInput
from hitherto.server.bodies import chunks
from hitherto.server.busy import Busy

_BLOCK_BYTES = 2**16
_BLOCKS_AHEAD = 4
# A caller that sends or takes nothing for this long gives up its place among the streams.
_STALL_SECONDS = 120

Write: TypeAlias = Callable[[bytes], object]


class Spooled(io.RawIOBase):
    """Bytes that are written once and then read, kept where nobody can read them from the disk."""

    def __init__(self, name: str = "upload") -> None:
        self.name = name
        self._scratch, self._tail, self._at = new_scratch(), bytearray(), 0

    def readable(self) -> bool:
        return True

    def writable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def write(self, block: Any) -> int:
        self._tail += block
        while len(self._tail) >= _BLOCK_BYTES:
            self._scratch.append(bytes(self._tail[:_BLOCK_BYTES]))
            del self._tail[:_BLOCK_BYTES]
        return len(block)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        size = self._scratch.blocks * _BLOCK_BYTES + len(self._tail)
        self._at = max(0, offset + (0, self._at, size)[whence])
        return self._at

    def readinto(self, buffer: Any) -> int:
        number, start = divmod(self._at, _BLOCK_BYTES)
        whole = self._scratch.blocks
        block = self._scratch.read(number) if number < whole else self._tail if number == whole else b""
        piece = block[start : start + len(buffer)]
        buffer[: len(piece)] = piece
        self._at += len(piece)
        return len(piece)

    def close(self) -> None:
        if not self.closed:
            self._scratch.close()
        super().close()


class Streams:
    def __init__(self, busy: Busy) -> None:
        self._busy = busy
        self._places = threading.BoundedSemaphore(limits.STREAMS)
        self._threads = ThreadPoolExecutor(limits.STREAMS, "hitherto-stream")

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    @contextmanager
    def _place(self) -> Iterator[None]:
        if not self._places.acquire(blocking=False):
            raise Denied(
                f"{limits.STREAMS} uploads and exports are running. Try again when one has ended.",
                "too_many_requests",
            )
        try:
            with self._busy.working():
                yield
        finally:
            self._places.release()

    async def receive(self, body: AsyncIterator[bytes], first: bytes = b"") -> Spooled:
        """All of an upload. It is taken before any lock, so a slow sender keeps no writer waiting."""
        spooled, loop = Spooled(), asyncio.get_running_loop()
        try:
            with self._place():
                chunk: bytes | None = first
                while chunk is not None:
                    await loop.run_in_executor(self._threads, spooled.write, chunk)
                    chunk = await asyncio.wait_for(anext(body, None), _STALL_SECONDS)
        except BaseException as error:
            spooled.close()
            if isinstance(error, TimeoutError):
                raise InvalidInput("The upload stalled. Nothing was written.", "stalled") from None
            raise
        return spooled

    async def send(
        self, produce: Callable[[Write], object], media_type: str, headers: Mapping[str, str] | None = None
    ) -> Response:
        """Reply with what `produce` writes, in a thread that waits while the caller is behind.

        An error before the first block is an ordinary refusal. A later one drops the connection.
        """
        pipe, place = _Pipe(), self._place()
        place.__enter__()
        running = self._threads.submit(pipe.fill, produce)
        running.add_done_callback(lambda _: place.__exit__(None, None, None))
        try:
            first = await pipe.take()
        except BaseException:
            pipe.abandon()
            raise
        return _Piped(pipe, first, media_type, headers)


def upload(request: Request) -> AsyncIterator[bytes]:
    return chunks(request, limits.UPLOAD_BYTES)


class _Abandoned(BaseException):
    """Ends a producer whose caller has gone. It is no Exception, so that none takes it for its own."""


class _Pipe:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._blocks: asyncio.Queue[bytes | BaseException] = asyncio.Queue()
        self._room = threading.Semaphore(_BLOCKS_AHEAD)
        self._pending = bytearray()
        self._abandoned = False

    def fill(self, produce: Callable[[Write], object]) -> None:
        end: bytes | BaseException = b""
        try:
            produce(self._write)
            self._flush()
        except _Abandoned:
            end = TimeoutError()
        except Exception as error:  # noqa: BLE001
            end = error
        # The loop may have closed, if the server has stopped.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._blocks.put_nowait, end)

    async def take(self) -> bytes:
        block = await self._blocks.get()
        self._room.release()
        if isinstance(block, BaseException):
            raise block
        return block

    def abandon(self) -> None:
        self._abandoned = True
        self._room.release()

    def _write(self, block: bytes) -> None:
        self._pending += block
        if len(self._pending) >= _BLOCK_BYTES:
            self._flush()

    def _flush(self) -> None:
        if self._abandoned or not self._room.acquire(timeout=_STALL_SECONDS) or self._abandoned:
            raise _Abandoned
        if self._pending:
            self._loop.call_soon_threadsafe(self._blocks.put_nowait, bytes(self._pending))
            self._pending.clear()


class _Piped(StreamingResponse):
    def __init__(self, pipe: _Pipe, first: bytes, media_type: str, headers: Mapping[str, str] | None) -> None:
        async def blocks(block: bytes = first) -> AsyncIterator[bytes]:
            while block:
                yield block
                block = await pipe.take()

        super().__init__(blocks(), headers=headers, media_type=media_type)
        self._pipe = pipe

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._pipe.abandon()
