"""What a kind of block consists of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..fields import Element, Words
from ..geometry import Rect
from ..scene import Scene


class Block(Element):
    """The data of one block. A subclass adds its own fields, and the model is shown them as its schema.

    Take their types from `fields.py`: `Words` for a text that is drawn, `Name` for a colour, and `Numbers` for a
    number. The model may write any number as a sum, so `draw` reads it with `read_number` of `numbers.py`.
    """

    kind: str = ""
    """The name of its `BlockType`. Code sets this, and the model is not asked for it."""
    title: Words = ""
    note: Words = ""
    """Small print under the block, such as its source."""


@dataclass(frozen=True)
class BlockType:
    name: str
    """What the model and saved states call it, so it must never change."""
    spec: type[Block]
    draw: Callable[[Any, Scene, Rect, float], Rect]
    """It gets the block, the scene, a box and a size of text, and returns the part of the box that it used.

    The title and the note are drawn for it. It raises LayoutError if the block is invalid. It raises NoRoomError if
    its labels do not fit, as `Scene.put` does by itself, and is then called again with smaller text.
    """
    instructions: str
    """This tells the model how to fill in the fields."""
    purpose: str = ""
    """A few words that help the model choose it, if its name is not enough."""
    page_instructions: str = ""
    """These are added to the instructions when the canvas is the user's own picture."""
    text_size: float = 30
    """The size of text that looks best when the block fills the canvas, in the scene's units."""
    is_centred: bool = False
    """Set this if the drawing has no left edge for its title to start at."""
