"""The executor of a batch on Dask distributed. Rows and their pictures travel in the tasks, so no disk is shared."""

import asyncio
import contextlib
import logging
from collections.abc import Sequence
from typing import Any

from ..errors import SettingsError
from ..support.text import shorten
from .orders import Order, Outcome
from .worker import Worker

_CONNECT_SECONDS = 20
_HANDSHAKE_SECONDS = 5
_CHECK_SECONDS = 2
_ALL_WORKERS = -1  # By default, the scheduler lists only the first few.
_CONNECTION_LOST = "The connection to the Dask scheduler is lost. Start it."
# Each local worker runs this script, because the batch closes its workers itself.
_IGNORE_CTRL_C = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n"


class DaskExecutor:
    """It uses a running scheduler, or else starts a local cluster with a worker for each ComfyUI server."""

    def __init__(self, scheduler: str, servers: Sequence[str], jobs: int) -> None:
        self._scheduler = scheduler
        self._servers = servers
        self._jobs = jobs
        self._exit_stack = contextlib.AsyncExitStack()

    async def __aenter__(self) -> "DaskExecutor":
        try:
            import distributed
        except ImportError:
            raise SettingsError(
                'Several workers need Dask. In the pack\'s folder, run: pip install ".[dask]"'
            ) from None
        # These loggers print tracebacks of errors that are reported here.
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            await self._connect(distributed)
        except Exception as error:  # Whatever answers at a wrong address can cause any kind of error.
            await self._exit_stack.aclose()
            action = f"reach the scheduler at {self._scheduler}" if self._scheduler else "start the workers"
            cause = shorten(str(error), 200) or "no answer"
            raise SettingsError(
                f"Cannot {action} ({cause}). A scheduler's address looks like tcp://host:8786."
            ) from None
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._exit_stack.aclose()

    async def _connect(self, distributed: Any) -> None:
        if self._scheduler:
            target = self._scheduler
        else:
            target = await self._exit_stack.enter_async_context(self._local_cluster(distributed))
        client = distributed.Client(target, asynchronous=True, timeout=_CONNECT_SECONDS, set_as_default=False)
        self._exit_stack.push_async_callback(client.close)
        # The client's own timeout does not cover the handshake.
        self._client = await asyncio.wait_for(client, _CONNECT_SECONDS + _HANDSHAKE_SECONDS)
        # A worker's address accepts the connection too, but fails here.
        await self._client.scheduler.identity(n_workers=_ALL_WORKERS)

    def _local_cluster(self, distributed: Any) -> Any:
        loopback_only = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "dashboard": False}
        workers = {}
        for server in self._servers:
            options = {
                **loopback_only,
                "nthreads": self._jobs,
                "memory_limit": 0,  # This means no limit.
                "silence_logs": logging.CRITICAL,
                "preload": [_IGNORE_CTRL_C],
                "env": {"MINDBRUSH_COMFYUI_URL": server},
            }
            workers[server] = {"cls": distributed.Nanny, "options": options}
        scheduler = {"cls": distributed.Scheduler, "options": {**loopback_only, "port": 0}}
        return distributed.SpecCluster(workers, scheduler, asynchronous=True, silence_logs=logging.CRITICAL)

    async def workers(self) -> dict[str, int]:
        try:
            identity = await self._client.scheduler.identity(n_workers=_ALL_WORKERS)
        except (OSError, AttributeError, RuntimeError):  # A closed client has no scheduler.
            raise SettingsError(_CONNECTION_LOST) from None
        return {str(worker["name"]): worker["nthreads"] for worker in identity["workers"].values()}

    async def release_gpu(self) -> None:
        if not self._scheduler:
            await self._client.run(_release_gpu, on_error="ignore")

    async def make(self, order: Order, worker_names: list[str] | None) -> Outcome:
        """Make the row on a worker and return its outcome.

        Dask places the row, and places it again if its worker dies.
        """
        future = self._client.submit(_make_on_worker, order, pure=False, workers=worker_names)
        outcome_task = asyncio.ensure_future(_outcome_of(future))
        try:
            while True:
                finished, _ = await asyncio.wait([outcome_task], timeout=_CHECK_SECONDS)
                if finished:
                    break
                if not await self._has_worker(worker_names):
                    return Outcome(error="No Dask worker is left.", unreachable=True)
            if outcome_task.cancelled() or future.cancelled():
                raise SettingsError(_CONNECTION_LOST)
            return outcome_task.result()
        finally:
            outcome_task.cancel()
            future.release()

    async def _has_worker(self, worker_names: list[str] | None) -> bool:
        workers = await self.workers()
        if worker_names:
            return any(name in workers for name in worker_names)
        return bool(workers)


async def _outcome_of(future: Any) -> Outcome:
    try:
        outcome: Outcome = await future
    except Exception as error:  # For example, the row has killed several workers.
        advice = "Check that each worker has this version of Mind-Brush, and enough memory."
        return Outcome(error=f"Dask could not run the row: {shorten(repr(error), 300)}. {advice}", started=True)
    return outcome


async def _make_on_worker(order: Order) -> Outcome:
    """Make a row on this Dask worker's event loop. The first row leaves a Worker there for the later ones.

    There are as many concurrent rows as the Dask worker has threads.
    """
    from distributed import get_worker

    dask_worker: Any = get_worker()
    if not hasattr(dask_worker, "mindbrush"):
        dask_worker.mindbrush = Worker(str(dask_worker.name))
    worker: Worker = dask_worker.mindbrush
    return await worker.make(order)


async def _release_gpu(dask_worker: Any) -> None:
    if hasattr(dask_worker, "mindbrush"):
        await dask_worker.mindbrush.release_gpu()
