"""From a layout to a scene: every element in its box, and a fault for each that cannot be drawn as planned."""

import contextlib
import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from PIL import Image

from ..exact.errors import ExactError
from ..support.text import shorten
from . import svg
from .arrows import draw_arrow
from .block_fitting import draw_block
from .blocks.base import Block
from .blocks.figure import Figure
from .colours import WHITE, Theme, mix
from .errors import LayoutError, NoRoomError
from .fonts import FontBook
from .geometry import Rect
from .ground import Ground
from .lettering import draw_lettering, largest_size, shared_sizes
from .numbers import read_box
from .page import UserPage
from .plan import Layout, Lettering
from .scene import CANVAS_AREA, SMALLEST_TEXT, Scene
from .shape import Size
from .typesetter import han_language

_GROUND_SIDE = 400
_CARD_PADDING = 22
_PEN_COLOUR = "#17458f"
_COMFORTABLE_ON_PAGE = 17  # working that would be smaller than this gets a margin instead
_LARGE_PICTURE_SHARE = 0.2  # Lettering may lie on a picture that is larger, but never on a logo.
_MARGIN_SHARE = 0.6
_ANCHORS = {"left": (0, 0.5), "centre": (0.5, 0.5), "right": (1, 0.5)}


@dataclass
class Arrangement:
    scene: Scene
    page: Rect
    """Where the painting or the user's page lies. The scene is larger only if a margin was added."""
    faults: list[str] = field(default_factory=list)
    """What the model could correct."""
    warnings: list[str] = field(default_factory=list)
    """What only the user can."""


def arrange(layout: Layout, size: Size, fonts: FontBook, base: Image.Image | None, *, painted: bool) -> Arrangement:
    """`base` is what the scene will lie on: a painting, the user's page, or None for the background colour."""
    return _Arranger(layout, size, fonts, base, painted).run()


