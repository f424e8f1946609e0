"""Drawing with Qwen-Image on ComfyUI's own engine, by calling the core nodes that a user would wire."""

import importlib
import math
import weakref
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import comfy.utils
import node_helpers
import torch
from PIL import Image

from ..mindbrush.layout.shape import Size, Sizing, fitted, in_multiples
from ..mindbrush.pictures import Picture
from .images import to_images, to_tensor

_REFERENCE_AREA = 1024 * 1024

# The last conditioning of each text encoder. A new seed then does not bring the 7B encoder back onto the GPU.
_encoded: "weakref.WeakKeyDictionary[Any, tuple[Hashable, Any]]" = weakref.WeakKeyDictionary()


@dataclass(frozen=True)
class Preset:
    steps: int
    cfg: float
    shift: float = 3.1


@dataclass(frozen=True)
class Job:
    """The inputs that both generators have."""

    model: Any
    clip: Any
    vae: Any
    seed: int
    sizing: Sizing
    batch_size: int
    steps: int
    cfg: float
    sampler_name: str
    scheduler: str
    denoise: float
    negative_prompt: str


def core_class(name: str) -> Any:
    return importlib.import_module("nodes").NODE_CLASS_MAPPINGS[name]  # ComfyUI's nodes.py, not this package


def core(name: str, **inputs: Any) -> Any:
    """The first output of a core node."""
    node = core_class(name)()
    return getattr(node, node.FUNCTION)(**inputs)[0]


def supports_2511() -> bool:
    """Older hosts accept the name of Edit-2511's reference method, and silently use another."""
    return "index_timestep_zero" in str(core_class("FluxKontextMultiReferenceLatentMethod").INPUT_TYPES())


def generate(job: Job, preset: Preset, prompt: str) -> torch.Tensor:
    def encode() -> list[Any]:
        return [core("CLIPTextEncode", clip=job.clip, text=text) for text in (prompt, job.negative_prompt)]

    conditioning = _encode_once(job.clip, (prompt, job.negative_prompt), encode)
    return _delivered(_sample(job, preset, job.model, conditioning, _empty_latent(job)), job.sizing)


def edit(
    job: Job,
    preset: Preset,
    prompt: str,
    canvas: Picture | None,
    references: Sequence[Picture],
    mask: torch.Tensor | None,
    reference_method: str | None,
) -> torch.Tensor:
    area = math.prod(job.sizing.drawn)
    pictures = [_scaled(canvas, area)] if canvas else []
    pictures += [_scaled(reference, min(area, _REFERENCE_AREA)) for reference in references]

    def encode() -> list[Any]:
        # No VAE here: the node would scale the canvas's latent to a size of its own, and the edit would drift.
        images = {f"image{slot}": picture for slot, picture in enumerate(pictures, 1)}
        texts = (prompt, job.negative_prompt)
        return [core("TextEncodeQwenImageEditPlus", clip=job.clip, prompt=text, **images) for text in texts]

    key = ("edit", prompt, job.negative_prompt, area, *(item and item.id for item in (canvas, *references)))
    conditioning = _encode_once(job.clip, key, encode)
    latents = [core("VAEEncode", vae=job.vae, pixels=picture) for picture in pictures]
    for latent in latents:
        conditioning = [core("ReferenceLatent", conditioning=side, latent=latent) for side in conditioning]
    if reference_method and latents:
        values = {"reference_latents_method": reference_method}
        conditioning = [node_helpers.conditioning_set_values(side, values) for side in conditioning]
    model = core("CFGNorm", model=job.model, strength=1.0)
    if canvas is None:
        return _delivered(_sample(job, preset, model, conditioning, _empty_latent(job)), job.sizing)

    start = {"samples": comfy.utils.repeat_to_batch_size(latents[0]["samples"], job.batch_size)}
    if mask is not None:
        start = core("SetLatentNoiseMask", samples=start, mask=mask)
    return _onto_canvas(_sample(job, preset, model, conditioning, start), canvas, mask, job.sizing.delivered)


def _encode_once(clip: Any, key: Hashable, encode: Callable[[], list[Any]]) -> list[Any]:
    if clip not in _encoded or _encoded[clip][0] != key:
        _encoded[clip] = key, encode()
    return list(_encoded[clip][1])


def _empty_latent(job: Job) -> Any:
    width, height = in_multiples(job.sizing.drawn)
    return core("EmptySD3LatentImage", width=width, height=height, batch_size=job.batch_size)


def _delivered(images: torch.Tensor, sizing: Sizing) -> torch.Tensor:
    painted = images.shape[2], images.shape[1]
    size = sizing.final_size(painted)
    if size == painted:
        return images
    return torch.cat([to_tensor(fitted(image, size)) for image in to_images(images)])


def _sample(job: Job, preset: Preset, model: Any, conditioning: list[Any], latent: Any) -> torch.Tensor:
    if "model_sampling" not in model.object_patches:  # a shift that the user wired in stands
        model = core("ModelSamplingAuraFlow", model=model, shift=preset.shift)
    samples = core(
        "KSampler",
        model=model,
        seed=job.seed,
        steps=job.steps or preset.steps,
        cfg=job.cfg or preset.cfg,
        sampler_name=job.sampler_name,
        scheduler=job.scheduler,
        positive=conditioning[0],
        negative=conditioning[1],
        latent_image=latent,
        denoise=job.denoise,
    )
    images: torch.Tensor = core("VAEDecode", vae=job.vae, samples=samples)
    return images


def _scaled(picture: Picture, area: int) -> torch.Tensor:
    """The whole picture at about this area, in the multiples of 16 that the model works in."""
    scale = math.sqrt(area / (picture.width * picture.height))
    width, height = (max(round(side * scale / 16), 1) * 16 for side in (picture.width, picture.height))
    return to_tensor(picture.image().resize((width, height), Image.Resampling.LANCZOS))


def _onto_canvas(images: torch.Tensor, canvas: Picture, mask: torch.Tensor | None, size: Size) -> torch.Tensor:
    """Back in the canvas's shape. Outside the mask, its very pixels."""
    images = comfy.utils.common_upscale(images.movedim(-1, 1), *size, "lanczos", "disabled").movedim(1, -1)
    if mask is None:
        return images
    weights = mask.reshape(-1, 1, *mask.shape[-2:]).to(images)
    weights = comfy.utils.common_upscale(weights, *size, "bilinear", "disabled").movedim(1, -1)
    weights = comfy.utils.repeat_to_batch_size(weights, len(images))
    return torch.lerp(to_tensor(fitted(canvas.image(), size)).to(images), images, weights)
