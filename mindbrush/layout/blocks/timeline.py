"""A timeline: across in a wide box, and downward in a tall one."""

import datetime
import re
from dataclasses import dataclass

from pydantic import Field

from ..errors import LayoutError, NoRoomError
from ..fields import Name, Spec, Words
from ..geometry import Point, Rect, spread
from ..numbers import read_number, written
from ..scene import Scene
from ..typesetter import Text
from .axes import round_ticks
from .base import Block, BlockType

_TIME_OF_DAY = re.compile(r"(\d{1,2}):(\d\d)")


class Event(Spec):
    when: Name
    date: Words = ""
    label: Words


class Timeline(Block):
    to_scale: bool = True
    events: tuple[Event, ...] = Field(min_length=1, max_length=30)


@dataclass(frozen=True)
class _Card:
    """An event's date above its label."""

    date: Text
    label: Text
    position: float
    """From 0 at the start of the axis to 1 at its end."""

    @property
    def width(self) -> float:
        return max(self.date.width, self.label.width)

    @property
    def height(self) -> float:
        return self.date.height + self.label.height


def draw(spec: Timeline, scene: Scene, box: Rect, size: float) -> Rect:
    dated = sorted(zip(_moments(spec), spec.events, strict=True), key=lambda pair: pair[0])
    moments = [moment for moment, _ in dated]
    events = [event for _, event in dated]
    span = moments[-1] - moments[0]

    def position(moment: float) -> float:
        return (moment - moments[0]) / span if span else 0.5

    is_wide = box.width > box.height
    if is_wide:
        width = min(box.width / ((len(events) + 1) // 2) - size, 11 * size)
    else:
        width = box.width - 7.5 * size
    cards = [
        _Card(
            scene.text(event.date or re.sub("^-", "−", event.when), 1.12 * size, bold=True, width=width),
            scene.text(event.label, size, width=width),
            position(moment),
        )
        for event, moment in zip(events, moments, strict=True)
    ]
    has_years = spec.to_scale and span >= 2 and not any(":" in event.when for event in events)
    years = round_ticks(moments[0], moments[-1], min(box.width, 1400) / size / 2.6, whole=True) if has_years else []
    ticks = [(position(year), written(year) if abs(year) < 10_000 else "") for year in years]
    return (_draw_across if is_wide else _draw_downward)(scene, box, size, cards, ticks)


def _moments(spec: Timeline) -> list[float]:
    """Return each event's place in time. A time of day that is earlier than the one before it is on the next day."""
    if not spec.to_scale:
        return [float(number) for number in range(len(spec.events))]
    moments: list[float] = []
    for event in spec.events:
        moment = _moment(event)
        while _TIME_OF_DAY.fullmatch(event.when) and moments and 0 < moments[-1] - moment < 24 * len(spec.events):
            moment += 24
        moments.append(moment)
    return moments


def _moment(event: Event) -> float:
    """A year with its fraction, or the hour of a day."""
    if time := _TIME_OF_DAY.fullmatch(event.when):
        return int(time[1]) + int(time[2]) / 60
    if date := re.fullmatch(r"(\d{4})-(\d\d)(?:-(\d\d)(?:[ T](\d\d):(\d\d))?)?", event.when):
        try:
            day = datetime.datetime(int(date[1]), int(date[2]), int(date[3] or 1), int(date[4] or 0), int(date[5] or 0))
        except ValueError:
            raise LayoutError(f'"{event.when}" is no date') from None
        return day.year + (day - datetime.datetime(day.year, 1, 1)) / datetime.timedelta(days=366)
    if re.fullmatch(r"[-−]?\d+(\.\d+)?(e\d+)?", event.when):
        return read_number(event.when)
    raise LayoutError(f'when must be a year, YYYY-MM-DD, HH:MM or a number, not "{event.when}"')


def _draw_across(scene: Scene, box: Rect, size: float, cards: list[_Card], ticks: list[tuple[float, str]]) -> Rect:
    """The cards stand above and below the axis in turn. The years stand inside the axis, where no line crosses."""
    theme = scene.theme
    tallest = max(card.height for card in cards)
    thickness = 1.25 * size if any(name for _, name in ticks) else 0.3 * size
    stem = min((box.height - thickness) / 2 - tallest, 3.6 * size)
    if stem < 1.4 * size:
        raise NoRoomError
    band = Rect.at(box.centre, box.width, thickness)
    axis = band.inset(min(max(cards[0].width, cards[-1].width, 3 * size) / 2, box.width / 8), 0)
    scene.rectangle(band, thickness / 2, fill=theme.rule)
    for position, name in ticks:
        if name:
            scene.put(scene.text(name, 0.68 * size), axis.point(position, 0.5), colour=theme.muted)

    for side, row in ((-1, cards[::2]), (1, cards[1::2])):
        wanted = [axis.point(card.position, 0)[0] for card in row]
        centres = spread(wanted, [card.width + size for card in row], box.left - size / 2, box.right + size / 2)
        if centres is None:
            raise NoRoomError
        edge = box.centre[1] + side * thickness / 2
        for card, x, centre in zip(row, wanted, centres, strict=True):
            near = edge + side * stem
            leader = [(x, edge), (x, edge + side * 0.3 * stem), (centre, near - side * 0.3 * stem)]
            _draw_leader(scene, [*leader, (centre, near - side * 0.2 * size)], size)
            top = near - card.height if side < 0 else near
            scene.put(card.date, (centre, top), (0.5, 0), theme.accent)
            scene.put(card.label, (centre, top + card.date.height), (0.5, 0))
    return Rect.at(box.centre, box.width, thickness + 2 * (stem + tallest))


def _draw_downward(scene: Scene, box: Rect, size: float, cards: list[_Card], ticks: list[tuple[float, str]]) -> Rect:
    theme = scene.theme
    x = box.left + 3 * size
    axis = Rect(x, box.top + cards[0].date.height / 2, x, box.bottom - cards[-1].height + cards[-1].date.height / 2)
    scene.line([axis.point(0, 0), axis.point(0, 1)], theme.rule, 0.3 * size)
    for position, name in ticks:
        y = axis.point(0, position)[1]
        scene.line([(x - 0.5 * size, y), (x, y)], theme.rule, size / 12)
        scene.put(scene.text(name, 0.7 * size), (x - 0.7 * size, y), (1, 0.5), theme.muted)

    gap = 0.5 * size
    dots = [axis.point(0, card.position)[1] for card in cards]
    wanted = [y - card.date.height / 2 + card.height / 2 for y, card in zip(dots, cards, strict=True)]
    centres = spread(wanted, [card.height + gap for card in cards], box.top - gap / 2, box.bottom + gap / 2)
    if centres is None:
        raise NoRoomError
    left = x + 4 * size
    for card, y, centre in zip(cards, dots, centres, strict=True):
        top = centre - card.height / 2
        level = top + card.date.height / 2
        _draw_leader(scene, [(x, y), (x + size, y), (left - 1.2 * size, level), (left - 0.4 * size, level)], size)
        scene.put(card.date, (left, top), (0, 0), theme.accent, "start")
        scene.put(card.label, (left, top + card.date.height), (0, 0), align="start")
    return box


def _draw_leader(scene: Scene, points: list[Point], size: float) -> None:
    """A dot on the axis, and the line from it to its card."""
    theme = scene.theme
    scene.line(points, theme.accent, size / 15)
    scene.circle(points[0], 0.25 * size, fill=theme.accent, stroke=theme.paper, width=size / 14)


TIMELINE = BlockType(
    name="timeline",
    spec=Timeline,
    draw=draw,
    instructions=(
        "events. when is a year (negative before the common era), YYYY-MM-DD or HH:MM, and sets the position. date "
        "is how it is written, if that differs. Keep labels to a few words. to_scale: false spaces the events "
        "evenly in your order."
    ),
    text_size=34,
)
