"""Charts of one or several series. This file reads the data, and a file in `parts/` draws each style."""

from typing import Literal

from pydantic import Field

from ..errors import LayoutError
from ..fields import Name, Numbers, Spec, Words
from ..geometry import TOP_LEFT, Rect
from ..scene import Scene
from .base import Block, BlockType
from .parts.chart_data import ChartData, Datum, Share, read_value
from .parts.horizontal_chart import draw_horizontal_chart
from .parts.legend import draw_legend
from .parts.pie import draw_pie
from .parts.seats import draw_seats
from .parts.upright_chart import draw_bar_chart, draw_line_chart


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


def draw(spec: Chart, scene: Scene, box: Rect, text_size: float) -> Rect:
    data = _read_data(spec, scene)
    if spec.style == "pie":
        return draw_pie(scene, box, text_size, _shares(spec, data), spec.unit)
    if spec.style == "seats":
        return draw_seats(scene, box, text_size, _shares(spec, data))

    body = box
    if len(spec.series) > 1:
        body = draw_legend(scene, box, text_size, _legend_entries(spec, data))
    body = _write_unit(spec, scene, body, text_size)
    if spec.style == "horizontal":
        draw_horizontal_chart(scene, body, text_size, data)
    elif spec.style == "line":
        draw_line_chart(scene, body, text_size, data)
    else:
        draw_bar_chart(scene, body, text_size, data, stacked=spec.style == "stacked")
    return box


def _read_data(spec: Chart, scene: Scene) -> ChartData:
    items = []
    for series_index, series in enumerate(spec.series):
        if len(series.values) != len(spec.categories):
            raise LayoutError(f'the series "{series.name}" needs {len(spec.categories)} values, one for each category')
        for category_index, text in enumerate(series.values):
            if not text:  # This is a gap in the data.
                continue
            value, label = read_value(text)
            colour = _colour(spec, scene, category_index, series_index)
            items.append(Datum(category_index, series_index, value, label, colour))
    if not items:
        raise LayoutError("a chart needs at least one value")
    return ChartData(spec.categories, len(spec.series), items)


def _colour(spec: Chart, scene: Scene, category_index: int, series_index: int) -> str:
    """Return the colour of one value. The parts of a whole differ by category, and everything else by series."""
    if spec.style in ("pie", "seats"):
        default = scene.theme.series(category_index)
    else:
        default = scene.colour(spec.series[series_index].colour, scene.theme.series(series_index))
    takes_category_colours = len(spec.series) == 1 and spec.style != "line"
    if takes_category_colours and category_index < len(spec.colours):
        return scene.colour(spec.colours[category_index], default)
    return default


def _shares(spec: Chart, data: ChartData) -> list[Share]:
    if len(spec.series) > 1:
        raise LayoutError(f"the style {spec.style} takes one series")
    shares = []
    for datum in data.items:
        name = spec.categories[datum.category_index]
        shares.append(Share(name, datum.value, datum.label, datum.colour))
    return shares


def _legend_entries(spec: Chart, data: ChartData) -> list[tuple[str, str]]:
    """Return the name and the colour of each series that has a value."""
    if not all(series.name for series in spec.series):
        raise LayoutError("each of several series needs a name for the legend")
    colours = {datum.series_index: datum.colour for datum in data.items}
    return [(spec.series[series_index].name, colour) for series_index, colour in colours.items()]


def _write_unit(spec: Chart, scene: Scene, box: Rect, text_size: float) -> Rect:
    """Write what the values measure at the top of the box, and return the rest of the box."""
    unit = spec.unit
    if not unit and len(spec.series) == 1:
        unit = spec.series[0].name
    if not unit:
        return box
    unit_size = 0.9 * text_size
    text = scene.text(unit, unit_size, width=box.width)
    unit_rect = scene.put(text, box.point(*TOP_LEFT), TOP_LEFT, colour=scene.theme.muted, align="start")
    gap_below = 0.3 * text_size
    return box.trim(top=unit_rect.height + gap_below)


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
