"""A loaded diffusers pipeline, and the traps in calling it. Importing this imports torch and diffusers."""

import contextlib
import inspect
import json
import threading
from collections.abc import Callable, Container, Sequence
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

_WORKING_GB = 4  # Drawing needs this much GPU memory besides the weights.
_WORKING_GB_BY_PART = 2  # This much is allowed for when only one part is on the GPU at a time.
_QWEN_PROMPT_TOKENS = 1024  # By default, Qwen-Image silently cuts the prompt at 512.
_PIXELS_PER_LATENT = 8


def usual_side(folder: Path) -> int:
    """Return the side of the square picture that this pipeline was trained on."""
    class_name = read_index(folder)["_class_name"]
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        unet_config = json.loads((folder / "unet" / "config.json").read_bytes())
        return int(unet_config["sample_size"]) * _PIXELS_PER_LATENT
    return QWEN.usual_side if class_name == "QwenImagePipeline" else TEXT_ONLY.usual_side


def choose_dtype(class_name: str, device: str) -> torch.dtype:
    """Return the dtype to load the weights in.

    Only the older UNet models are safe in float16. Transformers overflow in it and draw black.
    """
    if device == "cpu":
        return torch.float32
    is_unet = class_name.startswith(("StableDiffusion", "LatentConsistency")) and "Diffusion3" not in class_name
    return torch.float16 if is_unet else torch.bfloat16


def choose_offload(parts_gb: Sequence[float], gpu_gb: float) -> Literal["none", "by part", "by layer"]:
    """Say how much must wait in RAM: nothing, all but the running part, or all but the running layer."""
    if sum(parts_gb) + _WORKING_GB <= gpu_gb:
        return "none"
    if max(parts_gb) + _WORKING_GB_BY_PART <= gpu_gb:
        return "by part"
    return "by layer"


def _check_is_built_in(folder: Path, class_name: str) -> None:
    has_known_parts = all(_is_known_library(library) for library in components(folder).values())
    has_code = any(folder.glob("*/*.py"))
    if has_code or not has_known_parts or not hasattr(diffusers, class_name):
        raise GeneratorError(
            f"The pipeline {class_name} needs code of its own, which is never run, or a newer diffusers."
        )


def _is_known_library(library: str) -> bool:
    """Say whether a part's library is built in.

    A part may also come from a module of diffusers, as the safety checker comes from "stable_diffusion".
    """
    return library in ("diffusers", "transformers") or hasattr(diffusers.pipelines, library)


def _load(folder: Path, class_name: str, device: str) -> Any:
    has_fp16_files = any(folder.glob("*/*.fp16*.safetensors"))
    options: dict[str, Any] = {"use_safetensors": True, "variant": "fp16" if has_fp16_files else None}
    dtype_option = "torch_dtype" if diffusers.__version__.startswith("0.") else "dtype"
    options[dtype_option] = choose_dtype(class_name, device)
    pipe = getattr(diffusers, class_name).from_pretrained(folder, **options)
    pipe.set_progress_bar_config(disable=True)
    return pipe


def _weights_gb(module: torch.nn.Module) -> float:
    total_bytes: int = sum(weight.nbytes for weight in module.parameters())
    return total_bytes / GB


def _safe_pictures(result: Any, warn: Callable[[str], None]) -> list[Picture]:
    """Leave out the pictures that the safety checker has replaced with black ones."""
    refusals = getattr(result, "nsfw_content_detected", None)
    if not refusals:  # The pipeline has no safety checker.
        refusals = [False] * len(result.images)
    safe_images = [image for image, is_refused in zip(result.images, refusals, strict=True) if not is_refused]
    if not safe_images:
        raise GeneratorError("The model's safety checker refused the picture. Reword the request, or change the seed.")
    refused_count = len(result.images) - len(safe_images)
    if refused_count:
        warn(f"The model's safety checker refused {refused_count} of the pictures.")
    return [Picture.from_image(image) for image in safe_images]


