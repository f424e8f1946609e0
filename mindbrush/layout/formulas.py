"""Formulas between dollar signs. Matplotlib reads the LaTeX and gives outlines, so no text ever becomes markup."""

import functools
import itertools
import re
from typing import Any

from .errors import LayoutError

SIZE = 100
"""The size of text at which the outlines are made."""

# Text between dollar signs, with no space just inside them and no digit after the second: "$5 or $6" has none.
_FORMULA = re.compile(r"(?<![\\\w])\$(?!\s)([^$\n]+)(?<![\s\\])\$(?!\d)", re.ASCII)
# Words between two prices, as in "$4 or 5$", are no formula.
_TWO_PRICES = re.compile(r"(?<!\\)\$(\d[\d.,]{0,12} [^\W\d]{2}[\w ,.]{0,60})\$")
_DEEPEST = 6
_TALLEST = 8 * SIZE
# Common LaTeX that Matplotlib knows by another name.
_SYNONYMS = {"le": r"\leq", "ge": r"\geq", "tfrac": r"\frac", "implies": r"\Rightarrow", "displaystyle": ""}


def split_formulas(text: str) -> list[str]:
    """Words and formulas in turn, starting with words. The dollar sign of a price stays in the words."""
    parts = _FORMULA.split(_TWO_PRICES.sub(r"\\$\1\\$", text))
    parts[::2] = [words.replace("\\$", "$") for words in parts[::2]]
    return parts


@functools.lru_cache(maxsize=512)
def outline(formula: str) -> dict[str, Any]:
    """The formula's size and its curves, with y downward from its top."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.path import Path
    from matplotlib.textpath import TextPath

    _check(formula)
    known = re.sub(r"\\([a-zA-Z]+)", lambda command: _SYNONYMS.get(command[1], command[0]), formula)
    font = FontProperties(family="DejaVu Sans", math_fontfamily="stixsans")
    try:
        path = TextPath((0, 0), f"${known}$", size=SIZE, prop=font, usetex=False)
        (left, bottom), (right, top) = path.vertices.min(axis=0), path.vertices.max(axis=0)
    except (ValueError, ArithmeticError, RuntimeError, AttributeError):
        raise LayoutError(f"the formula ${formula}$ cannot be typeset; use plain LaTeX") from None
    if top - bottom > _TALLEST:
        raise LayoutError(f"the formula ${formula}$ is too tall")
    curves = []
    for values, code in path.iter_segments(simplify=False):
        points = [[x - left, top - y] for x, y in values.reshape(-1, 2).tolist()]
        curves.append({"starts": bool(code == Path.MOVETO), "points": [] if code == Path.CLOSEPOLY else points})
    return {"width": right - left, "height": top - bottom, "depth": -bottom, "curves": curves}


def _check(formula: str) -> None:
    if re.search("[\u0590-\u08ff\u2e80-\U0010ffff]", formula):
        raise LayoutError("Chinese, Arabic and other words must stand outside the dollar signs")
    depths = itertools.accumulate((character == "{") - (character == "}") for character in formula)
    if max(depths) > _DEEPEST:
        raise LayoutError("a formula is nested too deeply")
