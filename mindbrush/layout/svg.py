"""A scene as an SVG document, and as pixels."""

import base64
import io
import itertools
import re
from typing import NamedTuple

import resvg_py
from PIL import Image

from . import typesetter
from .geometry import Rect
from .scene import PlacedPicture, Scene, VectorPath

_NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
# This matches the two ends of a document: everything up to and including "<svg ...>", and the final "</svg>".
_OUTER_TAGS = re.compile(r"\A.*?<svg[^>]*>|</svg>\s*\Z", re.DOTALL)

# These are multiples of a line's width.
_DASH_LENGTH = 2.5
_DASH_GAP = 3


class _Scale(NamedTuple):
    """The number of pixels for each unit of the scene."""

    across: float
    down: float

    @property
    def attribute(self) -> str:
        return f'transform="scale({self.across:.8f} {self.down:.8f})"'


def to_svg(scene: Scene, width: int, height: int) -> str:
    """Return a document that is this many pixels wide and high. Text is outlines, so it needs no font."""
    scale = _Scale(width / scene.bounds.width, height / scene.bounds.height)
    parts = [f'<svg {_NAMESPACES} width="{width}" height="{height}" viewBox="0 0 {width} {height}">']
    runs = itertools.groupby([*scene.underlay, *scene.shapes], _clip_of)
    for run_index, (clip, shapes) in enumerate(runs):
        markup = "\n".join(_shape_markup(shape, scale) for shape in shapes)
        if clip:
            markup = _with_clip(markup, clip, f"clip{run_index}", scale)
        parts.append(markup)
    if scene.labels:
        parts.append(_lettering_markup(scene, scale))
    parts.append("</svg>")
    return "\n".join(parts)


def to_pixels(svg: str) -> Image.Image:
    """Return the RGBA image of a document that `to_svg` wrote."""
    png = resvg_py.svg_to_bytes(svg_string=svg, skip_system_fonts=True)
    return Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGBA")


def _clip_of(shape: VectorPath | PlacedPicture) -> Rect | None:
    return shape.clip if isinstance(shape, VectorPath) else None


def _shape_markup(shape: VectorPath | PlacedPicture, scale: _Scale) -> str:
    if isinstance(shape, PlacedPicture):
        return _picture_markup(shape, scale)
    return _path_markup(shape, scale)


def _lettering_markup(scene: Scene, scale: _Scale) -> str:
    document = typesetter.to_svg(scene.fonts, scene.labels, scene.bounds.width, scene.bounds.height)
    content = _OUTER_TAGS.sub("", document)
    return f'<g id="lettering" {scale.attribute}>{content}</g>'


def _path_markup(path: VectorPath, scale: _Scale) -> str:
    attributes = f'{scale.attribute} d="{path.data}" fill="{path.fill}"'
    if path.stroke != "none":
        attributes += f' stroke="{path.stroke}" stroke-width="{path.width:.2f}"'
        if path.rounded:
            attributes += ' stroke-linejoin="round" stroke-linecap="round"'
        else:
            attributes += ' stroke-linejoin="bevel"'
    if path.dashed:
        attributes += f' stroke-dasharray="{_DASH_LENGTH * path.width:.2f} {_DASH_GAP * path.width:.2f}"'
    if path.opacity < 1:
        attributes += f' fill-opacity="{path.opacity}"'
    return f"<path {attributes}/>"


def _with_clip(markup: str, clip: Rect, clip_id: str, scale: _Scale) -> str:
    place = f'x="{clip.left:.2f}" y="{clip.top:.2f}" width="{clip.width:.2f}" height="{clip.height:.2f}"'
    clip_path = f'<clipPath id="{clip_id}"><rect {scale.attribute} {place}/></clipPath>'
    return f'{clip_path}<g clip-path="url(#{clip_id})">{markup}</g>'


def _picture_markup(placed: PlacedPicture, scale: _Scale) -> str:
    """Return an image element.

    The picture is scaled here and placed on whole pixels, so that it is resampled only once.
    """
    rect = placed.rect
    width = max(round(rect.width * scale.across), 1)
    height = max(round(rect.height * scale.down), 1)
    image = placed.picture.rgba().resize((width, height), Image.Resampling.LANCZOS)
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    data = base64.b64encode(buffer.getvalue()).decode()
    left = round(rect.left * scale.across)
    top = round(rect.top * scale.down)
    place = f'x="{left}" y="{top}" width="{width}" height="{height}"'
    return f'<image {place} xlink:href="data:image/png;base64,{data}"/>'
