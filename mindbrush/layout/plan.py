"""A layout as the brief holds it: a canvas, and boxes on it."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, SerializeAsAny

from .. import limits
from ..pictures import Picture
from ..support.frozen import Frozen
from .blocks import BLOCKS
from .blocks.base import Block
from .blocks.panels import Panel, Panels
from .fields import Element, Name, Numbers, Paragraph, PictureId, Spec, Words

Use = Literal["guide", "overlay", "exact"]
"""A guide is a reference for the image model. An overlay is laid over its painting. An exact layout needs none."""
Alignment = Literal["left", "centre", "right"]
TextRole = Literal["headline", "subhead", "number", "body", "note", "speech", "thought"]


def _known_kind(kind: Any) -> str:
    if not isinstance(kind, str) or kind not in BLOCKS:
        raise ValueError(f"the kind of block is none of {', '.join(BLOCKS)}; a newer Mind-Brush may know it")
    return kind


def _as_its_kind(block: Any) -> Any:
    """Read a stored block with the class that its `kind` names."""
    if not isinstance(block, dict):
        return block
    kind = _known_kind(block.get("kind"))
    return BLOCKS[kind].spec.model_validate(block)


_BlockKind = Annotated[str, AfterValidator(_known_kind)]
_AnyBlock = Annotated[SerializeAsAny[Block], BeforeValidator(_as_its_kind)]


class LayoutWish(Frozen):
    """What the Intent Analyzer proposes. The layout itself is planned after the research."""

    use: Use
    blocks: tuple[_BlockKind, ...] = ()


class Subject(Element):
    """Something that the image model paints. Where nothing is painted, its picture stands in for it."""

    words: Words
    picture: PictureId = ""


class Plate(Element):
    """A band or a card of flat colour."""

    colour: Name
    rounded: bool = False


class Placed(Element):
    """A picture that is used as it is."""

    picture: PictureId
    align: Alignment = "centre"


class Arrow(Spec):
    """An arrow or a plain line, such as the one from a label to what it names."""

    points: tuple[Numbers, ...] = Field(min_length=2, max_length=8)
    has_head: bool = True
    colour: Name = ""


class Lettering(Element):
    text: Paragraph
    role: TextRole = "body"
    """Texts of one role get one size, unless their boxes differ in height."""
    align: Alignment = "centre"
    colour: Name = ""
    fill: Name = ""
    """The colour of a tag behind the text."""
    font: Name = ""
    vertical: bool = False
    """One upright character below another, as Chinese and Japanese titles are set."""
    points_to: Numbers = ""
    """Where a balloon's tail ends."""


class Layout(Frozen):
    use: Use
    width: int = Field(ge=1, le=limits.PICTURE_PIXELS)
    height: int = Field(ge=1, le=limits.PICTURE_PIXELS)
    """The canvas that the boxes were planned for. Only its proportions matter."""
    background: Name = ""
    accent: Name = ""
    font: Name = ""
    page: PictureId = ""
    """The user's picture that everything is set on, if there is one."""
    subjects: tuple[Subject, ...] = Field(default=(), max_length=limits.LAYOUT_ELEMENTS)
    plates: tuple[Plate, ...] = Field(default=(), max_length=limits.LAYOUT_ELEMENTS)
    placed: tuple[Placed, ...] = Field(default=(), max_length=limits.LAYOUT_ELEMENTS)
    blocks: tuple[_AnyBlock, ...] = Field(default=(), max_length=limits.LAYOUT_BLOCKS)
    arrows: tuple[Arrow, ...] = Field(default=(), max_length=limits.LAYOUT_ELEMENTS)
    lettering: tuple[Lettering, ...] = Field(default=(), max_length=limits.LAYOUT_ELEMENTS)
    pictures: dict[str, Picture] = Field(default_factory=dict)
    """Every picture that the elements name."""

    @property
    def is_composed(self) -> bool:
        """Whether code draws on the finished picture, and not only on a reference."""
        return self.use != "guide"

    @property
    def panels(self) -> list[Panel]:
        panels: list[Panel] = []
        for block in self.blocks:
            if isinstance(block, Panels):
                panels += block.panels
        return panels

    @property
    def wording(self) -> list[str]:
        """The lettering, and the words in comic panels."""
        texts = [item.text for item in self.lettering]
        texts += [block.title for block in self.blocks]
        texts += [panel.caption for panel in self.panels]
        for panel in self.panels:
            texts += [balloon.text for balloon in panel.balloons]
        return [text for text in texts if text]

    @property
    def painted_pictures(self) -> set[str]:
        """The ids of the pictures that show the image model its subjects."""
        picture_ids = [item.picture for item in self.subjects]
        for panel in self.panels:
            picture_ids += panel.cast
        return {picture_id for picture_id in picture_ids if picture_id}

    @property
    def placed_only(self) -> set[str]:
        """The ids of the pictures that code puts on the finished picture, and that the image model does not need."""
        if not self.is_composed:
            return set()
        return {item.picture for item in self.placed} - self.painted_pictures - {self.page}

    @property
    def picture_ids(self) -> set[str]:
        picture_ids = {item.picture for item in self.placed} | self.painted_pictures | {self.page}
        return {picture_id for picture_id in picture_ids if picture_id}

    def without_words(self) -> "Layout":
        """Return a layout with only the subjects, and the comic panels with their cast."""
        blocks = []
        for block in self.blocks:
            if isinstance(block, Panels):
                panels = tuple(panel.replace(caption="", balloons=()) for panel in block.panels)
                blocks.append(block.replace(panels=panels))
        return self.replace(plates=(), placed=(), arrows=(), lettering=(), blocks=tuple(blocks))