class DiffusersPipeline:
    def __init__(self, folder: Path, lora: Path | None, strength: float, device: str) -> None:
        self.class_name: str = read_index(folder)["_class_name"]
        self.device = device
        self.fits_on_gpu = False
        _check_is_built_in(folder, self.class_name)
        if lora and (lora.suffix != ".safetensors" or not lora.is_file()):
            raise GeneratorError(f"The LoRA {lora} must be a .safetensors file.")
        self.pipe = _load(folder, self.class_name, device)
        if lora:
            self._add_lora(lora, strength)
        if device != "cpu":
            self._set_up_offload()

    def _add_lora(self, lora: Path, strength: float) -> None:
        self.pipe.load_lora_weights(lora.parent, weight_name=lora.name, adapter_name="lora", use_safetensors=True)
        if not any(self.pipe.get_list_adapters().values()):
            raise GeneratorError(
                f"The LoRA {lora.name} has no weights for this model. Choose one that was made for it."
            )
        self.pipe.set_adapters(["lora"], [strength])

    def _set_up_offload(self) -> None:
        parts_gb = [_weights_gb(part) for part in self.pipe.components.values() if isinstance(part, torch.nn.Module)]
        gpu_gb, _ = total_memory(self.device)
        offload = choose_offload(parts_gb, gpu_gb)
        if offload == "none":
            self.fits_on_gpu = True
        elif offload == "by part":
            self.pipe.enable_model_cpu_offload(device=self.device)
        else:
            self.pipe.enable_sequential_cpu_offload(device=self.device)

    def paint(
        self, job: PaintJob, cancelled: threading.Event, show: Callable[[int, int], None], warn: Callable[[str], None]
    ) -> list[Picture]:
        """Draw the job. This blocks, and calls `show` with the steps that are done and the steps in all."""

        def after_step(pipe: Any, step_index: int, _: object, tensors: dict[str, Any]) -> dict[str, Any]:
            if cancelled.is_set():  # The pipeline's own interrupt flag would still decode a picture.
                raise GeneratorError("Drawing was cancelled.")
            steps_done = step_index + 1
            show(steps_done, getattr(pipe, "num_timesteps", steps_done))
            return tensors

        accepted = inspect.signature(self.pipe.__call__).parameters
        self._check_suits_job(job, accepted)
        wanted = self._arguments(job)
        wanted["callback_on_step_end"] = after_step
        arguments = {name: value for name, value in wanted.items() if name in accepted}
        self._warn_if_prompt_is_cut(job.prompt, arguments, warn)
        try:
            if self.fits_on_gpu:
                self.pipe.to(self.device)
            with torch.no_grad():
                result = self.pipe(**arguments)
        finally:
            self._release_gpu()
        return _safe_pictures(result, warn)

    def _check_suits_job(self, job: PaintJob, accepted: Container[str]) -> None:
        if job.pictures and "image" not in accepted:
            raise GeneratorError(
                f"The edit model is a {self.class_name}, which takes no pictures. Choose Qwen-Image-Edit."
            )
        if "Edit" in self.class_name and not job.pictures:
            raise GeneratorError(
                f"{self.class_name} needs a picture. Name it as the edit model, beside one for words alone."
            )

    def _arguments(self, job: PaintJob) -> dict[str, Any]:
        options = job.options
        is_qwen = self.class_name.startswith("QwenImage")
        # Qwen-Image-2.1 is made to draw without guidance, and its own defaults are right.
        needs_qwen_preset = is_qwen and self.class_name != "QwenImage21Pipeline"
        uses_true_cfg = needs_qwen_preset or (is_qwen and bool(options.cfg))

        arguments: dict[str, Any] = {
            "prompt": job.prompt,
            # Without a size, the result takes the shape of the last reference, not of the canvas.
            "width": job.width,
            "height": job.height,
            "num_images_per_prompt": options.count,
            "generator": torch.Generator().manual_seed(options.seed),
        }
        if job.pictures:
            arguments["image"] = [picture.image() for picture in job.pictures]
        if options.negative_prompt:
            arguments["negative_prompt"] = options.negative_prompt
        elif uses_true_cfg:
            arguments["negative_prompt"] = " "  # Without one, Qwen-Image silently drops its guidance.
        if needs_qwen_preset:
            version = EDIT_VERSIONS[0] if job.pictures else GENERATE_VERSION
            arguments["num_inference_steps"] = QWEN.presets[version]["quality"].steps
            arguments["max_sequence_length"] = _QWEN_PROMPT_TOKENS
        if options.steps:
            arguments["num_inference_steps"] = options.steps
        if options.cfg:
            cfg_argument = "true_cfg_scale" if uses_true_cfg else "guidance_scale"
            arguments[cfg_argument] = options.cfg
        return arguments

    def _warn_if_prompt_is_cut(self, prompt: str, arguments: dict[str, Any], warn: Callable[[str], None]) -> None:
        if "image" in arguments:  # The edit pipeline reads the whole prompt.
            return
        parts = self.pipe.components.items()
        tokenizers = [part for name, part in parts if name.startswith("tokenizer") and part is not None]
        if not tokenizers:
            return
        tokenizer_with_highest_limit = max(tokenizers, key=lambda tokenizer: tokenizer.model_max_length)
        limit = arguments.get("max_sequence_length", tokenizer_with_highest_limit.model_max_length)
        length = len(tokenizer_with_highest_limit.tokenize(prompt))
        if length > limit:
            warn(f"The model reads only the first {limit} of the prompt's {length} tokens.")

    def _release_gpu(self) -> None:
        """Move the pipeline off the GPU.

        The judge and ComfyUI's own models need the GPU, and cannot ask this pipeline to move.
        """
        if self.fits_on_gpu:
            self.pipe.to("cpu", silence_dtype_warnings=True)
        self.pipe.maybe_free_model_hooks()
        if self.device != "cpu":
            free_unused_memory()
