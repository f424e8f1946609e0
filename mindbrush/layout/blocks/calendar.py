"""A month, with its weekdays computed and notes on its days."""

import calendar
from typing import Literal

from pydantic import Field

from ..colours import ink_on, mix
from ..errors import LayoutError
from ..fields import Spec, Words
from ..geometry import Rect
from ..scene import Scene
from .base import Block, BlockType

_FIRST_WEEKDAY = {"monday": 0, "saturday": 5, "sunday": 6}


class Day(Spec):
    day: int
    text: Words = ""


class Weekdays(Spec):
    """The short names of the days. They are fields and not a list, so that their order cannot be mistaken."""

    monday: Words = "Mon"
    tuesday: Words = "Tue"
    wednesday: Words = "Wed"
    thursday: Words = "Thu"
    friday: Words = "Fri"
    saturday: Words = "Sat"
    sunday: Words = "Sun"


class Calendar(Block):
    year: int = Field(ge=1, le=9999)
    month: int = Field(ge=1, le=12)
    starts_on: Literal["monday", "sunday", "saturday"] = "monday"
    weekdays: Weekdays = Weekdays()
    days: tuple[Day, ...] = Field(default=(), max_length=62)


def draw(spec: Calendar, scene: Scene, box: Rect, size: float) -> Rect:
    theme = scene.theme
    month = calendar.Calendar(_FIRST_WEEKDAY[spec.starts_on])
    weeks = month.monthdayscalendar(spec.year, spec.month)
    last_day = max(weeks[-1])
    notes: dict[int, list[str]] = {}
    for item in spec.days:
        if not 1 <= item.day <= last_day:
            raise LayoutError(f"that month has no day {item.day}")
        notes.setdefault(item.day, []).append(item.text)

    header_height = 2.1 * size
    row_height = min((box.height - header_height) / len(weeks), 1.6 * box.width / 7)
    used = Rect.at(box.centre, box.width, header_height + row_height * len(weeks))
    header = Rect(used.left, used.top, used.right, used.top + header_height)
    scene.rectangle(header, fill=theme.accent)
    names = list(spec.weekdays.model_dump().values())
    for column, weekday in enumerate(month.iterweekdays()):
        name = scene.text(names[weekday], size, bold=True, width=0.94 * box.width / 7)
        scene.put(name, header.point((column + 0.5) / 7, 0.5), colour=ink_on(theme.accent))

    grid = used.trim(top=header_height)
    for row, week in enumerate(weeks):
        for column, day in enumerate(week):
            cell = grid.part(column / 7, row / len(weeks), (column + 1) / 7, (row + 1) / len(weeks))
            fill = theme.paper if day else mix(theme.paper, theme.ink, 0.04)
            if day in notes:
                fill = mix(theme.paper, theme.series(1), 0.2)
            scene.rectangle(cell, fill=fill, stroke=theme.rule, width=size / 14)
            if day:
                _write_day(scene, cell.inset(0.35 * size, 0.2 * size), size, day, notes.get(day, []))
    return used


def _write_day(scene: Scene, cell: Rect, size: float, day: int, notes: list[str]) -> None:
    with scene.keeping_to(cell):
        number = scene.put(scene.text(str(day), 1.2 * size, bold=True), cell.point(0, 0), (0, 0))
        text = scene.text("\n".join(filter(None, notes)), size, width=cell.width)
        scene.put(text, (cell.left, number.bottom), (0, 0), align="start")


CALENDAR = BlockType(
    name="calendar",
    spec=Calendar,
    draw=draw,
    instructions=(
        "one month; its dates are computed. weekdays: their short names. days: those to "
        "mark, each with a few words. Name the month in the title."
    ),
    text_size=24,
)
