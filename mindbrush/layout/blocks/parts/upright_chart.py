"""Charts whose values run upward: bars, stacked bars and lines."""

import itertools
import math
from dataclasses import dataclass

from ...colours import contrasting_colour
from ...errors import NoRoomError
from ...geometry import BOTTOM, RIGHT, TOP, Point, Rect
from ...numbers import written
from ...scene import SMALLEST_TEXT, Scene
from ...typesetter import Text
from .axes import covering_ticks
from .chart_data import BARS_SHARE, ChartData, Datum

_MOST_AXIS_PARTS = 7
_MOST_LABELLED_POINTS = 16  # With more points than this, only the last of each line gets its value.
_MOST_NAMED_POINTS = 12  # A line with more categories than this may skip some of their names.
_SMALLEST_VALUE_TEXT = SMALLEST_TEXT - 2
_VALUE_WIDTH_SHARE = 0.88  # A value may fill this share of the width that its bar has.
_UPWARD = -math.pi / 2

# These are multiples of the text's size.
_SMALL_TEXT_SIZE = 0.85
_TICK_SPACING = 3


@dataclass(frozen=True)
class _ChartAxes:
    """Where a category and a value lie on the canvas."""

    frame: Rect
    ticks: list[float]
    slot_width: float
    """The width that each category has."""

    def x_of(self, category_index: int) -> float:
        return self.frame.left + (category_index + 0.5) * self.slot_width

    def y_of(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return self.frame.bottom - share * self.frame.height

    def line_at(self, value: float) -> list[Point]:
        y = self.y_of(value)
        return [(self.frame.left, y), (self.frame.right, y)]


def draw_bar_chart(scene: Scene, box: Rect, text_size: float, data: ChartData, *, stacked: bool) -> None:
    if stacked:
        spans = _stacked_spans(data.items)
    else:
        spans = [(0.0, datum.value) for datum in data.items]
    axes = _draw_axes(scene, box, text_size, data.categories, [end for _, end in spans], is_line_chart=False)

    bars_in_slot = 1 if stacked else data.series_count
    widest_bar = 6 * text_size
    bar_width = min(BARS_SHARE * axes.slot_width / bars_in_slot, widest_bar)
    bars = []
    for datum, (start, end) in zip(data.items, spans, strict=True):
        place_in_slot = 0 if stacked else datum.series_index
        left = axes.x_of(datum.category_index) + (place_in_slot - bars_in_slot / 2) * bar_width
        bar = Rect.around([(left, axes.y_of(start)), (left + bar_width, axes.y_of(end))])
        bar_margin = 0.03 * bar_width
        scene.rectangle(bar.inset(bar_margin, 0), fill=datum.colour)
        bars.append(bar)
    scene.line(axes.line_at(0), colour=scene.theme.ink, width=text_size / 14)

    room_for_value = bars[0].width if stacked else axes.slot_width / bars_in_slot
    value_size = _value_size(scene, text_size, data.items, room_for_value)
    if value_size < _SMALLEST_VALUE_TEXT:  # The values can still be read off the axis.
        return
    for datum, bar in zip(data.items, bars, strict=True):
        text = scene.text(datum.label, value_size, bold=True)
        if not stacked:
            _write_at_end_of_bar(scene, text, bar, datum.value)
        elif text.height <= bar.height:
            scene.put(text, bar.centre, colour=contrasting_colour(datum.colour))


def draw_line_chart(scene: Scene, box: Rect, text_size: float, data: ChartData) -> None:
    values = [datum.value for datum in data.items]
    axes = _draw_axes(scene, box, text_size, data.categories, values, is_line_chart=True)

    def point_of(datum: Datum) -> Point:
        return axes.x_of(datum.category_index), axes.y_of(datum.value)

    for before, after in itertools.pairwise(data.items):
        if before.series_index == after.series_index and after.category_index == before.category_index + 1:
            segment = [point_of(before), point_of(after)]
            scene.line(segment, colour=before.colour, width=text_size / 6)
            scene.keep_labels_off(segment)
    for datum in data.items:
        scene.circle(
            point_of(datum), radius=0.22 * text_size, fill=datum.colour, stroke=scene.theme.paper, width=text_size / 16
        )
    for datum in _labelled_points(data.items):
        text = scene.text(datum.label, _SMALL_TEXT_SIZE * text_size, bold=True)
        scene.put_near(text, point_of(datum), _UPWARD, gap=0.3 * text_size)


def _labelled_points(items: list[Datum]) -> list[Datum]:
    if len(items) <= _MOST_LABELLED_POINTS:
        return items
    last_of_series = {datum.series_index: datum for datum in items}
    return list(last_of_series.values())


def _stacked_spans(items: list[Datum]) -> list[tuple[float, float]]:
    """Return the values at which each bar starts and ends. Negative values are stacked downward."""
    totals: dict[tuple[int, bool], float] = {}
    spans = []
    for datum in items:
        is_negative = datum.value < 0
        start = totals.get((datum.category_index, is_negative), 0.0)
        end = start + datum.value
        totals[datum.category_index, is_negative] = end
        spans.append((start, end))
    return spans


def _value_size(scene: Scene, text_size: float, items: list[Datum], room: float) -> float:
    """Return the size of text at which the widest value fits into the room."""
    widest = max(scene.text(datum.label, text_size, bold=True).width for datum in items)
    usual_size = 0.92 * text_size
    fitting_size = text_size * _VALUE_WIDTH_SHARE * room / widest
    return min(usual_size, fitting_size)


def _write_at_end_of_bar(scene: Scene, text: Text, bar: Rect, value: float) -> None:
    x = bar.x_at(0.5)
    gap = 0.1 * text.size
    if value >= 0:
        scene.put(text, (x, bar.top - gap), BOTTOM, halo=scene.theme.paper)
    else:
        scene.put(text, (x, bar.bottom + gap), TOP, halo=scene.theme.paper)


def _draw_axes(
    scene: Scene, box: Rect, text_size: float, categories: tuple[str, ...], values: list[float], *, is_line_chart: bool
) -> _ChartAxes:
    """Draw the grid lines with their numbers, and the names of the categories."""
    most_parts = min(box.height / text_size / _TICK_SPACING, _MOST_AXIS_PARTS)
    ticks = _value_ticks(values, most_parts, from_zero=not is_line_chart)
    tick_texts = [scene.text(written(tick), _SMALL_TEXT_SIZE * text_size) for tick in ticks]
    tick_padding = 0.5 * text_size
    room_for_ticks = max(text.width for text in tick_texts) + tick_padding
    room_for_value = 1.3 * text_size
    frame = box.trim(left=room_for_ticks, top=room_for_value)

    slot_width = frame.width / len(categories)
    names = _category_names(scene, text_size, categories, slot_width, is_line_chart=is_line_chart)
    tallest_name = max(text.height for text in names.values())
    name_gap = 0.35 * text_size
    room_for_negative_value = room_for_value if min(values) < 0 else 0
    frame = frame.trim(bottom=tallest_name + name_gap + room_for_negative_value)
    least_height = 4 * text_size
    if frame.height < least_height:
        raise NoRoomError

    axes = _ChartAxes(frame, ticks, slot_width)
    tick_gap = 0.4 * text_size
    for tick, text in zip(ticks, tick_texts, strict=True):
        scene.line(axes.line_at(tick), colour=scene.theme.rule, width=text_size / 22)
        scene.put(text, (frame.left - tick_gap, axes.y_of(tick)), RIGHT, colour=scene.theme.muted)

    names_top = frame.bottom + name_gap + room_for_negative_value
    may_skip_names = len(names) < len(categories)
    name_margin = text_size / 4
    for category_index, text in names.items():
        x = min(axes.x_of(category_index), box.right - text.width / 2)
        with_margin = Rect.at((x, names_top), text.width, text.height, TOP).grown(name_margin, 0)
        if may_skip_names and not scene.is_free(with_margin):
            continue
        scene.put(text, (x, names_top), TOP)
    return axes


def _value_ticks(values: list[float], most_parts: float, *, from_zero: bool) -> list[float]:
    low = min(values)
    high = max(values)
    is_near_zero = 0 < low < high / 2
    if from_zero or low == high or is_near_zero:
        low = min(low, 0)
        high = max(high, 0)
    return covering_ticks(low, high, most_parts, whole=all(value.is_integer() for value in values))


def _category_names(
    scene: Scene, text_size: float, categories: tuple[str, ...], slot_width: float, *, is_line_chart: bool
) -> dict[int, Text]:
    """Return the wrapped names by their index. Along a line of many points, every second or third is enough."""
    widest = max(scene.text(name, text_size).width for name in categories)
    slots_per_name = 1
    if is_line_chart and len(categories) > _MOST_NAMED_POINTS:
        gap_between_names = 0.8 * text_size
        slots_per_name = math.ceil((widest + gap_between_names) / slot_width)
    name_padding = 0.35 * text_size
    name_width = slots_per_name * slot_width - name_padding
    named_indexes = range(0, len(categories), slots_per_name)
    return {index: scene.text(categories[index], text_size, width=name_width) for index in named_indexes}
