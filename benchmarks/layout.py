"""How long a layout takes at two megapixels: python -m benchmarks.layout [SHEET.png].

Run it with the test bed's Python. With a file name it also saves a sheet of every kind of block, wide and tall.
"""

import importlib
import statistics
import sys
import time
from pathlib import Path
from typing import Any

from PIL import Image

from mindbrush.layout import typesetter
from mindbrush.layout.blocks.parts import curves, graph_placement
from mindbrush.layout.render import render
from mindbrush.pictures import Picture

WIDE, TALL = (1920, 1080), (1080, 1920)
RUNS = 3


def timed(layout: Any, size: tuple[int, int], painting: Image.Image | None) -> tuple[float, Image.Image]:
    """What was measured or placed before is forgotten. Fonts and map data stay loaded, as they do in ComfyUI."""
    for cached in (typesetter._measure, graph_placement.place_graph, curves.sample_curve):
        cached.cache_clear()
    started = time.perf_counter()
    image = render(layout, size, painting=painting).image
    return time.perf_counter() - started, image


def save_sheet(pictures: list[Image.Image], path: str) -> None:
    sheet = Image.new("RGB", (2000, 4000), "#8a94a0")
    x = y = 8
    for picture in pictures:
        tile = picture.resize((picture.width * 270 // picture.height, 270), Image.Resampling.LANCZOS)
        if x + tile.width > sheet.width:
            x, y = 8, y + 278
        sheet.paste(tile, (x, y))
        x += tile.width + 8
    sheet.crop((0, 0, 1960, y + 278)).save(path)


def main() -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    samples = importlib.import_module("testbed.layouts")
    poster = {
        "use": "overlay",
        "pictures": {"U1": Picture.from_image(samples.logo())},
        "placed": [{"picture": "U1", "box": "50, 40, 450, 120"}],
        "lettering": [samples.headline("Wärme, die bleibt. 頂で、ひと息。", "50, 150, 950, 350")],
    }
    cases = {"poster": poster} | {name: {"blocks": [block]} for name, block in samples.SAMPLES.items()}
    pictures = []
    for size in (WIDE, TALL):
        for name, parts in cases.items():
            painting = Image.effect_noise(size, 60).convert("RGB") if name == "poster" else None
            runs = [timed(samples.layout_of(size, **parts), size, painting) for _ in range(RUNS)]
            seconds = [run[0] for run in runs]
            print(f"{name} {size[0]}×{size[1]}: median {statistics.median(seconds):.2f} s, first {seconds[0]:.2f} s")
            if painting is None:
                pictures.append(runs[0][1])
    if sys.argv[1:]:
        save_sheet(pictures, sys.argv[1])


if __name__ == "__main__":
    main()
