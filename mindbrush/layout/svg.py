"""A scene as an SVG document, and as pixels."""

import base64
import io
import itertools
import re

import resvg_py
from PIL import Image

from . import typesetter
from .geometry import Rect
from .scene import PlacedPicture, Scene, VectorPath


def to_svg(scene: Scene, width: int, height: int) -> str:
    """The document is this many pixels wide and high. Text is outlines, so it needs no font."""
    across = width / scene.bounds.width
    down = height / scene.bounds.height
    scale = f'transform="scale({across:.8f} {down:.8f})"'
    parts = []
    runs = itertools.groupby([*scene.underlay, *scene.shapes], lambda shape: getattr(shape, "clip", None))
    for number, (clip, shapes) in enumerate(runs):
        drawn = "\n".join(
            _picture(shape, across, down) if isinstance(shape, PlacedPicture) else _path(shape, scale)
            for shape in shapes
        )
        parts.append(_clipped(drawn, clip, f"clip{number}", scale) if clip else drawn)
    if scene.labels:
        page = typesetter.to_svg(scene.fonts, scene.labels, scene.bounds.width, scene.bounds.height)
        content = re.sub(r"\A.*?<svg[^>]*>|</svg>\s*\Z", "", page, flags=re.DOTALL)
        parts.append(f'<g id="lettering" {scale}>{content}</g>')
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    opening = f'<svg {namespaces} width="{width}" height="{height}" viewBox="0 0 {width} {height}">'
    return "\n".join([opening, *parts, "</svg>"])


def to_pixels(svg: str) -> Image.Image:
    """For documents that `to_svg` wrote. The result is RGBA."""
    png = resvg_py.svg_to_bytes(svg_string=svg, skip_system_fonts=True)
    return Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGBA")


def _path(path: VectorPath, scale: str) -> str:
    attributes = f'{scale} d="{path.data}" fill="{path.fill}"'
    if path.stroke != "none":
        attributes += f' stroke="{path.stroke}" stroke-width="{path.width:.2f}"'
        attributes += ' stroke-linejoin="round" stroke-linecap="round"' if path.rounded else ' stroke-linejoin="bevel"'
    if path.dashed:
        attributes += f' stroke-dasharray="{2.5 * path.width:.2f} {3 * path.width:.2f}"'
    if path.opacity < 1:
        attributes += f' fill-opacity="{path.opacity}"'
    return f"<path {attributes}/>"


def _clipped(drawn: str, clip: Rect, name: str, scale: str) -> str:
    place = f'x="{clip.left:.2f}" y="{clip.top:.2f}" width="{clip.width:.2f}" height="{clip.height:.2f}"'
    return f'<clipPath id="{name}"><rect {scale} {place}/></clipPath><g clip-path="url(#{name})">{drawn}</g>'


def _picture(placed: PlacedPicture, across: float, down: float) -> str:
    """It is scaled here and set on whole pixels, so that it is resampled once."""
    rect = placed.rect
    width = max(round(rect.width * across), 1)
    height = max(round(rect.height * down), 1)
    buffer = io.BytesIO()
    placed.picture.rgba().resize((width, height), Image.Resampling.LANCZOS).save(buffer, "PNG", compress_level=1)
    data = base64.b64encode(buffer.getvalue()).decode()
    place = f'x="{round(rect.left * across)}" y="{round(rect.top * down)}" width="{width}" height="{height}"'
    return f'<image {place} xlink:href="data:image/png;base64,{data}"/>'
