"""The files of a diffusers pipeline: safetensors and configuration only, never code or pickles."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import GeneratorError
from .hub import hub_fault


def read_index(folder: Path) -> dict[str, Any]:
    try:
        index = json.loads((folder / "model_index.json").read_bytes())
        if isinstance(index["_class_name"], str):
            return dict(index)
    except (OSError, ValueError, LookupError, TypeError):
        pass
    raise GeneratorError(f"{folder} is no diffusers pipeline: it needs a model_index.json that names a built-in class.")


def components(folder: Path) -> dict[str, str]:
    """The library of each part."""
    parts = read_index(folder).items()
    return {
        name: part[0]
        for name, part in parts
        if not name.startswith("_") and isinstance(part, list) and part and part[0]
    }


def lacking(folder: Path) -> list[str]:
    """The parts that are missing, half downloaded, or only there as pickles."""

    def is_whole(part: Path) -> bool:
        if not (part / "config.json").exists():  # a tokenizer or a scheduler
            return part.is_dir() and any(part.iterdir())
        shards = [(file, re.search(r"-\d{5}-of-(\d{5})", file.name)) for file in part.glob("*.safetensors")]
        return bool(shards) and all(not count or len(shards) >= int(count[1]) for _, count in shards)

    return [name for name in components(folder) if not is_whole(folder / name)]


def on_disk(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    folder = Path(name).expanduser()
    if folder.is_dir():
        if missing := lacking(folder):
            raise GeneratorError(f"{name} lacks files of {', '.join(missing)}. Weights must be safetensors.")
        return folder
    try:
        index = try_to_load_from_cache(name, "model_index.json")
    except ValueError:
        raise GeneratorError(f'"{name}" is neither a folder nor a Hugging Face model id.') from None
    return Path(index).parent if isinstance(index, str) and not lacking(Path(index).parent) else None


def wanted(sizes: Mapping[str, int]) -> dict[str, int]:
    """Of a repository's files: each part's configuration, and its weights once, at half precision if it has them."""
    files = {}
    for path, size in sizes.items():
        part, _, name = path.partition("/")
        half = any(other.startswith(f"{part}/") and re.search(r"\.fp16[.-].*safetensors$", other) for other in sizes)
        if ".safetensors" in name:
            variant = re.sub(r"-\d{5}-of-\d{5}|\.safetensors|\.index|\.json", "", name).partition(".")[2]
            keep = variant == ("fp16" if half else "")
        else:
            keep = name.endswith((".json", ".txt", ".model", ".jinja")) and ".index" not in name
        if (keep and "/" not in name) or path == "model_index.json":
            files[path] = size
    return files


def listing(name: str) -> dict[str, int]:
    """The files that a download would fetch, with their sizes."""
    from huggingface_hub import model_info

    try:
        siblings = model_info(name, files_metadata=True, timeout=30).siblings or ()
    except Exception as error:
        raise GeneratorError(
            f"{name} cannot be downloaded ({hub_fault(error)}). Check its name and the connection."
        ) from None
    files = wanted({file.rfilename: file.size or 0 for file in siblings})
    if "model_index.json" not in files or not any(path.endswith(".safetensors") for path in files):
        raise GeneratorError(f"{name} is no diffusers pipeline with safetensors weights. Choose another model.")
    return files


def download(name: str, files: Mapping[str, int]) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        # The index comes last, so that a download that is cut short is not taken for a whole one.
        paths = [hf_hub_download(name, path) for path in sorted(files, key=lambda path: path == "model_index.json")]
    except Exception as error:
        raise GeneratorError(f"The download of {name} failed ({hub_fault(error)}). Run again to resume it.") from None
    if missing := lacking(Path(paths[-1]).parent):
        raise GeneratorError(f"{name} has no safetensors for {', '.join(missing)}. Pickles are never loaded.")
    return Path(paths[-1]).parent
