"""A diffusers pipeline in this process: which one, and keeping only one in memory."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

from .. import limits
from ..default_models import DEFAULT_MODELS
from ..errors import GeneratorError, MindBrushError
from ..hardware import GB, free_unused_memory, total_memory
from ..host import log
from ..pictures import Picture
from ..services import Services
from ..tasks import in_thread
from ..text import shorten
from . import pipeline_files
from .base import Generator, Job, Sizes

if TYPE_CHECKING:
    from .painter import Painter

QWEN, QWEN_EDIT, SMALL = (DEFAULT_MODELS[f"diffusers {role}"] for role in ("large", "edit", "small"))
_GPU_FOR_QWEN = 46  # GB: its transformer alone is about 41

_one_at_a_time = threading.Lock()
_resident: dict[tuple[Path, Path | None, float], "Painter"] = {}  # at most one


def choose_models(model: str, edit_model: str, gpu_gb: float) -> tuple[str, str]:
    """The model for words alone, and the one for pictures, if there is one."""
    model = model or (QWEN if gpu_gb >= _GPU_FOR_QWEN else SMALL)
    return model, edit_model or (QWEN_EDIT if model in (QWEN, "Qwen/Qwen-Image") else "")


class Diffusers(Generator):
    name = "diffusers"

    def __init__(self, services: Services, model: str = "", edit_model: str = "") -> None:
        super().__init__(services, model)
        self._asked = self.model, edit_model or self.settings.image_models.get("diffusers-edit", "")
        self._models: tuple[str, str] | None = None

    def settle(self) -> tuple[str, str]:
        """Imports torch, to see the GPU."""
        if self._models is None:
            self._models = choose_models(*self._asked, total_memory(self.services.host.device())[0])
            self.model, self.slots = self._models[0], limits.QWEN_PICTURES if self._models[1] else 0
        return self._models

    async def check(self) -> str:
        def describe(name: str) -> str:
            if pipeline_files.on_disk(name):
                return name
            return f"{name} (a download of {sum(self._listing(name).values()) / GB:.1f} GB when first needed)"

        names = await in_thread(lambda: [describe(name) for name in filter(None, self.settle())])
        return f"{' and '.join(names)} through diffusers"

    async def prepare(self) -> None:
        await in_thread(self.settle)

    async def sizes(self, with_pictures: bool) -> Sizes:
        return Sizes(usual_side=(await in_thread(self._usual_side, with_pictures)))

    async def paint(self, job: Job) -> list[Picture]:
        folder = await in_thread(self._folder, bool(job.pictures))
        device, cancelled = self.services.host.device(), threading.Event()
        self.services.host.make_room(
            sum(file.stat().st_size for file in folder.glob("*/*.safetensors")) + 4 * GB, device
        )
        try:
            return await in_thread(self._paint, folder, device, job, cancelled)
        finally:
            cancelled.set()

    def _listing(self, name: str) -> dict[str, int]:
        if self.settings.offline:
            raise GeneratorError(f"{name} is not on disk, and the offline switch forbids its download.")
        return pipeline_files.listing(name)

    def _folder(self, with_pictures: bool) -> Path:
        name = self.model = self.settle()[with_pictures]
        folder = pipeline_files.on_disk(name)
        if folder is None:
            files = self._listing(name)
            self.services.host.announce(f"Downloading {name} ({sum(files.values()) / GB:.1f} GB, once)")
            folder = pipeline_files.download(name, files)
        return folder

    def _usual_side(self, with_pictures: bool) -> int:
        from .painter import usual_side

        return usual_side(self._folder(with_pictures))

    def _paint(self, folder: Path, device: str, job: Job, cancelled: threading.Event) -> list[Picture]:
        from .painter import Painter

        key, host = (folder, job.options.lora, job.options.lora_strength), self.services.host
        with _one_at_a_time:
            if cancelled.is_set():
                return []
            try:
                painter = _resident.get(key)
                if painter is None:
                    release()
                    host.progress(f"Loading {self.model}")
                    painter = _resident[key] = Painter(*key, device)
                host.progress(f"Drawing with {self.model}")
                return painter.paint(job, cancelled, host.steps, self.services.journal.warn)
            except MindBrushError:
                raise
            except Exception as error:  # torch and diffusers raise every kind
                log.debug("The pipeline failed", exc_info=True)
                remedy = (
                    "Draw smaller, or choose a smaller model."
                    if "out of memory" in str(error).lower()
                    else "Check the model and the LoRA."
                )
                fault = f"{self.model} failed on {device}: {shorten(str(error), 300)} {remedy}"
            painter = None
            release()  # out here, where no traceback keeps the weights alive
        raise GeneratorError(fault)


def release() -> None:
    if _resident:
        _resident.clear()
        free_unused_memory()
