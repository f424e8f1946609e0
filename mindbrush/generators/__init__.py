"""Generators that work without ComfyUI's engine in this process."""

from ..errors import GeneratorError, InputError, MindBrushError
from ..services import Services
from .base import DrawOptions, Generator
from .comfyui import ComfyServer
from .dashscope import DashScope
from .diffusers import Diffusers
from .layout_only import LayoutOnly
from .openai_images import OpenAIImages
from .vllm_omni import VllmOmni

__all__ = ["GENERATORS", "DrawOptions", "Generator", "first_that_serves", "open_generator", "split_generator"]

GENERATORS: dict[str, type[Generator]] = {
    generator.name: generator
    for generator in (
        ComfyServer,
        Diffusers,
        OpenAIImages,
        DashScope,
        VllmOmni,
        LayoutOnly,
    )
}


def open_generator(name: str, services: Services, model: str = "") -> Generator:
    return _named(name)(services, model)


def split_generator(text: str) -> tuple[str, str]:
    """NAME or NAME:MODEL, as the command line takes it."""
    name, _, model = text.strip().partition(":")
    return _named(name.lower()).name if text.strip() else "", model


def _named(name: str) -> type[Generator]:
    if name not in GENERATORS:
        raise InputError(f'There is no generator "{name}". Choose one of: {", ".join(GENERATORS)}.')
    return GENERATORS[name]


async def first_that_serves(services: Services) -> tuple[Generator, str]:
    """The configured one, else a local ComfyUI, else diffusers; and what it will do. A paid one is never guessed."""
    configured = services.settings.generator
    generators = [
        open_generator(name, services) for name in dict.fromkeys(filter(None, (configured, "comfyui", "diffusers")))
    ]
    faults: list[str] = []
    for generator in generators:
        try:
            description = await generator.check()
        except MindBrushError as error:
            faults.append(str(error))
            continue
        if configured and faults:
            services.journal.warn(f"The configured generator cannot serve, so {generator.name} was used. {faults[0]}")
        return generator, description
    lines = "".join(f"\n- {fault}" for fault in faults)
    raise GeneratorError(
        f"No generator can draw.{lines}\nMend one of these, or set MINDBRUSH_GENERATOR to a hosted one and its key. "
        "For lettering and pictures without any painting, use --generator layout."
    )
