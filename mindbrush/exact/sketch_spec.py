"""The sketches that a model can ask for. They are plain data: no field can name a file or a URL."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from ..frozen import describe
from ..llm.replies import Reply
from .expressions import ExactError


def _joined(value: object) -> object:
    return ", ".join(map(str, value[:5])) if isinstance(value, list) else value


Numbers = Annotated[str, BeforeValidator(_joined), Field(max_length=200)]
"""Expressions between commas."""
Label = Annotated[str, Field(max_length=200)]


class Shape(Reply):
    type: Literal["point", "line", "arrow", "polygon", "circle", "angle", "text"]
    points: list[Numbers] = Field(min_length=1, max_length=60)
    radius: Numbers = ""
    label: Label = ""
    colour: Label = ""


class Figure(Reply):
    kind: Literal["figure"]
    over: Label = ""
    """The id of the user's picture to draw on."""
    shapes: list[Shape] = Field(min_length=1, max_length=60)


class Curve(Reply):
    y: Numbers
    label: Label = ""
    colour: Label = ""


class Mark(Reply):
    at: Numbers
    label: Label = ""


class Plot(Reply):
    kind: Literal["plot"]
    x_range: Numbers
    y_range: Numbers = ""
    curves: list[Curve] = Field(min_length=1, max_length=6)
    marks: list[Mark] = Field([], max_length=12)


class Datum(Reply):
    label: Label
    value: Numbers


class Chart(Reply):
    kind: Literal["chart"]
    style: Literal["bar", "line", "pie"]
    title: Label = ""
    data: list[Datum] = Field(min_length=1, max_length=24)


class Clock(Reply):
    kind: Literal["clock"]
    time: Label


class Group(Reply):
    count: Numbers
    shape: Literal["circle", "square", "triangle", "star"] = "circle"
    colour: Label = ""
    box: Numbers = ""


class Objects(Reply):
    kind: Literal["objects"]
    groups: list[Group] = Field(min_length=1, max_length=12)


class Working(Reply):
    kind: Literal["working"]
    lines: list[Label] = Field(min_length=1, max_length=14)


Spec = Figure | Plot | Chart | Clock | Objects | Working


class SketchField(Reply):
    """Only for its schema."""

    sketch: Spec | None


def read_spec(data: Any) -> Spec:
    try:
        spec: Spec = TypeAdapter(Annotated[Spec, Field(discriminator="kind")]).validate_python(data)
    except ValidationError as error:
        raise ExactError(describe(error).rstrip(".")) from None
    return spec
