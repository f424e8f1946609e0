"""Whose turn it is, when several requests share one generator, and perhaps one GPU."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable

from .generators import Generator
from .llm import release_models


class Turns:
    """One request draws at a time, while the others think.

    Where both models want the same GPU, thinking and drawing alternate instead. Each goes on for as long as a request
    wants it, so that a model is loaded once for all the requests in hand.
    """

    def __init__(self) -> None:
        self._easel = asyncio.Lock()
        self._changed = asyncio.Condition()
        self._phase = ""
        self._wanting: Counter[str] = Counter()

    def thinking(self, generator: Generator) -> contextlib.AbstractAsyncContextManager[None]:
        return self._take("think", generator, generator.leave_the_gpu)

    @contextlib.asynccontextmanager
    async def drawing(self, generator: Generator) -> AsyncIterator[None]:
        async with self._take("draw", generator, release_models), self._easel:
            yield

    @contextlib.asynccontextmanager
    async def _take(
        self, phase: str, generator: Generator, make_room: Callable[[], Awaitable[None]]
    ) -> AsyncIterator[None]:
        if not (generator.is_local and generator.services.llm_is_local):
            yield
            return
        self._wanting[phase] += 1
        try:
            async with self._changed:
                await self._changed.wait_for(lambda: self._phase == phase or not self._wanting[self._phase])
                if self._phase != phase:
                    self._phase = phase
                    await make_room()
            yield
        finally:
            self._wanting[phase] -= 1
            async with self._changed:
                self._changed.notify_all()
