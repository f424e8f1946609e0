"""Running a batch: hand out the rows that have no result yet, a few at a time, and store what comes back."""

import asyncio
import contextlib
import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ..errors import GeneratorError, InputError, MindBrushError
from ..host import Host
from ..jobs.recipe import random_seed
from ..output.claim import claimed
from ..pictures import Picture, read_file
from ..state import UserPicture
from ..support.concurrency import in_thread
from ..support.text import shorten
from .folder import FORMAT_VERSION, BatchFolder, Record
from .orders import Order, Outcome, Plan
from .overview import Summary, write_overview
from .rows import Row

TRIES = 3
"""For a row whose server vanishes under it: the row may be what kills it."""
REST_SECONDS = 10.0
"""A worker whose generator does not answer gets no row for so long."""
PATIENCE_SECONDS = 300.0
"""When none answers for so long, the batch stops."""


class Executor(Protocol):
    async def workers(self) -> dict[str, int]:
        """For each worker's name, how many rows it takes at a time."""

    async def make(self, order: Order, among: list[str] | None) -> Outcome:
        """On any worker, or on one of those named."""

    async def release_gpu(self) -> None:
        """Make room for a language model on this machine."""


async def run_batch(rows: Sequence[Row], plan: Plan, out: Path, executor: Executor, host: Host) -> Summary:
    """The overview is written even if the batch is stopped. One that stops before its first row changes nothing."""
    folder, stopped = BatchFolder(out), ""
    with claimed(out, "batch", version=FORMAT_VERSION):
        run = _Run(rows, plan, folder, executor, host)
        try:
            await run.make_all()
        except MindBrushError as error:
            if not run.has_stored:
                raise
            stopped = str(error)
        except BaseException:  # Ctrl+C
            if run.has_stored:
                write_overview(folder, rows, len(rows) - len(run.due), "It was interrupted.")
            raise
        finally:
            folder.tidy()
        return write_overview(folder, rows, len(rows) - len(run.due), stopped)


@dataclass(frozen=True)
class _Trouble:
    time: float
    error: str


class _Run:
    def __init__(self, rows: Sequence[Row], plan: Plan, folder: BatchFolder, executor: Executor, host: Host) -> None:
        self.plan, self.folder, self.executor, self.host = plan, folder, executor, host
        # Without the defaults, so that an option of a later version redoes nothing.
        self._plan_json = plan.model_dump_json(exclude={"generator"}, exclude_defaults=True)
        self._troubles: dict[str, _Trouble] = {}
        self._has_started = False
        self._down_since: float | None = None
        self.has_stored = False
        self.due: list[Row] = []
        used = set()
        for row in rows:
            if record := folder.finished(row, self._fingerprint(row), plan.generator):
                used.add(record.generator)
            else:
                self.due.append(row)
        self._earlier_generator = used.pop() if len(used) == 1 else ""

    def _fingerprint(self, row: Row) -> str:
        digest = hashlib.sha256(ascii((self._plan_json, row.request, row.seed, row.role)).encode())
        for path in row.pictures:
            with contextlib.suppress(InputError):  # reported when the row is made
                digest.update(read_file(path))
        return digest.hexdigest()[:16]

    async def make_all(self) -> None:
        rows = self.due
        running: set[asyncio.Task[Record]] = set()
        handed = done = failed = 0
        try:
            while done < len(rows):
                self.host.progress(f"{done:,} of {len(rows):,} rows{f', {failed:,} failed' if failed else ''}")
                self.host.steps(done, len(rows))
                finished: set[asyncio.Task[Record]] = set()
                while not finished:
                    room = max(sum((await self.executor.workers()).values()), 1) - len(running)
                    for row in rows[handed : handed + max(room, 0)]:
                        running.add(asyncio.ensure_future(self._make(row)))
                        handed += 1
                    finished, _ = await asyncio.wait(running, timeout=1, return_when=asyncio.FIRST_COMPLETED)
                for task in finished:
                    record = task.result()
                    running.remove(task)
                    done, failed = done + 1, failed + bool(record.error)
                    if record.error:
                        self.host.announce(f"Failed: {record.id}: {record.error}")
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    async def _make(self, row: Row) -> Record:
        started, fingerprint = time.monotonic(), self._fingerprint(row)
        seed = next(seed for seed in (row.seed, self.plan.seed, random_seed()) if seed is not None)
        try:
            pictures = [await in_thread(Picture.from_file, path) for path in row.pictures]
        except InputError as error:
            outcome = Outcome(error=str(error))
        else:
            given = tuple(UserPicture(picture=picture, role=row.role) for picture in pictures)
            outcome = await self._until_served(Order(self.plan, row.request, given, seed, self._earlier_generator))
        record = Record(
            id=row.id,
            request=row.request,
            fingerprint=fingerprint,
            generator=outcome.generator,
            seed=seed,
            error=outcome.error,
            verdict=outcome.verdict,
            warnings=outcome.warnings,
            incomplete=outcome.incomplete,
            models=outcome.models,
            worker=outcome.worker,
            seconds=round(time.monotonic() - started, 1),
            files=tuple(outcome.files),
        )
        if not self.has_stored:  # or a batch that is stopped would show outdated results as its own
            for outdated in self.due:
                self.folder.retire(outdated)
            self.has_stored = True
        self.folder.store(row, record, outcome.files)  # not in a thread, where it would outlive a stop
        return record

    async def _until_served(self, order: Order) -> Outcome:
        """A worker that cannot draw fails no row: it rests, and the row goes to another."""
        tries = 0
        while True:
            outcome = await self.executor.make(order, await self._fit_workers())
            self._has_started |= outcome.started
            if outcome.started and not outcome.unreachable:
                self._troubles.pop(outcome.worker, None)
                self._down_since = None
                return outcome
            if outcome.worker not in self._troubles:
                self.host.announce(f"{f'Worker {outcome.worker}: ' if outcome.worker else ''}{outcome.error}")
            self._troubles[outcome.worker] = _Trouble(time.monotonic(), outcome.error)
            tries += outcome.started
            if tries == TRIES:
                return outcome

    async def _fit_workers(self) -> list[str] | None:
        """None if all are fit. Waits while none is."""
        while True:
            workers, now = await self.executor.workers(), time.monotonic()
            troubles = {name: self._troubles[name] for name in workers if name in self._troubles}
            fit = [name for name in workers if name not in troubles or now - troubles[name].time > REST_SECONDS]
            if len(troubles) == len(workers):
                self._give_up_in_time([trouble.error for trouble in troubles.values()])
            if fit:
                return None if len(fit) == len(workers) else fit
            await asyncio.sleep(min(REST_SECONDS, 0.5))

    def _give_up_in_time(self, errors: list[str]) -> None:
        """At once if nothing has ever worked, since the set-up is then wrong. Workers may still be on their way."""
        cause = shorten(" ".join(dict.fromkeys(errors)), 2000) or "The cluster has no worker. Start some."
        if errors and not self._has_started:
            raise GeneratorError(cause)
        if self._down_since is None:
            self._down_since = time.monotonic()
            self.host.announce(f"Nothing can draw. Waiting up to {PATIENCE_SECONDS:g} s for a worker or its server.")
        if time.monotonic() - self._down_since > PATIENCE_SECONDS:
            raise GeneratorError(cause)
