"""What the engine needs from the program around it, and what it notes while a stage runs."""

import logging
import time
from dataclasses import dataclass, field
from typing import Any

from .state import State, Step

log = logging.getLogger("mindbrush")


class Host:
    """The plain host. ComfyUI's nodes and the command line override what they can do better.

    There is no cancel method: a host cancels the asyncio task, and all that the engine awaits stops with it.
    """

    def progress(self, text: str) -> None:
        log.debug(text)

    def announce(self, text: str) -> None:
        """Progress that should stay in sight, such as the size of a download."""
        log.info(text)
        self.progress(text)

    def steps(self, done: int, total: int) -> None:
        """A generator's progress."""

    def device(self) -> str:
        """The torch device for an embedded model."""
        import torch

        return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"

    def make_room(self, size: int, device: str) -> None:
        """Free `size` bytes on the device, if this host holds models there."""


class Announcer(Host):
    """Of several rows at once, only what should stay in sight is shown. The bar counts rows."""

    def __init__(self, host: Host) -> None:
        self._host = host

    def announce(self, text: str) -> None:
        self._host.announce(text)


@dataclass
class Journal:
    """The calls and warnings of one stage, until they are added to the state."""

    stage: str = ""
    steps: list[Step] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    incomplete: bool = False
    """A source or the judge failed, so running again may do better."""

    def record(self, started: float, **step: Any) -> None:
        self.steps.append(Step(stage=self.stage, seconds=round(time.monotonic() - started, 3), **step))

    def warn(self, message: str) -> None:
        self.warnings.append(message)

    def hand_over(self, state: State) -> State:
        if self.steps or self.warnings:
            state = state.replace(trace=(*state.trace, *self.steps)).warn(*self.warnings)
            self.steps, self.warnings = [], []
        return state
