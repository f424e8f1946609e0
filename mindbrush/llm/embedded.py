"""A vision-language model inside this process: choosing one that fits, and running it."""

import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import ModelError
from ..host import Host
from ..settings import Settings
from ..support.concurrency import in_thread
from ..support.log import log
from ..weights import language_models
from ..weights.holder import LANGUAGE_MODEL, ModelFailedError
from ..weights.language_models import ModelSpec
from ..weights.memory import GB, total_memory
from .base import Call, Completion, ModelBackend

if TYPE_CHECKING:
    from .decoder import Decoder

_CONTEXT_TOKENS = 12_000
_WORKING_MEMORY = 2 * GB
_SECONDS_BEFORE_ANOTHER_DOWNLOAD = 3600


@dataclass(frozen=True)
class _Placement:
    folder: Path
    device: str


@dataclass(frozen=True)
class _FailedDownload:
    time: float
    message: str


_failed_downloads: dict[str, _FailedDownload] = {}
"""Failures by model name. They are kept so that every stage gets the same model, and none waits for the hub again."""


class EmbeddedModel(ModelBackend):
    def __init__(self, name: str, settings: Settings, host: Host) -> None:
        super().__init__(name, _CONTEXT_TOKENS, settings, host)
        self._placement: _Placement | None = None

    async def prepare(self) -> list[str]:
        if self._placement is not None:
            return []
        self._placement, failures = await in_thread(self._choose_and_fetch)
        if failures:
            return [f"{' '.join(failures)} Using {self.name} instead."]
        return []

    async def list_models(self) -> list[str]:
        return [spec.name for spec in language_models.CATALOGUE]

    def pending_download(self) -> str:
        """Return the model that the first call would download, or an empty text."""
        name = self.name
        if not name:
            best_spec, _ = self._models_that_fit()[0]
            name = best_spec.name
        if self.settings.offline or Path(name).is_dir() or language_models.on_disk(name):
            return ""
        return name

    async def complete(self, call: Call) -> Completion:
        placement = self._placement
        assert placement is not None, "A model is prepared before it is asked."
        if not LANGUAGE_MODEL.holds(placement):
            weights_bytes = sum(file.stat().st_size for file in placement.folder.glob("*.safetensors"))
            self.host.make_room(weights_bytes + _WORKING_MEMORY, placement.device)
        cancelled = threading.Event()
        try:
            return await in_thread(self._run, placement, call, cancelled)
        finally:
            cancelled.set()  # If this task was cancelled, the thread is still decoding and must be told.

    def _models_that_fit(self) -> list[tuple[ModelSpec, str]]:
        device = self.host.device()
        return language_models.fitting(device, *total_memory(device))

    def _choose_and_fetch(self) -> tuple[_Placement, list[str]]:
        """Return where the best available model is, and why each better one failed. This sets `self.name`."""
        if self.name:
            return _Placement(self._fetch(self.name, "once"), self.host.device()), []
        failures = []
        for spec, device in self._models_that_fit():
            try:
                folder = self._fetch_unless_it_failed_lately(spec)
            except ModelError as error:
                failures.append(str(error))
            else:
                self.name = spec.name
                return _Placement(folder, device), failures
        _failed_downloads.clear()  # No model is left, so the next run tries them all again.
        raise ModelError(f"{' '.join(failures)} Check the connection to huggingface.co, or choose another provider.")

    def _fetch_unless_it_failed_lately(self, spec: ModelSpec) -> Path:
        failed = _failed_downloads.get(spec.name)
        if failed and time.monotonic() - failed.time <= _SECONDS_BEFORE_ANOTHER_DOWNLOAD:
            raise ModelError(failed.message)
        try:
            return self._fetch(spec.name, f"{spec.download_gb:g} GB, once")
        except ModelError as error:
            if not self.settings.offline:
                _failed_downloads[spec.name] = _FailedDownload(time.monotonic(), str(error))
            raise

    def _fetch(self, name: str, size_note: str) -> Path:
        if folder := language_models.on_disk(name):
            return folder
        if self.settings.offline:
            raise ModelError(f"{name} is not on disk, and the offline switch forbids its download.")
        self.host.announce(f"Downloading {name} ({size_note})")
        return language_models.download(name)

    def _run(self, placement: _Placement, call: Call, cancelled: threading.Event) -> Completion:
        def load() -> "Decoder":
            self.host.progress(f"Loading {self.name} on {placement.device}")
            log.info("Mind-Brush is loading %s on %s", self.name, placement.device)
            from .decoder import Decoder

            return Decoder(placement.folder, placement.device)

        def decode(decoder: "Decoder") -> Completion:
            return decoder.run(call, cancelled, self.settings.model_timeout, self._show_tokens)

        try:
            completion = LANGUAGE_MODEL.use(placement, load, decode, cancelled)
        except ModelFailedError as error:
            remedy = (
                "Choose a smaller model." if error.is_out_of_memory else "Update transformers, or choose another model."
            )
            raise ModelError(f"{self.name} failed on {placement.device}: {error} {remedy}") from None
        except ModelError as error:
            message = f"{self.name} {error}"
        else:
            if cancelled.is_set():  # The host may have asked for a release while the model was still loading.
                LANGUAGE_MODEL.release()
            if completion is None:  # It was cancelled while it waited for its turn.
                return Completion("")
            return completion
        # This is outside the except block, where the traceback no longer keeps the weights alive.
        LANGUAGE_MODEL.release()
        raise ModelError(message)

    def _show_tokens(self, count: int) -> None:
        if count:
            self.host.progress(f"{self.name} is answering: {count} tokens")
        else:
            self.host.progress(f"Asking {self.name}")
