"""The user's running ComfyUI, with this pack installed and the Qwen-Image files in place."""

import contextlib
import dataclasses
import functools
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..errors import GeneratorError
from ..profiles.base import Profile
from ..profiles.qwen import QWEN
from ..profiles.text_only import TEXT_ONLY
from ..support.endpoints import is_loopback
from .base import Generator, Painted, PaintJob
from .comfy_client import ApiWorkflow, ComfyClient


class _ModelLoader(NamedTuple):
    class_type: str
    file_input: str
    patterns: tuple[str, ...]
    """The file names that fit, best first. A dot matches any separator, as in "qwen_image_vae.safetensors"."""


_LOADERS = {
    "generate": _ModelLoader("UNETLoader", "unet_name", ("qwen.image.2512", "qwen.image.(fp8|bf16)")),
    "edit": _ModelLoader("UNETLoader", "unet_name", ("qwen.image.edit.2511", "qwen.image.edit.2509")),
    "text encoder": _ModelLoader("CLIPLoader", "clip_name", (r"qwen.2\.5.vl.7b",)),
    "VAE": _ModelLoader("VAELoader", "vae_name", ("qwen.image.vae",)),
}


class ComfyServer(Generator):
    name = "comfyui"
    _files: dict[str, str] | None = None

    @functools.cached_property
    def client(self) -> ComfyClient:
        return ComfyClient(self.services)

    @property
    def is_local(self) -> bool:
        return is_loopback(self.client.endpoint.url)

    async def check(self) -> str:
        files = await self._find_files()
        models = [files[part] for part in ("generate", "edit") if part in files]
        return f"{' and '.join(models)} on {self.client.label}"

    async def release_gpu(self) -> None:
        with contextlib.suppress(GeneratorError):
            await self.client.unload_models()

    async def profile(self) -> Profile:
        if "edit" in await self._find_files():
            return QWEN
        return dataclasses.replace(TEXT_ONLY, usual_side=QWEN.usual_side)

    async def paint(self, job: PaintJob) -> Painted:
        graph = await self._build_graph(job)
        outputs = await self.client.run(graph)
        downloads = [await self.client.download(entry) for entry in outputs["show"]["images"]]
        pictures = [await self.client.open_picture(data) for data in downloads]
        warnings = outputs.get("draw", {}).get("warnings", ())
        return Painted(pictures, graph["model"]["inputs"]["unet_name"], warnings)

    async def _find_files(self) -> dict[str, str]:
        """Return the file of each part that the server has. The first call also sets `self.model`."""
        if self._files is not None:
            return self._files
        await self.client.check()
        label = self.client.label
        named_by_user = {"generate": self.model, "edit": self.settings.image_models.get("comfyui-edit")}
        files = {}
        for part, loader in _LOADERS.items():
            available = await self.client.input_choices(loader.class_type, loader.file_input)
            named = named_by_user.get(part)
            if named and named not in available:
                raise GeneratorError(f'{label} has no diffusion model "{named}". Check its name.')
            file = named or _best_match(loader.patterns, available)
            if file:
                files[part] = file

        missing = [part for part in ("text encoder", "VAE") if part not in files]
        if "generate" not in files and "edit" not in files:
            missing.append("diffusion model")
        if missing:
            raise GeneratorError(
                f"{label} lacks Qwen-Image's {', '.join(missing)}. Open the template mind_brush there to download them."
            )
        self._files = files
        self.model = files.get("generate") or files["edit"]
        return files

    async def _build_graph(self, job: PaintJob) -> ApiWorkflow:
        files = await self._find_files()
        options = job.options
        uses_edit_model = bool(job.pictures) or "generate" not in files
        model = files["edit"] if uses_edit_model else files["generate"]

        # Each of these nodes has the name of the draw node's input that it feeds.
        graph = {
            "model": _node("UNETLoader", unet_name=model, weight_dtype="default"),
            "clip": _node("CLIPLoader", clip_name=files["text encoder"], type="qwen_image"),
            "vae": _node("VAELoader", vae_name=files["VAE"]),
        }
        references = list(job.pictures)
        if job.edits and references:
            graph["canvas"] = await self.client.upload_as_loader_node(references.pop(0))
        for number, reference in enumerate(references, 1):
            graph[f"reference_{number}"] = await self.client.upload_as_loader_node(reference)
        # A link is a node's id and the index of its output.
        links = {name: [name, 0] for name in graph}

        if options.lora:
            graph["lora"] = _node(
                "LoraLoaderModelOnly",
                model=["model", 0],
                lora_name=str(options.lora),
                strength_model=options.lora_strength,
            )
            links["model"] = ["lora", 0]
        graph["draw"] = _node(
            "MindBrushQwenImageEdit" if uses_edit_model else "MindBrushQwenImageGenerate",
            **links,
            prompt=job.prompt,
            width=job.width,
            height=job.height,
            batch_size=options.count,
            preset="quality",
            sampler_name="euler",
            scheduler="simple",
            denoise=1.0,
            seed=options.seed,
            steps=options.steps,
            cfg=options.cfg,
            negative_prompt=options.negative_prompt,
        )
        graph["show"] = _node("PreviewImage", images=["draw", 0])
        return graph


def _best_match(patterns: Sequence[str], names: Sequence[str]) -> str | None:
    for pattern in patterns:
        for name in names:
            if re.search(pattern, name, re.IGNORECASE):
                return name
    return None


def _node(class_type: str, /, **inputs: Any) -> dict[str, Any]:
    return {"class_type": class_type, "inputs": inputs}
