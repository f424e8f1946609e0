"""Making rows in this process, with this machine's settings and keys."""

import asyncio

from ..errors import MindBrushError, UnreachableError
from ..generators import Generator, first_available, open_generator
from ..generators.comfy_client import ComfyClient
from ..host import Host
from ..jobs.gpu import GpuScheduler
from ..jobs.make import PictureMaker
from ..llm import release_models
from ..output.folder import state_files
from ..pictures import thumbnail
from ..services import Services
from ..settings import Settings
from ..state import State
from ..support.concurrency import in_thread
from ..support.log import log_traceback
from ..support.text import shorten
from ..weights.holder import IMAGE_MODEL
from .orders import Order, Outcome
from .workflow import run_workflow


class Worker:
    def __init__(self, name: str = "", host: Host | None = None) -> None:
        self.name = name
        self.host = host or Host()
        self._turns = GpuScheduler()
        self._queue = asyncio.Semaphore(2)  # ComfyUI runs one prompt at a time; a second keeps it from waiting
        self._choosing = asyncio.Lock()
        self._chosen: dict[tuple[str, str], str] = {}

    async def make(self, order: Order) -> Outcome:
        """Never raises: one row's fault must not end the others."""
        outcome = Outcome(worker=self.name)
        try:
            async with Services(Settings.load(), self.host) as services:
                await self._make(order, services, outcome)
            if picture := outcome.files.get("picture.png"):
                outcome.files["thumbnail.jpg"] = await in_thread(thumbnail, picture)
        except MindBrushError as error:
            log_traceback("A row failed", error)
            outcome.error, outcome.unreachable = str(error), isinstance(error, UnreachableError)
        except Exception as error:
            log_traceback("A row failed", error)
            outcome.error = f"An unforeseen fault: {shorten(repr(error), 300)}. Run again, and report it if it stays."
        return outcome

    async def _make(self, order: Order, services: Services, outcome: Outcome) -> None:
        plan = order.plan
        if plan.workflow is not None:
            client = ComfyClient(services)
            async with self._queue:
                await client.check()
                outcome.started = True
                return await run_workflow(client, plan.workflow, order, outcome)
        generator = await self._generator(order, services)
        outcome.started, outcome.generator = True, generator.name
        maker = PictureMaker(generator, plan.recipe.with_seed(order.seed), self._turns, outcome.files.update)
        state = await maker.research(State.start(order.request, order.pictures, plan.choices))
        try:
            state = await maker.draw(state)
        finally:  # A row that could not be drawn keeps its research.
            outcome.files |= await in_thread(state_files, state)
        outcome.verdict = state.result.status
        outcome.warnings = state.warnings
        outcome.incomplete = bool(state.incomplete_stages)
        outcome.models = _models_used(state)

    async def _generator(self, order: Order, services: Services) -> Generator:
        """Chosen once, and then kept to: a server that fails must not hand half a batch to another model."""
        plan = order.plan
        asked = plan.generator or services.settings.generator or order.earlier_generator, plan.image_model
        async with self._choosing:
            if asked not in self._chosen:
                if asked[0]:
                    generator = open_generator(asked[0], services, plan.image_model)
                    description = await generator.check()
                else:
                    available = await first_available(services)
                    generator = available.generator
                    description = available.description
                self.host.announce(f"Drawing with {description}")
                self._chosen[asked] = generator.name
        generator = open_generator(self._chosen[asked], services, plan.image_model)
        await generator.profile()  # A server that is gone fails here, before the row counts as started.
        return generator

    async def release_gpu(self) -> None:
        async with Services(Settings.load()) as services:
            for generator in (open_generator(name, services) for name in set(self._chosen.values())):
                if generator.is_local:
                    await generator.release_gpu()


def _models_used(state: State) -> tuple[str, ...]:
    """Return the language models, and then the generator that drew last."""
    language_models = dict.fromkeys(step.name for step in state.trace if step.kind == "model")
    paintings = [step.name for step in state.trace if step.stage == "draw"]
    if not paintings:
        return *language_models, "layout"
    generator_and_model, _, _ = paintings[-1].rpartition(", seed ")
    return *language_models, generator_and_model.removesuffix(": ")


class LocalExecutor:
    """The executor of a batch that needs no cluster."""

    def __init__(self, jobs: int, host: Host) -> None:
        self._jobs, self._worker = jobs, Worker(host=host)

    async def __aenter__(self) -> "LocalExecutor":
        return self

    async def __aexit__(self, *_: object) -> None:
        await release_models()
        IMAGE_MODEL.release()

    async def release_gpu(self) -> None:
        await self._worker.release_gpu()

    async def workers(self) -> dict[str, int]:
        return {self._worker.name: self._jobs}

    async def make(self, order: Order, among: list[str] | None) -> Outcome:
        return await self._worker.make(order)
