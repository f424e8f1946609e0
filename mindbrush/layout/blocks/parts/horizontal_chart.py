"""A chart whose bars run sideways. Every bar carries its value, so there is no axis of numbers."""

from ...errors import NoRoomError
from ...geometry import LEFT, RIGHT, Rect
from ...scene import Scene
from ...typesetter import Text
from .chart_data import BARS_SHARE, ChartData

_NAMES_SHARE = 0.38  # The names are wrapped to this share of the box's width.


def draw_horizontal_chart(scene: Scene, box: Rect, text_size: float, data: ChartData) -> None:
    names = [scene.text(name, text_size, width=_NAMES_SHARE * box.width) for name in data.categories]
    value_size = 0.92 * text_size
    value_texts = [scene.text(datum.label, value_size, bold=True) for datum in data.items]
    values = [datum.value for datum in data.items]
    low = min(0.0, *values)
    high = max(0.0, *values)
    span = high - low if high > low else 1

    names_right = box.left + max(text.width for text in names)
    value_padding = 0.4 * text_size
    room_for_value = max(text.width for text in value_texts) + value_padding
    name_gap = 0.6 * text_size
    frame = Rect(names_right + name_gap, box.top, box.right - room_for_value, box.bottom)
    if low < 0:
        frame = frame.trim(left=room_for_value)
    least_width = 4 * text_size
    if frame.width < least_width:
        raise NoRoomError
    slot_height = frame.height / len(names)

    def x_of(value: float) -> float:
        return frame.x_at((value - low) / span)

    def y_of(category_index: int) -> float:
        return frame.top + (category_index + 0.5) * slot_height

    for category_index, name in enumerate(names):
        scene.put(name, (names_right, y_of(category_index)), RIGHT, align="right")

    thickest_bar = 3 * text_size
    thickness = min(BARS_SHARE * slot_height / data.series_count, thickest_bar)
    for datum, text in zip(data.items, value_texts, strict=True):
        top = y_of(datum.category_index) + (datum.series_index - data.series_count / 2) * thickness
        bar = Rect.around([(x_of(0), top), (x_of(datum.value), top + thickness)])
        bar_margin = 0.03 * thickness
        scene.rectangle(bar.inset(0, bar_margin), fill=datum.colour)
        _write_at_end_of_bar(scene, text, bar, datum.value, gap=0.3 * text_size)
    scene.line([(x_of(0), frame.top), (x_of(0), frame.bottom)], colour=scene.theme.ink, width=text_size / 14)


def _write_at_end_of_bar(scene: Scene, text: Text, bar: Rect, value: float, gap: float) -> None:
    y = bar.y_at(0.5)
    if value >= 0:
        scene.put(text, (bar.right + gap, y), LEFT)
    else:
        scene.put(text, (bar.left - gap, y), RIGHT)
