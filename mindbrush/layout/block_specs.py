"""The blocks that a layout can hold. prompts/blocks/ explains each to the model, and blocks/ draws it."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from .fields import Element, Name, Numbers, PictureId, Spec, Words


class TitledBlock(Element):
    title: Words = ""
    note: Words = ""
    """Small print under the block, such as its source."""


class Table(TitledBlock):
    kind: Literal["table"] = "table"
    header: tuple[Words, ...] = Field(default=(), max_length=12)
    rows: tuple[Annotated[tuple[Words, ...], Field(min_length=1, max_length=12)], ...] = Field(
        min_length=1, max_length=40
    )


class Event(Spec):
    when: Name
    date: Words = ""
    label: Words


class Timeline(TitledBlock):
    kind: Literal["timeline"] = "timeline"
    to_scale: bool = True
    events: tuple[Event, ...] = Field(min_length=1, max_length=30)


class Node(Spec):
    id: Name
    label: Words
    shape: Literal["box", "decision", "terminal", "circle"] = "box"


class Edge(Spec):
    start: Name
    end: Name
    label: Words = ""


class Graph(TitledBlock):
    kind: Literal["graph"] = "graph"
    style: Literal["flow", "tree", "cycle", "network"] = "flow"
    nodes: tuple[Node, ...] = Field(min_length=1, max_length=40)
    edges: tuple[Edge, ...] = Field(default=(), max_length=80)


class Series(Spec):
    name: Words = ""
    colour: Name = ""
    values: tuple[Numbers, ...] = Field(min_length=1, max_length=40)


class Chart(TitledBlock):
    kind: Literal["chart"] = "chart"
    style: Literal["bar", "stacked", "horizontal", "line", "pie", "seats"] = "bar"
    unit: Words = ""
    categories: tuple[Words, ...] = Field(min_length=1, max_length=40)
    colours: tuple[Name, ...] = Field(default=(), max_length=40)
    """One for each category, where there is one series."""
    series: tuple[Series, ...] = Field(min_length=1, max_length=8)


class Place(Spec):
    name: Name
    country: Name = ""
    is_town: bool = True
    at: Numbers = ""
    """Latitude and longitude. The model's estimate is replaced by the gazetteer's before the map is drawn."""
    label: Words = ""


class Route(Spec):
    stops: tuple[Name, ...] = Field(min_length=2, max_length=30)
    distances: Literal["km", "miles", "none"] = "km"


class Country(Spec):
    code: Name
    label: Words = ""


class Map(TitledBlock):
    kind: Literal["map"] = "map"
    places: tuple[Place, ...] = Field(default=(), max_length=30)
    routes: tuple[Route, ...] = Field(default=(), max_length=8)
    countries: tuple[Country, ...] = Field(default=(), max_length=30)


class Highlight(Spec):
    row: int
    column: int
    colour: Name = ""


class Board(TitledBlock):
    kind: Literal["board"] = "board"
    style: Literal["plain", "chequered", "sudoku"] = "plain"
    cells: tuple[Annotated[tuple[Words, ...], Field(min_length=1, max_length=20)], ...] = Field(
        min_length=1, max_length=20
    )
    row_labels: tuple[Words, ...] = Field(default=(), max_length=20)
    column_labels: tuple[Words, ...] = Field(default=(), max_length=20)
    highlights: tuple[Highlight, ...] = Field(default=(), max_length=200)


class Balloon(Spec):
    text: Words
    speaker: Literal["left", "centre", "right"] = "centre"
    style: Literal["speech", "thought"] = "speech"


class Panel(Spec):
    scene: Words = ""
    cast: tuple[PictureId, ...] = Field(default=(), max_length=4)
    caption: Words = ""
    balloons: tuple[Balloon, ...] = Field(default=(), max_length=4)


class Panels(TitledBlock):
    kind: Literal["panels"] = "panels"
    panels: tuple[Panel, ...] = Field(min_length=1, max_length=12)


class Day(Spec):
    day: int
    text: Words = ""


class Calendar(TitledBlock):
    kind: Literal["calendar"] = "calendar"
    year: int = Field(ge=1, le=9999)
    month: int = Field(ge=1, le=12)
    starts_on: Literal["monday", "sunday", "saturday"] = "monday"
    weekdays: tuple[Words, ...] = Field(("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"), min_length=7, max_length=7)
    days: tuple[Day, ...] = Field(default=(), max_length=62)


class FigurePart(Spec):
    type: Literal["point", "line", "arrow", "polygon", "circle", "angle", "text"]
    points: tuple[Numbers, ...] = Field(min_length=1, max_length=60)
    radius: Numbers = ""
    label: Words = ""
    colour: Name = ""
    dashed: bool = False


class Figure(TitledBlock):
    kind: Literal["figure"] = "figure"
    on_page: bool = False
    """It marks the user's page, and its points are thousandths of that page."""
    shapes: tuple[FigurePart, ...] = Field(min_length=1, max_length=60)


class Curve(Spec):
    y: Numbers
    label: Words = ""
    colour: Name = ""


class Mark(Spec):
    at: Numbers
    label: Words = ""


class Plot(TitledBlock):
    kind: Literal["plot"] = "plot"
    x_range: Numbers
    y_range: Numbers = ""
    x_label: Words = ""
    y_label: Words = ""
    curves: tuple[Curve, ...] = Field(default=(), max_length=6)
    marks: tuple[Mark, ...] = Field(default=(), max_length=60)


class Clock(TitledBlock):
    kind: Literal["clock"] = "clock"
    time: Name


class Group(Spec):
    count: Numbers
    shape: Literal["circle", "square", "triangle", "star"] = "circle"
    colour: Name = ""
    box: Numbers = ""


class Objects(TitledBlock):
    kind: Literal["objects"] = "objects"
    groups: tuple[Group, ...] = Field(min_length=1, max_length=12)


class Working(TitledBlock):
    kind: Literal["working"] = "working"
    lines: tuple[Words, ...] = Field(min_length=1, max_length=20)


Block = Table | Timeline | Graph | Chart | Map | Board | Panels | Calendar | Figure | Plot | Clock | Objects | Working
BlockKind = Literal[
    "table",
    "timeline",
    "graph",
    "chart",
    "map",
    "board",
    "panels",
    "calendar",
    "figure",
    "plot",
    "clock",
    "objects",
    "working",
]
BLOCKS: dict[BlockKind, type[Block]] = dict(zip(get_args(BlockKind), get_args(Block), strict=True))
