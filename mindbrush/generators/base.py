"""The interface of a generator. A new one is one file with one subclass, and one line in __init__.py."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from PIL import Image
from pydantic import Field

from .. import limits
from ..errors import GeneratorError
from ..frozen import Frozen
from ..layout.shape import Sizing, fitted
from ..pictures import Picture
from ..services import Services
from ..state import Brief, Target
from ..tasks import in_thread


class DrawOptions(Frozen):
    """A zero leaves the choice to the generator."""

    seed: int = Field(default=0, ge=0, lt=2**64)
    width: int = Field(default=0, ge=0, le=8192)
    height: int = Field(default=0, ge=0, le=8192)
    count: int = Field(default=1, ge=1, le=10)
    steps: int = Field(default=0, ge=0, le=1000)
    cfg: float = Field(default=0, ge=0, le=100)
    negative_prompt: str = ""
    lora: Path | None = None
    lora_strength: float = 1


@dataclass(frozen=True)
class Sizes:
    """The sizes that a model accepts."""

    usual_side: int = 1024
    least_area: int = 16 * 16
    most_area: int = 4096 * 4096
    most_side: int = 8192
    most_ratio: float = 16

    def nearest(self, width: float, height: float) -> tuple[int, int]:
        """In multiples of 16, keeping the shape as far as it is allowed."""
        ratio = min(max(width / height, 1 / self.most_ratio), self.most_ratio)
        area = min(max(width * height, self.least_area), self.most_area, self.most_side**2 / max(ratio, 1 / ratio))
        ideal = math.sqrt(area * ratio), math.sqrt(area / ratio)
        near = [range(max(round(side / 16) - 3, 1) * 16, (round(side / 16) + 4) * 16, 16) for side in ideal]
        allowed = (
            (w, h)
            for w in near[0]
            for h in near[1]
            if self.least_area <= w * h <= self.most_area
            and max(w, h) <= min(self.most_side, self.most_ratio * min(w, h))
        )
        return min(allowed, key=lambda size: math.dist(size, ideal))


@dataclass(frozen=True)
class Job:
    prompt: str
    pictures: Sequence[Picture]
    edits: bool
    """The first picture is the canvas."""
    width: int
    height: int
    options: DrawOptions


class Generator(ABC):
    name: ClassVar[str]
    slots: int = limits.QWEN_PICTURES
    """How many pictures it takes. With none it cannot edit."""
    paints: ClassVar[bool] = True

    def __init__(self, services: Services, model: str = "") -> None:
        self.services = services
        self.settings = services.settings
        self.model = model or self.settings.image_models.get(self.name, "")

    @property
    def target(self) -> Target:
        return "qwen" if self.slots else "text-only"

    @property
    def is_local(self) -> bool:
        """Whether it draws on this machine, and so may want the language model's GPU."""
        return True

    @abstractmethod
    async def check(self) -> str:
        """What would draw, and what must be downloaded first. Raises if it cannot serve. It draws and costs nothing."""

    async def prepare(self) -> None:  # noqa: B027
        """Settle `model` and `slots`, where they depend on the machine."""

    async def leave_the_gpu(self) -> None:  # noqa: B027
        """Make room for the language model, where another process holds the GPU."""

    @abstractmethod
    async def sizes(self, with_pictures: bool) -> Sizes: ...

    @abstractmethod
    async def paint(self, job: Job) -> list[Picture]: ...

    async def draw(self, brief: Brief, options: DrawOptions) -> list[Picture]:
        """The paintings, at the size that `Brief.sizing` says."""
        await self.prepare()
        if len(brief.references) > self.slots > 0:
            raise GeneratorError(
                f"{self.name} takes {self.slots} pictures, not {len(brief.references)}. Set the target to qwen."
            )
        if brief.references and not self.slots:
            self.services.journal.warn(f"{self.model or self.name} takes no pictures, so it drew from words alone.")
            brief = brief.without_references()
        sizes = await self.sizes(bool(brief.references))
        sizing = brief.sizing(sizes.usual_side, (options.width, options.height))
        if sizing.warning:
            self.services.journal.warn(sizing.warning)
        references = [item.picture for item in brief.references]
        edits = brief.canvas is not None

        started = time.monotonic()
        pictures = await self.paint(Job(brief.prompt, references, edits, *sizes.nearest(*sizing.drawn), options))
        self.services.journal.record(started, kind="draw", name=f"{self.name}: {self.model}, seed {options.seed}")
        return [await in_thread(_delivered, picture, sizing, edits) for picture in pictures]


def _delivered(picture: Picture, sizing: Sizing, edits: bool) -> Picture:
    size = sizing.final_size(picture.size)
    if picture.size == size:
        return picture
    if edits:  # the canvas was stretched to the model's multiples, and is stretched back
        return Picture.from_image(picture.image().resize(size, Image.Resampling.LANCZOS))
    return Picture.from_image(fitted(picture.image(), size))
