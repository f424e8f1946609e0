"""Drawing with Qwen-Image on ComfyUI's own engine, by calling the core nodes that a user would wire."""

import importlib
import math
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import comfy.utils
import node_helpers
import torch
from PIL import Image

from ..mindbrush.generators.policy import DrawPlan
from ..mindbrush.layout.shape import Size, Sizing, fitted
from ..mindbrush.pictures import Picture
from ..mindbrush.profiles.base import MULTIPLE, Preset
from ..mindbrush.profiles.qwen import QWEN
from .images import to_images, to_tensor

_REFERENCE_AREA = QWEN.usual_side_with_pictures**2

# The last conditioning of each text encoder. A new seed then does not bring the 7B encoder back onto the GPU.
_encoded: "weakref.WeakKeyDictionary[Any, tuple[object, Any]]" = weakref.WeakKeyDictionary()


@dataclass(frozen=True)
class SamplerInputs:
    """The inputs that both generators have."""

    model: Any
    clip: Any
    vae: Any
    seed: int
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


def generate(inputs: SamplerInputs, preset: Preset, plan: DrawPlan) -> torch.Tensor:
    texts = (plan.prompt, inputs.negative_prompt)

    def encode() -> list[Any]:
        return [core("CLIPTextEncode", clip=inputs.clip, text=text) for text in texts]

    conditioning = _encode_once(inputs.clip, texts, encode)
    images = _sample(inputs, preset, inputs.model, conditioning, _empty_latent(inputs, plan.sizing))
    return _at_final_size(images, plan.sizing)


def edit(
    inputs: SamplerInputs, preset: Preset, plan: DrawPlan, mask: torch.Tensor | None, reference_method: str | None
) -> torch.Tensor:
    area = math.prod(plan.sizing.drawn)
    pictures = [_scaled(reference, min(area, _REFERENCE_AREA)) for reference in plan.references]
    if plan.canvas:
        pictures.insert(0, _scaled(plan.canvas, area))
    texts = (plan.prompt, inputs.negative_prompt)

    def encode() -> list[Any]:
        # It gets no VAE: it would scale the canvas's latent to a size of its own, and the edit would drift.
        images = {f"image{slot}": picture for slot, picture in enumerate(pictures, 1)}
        return [core("TextEncodeQwenImageEditPlus", clip=inputs.clip, prompt=text, **images) for text in texts]

    key = ("edit", texts, area, plan.canvas is not None, [picture.id for picture in plan.pictures])
    conditioning = _encode_once(inputs.clip, key, encode)
    latents = [core("VAEEncode", vae=inputs.vae, pixels=picture) for picture in pictures]
    conditioning = [_with_references(side, latents, reference_method) for side in conditioning]
    model = core("CFGNorm", model=inputs.model, strength=1.0)
    if plan.canvas is None:
        images = _sample(inputs, preset, model, conditioning, _empty_latent(inputs, plan.sizing))
        return _at_final_size(images, plan.sizing)

    start = {"samples": comfy.utils.repeat_to_batch_size(latents[0]["samples"], inputs.batch_size)}
    if mask is not None:
        start = core("SetLatentNoiseMask", samples=start, mask=mask)
    images = _sample(inputs, preset, model, conditioning, start)
    return _onto_canvas(images, plan.canvas, mask, plan.sizing.delivered)


def _with_references(conditioning: Any, latents: Sequence[Any], method: str | None) -> Any:
    for latent in latents:
        conditioning = core("ReferenceLatent", conditioning=conditioning, latent=latent)
    if method and latents:
        conditioning = node_helpers.conditioning_set_values(conditioning, {"reference_latents_method": method})
    return conditioning


def _encode_once(clip: Any, key: object, encode: Callable[[], list[Any]]) -> list[Any]:
    if clip not in _encoded or _encoded[clip][0] != key:
        _encoded[clip] = key, encode()
    return list(_encoded[clip][1])


def _empty_latent(inputs: SamplerInputs, sizing: Sizing) -> Any:
    width, height = (_nearest_multiple(side) for side in sizing.drawn)
    return core("EmptySD3LatentImage", width=width, height=height, batch_size=inputs.batch_size)


def _at_final_size(images: torch.Tensor, sizing: Sizing) -> torch.Tensor:
    painted = images.shape[2], images.shape[1]
    size = sizing.final_size(painted)
    if size == painted:
        return images
    return torch.cat([to_tensor(fitted(image, size)) for image in to_images(images)])


def _sample(inputs: SamplerInputs, preset: Preset, model: Any, conditioning: list[Any], latent: Any) -> torch.Tensor:
    if "model_sampling" not in model.object_patches:  # a shift that the user wired in stands
        model = core("ModelSamplingAuraFlow", model=model, shift=preset.shift)
    samples = core(
        "KSampler",
        model=model,
        seed=inputs.seed,
        steps=inputs.steps or preset.steps,
        cfg=inputs.cfg or preset.cfg,
        sampler_name=inputs.sampler_name,
        scheduler=inputs.scheduler,
        positive=conditioning[0],
        negative=conditioning[1],
        latent_image=latent,
        denoise=inputs.denoise,
    )
    images: torch.Tensor = core("VAEDecode", vae=inputs.vae, samples=samples)
    return images


def _nearest_multiple(side: float) -> int:
    return max(round(side / MULTIPLE), 1) * MULTIPLE


def _scaled(picture: Picture, area: int) -> torch.Tensor:
    """The whole picture at about this area, in the multiples of 16 that the model works in."""
    scale = math.sqrt(area / (picture.width * picture.height))
    width, height = (_nearest_multiple(side * scale) for side in (picture.width, picture.height))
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