class _Arranger:
    def __init__(self, layout: Layout, size: Size, fonts: FontBook, base: Image.Image | None, painted: bool) -> None:
        self.layout = layout
        self.base = base
        width = math.sqrt(CANVAS_AREA * size[0] / size[1])
        self.canvas = Rect(0, 0, width, CANVAS_AREA / width)
        self.scene = Scene(self.canvas, self.canvas, fonts, Theme(), layout.pictures, painted)
        self.result = Arrangement(self.scene, self.canvas)
        self.taken: list[Rect] = []
        """The boxes that are no longer free."""

    def run(self) -> Arrangement:
        self._choose_theme()
        self._draw_plates()
        if not self.scene.painted:
            self._draw_stand_ins()
        self._draw_pictures()
        # Working without a box goes last, into the space that is left.
        for block in sorted(self.layout.blocks, key=self._seeks_space):
            with self._reporting(
                f'The {block.kind} "{shorten(block.title, 40)}"' if block.title else f"The {block.kind}"
            ):
                self._draw_block(block)
        for arrow in self.layout.arrows:
            with self._reporting("An arrow"):
                draw_arrow(self.scene, arrow)
        self._draw_lettering()
        self._check_fonts()
        self.result.faults += dict.fromkeys(self.scene.faults)
        return self.result

    @contextlib.contextmanager
    def _reporting(self, name: str) -> Iterator[None]:
        try:
            yield
        except ExactError as error:
            self.result.faults.append(f"{name} was left out: {error}.")

    def _choose_theme(self) -> None:
        layout = self.layout
        paper = self.scene.colour(layout.background, WHITE)
        brand = self.scene.colour(layout.accent)
        if self.base is not None and layout.page:
            self.scene.page = UserPage(self.base, self.canvas)
            if self.scene.page.is_paper:
                paper = self.scene.page.paper
        language = han_language(layout.model_dump_json(include={"blocks", "lettering"}))
        self.scene.theme = Theme(paper, brand, layout.font, language)

    def _draw_plates(self) -> None:
        for plate in self.layout.plates:
            with self._reporting("A plate"):
                box = read_box(plate.box, self.canvas)
                fill = self.scene.colour(plate.colour, self.scene.theme.accent)
                self.scene.rectangle(box, 16 if plate.rounded else 0, fill=fill)

    def _draw_stand_ins(self) -> None:
        """A guide shows where each subject goes. It has no words, which the image model would letter."""
        for number, subject in enumerate(self.layout.subjects):
            with self._reporting(f'The subject "{shorten(subject.words, 40)}"'):
                box = read_box(subject.box, self.canvas)
                if subject.picture:
                    self.scene.picture(subject.picture, box)
                elif self.layout.use == "guide":
                    theme = self.scene.theme
                    self.scene.rectangle(box, 40, fill=mix(theme.series(number), theme.paper, 0.4), opacity=0.6)

    def _draw_pictures(self) -> None:
        for item in self.layout.placed:
            with self._reporting(f"The picture {item.picture}"):
                ground = self._ground()
                placed = self.scene.picture(item.picture, read_box(item.box, self.canvas), _ANCHORS[item.align])
                if backing := ground.backing_for(placed):
                    self.scene.shapes.pop()
                    padding = min(placed.rect.height / 8, 14)
                    self.scene.rectangle(placed.rect.inset(-padding), padding, fill=backing)
                    self.scene.shapes.append(placed)
                if placed.rect.area < _LARGE_PICTURE_SHARE * self.canvas.area:
                    self.taken.append(placed.rect)

    def _seeks_space(self, block: Block) -> bool:
        return self.scene.page is not None and block.kind == "working"

    def _draw_block(self, block: Block) -> None:
        if self._seeks_space(block):
            self._write_on_page(block)
            return
        if isinstance(block, Figure) and block.on_page and self.scene.page:
            marks = dataclasses.replace(self.scene, obstacles=[self.scene.page.ink_points()])
            self.scene.add(draw_block(block.replace(title="", note=""), marks, self.canvas))
            return
        box = self._free_part(read_box(block.box, self.canvas))
        part = self.scene.within(box)
        if block.kind != "panels" and not self._ground().is_plain(box, self.scene.theme.paper):
            part.rectangle(box, 16, fill=self.scene.theme.paper, opacity=0.95)
            box = box.inset(min(_CARD_PADDING, box.width / 12, box.height / 12))
        try:
            part.add(draw_block(block, self.scene, box))
        except NoRoomError as error:
            part.add(draw_block(block, self.scene, box, smallest=SMALLEST_TEXT / 2))
            self.result.faults.append(f"The text of the {block.kind} is very small: {error}.")
        self.scene.add(part)
        self.taken.append(part.bounds)

    def _write_on_page(self, block: Block) -> None:
        """Where the page is empty, or else on a margin beside or below it."""
        assert self.scene.page is not None
        pen = dataclasses.replace(self.scene, theme=dataclasses.replace(self.scene.theme, pen=_PEN_COLOUR))
        options = []
        for rect in self.scene.page.empty_rects([*self.taken, *(label.rect for label in self.scene.labels)]):
            with contextlib.suppress(NoRoomError):
                options.append(draw_block(block, pen, rect, smallest=_COMFORTABLE_ON_PAGE))
        if options:
            part = max(options, key=lambda option: max((label.text.size for label in option.labels), default=0))
        else:
            bounds = self.scene.bounds
            if self.canvas.width <= 1.3 * self.canvas.height:
                margin = Rect(bounds.right, 0, bounds.right + _MARGIN_SHARE * bounds.height, bounds.bottom)
            else:
                margin = Rect(0, bounds.bottom, bounds.right, bounds.bottom + _MARGIN_SHARE * bounds.height)
            part = draw_block(block, pen, margin.inset(35))
            self.scene.bounds = Rect(0, 0, margin.right, margin.bottom)
            self.scene.rectangle(margin, fill=self.scene.theme.paper)
        self.scene.add(part)
        self.taken.append(part.bounds)

    def _free_part(self, box: Rect) -> Rect:
        """Boxes that overlap a little are trimmed."""
        free = box
        for other in self.taken:
            free = free.without(other)
        if free.area < 0.4 * box.area:
            raise LayoutError("its box overlaps that of another element")
        return free

    def _draw_lettering(self) -> None:
        fitting: list[tuple[Lettering, Rect, float]] = []
        for item in self.layout.lettering:
            with self._reporting(_name(item)):
                box = self._free_part(read_box(item.box, self.canvas))
                fitting.append((item, box, largest_size(self.scene, item, box)))
                self.taken.append(box)
        ground = self._ground() if fitting else None
        for (item, box, own_size), size in zip(fitting, shared_sizes(fitting), strict=True):
            assert ground is not None
            with self._reporting(_name(item)):
                part = self.scene.within(box)
                draw_lettering(part, item, box, size, ground)
                self.scene.add(part)
                if own_size < SMALLEST_TEXT:
                    self.result.faults.append(f"{_name(item)} is very small: it is too long for its box.")

    def _check_fonts(self) -> None:
        fonts = self.scene.fonts
        for name in dict.fromkeys(label.text.style.font for label in self.scene.labels):
            if name and fonts.family(name) is None:
                self.result.warnings.append(
                    f'The font "{name}" was not found, so the usual one was used. Put its file in your library.'
                )
        if missing := fonts.missing("".join(label.text.content for label in self.scene.labels)):
            named = ", ".join(f"{character} (U+{ord(character):04X})" for character in missing[:8])
            self.result.warnings.append(
                f"No font on this machine has {named}, so a box stands in for each. Install a font that has them, "
                "such as Noto Sans CJK, or put one in your library."
            )

    def _ground(self) -> Ground:
        """A small picture of the base and of all shapes so far."""
        bounds = self.scene.bounds
        scale = _GROUND_SIDE / math.sqrt(bounds.area)
        size = math.ceil(bounds.width * scale), math.ceil(bounds.height * scale)
        image = Image.new("RGBA", size, self.scene.theme.paper)
        if self.base is not None:
            page_size = math.ceil(self.canvas.width * scale), math.ceil(self.canvas.height * scale)
            image.paste(self.base.resize(page_size, Image.Resampling.BOX).convert("RGB"))
        if self.scene.shapes or self.scene.underlay:
            image.alpha_composite(svg.to_pixels(svg.to_svg(dataclasses.replace(self.scene, labels=[]), *size)))
        return Ground(image.convert("RGB"), bounds, self.canvas)


def _name(item: Lettering) -> str:
    return f'The lettering "{shorten(item.text, 40)}"'
