"""A loaded diffusers pipeline, and the traps in calling it. Importing this imports torch and diffusers."""

import contextlib
import inspect
import json
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

import diffusers
import torch

from ..errors import GeneratorError
from ..pictures import Picture
from ..profiles.qwen import EDIT_VERSIONS, GENERATE_VERSION, QWEN
from ..profiles.text_only import TEXT_ONLY
from ..weights.memory import GB, free_unused_memory, total_memory
from ..weights.pipeline_files import components, read_index
from .base import PaintJob

_WORKING_GB = 4
_QWEN_TOKENS = 1024  # its default cuts the prompt at 512 without a word


def usual_side(folder: Path) -> int:
    kind = read_index(folder)["_class_name"]
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        return int(json.loads((folder / "unet" / "config.json").read_bytes())["sample_size"]) * 8
    return QWEN.usual_side if kind == "QwenImagePipeline" else TEXT_ONLY.usual_side


def choose_dtype(kind: str, device: str) -> torch.dtype:
    """Only the older UNet models are safe in float16; transformers overflow in it and draw black."""
    if device == "cpu":
        return torch.float32
    return (
        torch.float16
        if kind.startswith(("StableDiffusion", "LatentConsistency")) and "Diffusion3" not in kind
        else torch.bfloat16
    )


def choose_offload(parts_gb: Sequence[float], gpu_gb: float) -> Literal["none", "by part", "by layer"]:
    if sum(parts_gb) + _WORKING_GB <= gpu_gb:
        return "none"
    return "by part" if max(parts_gb) + _WORKING_GB / 2 <= gpu_gb else "by layer"


