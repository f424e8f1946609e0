"""Bar and line charts of one or several series."""

import itertools
import math
import re
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from ..colours import ink_on
from ..errors import LayoutError, NoRoomError
from ..fields import Name, Numbers, Spec, Words
from ..geometry import Rect
from ..numbers import read_number, written
from ..scene import SMALLEST_TEXT, Scene
from ..typesetter import Text
from .axes import draw_legend, round_step
from .base import Block, BlockType
from .pie import Share, draw_pie
from .seats import draw_seats

_BARS_SHARE = 0.74  # of a category's room
_MOST_POINT_LABELS = 16
_PLAIN_VALUE = re.compile(r"[$€£¥]?(?P<number>[-−]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?) ?[%$€£¥]?")


class Series(Spec):
    name: Words = ""
    colour: Name = ""
    values: tuple[Numbers, ...] = Field(min_length=1, max_length=40)


class Chart(Block):
    style: Literal["bar", "stacked", "horizontal", "line", "pie", "seats"] = "bar"
    unit: Words = ""
    categories: tuple[Words, ...] = Field(min_length=1, max_length=40)
    colours: tuple[Name, ...] = Field(default=(), max_length=40)
    """One for each category, where there is one series."""
    series: tuple[Series, ...] = Field(min_length=1, max_length=8)


@dataclass(frozen=True)
class _Datum:
    category: int
    series: int
    value: float
    label: str
    colour: str


@dataclass(frozen=True)
class _Scale:
    """The value axis."""

    ticks: list[float]

    def share(self, value: float) -> float:
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


def draw(spec: Chart, scene: Scene, box: Rect, size: float) -> Rect:
    data = _read_data(spec, scene)
    if spec.style in ("pie", "seats"):
        if len(spec.series) > 1:
            raise LayoutError(f"the style {spec.style} takes one series")
        shares = [Share(spec.categories[item.category], item.value, item.label, item.colour) for item in data]
        return (draw_pie if spec.style == "pie" else draw_seats)(scene, box, size, shares, spec.unit)

    body = box
    if len(spec.series) > 1:
        if not all(series.name for series in spec.series):
            raise LayoutError("each of several series needs a name for the legend")
        entries = {datum.series: (spec.series[datum.series].name, datum.colour) for datum in data}
        body = draw_legend(scene, box, size, list(entries.values()))
    if unit := spec.unit or (spec.series[0].name if len(spec.series) == 1 else ""):
        text = scene.text(unit, 0.9 * size, width=box.width)
        body = body.trim(top=scene.put(text, body.point(0, 0), (0, 0), scene.theme.muted, "start").height + 0.3 * size)
    if spec.style == "horizontal":
        _draw_horizontal(spec, scene, body, size, data)
    else:
        _draw_upright(spec, scene, body, size, data)
    return box


def _read_data(spec: Chart, scene: Scene) -> list[_Datum]:
    """An empty value is a gap in the data."""
    data = []
    for number, series in enumerate(spec.series):
        if len(series.values) != len(spec.categories):
            raise LayoutError(f'the series "{series.name}" needs {len(spec.categories)} values, one for each category')
        for category, text in enumerate(series.values):
            if text:
                value, label = _read_value(text)
                data.append(_Datum(category, number, value, label, _colour(spec, scene, category, number)))
    if not data:
        raise LayoutError("a chart needs at least one value")
    return data


def _read_value(text: str) -> tuple[float, str]:
    """Return the number and its label. A plain number keeps its own digits and its sign, such as % or €."""
    plain = _PLAIN_VALUE.fullmatch(text)
    if plain is None:
        value = read_number(text)
        return value, written(float(f"{value:.6g}") if value % 1 else value)
    value = float(plain["number"].replace(",", "").replace("−", "-"))
    if abs(value) > 1e15:
        raise LayoutError(f'"{text}" must be a number of ordinary size')
    is_bare_integer = text.lstrip("-−").isdecimal()
    return value, written(value) if is_bare_integer else text.replace("-", "−")


