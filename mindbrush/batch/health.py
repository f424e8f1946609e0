"""Which workers of a batch can draw, and when to stop waiting for those that cannot."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass

from ..errors import GeneratorError
from ..host import Host
from ..support.text import shorten
from .orders import Outcome

RETRY_SECONDS = 10.0
"""A worker whose generator does not answer gets no row for this long."""
OUTAGE_SECONDS = 300.0
"""When no generator answers for this long, the batch stops."""

_POLL_SECONDS = 0.5


@dataclass(frozen=True)
class _WorkerFailure:
    time: float
    error: str


class WorkerHealth:
    def __init__(self, list_workers: Callable[[], Awaitable[Collection[str]]], host: Host) -> None:
        self._list_workers = list_workers
        self._host = host
        self._failures: dict[str, _WorkerFailure] = {}
        self._any_row_has_started = False
        self._down_since: float | None = None

    def record_success(self, outcome: Outcome) -> None:
        self._any_row_has_started = True
        self._failures.pop(outcome.worker, None)
        self._down_since = None

    def record_failure(self, outcome: Outcome) -> None:
        if outcome.started:
            self._any_row_has_started = True
        if outcome.worker not in self._failures:
            prefix = f"Worker {outcome.worker}: " if outcome.worker else ""
            self._host.announce(f"{prefix}{outcome.error}")
        self._failures[outcome.worker] = _WorkerFailure(time.monotonic(), outcome.error)

    async def wait_for_usable_workers(self) -> list[str] | None:
        """Return the names of the workers that may be given a row, or None if all may."""
        while True:
            worker_names = await self._list_workers()
            if all(name in self._failures for name in worker_names):
                self._check_outage([self._failures[name].error for name in worker_names])
            usable = [name for name in worker_names if self._is_usable(name)]
            if usable:
                return None if len(usable) == len(worker_names) else usable
            await asyncio.sleep(min(RETRY_SECONDS, _POLL_SECONDS))

    def _is_usable(self, worker_name: str) -> bool:
        failure = self._failures.get(worker_name)
        return failure is None or time.monotonic() - failure.time > RETRY_SECONDS

    def _check_outage(self, errors: list[str]) -> None:
        """Stop the batch if nothing has been able to draw for too long.

        It stops at once if the workers have never worked, since the set-up is then wrong.
        A cluster with no workers is waited for, since they may still be starting.
        """
        distinct_errors = " ".join(dict.fromkeys(errors))
        cause = shorten(distinct_errors, 2000) or "The cluster has no worker. Start some."
        if errors and not self._any_row_has_started:
            raise GeneratorError(cause)
        if self._down_since is None:
            self._down_since = time.monotonic()
            self._host.announce(f"Nothing can draw. Waiting up to {OUTAGE_SECONDS:g} s for a worker or its server.")
        if time.monotonic() - self._down_since > OUTAGE_SECONDS:
            raise GeneratorError(cause)