class DiffusersPipeline:
    def __init__(self, folder: Path, lora: Path | None, strength: float, device: str) -> None:
        kind, parts = read_index(folder)["_class_name"], components(folder)
        foreign = [
            name
            for name in parts.values()
            if name not in ("diffusers", "transformers") and not hasattr(diffusers.pipelines, name)
        ]
        if foreign or any(folder.glob("*/*.py")) or not hasattr(diffusers, kind):
            raise GeneratorError(
                f"The pipeline {kind} needs code of its own, which is never run, or a newer diffusers."
            )
        if lora and (lora.suffix != ".safetensors" or not lora.is_file()):
            raise GeneratorError(f"The LoRA {lora} must be a .safetensors file.")
        half = any(folder.glob("*/*.fp16*.safetensors"))
        dtype = {"torch_dtype" if diffusers.__version__.startswith("0.") else "dtype": choose_dtype(kind, device)}
        self.pipe: Any = getattr(diffusers, kind).from_pretrained(
            folder, use_safetensors=True, variant="fp16" if half else None, **dtype
        )
        self.pipe.set_progress_bar_config(disable=True)
        if lora:
            self.pipe.load_lora_weights(lora.parent, weight_name=lora.name, adapter_name="lora", use_safetensors=True)
            if not any(self.pipe.get_list_adapters().values()):
                raise GeneratorError(
                    f"The LoRA {lora.name} has no weights for this model. Choose one that was made for it."
                )
            self.pipe.set_adapters(["lora"], [strength])
        self.device, self.kind, self.moves_whole = device, kind, False
        if device != "cpu":
            modules = [part for part in self.pipe.components.values() if isinstance(part, torch.nn.Module)]
            sizes = [sum(weight.nbytes for weight in module.parameters()) / GB for module in modules]
            offload = choose_offload(sizes, total_memory(device)[0])
            self.moves_whole = offload == "none"
            if offload == "by part":
                self.pipe.enable_model_cpu_offload(device=device)
            elif offload == "by layer":
                self.pipe.enable_sequential_cpu_offload(device=device)

    def paint(
        self, job: PaintJob, cancelled: threading.Event, show: Callable[[int, int], None], warn: Callable[[str], None]
    ) -> list[Picture]:
        def after_step(pipe: Any, step: int, _: object, tensors: dict[str, Any]) -> dict[str, Any]:
            if cancelled.is_set():  # its own interrupt flag would still decode a picture
                raise GeneratorError("Drawing was cancelled.")
            show(step + 1, getattr(pipe, "num_timesteps", step + 1))
            return tensors

        accepted = inspect.signature(self.pipe.__call__).parameters
        arguments = {name: value for name, value in self._arguments(job, accepted).items() if name in accepted}
        if "callback_on_step_end" in accepted:
            arguments["callback_on_step_end"] = after_step
        self._warn_of_cut(job.prompt, arguments, warn)
        try:
            if self.moves_whole:
                self.pipe.to(self.device)
            with torch.no_grad():
                result = self.pipe(**arguments)
        finally:
            self._release_gpu()
        flagged = getattr(result, "nsfw_content_detected", None) or [False] * len(result.images)
        if all(flagged):  # it would hand over a black picture
            raise GeneratorError(
                "The model's safety checker refused the picture. Reword the request, or change the seed."
            )
        if any(flagged):
            warn(f"The model's safety checker refused {sum(flagged)} of the pictures.")
        return [Picture.from_image(image) for image, refused in zip(result.images, flagged, strict=True) if not refused]

    def _arguments(self, job: PaintJob, accepted: Any) -> dict[str, Any]:
        # Qwen-Image-2.1 is made to draw without guidance, and its own defaults are right.
        options, is_qwen = job.options, self.kind.startswith("QwenImage") and self.kind != "QwenImage21Pipeline"
        if job.pictures and "image" not in accepted:
            raise GeneratorError(f"The edit model is a {self.kind}, which takes no pictures. Choose Qwen-Image-Edit.")
        if "Edit" in self.kind and not job.pictures:
            raise GeneratorError(f"{self.kind} needs a picture. Name it as the edit model, beside one for words alone.")
        arguments: dict[str, Any] = {
            "prompt": job.prompt,
            # Always given: otherwise the result takes the shape of the last reference, not of the canvas.
            "width": job.width,
            "height": job.height,
            "num_images_per_prompt": options.count,
            "generator": torch.Generator().manual_seed(options.seed),
        }
        if job.pictures:
            arguments["image"] = [picture.image() for picture in job.pictures]
        true_cfg = self.kind.startswith("QwenImage") and (is_qwen or options.cfg)
        if options.negative_prompt or true_cfg:  # without one, Qwen-Image silently drops its guidance
            arguments["negative_prompt"] = options.negative_prompt or " "
        if is_qwen:
            version = EDIT_VERSIONS[0] if job.pictures else GENERATE_VERSION
            arguments["num_inference_steps"] = QWEN.presets[version]["quality"].steps
            arguments["max_sequence_length"] = _QWEN_TOKENS
        if options.steps:
            arguments["num_inference_steps"] = options.steps
        if options.cfg:
            arguments["true_cfg_scale" if true_cfg else "guidance_scale"] = options.cfg
        return arguments

    def _warn_of_cut(self, prompt: str, arguments: dict[str, Any], warn: Callable[[str], None]) -> None:
        tokenizers = [
            part for name, part in self.pipe.components.items() if name.startswith("tokenizer") and part is not None
        ]
        if tokenizers and "image" not in arguments:  # the edit pipeline reads all of it
            widest = max(tokenizers, key=lambda tokenizer: tokenizer.model_max_length)
            most, length = arguments.get("max_sequence_length", widest.model_max_length), len(widest.tokenize(prompt))
            if length > most:
                warn(f"The model reads only the first {most} of the prompt's {length} tokens.")

    def _release_gpu(self) -> None:
        """The judge and ComfyUI's own models need it, and cannot ask this pipeline to move."""
        if self.moves_whole:
            self.pipe.to("cpu", silence_dtype_warnings=True)
        self.pipe.maybe_free_model_hooks()
        if self.device != "cpu":
            free_unused_memory()