def _colour(spec: Chart, scene: Scene, category: int, series: int) -> str:
    """The parts of a whole differ by category, and everything else by series."""
    is_whole = spec.style in ("pie", "seats")
    usual = (
        scene.theme.series(category)
        if is_whole
        else scene.colour(spec.series[series].colour, scene.theme.series(series))
    )
    if len(spec.series) == 1 and spec.style != "line" and category < len(spec.colours):
        return scene.colour(spec.colours[category], usual)
    return usual


def _scale(values: list[float], parts: float, *, from_zero: bool) -> _Scale:
    low, high = min(values), max(values)
    if from_zero or low == high or 0 < low < high / 2:
        low, high = min(low, 0), max(high, 0)
    step = round_step(high - low or 1, parts, whole=all(value.is_integer() for value in values))
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    return _Scale([number * step for number in range(first, last + 1)])


def _stacked(data: list[_Datum]) -> list[tuple[float, float]]:
    """Where each bar starts and ends. Negative values are stacked downward."""
    totals: dict[tuple[int, bool], float] = {}
    spans = []
    for datum in data:
        start = totals.get((datum.category, datum.value < 0), 0.0)
        totals[datum.category, datum.value < 0] = start + datum.value
        spans.append((start, start + datum.value))
    return spans


def _draw_upright(spec: Chart, scene: Scene, box: Rect, size: float, data: list[_Datum]) -> None:
    theme = scene.theme
    spans = _stacked(data) if spec.style == "stacked" else [(0.0, datum.value) for datum in data]
    ends = [end for _, end in spans]
    scale = _scale(ends, min(box.height / size / 3, 7), from_zero=spec.style != "line")
    tick_texts = [scene.text(written(tick), 0.85 * size) for tick in scale.ticks]
    frame = box.trim(left=max(text.width for text in tick_texts) + 0.5 * size, top=1.3 * size)
    slot = frame.width / len(spec.categories)
    names = _category_names(spec, scene, slot, size)
    below = 1.3 * size if min(ends) < 0 else 0
    frame = frame.trim(bottom=max(text.height for text in names.values()) + 0.35 * size + below)
    if frame.height < 4 * size:
        raise NoRoomError

    def y_of(value: float) -> float:
        return frame.bottom - scale.share(value) * frame.height

    for tick, text in zip(scale.ticks, tick_texts, strict=True):
        scene.line([(frame.left, y_of(tick)), (frame.right, y_of(tick))], theme.rule, size / 22)
        scene.put(text, (frame.left - 0.4 * size, y_of(tick)), (1, 0.5), theme.muted)
    for category, text in names.items():
        x = min(frame.left + (category + 0.5) * slot, box.right - text.width / 2)
        name_at = x, frame.bottom + 0.35 * size + below
        is_thinned = len(names) < len(spec.categories)
        if not is_thinned or scene.is_free(Rect.at(name_at, text.width, text.height, (0.5, 0)).inset(-size / 4, 0)):
            scene.put(text, name_at, (0.5, 0))

    if spec.style == "line":
        points = [(frame.left + (datum.category + 0.5) * slot, y_of(datum.value)) for datum in data]
        _draw_lines(scene, size, data, points)
        return
    bars_in_slot = 1 if spec.style == "stacked" else len(spec.series)
    width = min(_BARS_SHARE * slot / bars_in_slot, 6 * size)
    bars = []
    for datum, (start, end) in zip(data, spans, strict=True):
        place = datum.series % bars_in_slot - bars_in_slot / 2
        left = frame.left + (datum.category + 0.5) * slot + place * width
        bars.append(Rect.around([(left, y_of(start)), (left + width, y_of(end))]))
        scene.rectangle(bars[-1].inset(0.03 * width, 0), fill=datum.colour)
    scene.line([(frame.left, y_of(0)), (frame.right, y_of(0))], theme.ink, size / 14)
    _label_bars(scene, size, data, bars, spec.style == "stacked", slot / bars_in_slot)


def _category_names(spec: Chart, scene: Scene, slot: float, size: float) -> dict[int, Text]:
    """Every name, wrapped to its slot. Along a line of many points, every second or third is enough."""
    widest = max(scene.text(name, size).width for name in spec.categories) + 0.8 * size
    every = math.ceil(widest / slot) if spec.style == "line" and len(spec.categories) > 12 else 1
    chosen = list(enumerate(spec.categories))[::every]
    return {number: scene.text(name, size, width=every * slot - 0.35 * size) for number, name in chosen}


