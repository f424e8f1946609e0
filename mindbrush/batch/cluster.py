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
_CHECK_SECONDS = 2
_LOST = "The connection to the Dask scheduler is lost. Start it."
_IGNORE_CTRL_C = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n"  # the batch closes its workers itself


class DaskExecutor:
    """A scheduler that is running, or else a cluster on this machine with a worker for each ComfyUI server."""

    def __init__(self, scheduler: str, servers: Sequence[str], jobs: int) -> None:
        self._scheduler, self._servers, self._jobs = scheduler, servers, jobs
        self._open = contextlib.AsyncExitStack()

    async def __aenter__(self) -> "DaskExecutor":
        try:
            import distributed
        except ImportError:
            raise SettingsError(
                'Several workers need Dask. In the pack\'s folder, run: pip install ".[dask]"'
            ) from None
        for name in ("distributed", "distributed.client"):  # they log tracebacks of faults that are reported here
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            address = self._scheduler or await self._open.enter_async_context(self._local(distributed))
            client = distributed.Client(address, asynchronous=True, timeout=_CONNECT_SECONDS, set_as_default=False)
            self._open.push_async_callback(client.close)
            self._client = await asyncio.wait_for(client, _CONNECT_SECONDS + 5)  # its own ends before the handshake
            await self._client.scheduler.identity(n_workers=-1)  # a worker's address connects too
        except Exception as error:  # what answers at a wrong address causes every kind
            await self._open.aclose()
            raise SettingsError(
                f"Cannot {f'reach the scheduler at {self._scheduler}' if self._scheduler else 'start the workers'} "
                f"({shorten(str(error), 200) or 'no answer'}). A scheduler's address looks like tcp://host:8786."
            ) from None
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._open.aclose()

    def _local(self, distributed: Any) -> Any:
        quiet = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "dashboard": False}
        options = {"nthreads": self._jobs, "memory_limit": 0, "silence_logs": logging.CRITICAL, **quiet}
        options["preload"] = [_IGNORE_CTRL_C]
        workers = {
            server: {"cls": distributed.Nanny, "options": {**options, "env": {"MINDBRUSH_COMFYUI_URL": server}}}
            for server in self._servers
        }
        scheduler = {"cls": distributed.Scheduler, "options": {**quiet, "port": 0}}
        return distributed.SpecCluster(workers, scheduler, asynchronous=True, silence_logs=logging.CRITICAL)

    async def workers(self) -> dict[str, int]:
        try:
            workers = (await self._client.scheduler.identity(n_workers=-1))["workers"]
        except (OSError, AttributeError, RuntimeError):  # a closed client has no scheduler
            raise SettingsError(_LOST) from None
        return {str(worker["name"]): worker["nthreads"] for worker in workers.values()}

    async def release_gpu(self) -> None:
        if not self._scheduler:
            await self._client.run(_release_gpu, on_error="ignore")

    async def make(self, order: Order, among: list[str] | None) -> Outcome:
        """Dask places the row, and places it again if its worker dies."""
        future = self._client.submit(_make, order, pure=False, workers=among)
        result = asyncio.ensure_future(_outcome_of(future))
        try:
            while not (await asyncio.wait([result], timeout=_CHECK_SECONDS))[0]:
                if not (await self.workers()).keys() & set(among or await self.workers()):
                    return Outcome(error="No Dask worker is left.", unreachable=True)
            if result.cancelled() or future.cancelled():
                raise SettingsError(_LOST)
            return result.result()
        finally:
            result.cancel()
            future.release()


async def _outcome_of(future: Any) -> Outcome:
    try:
        outcome: Outcome = await future
    except Exception as error:  # such as a row that has killed several workers
        advice = "Check that each worker has this version of Mind-Brush, and enough memory."
        return Outcome(error=f"Dask could not run the row: {shorten(repr(error), 300)}. {advice}", started=True)
    return outcome


async def _make(order: Order) -> Outcome:
    """Runs on a Dask worker's event loop, as many at a time as it has threads."""
    from distributed import get_worker

    here: Any = get_worker()
    if not hasattr(here, "mindbrush"):
        here.mindbrush = Worker(str(here.name))
    worker: Worker = here.mindbrush
    return await worker.make(order)


async def _release_gpu(dask_worker: Any) -> None:
    if hasattr(dask_worker, "mindbrush"):
        await dask_worker.mindbrush.release_gpu()
