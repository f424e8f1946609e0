"""Running a stage inside ComfyUI: progress text, Cancel and the GPU."""

import asyncio
import functools
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import ClassVar, TypeVar

import comfy.model_management as memory
import torch
from comfy_execution.progress import get_progress_state
from comfy_execution.utils import get_executing_context
from server import PromptServer

from ..mindbrush.host import Host
from ..mindbrush.llm import release_models
from ..mindbrush.services import Services
from ..mindbrush.settings import Settings
from ..mindbrush.state import State
from ..mindbrush.support.log import log_traceback

T = TypeVar("T")

_POLL_SECONDS = 0.1


class Runs:
    """What outlives a node's run."""

    active = 0
    """Stages under way. ComfyUI starts every item of a list at once."""
    incomplete: ClassVar[Counter[str]] = Counter()
    """By stage. Part of a node's fingerprint, so that a result with a failed source or judge is not kept."""


class ComfyHost(Host):
    def __init__(self) -> None:
        self.node_id = get_executing_context().node_id

    def progress(self, text: str) -> None:
        server = PromptServer.instance
        if server.client_id is not None:  # without one, every connected client would get the text
            # The text may be a model's, and older editors show it as HTML.
            harmless = text[:200].translate(str.maketrans('<>"', "‹›”"))
            server.send_progress_text(harmless, self.node_id, server.client_id)

    def steps(self, done: int, total: int) -> None:
        get_progress_state().update_progress(self.node_id, done, total)

    def device(self) -> str:
        return str(memory.get_torch_device())

    def make_room(self, size: int, device: str) -> None:
        if device != "cpu":
            memory.free_memory(size, torch.device(device))
            memory.soft_empty_cache()


async def run_stage(
    name: str, stage: Callable[[State, Services], Awaitable[State]], state: State, *, release: bool = False
) -> State:
    """`name` is the key under which a failed source or judge is counted for the node's fingerprint."""
    after = await run_work(functools.partial(stage, state), release=release)
    Runs.incomplete[name] += len(after.incomplete_stages) - len(state.incomplete_stages)
    return after


async def run_work(work: Callable[[Services], Awaitable[T]], *, release: bool = False) -> T:
    """Run until the work ends or the user cancels. The language model is released on request, and on failure."""
    Runs.active += 1
    try:
        async with Services(Settings.load(), ComfyHost()) as services:
            result = await _until_cancelled(work(services))
            services.host.progress("Done")
            return result
    except BaseException as error:
        log_traceback("A node stopped", error)
        release = True
        raise
    finally:
        Runs.active -= 1
        if release:
            await release_when_idle()


async def release_when_idle() -> None:
    """Of a list of requests, only the last to finish releases the model, so that it is loaded once."""
    if not Runs.active:
        await release_models()


async def _until_cancelled(work: Awaitable[T]) -> T:
    task = asyncio.ensure_future(work)
    try:
        while not (await asyncio.wait([task], timeout=_POLL_SECONDS))[0]:
            # Read, not cleared: the other items of a list must see it too.
            if memory.processing_interrupted():
                raise memory.InterruptProcessingException
        return task.result()
    finally:
        if task.cancel():
            await asyncio.wait([task], timeout=0.3)
