"""Load SVG, since ComfyUI's Load Image cannot."""

from pathlib import Path
from typing import Any

import folder_paths
from comfy_api.latest import io

from ..mindbrush.pictures import Picture
from ..mindbrush.support.concurrency import in_thread
from .images import to_tensor
from .inputs import input_file
from .sockets import CATEGORY


class LoadSvg(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        folder = Path(folder_paths.get_input_directory())
        files = sorted(path.name for path in folder.glob("*") if path.suffix.lower() == ".svg")
        return io.Schema(
            node_id="MindBrushLoadSVG",
            display_name="Load SVG",
            category=CATEGORY,
            description="Loads a drawing, such as a logo. Intent Analyzer gets it with its transparency.",
            inputs=[io.Combo.Input("file", options=files, tooltip="An SVG file in ComfyUI's input folder.")],
            outputs=[
                io.Image.Output(display_name="image", tooltip="The drawing, on white or, if it is pale, on grey."),
                io.Mask.Output(display_name="mask", tooltip="1 where it is transparent, as with Load Image."),
            ],
        )

    @classmethod
    def fingerprint_inputs(cls, file: str, **_: Any) -> int:
        return input_file(file).stat().st_mtime_ns

    @classmethod
    async def execute(cls, file: str) -> io.NodeOutput:
        picture = await in_thread(Picture.from_file, input_file(file))
        return io.NodeOutput(to_tensor(picture.image()), 1 - to_tensor(picture.rgba())[..., 3])
