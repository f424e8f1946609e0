"""Text in a sketch: a font that has its characters, and formulas between dollar signs."""

import contextlib
import functools
import itertools
import re
from pathlib import Path
from typing import Any

from matplotlib import font_manager, ft2font

from .expressions import ExactError

# The Chinese fonts of Windows, macOS and Linux, by file name. Any other font of the system comes after them.
_PREFERRED = ("msyh.", "pingfang", "hiragino sans gb", "notosanscjk-regular", "wqy", "simhei", "arial unicode")
_FORMULA = re.compile(r"(?<![\\\w])\$(?!\s)([^$]+)(?<![\s\\])\$(?!\d)", re.ASCII)
_DEEPEST = 6


def lettering(text: str, size: float) -> dict[str, Any]:
    """The arguments with which Matplotlib writes the text legibly."""
    parts = _FORMULA.split(" ".join(text.split()))
    plain, formulas = parts[::2], parts[1::2]
    for formula in formulas:
        if re.search("[\u2e80-\uffff]", formula):
            raise ExactError("Chinese must stand outside the dollar signs")
        if max(itertools.accumulate((character == "{") - (character == "}") for character in formula)) > _DEEPEST:
            raise ExactError("a formula is nested too deeply")
    parts[::2] = [re.sub(r"\\?\$", r"\\$", part) for part in plain]  # a price, not a formula
    parts[1::2] = [
        "$" + re.sub(r"\\([lg]e)(?![a-z])", r"\\\1q", formula) + "$" for formula in formulas
    ]  # \le is \leq here
    font = font_manager.FontProperties(fname=_font_for(frozenset("".join(plain)) - {" "}), size=size)
    return {"s": "".join(parts), "fontproperties": font, "usetex": False, "parse_math": True}


@functools.lru_cache(maxsize=256)
def _font_for(characters: frozenset[str]) -> str:
    usual = str(font_manager.findfont("DejaVu Sans"))
    for paths in ([usual], None):
        for path in paths or _system_fonts():
            with contextlib.suppress(RuntimeError, OSError):
                font = ft2font.FT2Font(path)
                if font.scalable and all(font.get_char_index(ord(character)) for character in characters):
                    return path
    unusual = "".join(sorted(character for character in characters if not character.isascii()))
    raise ExactError(f'no font on this machine has "{unusual[:12]}"; for Chinese, install Noto Sans CJK')


@functools.cache
def _system_fonts() -> list[str]:
    def rank(path: str) -> tuple[int, str]:
        name = Path(path).name.lower()
        return next((place for place, start in enumerate(_PREFERRED) if name.startswith(start)), len(_PREFERRED)), name

    return sorted(font_manager.findSystemFonts(), key=rank)
