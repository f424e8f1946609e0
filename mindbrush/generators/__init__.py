"""Generators that work without ComfyUI's engine in this process.

A new one is one file with one subclass of `Generator` or `Hosted`, and one line below.
"""

from dataclasses import dataclass

from ..errors import GeneratorError, InputError, MindBrushError
from ..services import Services
from ..support.registry import load_entries
from .base import DrawOptions, Generator

__all__ = ["GENERATORS", "DrawOptions", "Generator", "first_available", "open_generator", "split_generator"]

GENERATORS: dict[str, type[Generator]] = load_entries(
    __name__,
    "comfyui.ComfyServer",
    "diffusers.Diffusers",
    "openai_images.OpenAIImages",
    "dashscope.DashScope",
    "vllm_omni.VllmOmni",
    "layout_only.LayoutOnly",
)

_UNPAID_GENERATORS = ("comfyui", "diffusers")


@dataclass(frozen=True)
class Available:
    """A generator that is ready to draw."""

    generator: Generator
    description: str
    warnings: tuple[str, ...] = ()


def open_generator(name: str, services: Services, model: str = "") -> Generator:
    _check_name(name)
    return GENERATORS[name](services, model)


def split_generator(text: str) -> tuple[str, str]:
    """Split NAME or NAME:MODEL, as the command line takes it. An empty text gives an empty name."""
    if not text.strip():
        return "", ""
    name, _, model = text.strip().partition(":")
    _check_name(name.lower())
    return name.lower(), model


def _check_name(name: str) -> None:
    if name not in GENERATORS:
        raise InputError(f'There is no generator "{name}". Choose one of: {", ".join(GENERATORS)}.')


async def first_available(services: Services) -> Available:
    """Try the configured generator, then a running ComfyUI, then diffusers. A paid one is never tried unasked."""
    configured = services.settings.generator
    names = [name for name in _UNPAID_GENERATORS if name != configured]
    if configured:
        names.insert(0, configured)
    faults: list[str] = []
    for name in names:
        generator = open_generator(name, services)
        try:
            description = await generator.check()
        except MindBrushError as error:
            faults.append(str(error))
            continue
        if configured and faults:
            warning = f"The configured generator cannot draw, so {name} was used. {faults[0]}"
            return Available(generator, description, (warning,))
        return Available(generator, description)
    lines = "".join(f"\n- {fault}" for fault in faults)
    raise GeneratorError(
        f"No generator can draw.{lines}\nFix one of these, or set MINDBRUSH_GENERATOR to a hosted one and its key. "
        "For lettering and pictures without any painting, use --generator layout."
    )
