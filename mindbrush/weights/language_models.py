"""The embedded models: which one fits this machine, and fetching it."""

import json
from dataclasses import dataclass
from pathlib import Path

from ..errors import ModelError
from .defaults import DEFAULT_MODELS
from .hub import hub_fault


@dataclass(frozen=True)
class ModelSpec:
    name: str
    download_gb: float
    gpu_gb: float
    """Total GPU memory that it wants. Free memory says nothing: the host makes room."""
    cpu_gb: float | None
    """Total RAM that it wants without a GPU. None where it would be too slow."""


CATALOGUE = (
    ModelSpec(DEFAULT_MODELS["embedded large"], 17.5, gpu_gb=23, cpu_gb=None),
    ModelSpec(DEFAULT_MODELS["embedded medium"], 8.9, gpu_gb=12, cpu_gb=None),
    ModelSpec(DEFAULT_MODELS["embedded small"], 4.3, gpu_gb=7.5, cpu_gb=16),
    ModelSpec(DEFAULT_MODELS["embedded tiny"], 1.0, gpu_gb=3, cpu_gb=0),
)

# No code and no pickles.
_FILES = ["*.safetensors", "*.json", "*.jinja", "merges.txt", "tokenizer.model"]


def fitting(device: str, gpu_gb: float, ram_gb: float) -> list[tuple[ModelSpec, str]]:
    """The models that this machine can run, best first, each with the device to run it on."""
    found = []
    for entry in CATALOGUE:
        if device != "cpu" and gpu_gb >= entry.gpu_gb:
            found.append((entry, device))
        elif entry.cpu_gb is not None and ram_gb >= entry.cpu_gb:
            found.append((entry, "cpu"))
    return found


def on_disk(name: str) -> Path | None:
    """The model's folder, if all of it is here. An interrupted download leaves a folder with parts missing."""
    from huggingface_hub import snapshot_download

    folder = Path(name).expanduser()
    try:
        if not folder.is_dir():
            folder = Path(snapshot_download(name, allow_patterns=_FILES, ignore_patterns="*/*", local_files_only=True))
        index = folder / "model.safetensors.index.json"
        weights = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else ["model.safetensors"]
    except (OSError, ValueError, KeyError):
        return None
    return folder if all((folder / part).exists() for part in {"config.json", "tokenizer.json", *weights}) else None


def download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    if not Path(name).expanduser().is_dir():
        try:
            snapshot_download(name, allow_patterns=_FILES, ignore_patterns="*/*")
        except Exception as error:
            raise ModelError(f"{name} could not be downloaded ({hub_fault(error)}).") from None
    folder = on_disk(name)
    if folder is None:
        raise ModelError(f"{name} lacks config.json, tokenizer.json or safetensors weights. Pickles are never loaded.")
    return folder
