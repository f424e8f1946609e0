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

WIDE = (1920, 1080)
TALL = (1080, 1920)
RUNS = 3
SHEET_WIDTH = 1960
TILE_HEIGHT = 270
TILE_GAP = 8


def timed(layout: Any, size: tuple[int, int], painting: Image.Image | None) -> tuple[float, Image.Image]:
    """Return the seconds and the picture, with cleared caches. Fonts and map data stay loaded, as in ComfyUI."""
    for cached in (typesetter._measure, graph_placement.place_graph, curves.sample_curve):
        cached.cache_clear()
    started = time.perf_counter()
    image = render(layout, size, painting=painting).image
    return time.perf_counter() - started, image


def save_sheet(pictures: list[Image.Image], path: str) -> None:
    row_height = TILE_HEIGHT + TILE_GAP
    sheet = Image.new("RGB", (SHEET_WIDTH, len(pictures) * row_height), "#8a94a0")
    x = TILE_GAP
    y = TILE_GAP
    for picture in pictures:
        tile_width = picture.width * TILE_HEIGHT // picture.height
        if x + tile_width > SHEET_WIDTH:
            x = TILE_GAP
            y += row_height
        sheet.paste(picture.resize((tile_width, TILE_HEIGHT), Image.Resampling.LANCZOS), (x, y))
        x += tile_width + TILE_GAP
    sheet.crop((0, 0, SHEET_WIDTH, y + row_height)).save(path)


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
            seconds = [elapsed for elapsed, _ in runs]
            width, height = size
            print(f"{name} {width}×{height}: median {statistics.median(seconds):.2f} s, first {seconds[0]:.2f} s")
            if painting is None:
                _, picture = runs[0]
                pictures.append(picture)
    if sys.argv[1:]:
        save_sheet(pictures, sys.argv[1])


if __name__ == "__main__":
    main()
