"""The kinds of field that a layout is made of. All are plain data: none can name a file or a URL."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from ..support.frozen import Frozen, forgive

LONGEST_PARAGRAPH = 2000


def _joined(value: object) -> object:
    return ", ".join(map(str, value[:5])) if isinstance(value, list) else value


def _printable(text: str) -> str:
    """Without control characters and half characters. Line breaks stay."""
    text = re.sub(r"\r\n?", "\n", text).replace("\t", " ")
    return re.sub("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]", "", text)


Numbers = Annotated[str, BeforeValidator(_joined), Field(max_length=200)]
"""Numbers or expressions, between commas."""
Words = Annotated[str, Field(max_length=300), AfterValidator(_printable)]
Paragraph = Annotated[str, Field(max_length=LONGEST_PARAGRAPH), AfterValidator(_printable)]
Name = Annotated[str, Field(max_length=80)]
PictureId = Annotated[Name, AfterValidator(lambda text: text.strip("[]<>() ").upper())]
"""The id by which the model was shown a picture, such as U1 or C2."""


class Spec(Frozen):
    """A part of a layout, as the model writes it and as the state keeps it."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _forgive(cls, data: Any) -> Any:
        return forgive(cls, data)


class Element(Spec):
    """What a box on the canvas holds."""

    box: Numbers = ""
    """Left, top, right and bottom, each from 0 to 1000. Empty means the whole canvas inside its margin."""
