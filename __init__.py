"""Entry point for ComfyUI."""

from typing import Any

WEB_DIRECTORY = "./web"


async def comfy_entrypoint() -> Any:
    from .nodes import MindBrushExtension

    return MindBrushExtension()
