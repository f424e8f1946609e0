"""Letting several requests share one generator, and perhaps one GPU."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Literal

from ..generators import Generator
from ..llm import release_models

Phase = Literal["think", "draw"]


class GpuScheduler:
    """One request draws at a time, while the others think.

    Where both models want the same GPU, thinking and drawing alternate instead. A phase lasts for as long as any
    request wants it, so that a model is loaded once for all concurrent requests.
    """

    def __init__(self) -> None:
        self._drawing_lock = asyncio.Lock()
        self._phase_ended = asyncio.Condition()
        self._phase: Phase | None = None
        self._requests_wanting: Counter[Phase | None] = Counter()

    @contextlib.asynccontextmanager
    async def thinking(self, generator: Generator, shares_gpu: bool) -> AsyncIterator[None]:
        async with self._in_phase("think", shares_gpu, make_room=generator.release_gpu):
            yield

    @contextlib.asynccontextmanager
    async def drawing(self, shares_gpu: bool) -> AsyncIterator[None]:
        async with self._in_phase("draw", shares_gpu, make_room=release_models), self._drawing_lock:
            yield

    @contextlib.asynccontextmanager
    async def _in_phase(
        self, phase: Phase, shares_gpu: bool, make_room: Callable[[], Awaitable[None]]
    ) -> AsyncIterator[None]:
        if not shares_gpu:
            yield
            return
        self._requests_wanting[phase] += 1
        try:
            async with self._phase_ended:
                await self._phase_ended.wait_for(lambda: self._can_enter(phase))
                if self._phase != phase:
                    self._phase = phase
                    await make_room()
            yield
        finally:
            self._requests_wanting[phase] -= 1
            async with self._phase_ended:
                self._phase_ended.notify_all()

    def _can_enter(self, phase: Phase) -> bool:
        current_phase_is_wanted = self._requests_wanting[self._phase] > 0
        return self._phase == phase or not current_phase_is_wanted
