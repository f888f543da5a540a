"""Write the lines that arrive together in one transaction, as each commit waits for the disk."""

import asyncio
import sqlite3
from collections.abc import Callable

from fastapi.concurrency import run_in_threadpool

from sallyanne.errors import SallyanneError
from sallyanne.stories.store import Store

Write = Callable[[], int | None]


class Committer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: list[tuple[Write, asyncio.Future[int | None]]] = []
        self._task: asyncio.Task[None] | None = None

    async def commit(self, write: Write) -> int | None:
        """What the function returns, once all that it wrote is on the disk."""
        done: asyncio.Future[int | None] = asyncio.get_running_loop().create_future()
        self._waiting.append((write, done))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())
        return await asyncio.shield(done)

    async def _drain(self) -> None:
        while batch := self._waiting:
            self._waiting = []
            try:
                results = await run_in_threadpool(self._write, [write for write, _ in batch])
            except Exception as error:
                results = [error] * len(batch)
            for (_, done), result in zip(batch, results, strict=True):
                if isinstance(result, Exception):
                    done.set_exception(result)
                else:
                    done.set_result(result)

    def _write(self, writes: list[Write]) -> list[int | Exception | None]:
        """A line that is refused has written nothing, and so spoils no other."""
        results: list[int | Exception | None] = []
        with self._store._transaction():
            for write in writes:
                try:
                    results.append(write())
                except SallyanneError as error:
                    if isinstance(error.__context__, sqlite3.Error):
                        raise
                    results.append(error)
        return results
