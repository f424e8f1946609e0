"""Text, measured and set by Typst, which shapes every script and breaks the lines."""

import functools
import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..support.text import UNSPACED
from . import formulas
from .errors import NoRoomError
from .fonts import FontBook
from .geometry import Rect

Align = Literal["start", "left", "centre", "right"]
_Part = str | dict[str, Any]
"""A part of a text is either words or the outline of a formula."""

_TEMPLATE = Path(__file__).with_name("text.typ")
_TEMPLATE_SIZE = formulas.SIZE  # The template sets all text at this size, and scales it.
_SLACK = 0.5  # A text gets this much extra width, so that rounding never moves a word to the next line.
_BALANCING_STEPS = 5
_REGULAR_WEIGHT = 400
_BOLD_WEIGHT = 700

_KANA = re.compile("[\u3040-\u30ff]")
_HANGUL = re.compile("[\uac00-\ud7af]")
_UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
# This matches what a line break never splits: "hello 世界" has the words "hello", "世" and "界".
_WORD = re.compile(rf"[{UNSPACED}]|[^ \t\n{UNSPACED}]+")


@dataclass(frozen=True)
class Style:
    font: str = ""
    bold: bool = False
    language: str = "zh"
    """Han characters take the forms of this language, unless the text itself shows another."""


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
        return replace(
            self,
            size=factor * self.size,
            width=factor * self.width,
            height=factor * self.height,
            longest_word=factor * self.longest_word,
        )


@dataclass(frozen=True)
class Label:
    """A text in its place."""

    text: Text
    rect: Rect
    colour: str
    align: Align = "centre"
    halo: str = ""
    """The colour of an outline that clears the ground around the letters."""


class _Extent(NamedTuple):
    """The measures of a text at the template's size."""

    width: float
    height: float
    longest_word: float


def measure(fonts: FontBook, content: str, style: Style, size: float, width: float | None = None) -> Text:
    """Measure a text, wrapped if there is a width. A word is never cut: one that is too wide raises NoRoomError."""
    scale = size / _TEMPLATE_SIZE
    extent = _measure(fonts, content, style, None)
    longest_word = extent.longest_word * scale
    if width is not None and extent.width * scale > width:
        if longest_word > width:
            raise NoRoomError
        template_width = _round_down_to_tenth(width / scale)  # The cache is then hit more often.
        extent = _measure(fonts, content, style, template_width)
    return Text(content, style, size, extent.width * scale, extent.height * scale, longest_word)


def _round_down_to_tenth(value: float) -> float:
    return int(value * 10) / 10


def balanced(fonts: FontBook, text: Text) -> Text:
    """Return the text at the least width that adds no line, so that its last line is not a single word."""
    too_narrow = max(text.longest_word, text.width / 2)
    for _ in range(_BALANCING_STEPS):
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
    """Return the labels as outlines, on a transparent page of this size."""
    label_data = [_label_data(fonts, label) for label in labels]
    job = {"task": "set", "width": width, "height": height, "labels": label_data}
    page = _compiler(fonts, job).compile(format="svg")
    assert isinstance(page, bytes)
    return page.decode()


def is_right_to_left(text: str) -> bool:
    """Return whether the text runs from right to left. The first letter decides, as it does in a browser."""
    for character in text:
        direction = unicodedata.bidirectional(character)
        if direction == "L":
            return False
        if direction in ("R", "AL"):  # These are the classes of Hebrew and of Arabic letters.
            return True
    return False


def han_language(text: str, otherwise: str = "zh") -> str:
    """Return the language whose forms Han characters should take. Japanese and Korean have letters of their own."""
    if _KANA.search(text):
        return "ja"
    if _HANGUL.search(text):
        return "ko"
    return otherwise


@functools.lru_cache(maxsize=4096)
def _measure(fonts: FontBook, content: str, style: Style, width: float | None) -> _Extent:
    """Measure the text at the template's size. The longest word is measured only if there is no width."""
    if not content:
        return _Extent(0, 0, 0)
    item = _text_data(fonts, content, style)
    words = _words(item["parts"]) if width is None else []
    job = {"task": "measure", "item": item, "width": width, "words": words}
    answer = _compiler(fonts, job).query("<size>", field="value", one=True)
    return _Extent(*json.loads(answer))


def _words(parts: Sequence[_Part]) -> list[_Part]:
    """Split the parts into words. A formula counts as one word."""
    words: list[_Part] = []
    for part in parts:
        if isinstance(part, str):
            words += _WORD.findall(part)
        else:
            words.append(part)
    return words


def _parts(content: str) -> list[_Part]:
    parts: list[_Part] = []
    for index, part in enumerate(formulas.split_formulas(content)):
        is_formula = index % 2 == 1
        parts.append(formulas.outline(part) if is_formula else part)
    return parts


def _label_data(fonts: FontBook, label: Label) -> dict[str, Any]:
    """Describe a placed text for the template."""
    text = label.text
    return {
        "item": _text_data(fonts, text.content, text.style),
        "left": label.rect.left,
        "top": label.rect.top,
        "width": text.width * _TEMPLATE_SIZE / text.size + _SLACK,
        "height": text.height * _TEMPLATE_SIZE / text.size,
        "size": text.size,
        "colour": label.colour,
        "align": label.align,
        "halo": label.halo,
    }


def _text_data(fonts: FontBook, content: str, style: Style) -> dict[str, Any]:
    """Describe a text and its style for the template."""
    language = han_language(content, style.language)
    return {
        "parts": _parts(content),
        "fonts": fonts.stack(style.font, language),
        "weight": _BOLD_WEIGHT if style.bold else _REGULAR_WEIGHT,
        "language": language if _UNSPACED_CHARACTER.search(content) else "en",
        "rtl": is_right_to_left(content),
    }


def _compiler(fonts: FontBook, job: dict[str, Any]) -> Any:
    import typst

    inputs = {"job": json.dumps(job)}
    return typst.Compiler(_TEMPLATE, font_paths=fonts.typst_fonts, sys_inputs=inputs)