def _label_bars(scene: Scene, size: float, data: list[_Datum], bars: list[Rect], inside: bool, room: float) -> None:
    """Values stand at the ends of the bars, or inside stacked ones. Without room for them, the axis has to do."""
    widest = max(scene.text(datum.label, size, bold=True).width for datum in data)
    size = min(0.92 * size, size * 0.88 * (bars[0].width if inside else room) / widest)
    if size < SMALLEST_TEXT - 2:
        return
    for datum, bar in zip(data, bars, strict=True):
        text = scene.text(datum.label, size, bold=True)
        if inside:
            if text.height <= bar.height:
                scene.put(text, bar.centre, colour=ink_on(datum.colour))
        elif datum.value >= 0:
            scene.put(text, (bar.centre[0], bar.top - 0.1 * size), (0.5, 1), halo=scene.theme.paper)
        else:
            scene.put(text, (bar.centre[0], bar.bottom + 0.1 * size), (0.5, 0), halo=scene.theme.paper)


def _draw_lines(scene: Scene, size: float, data: list[_Datum], points: list[tuple[float, float]]) -> None:
    placed = list(zip(data, points, strict=True))
    for (before, start), (after, end) in itertools.pairwise(placed):
        if before.series == after.series and after.category == before.category + 1:
            scene.line([start, end], before.colour, size / 6)
            scene.avoid([start, end])
    for datum, point in placed:
        scene.circle(point, 0.22 * size, fill=datum.colour, stroke=scene.theme.paper, width=size / 16)
    if len(data) > _MOST_POINT_LABELS:
        placed = list({datum.series: (datum, point) for datum, point in placed}.values())  # each line's last
    for datum, point in placed:
        scene.put_near(scene.text(datum.label, 0.85 * size, bold=True), point, -math.pi / 2, 0.3 * size)


def _draw_horizontal(spec: Chart, scene: Scene, box: Rect, size: float, data: list[_Datum]) -> None:
    """Every bar carries its value, so there is no axis of numbers."""
    names = [scene.text(name, size, width=0.38 * box.width) for name in spec.categories]
    values = [scene.text(datum.label, 0.92 * size, bold=True) for datum in data]
    low = min(0.0, *(datum.value for datum in data))
    high = max(0.0, *(datum.value for datum in data))
    for_values = max(text.width for text in values) + 0.4 * size
    names_right = box.left + max(text.width for text in names)
    frame = Rect(names_right + 0.6 * size + (for_values if low else 0), box.top, box.right - for_values, box.bottom)
    slot = frame.height / len(names)
    thickness = min(_BARS_SHARE * slot / len(spec.series), 3 * size)
    if frame.width < 4 * size:
        raise NoRoomError

    def x_of(value: float) -> float:
        return frame.left + (value - low) / (high - low or 1) * frame.width

    for number, name in enumerate(names):
        scene.put(name, (names_right, frame.top + (number + 0.5) * slot), (1, 0.5), align="right")
    for datum, text in zip(data, values, strict=True):
        top = frame.top + (datum.category + 0.5) * slot + (datum.series - len(spec.series) / 2) * thickness
        bar = Rect.around([(x_of(0), top), (x_of(datum.value), top + thickness)])
        scene.rectangle(bar.inset(0, 0.03 * thickness), fill=datum.colour)
        if datum.value >= 0:
            scene.put(text, (bar.right + 0.3 * size, bar.centre[1]), (0, 0.5))
        else:
            scene.put(text, (bar.left - 0.3 * size, bar.centre[1]), (1, 0.5))
    scene.line([(x_of(0), frame.top), (x_of(0), frame.bottom)], scene.theme.ink, size / 14)


CHART = BlockType(
    name="chart",
    spec=Chart,
    draw=draw,
    purpose="bars, lines, pie, seats of a parliament",
    instructions=(
        "categories, and for each series one value a category; an empty value is a gap. Several series need names, "
        "and get a legend. style: bar (series side by side), stacked, horizontal (for long names or rankings), "
        "line, pie or seats (a parliament, with a key). The last two take one series. unit says what the values "
        "measure. colours: one for each category, if a single series needs them."
    ),
    text_size=29,
)
