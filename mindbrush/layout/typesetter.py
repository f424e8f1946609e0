"""Text, measured and set by Typst, which shapes every script and breaks the lines."""

import functools
import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..support.text import UNSPACED
from . import formulas
from .errors import NoRoomError
from .fonts import FontBook
from .geometry import Rect

Align = Literal["start", "left", "centre", "right"]

_TEMPLATE = Path(__file__).with_name("text.typ")
_SIZE = formulas.SIZE  # the template sets all text at this size, and scales it
_SLACK = 0.5  # so that rounding never moves a word to the next line


@dataclass(frozen=True)
class Style:
    font: str = ""
    bold: bool = False
    language: str = "zh"
    """Whose forms Han characters take, where the text itself does not show it."""


@dataclass(frozen=True)
class Text:
    """A text that is measured, and not yet placed."""

    content: str
    style: Style
    size: float
    width: float
    height: float
    longest_word: float
    """The least width to which it can be wrapped."""

    def scaled(self, factor: float) -> "Text":
        sizes = (factor * value for value in (self.size, self.width, self.height, self.longest_word))
        return Text(self.content, self.style, *sizes)


@dataclass(frozen=True)
class Label:
    """A text in its place."""

    text: Text
    rect: Rect
    colour: str
    align: Align = "centre"
    halo: str = ""
    """The colour of an outline that clears the ground around the letters."""


def measure(fonts: FontBook, content: str, style: Style, size: float, width: float | None = None) -> Text:
    """With a width the text is wrapped. A word is never cut: one that is too wide raises NoRoomError."""
    scale = size / _SIZE
    full_width, height, longest_word = _measure(fonts, content, style, None)
    if width is not None and full_width * scale > width:
        if longest_word * scale > width:
            raise NoRoomError
        full_width, height, _ = _measure(fonts, content, style, int(width / scale * 10) / 10)
    return Text(content, style, size, full_width * scale, height * scale, longest_word * scale)


def balanced(fonts: FontBook, text: Text) -> Text:
    """The text at the least width that adds no line, so that its last line is no single word."""
    too_narrow = max(text.longest_word, text.width / 2)
    for _ in range(5):
        middle = (too_narrow + text.width) / 2
        if middle <= text.longest_word + _SLACK:
            break
        narrower = measure(fonts, text.content, text.style, text.size, middle)
        if narrower.height > text.height + _SLACK:
            too_narrow = middle
        else:
            text = narrower
    return text


def to_svg(fonts: FontBook, labels: Sequence[Label], width: float, height: float) -> str:
    """The labels as outlines, on a transparent page of this size."""
    job = {"task": "set", "width": width, "height": height, "labels": [_placed(fonts, label) for label in labels]}
    page = _compiler(fonts, job).compile(format="svg")
    assert isinstance(page, bytes)
    return page.decode()


def is_right_to_left(text: str) -> bool:
    """The first letter decides, as it does in a browser."""
    for character in text:
        direction = unicodedata.bidirectional(character)
        if direction in ("L", "R", "AL"):
            return direction != "L"
    return False


def han_language(text: str, otherwise: str = "zh") -> str:
    """Japanese and Korean show in their own letters."""
    if re.search("[\u3040-\u30ff]", text):
        return "ja"
    return "ko" if re.search("[\uac00-\ud7af]", text) else otherwise


@functools.lru_cache(maxsize=4096)
def _measure(fonts: FontBook, content: str, style: Style, width: float | None) -> tuple[float, float, float]:
    if not content:
        return 0, 0, 0
    item = _item(fonts, content, style)
    words: list[Any] = []
    for part in item["parts"] if width is None else ():
        words += re.findall(rf"[{UNSPACED}]|[^ \t\n{UNSPACED}]+", part) if isinstance(part, str) else [part]
    job = {"task": "measure", "item": item, "width": width, "words": words}
    size = json.loads(_compiler(fonts, job).query("<size>", field="value", one=True))
    return size[0], size[1], size[2]


def _placed(fonts: FontBook, label: Label) -> dict[str, Any]:
    text = label.text
    return {
        "item": _item(fonts, text.content, text.style),
        "left": label.rect.left,
        "top": label.rect.top,
        "width": text.width * _SIZE / text.size + _SLACK,
        "height": text.height * _SIZE / text.size,
        "size": text.size,
        "colour": label.colour,
        "align": label.align,
        "halo": label.halo,
    }


def _item(fonts: FontBook, content: str, style: Style) -> dict[str, Any]:
    parts = formulas.split_formulas(content)
    language = han_language(content, style.language)
    return {
        "parts": [formulas.outline(part) if index % 2 else part for index, part in enumerate(parts)],
        "fonts": fonts.stack(style.font, language),
        "weight": 700 if style.bold else 400,
        "language": language if re.search(f"[{UNSPACED}]", content) else "en",
        "rtl": is_right_to_left(content),
    }


def _compiler(fonts: FontBook, job: dict[str, Any]) -> Any:
    import typst

    inputs = {"job": json.dumps(job)}
    return typst.Compiler(_TEMPLATE, font_paths=fonts.typst_fonts, sys_inputs=inputs)
