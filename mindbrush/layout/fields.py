"""The kinds of field that a layout is made of. All are plain data: none can name a file or a URL."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from ..support.frozen import Frozen, tidy_reply
from ..support.text import tidy_id

LONGEST_PARAGRAPH = 2000

_MOST_NUMBERS = 5  # A box has four, so a list that is too long is still too long when it is cut to this.
_CARRIAGE_RETURN = re.compile(r"\r\n?")
# This matches control characters other than a tab or a line break, such as "\x00", and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def _join_numbers(value: object) -> object:
    """Accept a list such as [1, 2] in place of the text "1, 2"."""
    if not isinstance(value, list):
        return value
    return ", ".join(str(number) for number in value[:_MOST_NUMBERS])


def _remove_unprintable(text: str) -> str:
    """Remove the characters that cannot be printed. Line breaks stay."""
    text = _CARRIAGE_RETURN.sub("\n", text).replace("\t", " ")
    return _UNPRINTABLE.sub("", text)


Numbers = Annotated[str, BeforeValidator(_join_numbers), Field(max_length=200)]
"""A text with numbers or expressions between commas, such as "3, sqrt(2)". numbers.py reads it."""
Words = Annotated[str, Field(max_length=300), AfterValidator(_remove_unprintable)]
Paragraph = Annotated[str, Field(max_length=LONGEST_PARAGRAPH), AfterValidator(_remove_unprintable)]
Name = Annotated[str, Field(max_length=80)]
PictureId = Annotated[Name, AfterValidator(tidy_id)]
"""The id by which the model was shown a picture, such as U1 or C2."""


class Spec(Frozen):
    """A part of a layout, as the model writes it and as the state keeps it."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: Any) -> Any:
        return tidy_reply(cls, data)


class Element(Spec):
    """What a box on the canvas holds."""

    box: Numbers = ""
    """Left, top, right and bottom, each from 0 to 1000. Empty means the whole canvas inside its margin."""
