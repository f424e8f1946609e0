"""A month, with its weekdays computed and notes on its days."""

import calendar
from typing import Literal

from pydantic import Field

from ..colours import contrasting_colour, mix
from ..errors import LayoutError
from ..fields import Spec, Words
from ..geometry import TOP_LEFT, Rect
from ..scene import Scene
from .base import Block, BlockType

_FIRST_WEEKDAY = {"monday": calendar.MONDAY, "saturday": calendar.SATURDAY, "sunday": calendar.SUNDAY}
_DAYS_IN_WEEK = 7
_OUTSIDE_MONTH = 0  # The calendar module fills the first and the last week with this day.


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


def draw(spec: Calendar, scene: Scene, box: Rect, text_size: float) -> Rect:
    month = calendar.Calendar(_FIRST_WEEKDAY[spec.starts_on])
    weeks = month.monthdayscalendar(spec.year, spec.month)
    notes = _notes_by_day(spec, last_day=max(weeks[-1]))

    header_height = 2.1 * text_size
    tallest_row = 1.6 * box.width / _DAYS_IN_WEEK
    row_height = min((box.height - header_height) / len(weeks), tallest_row)
    used = Rect.at(box.centre, box.width, header_height + row_height * len(weeks))

    names_from_monday = list(spec.weekdays.model_dump().values())
    names = [names_from_monday[weekday] for weekday in month.iterweekdays()]
    _draw_header(scene, Rect(used.left, used.top, used.right, used.top + header_height), text_size, names)

    grid = used.trim(top=header_height)
    for row, week in enumerate(weeks):
        for column, day in enumerate(week):
            cell = grid.cell(column, row, columns=_DAYS_IN_WEEK, rows=len(weeks))
            _draw_day(scene, cell, text_size, day, notes.get(day, []))
    return used


def _notes_by_day(spec: Calendar, last_day: int) -> dict[int, list[str]]:
    notes: dict[int, list[str]] = {}
    for item in spec.days:
        if not 1 <= item.day <= last_day:
            raise LayoutError(f"that month has no day {item.day}")
        notes.setdefault(item.day, []).append(item.text)
    return notes


def _draw_header(scene: Scene, header: Rect, text_size: float, names: list[str]) -> None:
    scene.rectangle(header, fill=scene.theme.accent)
    for column, name in enumerate(names):
        cell = header.cell(column, 0, columns=_DAYS_IN_WEEK, rows=1)
        text = scene.text(name, text_size, bold=True, width=0.94 * cell.width)
        scene.put(text, cell.centre, colour=contrasting_colour(scene.theme.accent))


def _draw_day(scene: Scene, cell: Rect, text_size: float, day: int, notes: list[str]) -> None:
    """Draw a day's cell. A day with a note is tinted, even if the note is empty."""
    theme = scene.theme
    line_width = text_size / 14
    if day == _OUTSIDE_MONTH:
        scene.rectangle(cell, fill=mix(theme.paper, theme.ink, share=0.04), stroke=theme.rule, width=line_width)
        return
    fill = mix(theme.paper, theme.series(1), share=0.2) if notes else theme.paper
    scene.rectangle(cell, fill=fill, stroke=theme.rule, width=line_width)

    inner = cell.inset(sides=0.35 * text_size, top_and_bottom=0.2 * text_size)
    with scene.keeping_to(inner):
        number_size = 1.2 * text_size
        number = scene.text(str(day), number_size, bold=True)
        number_rect = scene.put(number, inner.point(*TOP_LEFT), TOP_LEFT)
        text = scene.text("\n".join(note for note in notes if note), text_size, width=inner.width)
        scene.put(text, (inner.left, number_rect.bottom), TOP_LEFT, align="start")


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
