"""The user's running ComfyUI, with this pack installed and the Qwen-Image files in place."""

import contextlib
import dataclasses
import functools
import re
from typing import Any

from ..errors import GeneratorError
from ..profiles.base import Profile
from ..profiles.qwen import QWEN
from ..profiles.text_only import TEXT_ONLY
from ..support.endpoints import is_loopback
from .base import Generator, Painted, PaintJob
from .comfy_client import ApiWorkflow, ComfyClient

# For each part: its loader, the loader's input, and the file names that fit, best first.
_PARTS = {
    "generate": ("UNETLoader", "unet_name", ("qwen.image.2512", "qwen.image.(fp8|bf16)")),
    "edit": ("UNETLoader", "unet_name", ("qwen.image.edit.2511", "qwen.image.edit.2509")),
    "text encoder": ("CLIPLoader", "clip_name", (r"qwen.2\.5.vl.7b",)),
    "VAE": ("VAELoader", "vae_name", ("qwen.image.vae",)),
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
        return f"{' and '.join(files[part] for part in ('generate', 'edit') if part in files)} on {self.client.label}"

    async def release_gpu(self) -> None:
        with contextlib.suppress(GeneratorError):
            await self.client.call("/free", {"unload_models": True})  # they stay in its RAM

    async def profile(self) -> Profile:
        if "edit" in await self._find_files():
            return QWEN
        return dataclasses.replace(TEXT_ONLY, usual_side=QWEN.usual_side)

    async def paint(self, job: PaintJob) -> Painted:
        graph = await self._graph(job)
        outputs = await self.client.run(graph)
        files = [await self.client.view(entry) for entry in outputs["show"]["images"]]
        pictures = [await self.client.opened(file) for file in files]
        warnings = outputs.get("draw", {}).get("warnings", ())
        return Painted(pictures, graph["model"]["inputs"]["unet_name"], warnings)

    async def _find_files(self) -> dict[str, str]:
        if self._files is not None:
            return self._files
        await self.client.check()
        files, label = {}, self.client.label
        chosen = {"generate": self.model, "edit": self.settings.image_models.get("comfyui-edit")}
        for part, (loader, field, patterns) in _PARTS.items():
            schema = (await self.client.call(f"/object_info/{loader}", None, loader))[loader]
            choices = schema["input"]["required"][field]
            names = choices[0] if isinstance(choices[0], list) else choices[1]["options"]
            named = chosen.get(part)
            if named and named not in names:
                raise GeneratorError(f'{label} has no diffusion model "{named}". Check its name.')
            fitting = [name for pattern in patterns for name in names if re.search(pattern, name, re.IGNORECASE)]
            if named or fitting:
                files[part] = named or fitting[0]
        lacking = [part for part in ("text encoder", "VAE") if part not in files]
        lacking += [] if files.keys() & {"generate", "edit"} else ["diffusion model"]
        if lacking:
            raise GeneratorError(
                f"{label} lacks Qwen-Image's {', '.join(lacking)}. Open the template mind_brush there to download them."
            )
        self._files, self.model = files, files.get("generate") or files["edit"]
        return files

    async def _graph(self, job: PaintJob) -> ApiWorkflow:
        files, options = await self._find_files(), job.options
        editing = bool(job.pictures) or "generate" not in files
        model = files["edit" if editing else "generate"]
        graph = {
            "model": _node("UNETLoader", unet_name=model, weight_dtype="default"),
            "clip": _node("CLIPLoader", clip_name=files["text encoder"], type="qwen_image"),
            "vae": _node("VAELoader", vae_name=files["VAE"]),
        }
        for slot, picture in enumerate(job.pictures, 0 if job.edits else 1):
            graph[f"reference_{slot}" if slot else "canvas"] = await self.client.upload(picture)
        inputs: dict[str, Any] = {name: [name, 0] for name in graph}
        if options.lora:
            lora = {"lora_name": str(options.lora), "strength_model": options.lora_strength}
            graph["lora"], inputs["model"] = _node("LoraLoaderModelOnly", model=["model", 0], **lora), ["lora", 0]
        inputs |= {"prompt": job.prompt, "width": job.width, "height": job.height, "batch_size": options.count}
        inputs |= {"preset": "quality", "sampler_name": "euler", "scheduler": "simple", "denoise": 1.0}
        inputs |= options.model_dump(include={"seed", "steps", "cfg", "negative_prompt"})
        graph["draw"] = _node(f"MindBrushQwenImage{'Edit' if editing else 'Generate'}", **inputs)
        graph["show"] = _node("PreviewImage", images=["draw", 0])
        return graph


def _node(kind: str, /, **inputs: Any) -> dict[str, Any]:
    return {"class_type": kind, "inputs": inputs}
