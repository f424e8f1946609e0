"""A vision-language model inside this process: choosing it, and sharing the GPU with the image model."""

import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..cache import Cache
from ..errors import ModelError
from ..hardware import GB, free_unused_memory, total_memory
from ..host import Host, Journal, log
from ..settings import Settings
from ..tasks import in_thread
from ..text import shorten
from . import catalogue
from .base import Call, Completion, LanguageModel

if TYPE_CHECKING:
    from .decoder import Decoder

_RETRY_DOWNLOAD_AFTER = 3600
_WORKING_MEMORY = 2 * GB


@dataclass(frozen=True)
class _Placement:
    folder: Path
    device: str


_one_call = threading.Lock()
_resident: dict[_Placement, "Decoder"] = {}  # at most one
_failed_downloads: dict[str, tuple[float, str]] = {}


class EmbeddedModel(LanguageModel):
    def __init__(self, name: str, settings: Settings, host: Host, journal: Journal, cache: Cache) -> None:
        super().__init__(name, 12_000, settings, host, journal, cache)
        self._placement: _Placement | None = None

    async def prepare(self) -> None:
        if self._placement is None:
            self._placement = await in_thread(self._choose)

    async def listed(self) -> list[str]:
        return [entry.name for entry in catalogue.CATALOGUE]

    def pending_download(self) -> str:
        """The model that the first call would download, if any."""
        device = self.host.device()
        name = self.name or catalogue.fitting(device, *total_memory(device))[0][0].name
        return "" if self.settings.offline or Path(name).is_dir() or catalogue.on_disk(name) else name

    def _choose(self) -> _Placement:
        device = self.host.device()
        if self.name:
            return _Placement(self._fetch(self.name, "once"), device)
        failures: list[str] = []
        for entry, place in catalogue.fitting(device, *total_memory(device)):
            # Remembered, so that every stage of a run gets the same model and none waits for the hub again.
            when, failure = _failed_downloads.get(entry.name, (0.0, ""))
            if not failure or time.monotonic() - when > _RETRY_DOWNLOAD_AFTER:
                try:
                    folder = self._fetch(entry.name, f"{entry.download_gb:g} GB, once")
                except ModelError as error:
                    failure = str(error)
                    if not self.settings.offline:
                        _failed_downloads[entry.name] = time.monotonic(), failure
                else:
                    self.name = entry.name
                    if failures:
                        self.journal.warn(f"{' '.join(failures)} Using {entry.name} instead.")
                    return _Placement(folder, place)
            failures.append(failure)
        _failed_downloads.clear()
        raise ModelError(f"{' '.join(failures)} Check the connection to huggingface.co, or choose another provider.")

    def _fetch(self, name: str, size: str) -> Path:
        folder = catalogue.on_disk(name)
        if folder is None and self.settings.offline:
            raise ModelError(f"{name} is not on disk, and the offline switch forbids its download.")
        if folder is None:
            self.host.announce(f"Downloading {name} ({size})")
            folder = catalogue.download(name)
        return folder

    async def complete(self, call: Call) -> Completion:
        placement = self._placement
        assert placement is not None, "ask() prepares first"
        if placement not in _resident:
            weights = sum(file.stat().st_size for file in placement.folder.glob("*.safetensors"))
            self.host.make_room(weights + _WORKING_MEMORY, placement.device)
        cancelled = threading.Event()
        try:
            return await in_thread(self._run, placement, call, cancelled)
        finally:
            cancelled.set()

    def _run(self, placement: _Placement, call: Call, cancelled: threading.Event) -> Completion:
        with _one_call:
            try:
                if cancelled.is_set():
                    return Completion("")
                return self._decoder(placement).run(call, cancelled, self.settings.model_timeout, self._show_tokens)
            except ModelError as error:
                fault = f"{self.name} {error}"
            except Exception as error:  # torch and transformers raise every kind
                log.debug("The embedded model failed", exc_info=True)
                memory = "out of memory" in str(error).lower()
                remedy = "Choose a smaller model." if memory else "Update transformers, or choose another model."
                fault = f"{self.name} failed on {placement.device}: {shorten(str(error), 300)} {remedy}"
            finally:
                if cancelled.is_set():  # the host's release may have come while the model was still loading
                    _resident.clear()
                    free_unused_memory()
            _resident.clear()  # out here, where no traceback keeps the weights alive
            free_unused_memory()
        raise ModelError(fault)

    def _decoder(self, placement: _Placement) -> "Decoder":
        decoder = _resident.get(placement)
        if decoder is None:
            release()
            self.host.progress(f"Loading {self.name} on {placement.device}")
            log.info("Mind-Brush is loading %s on %s", self.name, placement.device)
            from .decoder import Decoder

            decoder = _resident[placement] = Decoder(placement.folder, placement.device)
        return decoder

    def _show_tokens(self, count: int) -> None:
        self.host.progress(f"{self.name} is answering: {count} tokens" if count else f"Asking {self.name}")


def release() -> None:
    if _resident:
        _resident.clear()
        log.info("Mind-Brush released its language model")
        free_unused_memory()
