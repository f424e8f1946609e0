"""Turn a layout into a scene: draw each element in its box, and report those that cannot be drawn as planned."""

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
from .geometry import ALIGNMENT_ANCHORS, Rect
from .ground import Ground
from .lettering import SizedLettering, draw_lettering, largest_size, shared_sizes
from .numbers import read_box
from .page import UserPage
from .plan import Layout, Lettering, Placed
from .scene import CANVAS_AREA, SMALLEST_TEXT, PlacedPicture, Scene
from .shape import Size
from .typesetter import han_language

_GROUND_SIDE = 400  # The copy on which contrast is measured has the area of a square with this side, in pixels.
_CORNER_RADIUS = 16
_CARD_PADDING = 22
_CARD_OPACITY = 0.95
_BACKING_PADDING = 14
_PLACEHOLDER_RADIUS = 40
_LARGE_PICTURE_SHARE = 0.2  # Lettering may lie on a picture that is larger, but never on a logo.
_LEAST_FREE_SHARE = 0.4  # An element is left out if others leave it less of its box than this.
_LONGEST_QUOTE = 40  # A fault quotes up to this many characters of an element.
_MOST_NAMED_CHARACTERS = 8

# These are for working, the lines of a worked solution, that is written on the user's page.
_PEN_COLOUR = "#17458f"
_COMFORTABLE_ON_PAGE = 17  # Working that would be smaller than this gets a margin instead.
_WIDE_PAGE_RATIO = 1.3  # A wider page gets its margin below, and any other on the right.
_MARGIN_SHARE = 0.6  # This is a share of the page's height.
_MARGIN_PADDING = 35


@dataclass
class Arrangement:
    scene: Scene
    page: Rect
    """The painting or the user's page lies here. The scene is larger only if a margin was added."""
    faults: list[str] = field(default_factory=list)
    """These are the problems that the model could correct."""
    warnings: list[str] = field(default_factory=list)
    """These are the problems that only the user can correct."""


def arrange(layout: Layout, size: Size, fonts: FontBook, base: Image.Image | None, *, painted: bool) -> Arrangement:
    """Draw every element of the layout into a new scene.

    `base` is what the scene will lie on: a painting, the user's page, or None for the background colour.
    """
    return _Arranger(layout, size, fonts, base, painted).run()


class _Arranger:
    def __init__(self, layout: Layout, size: Size, fonts: FontBook, base: Image.Image | None, painted: bool) -> None:
        self.layout = layout
        self.base = base
        self.canvas = _canvas_for(size)
        self.scene = Scene(
            canvas=self.canvas,
            bounds=self.canvas,
            fonts=fonts,
            theme=Theme(),
            pictures=layout.pictures,
            painted=painted,
        )
        self.result = Arrangement(self.scene, page=self.canvas)
        self.taken_boxes: list[Rect] = []
        """These boxes are no longer free."""

    def run(self) -> Arrangement:
        self._choose_theme()
        self._draw_plates()
        if not self.scene.painted:
            self._draw_placeholders()
        self._draw_pictures()
        self._draw_blocks()
        self._draw_arrows()
        self._draw_lettering()
        self._check_fonts()
        self.result.faults += list(dict.fromkeys(self.scene.faults))  # Each is reported once.
        return self.result

    @contextlib.contextmanager
    def _skip_on_error(self, name: str) -> Iterator[None]:
        """If the element with this name cannot be drawn, record a fault and go on without it."""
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
            with self._skip_on_error("A plate"):
                box = read_box(plate.box, self.canvas)
                fill = self.scene.colour(plate.colour, self.scene.theme.accent)
                self.scene.rectangle(box, _CORNER_RADIUS if plate.rounded else 0, fill=fill)

    def _draw_placeholders(self) -> None:
        """Show where each subject goes. There are no words, because the image model would paint them."""
        for subject_index, subject in enumerate(self.layout.subjects):
            with self._skip_on_error(f'The subject "{shorten(subject.words, _LONGEST_QUOTE)}"'):
                box = read_box(subject.box, self.canvas)
                if subject.picture:
                    self.scene.picture(subject.picture, box)
                elif self.layout.use == "guide":
                    theme = self.scene.theme
                    pale = mix(theme.series(subject_index), theme.paper, share=0.4)
                    self.scene.rectangle(box, _PLACEHOLDER_RADIUS, fill=pale, opacity=0.6)

    def _draw_pictures(self) -> None:
        for item in self.layout.placed:
            with self._skip_on_error(f"The picture {item.picture}"):
                self._draw_picture(item)

    def _draw_picture(self, item: Placed) -> None:
        ground = self._ground()
        box = read_box(item.box, self.canvas)
        placed = self.scene.picture(item.picture, box, ALIGNMENT_ANCHORS[item.align])
        backing = ground.backing_for(placed)
        if backing:
            self._put_backing_under(placed, backing)
        if placed.rect.area < _LARGE_PICTURE_SHARE * self.canvas.area:
            self.taken_boxes.append(placed.rect)

    def _put_backing_under(self, placed: PlacedPicture, colour: str) -> None:
        """Draw a rectangle below the picture. The picture must be the last shape that was drawn."""
        most_padding = placed.rect.height / 8
        padding = min(_BACKING_PADDING, most_padding)
        self.scene.shapes.pop()
        self.scene.rectangle(placed.rect.grown(padding), radius=padding, fill=colour)
        self.scene.shapes.append(placed)

    def _draw_blocks(self) -> None:
        # Working on the user's page goes last, into the space that is left.
        for block in sorted(self.layout.blocks, key=self._is_working_on_page):
            with self._skip_on_error(_block_name(block)):
                self._draw_block(block)

    def _is_working_on_page(self, block: Block) -> bool:
        return self.scene.page is not None and block.kind == "working"

    def _draw_block(self, block: Block) -> None:
        page = self.scene.page
        if page and self._is_working_on_page(block):
            self._write_working(block, page)
        elif page and isinstance(block, Figure) and block.on_page:
            self._mark_page(block, page)
        else:
            self._draw_in_box(block)

    def _mark_page(self, figure: Figure, page: UserPage) -> None:
        """Draw the figure over the whole page, with its labels clear of what is printed there."""
        scene = dataclasses.replace(self.scene, obstacles=[page.ink_points()])
        untitled = figure.replace(title="", note="")
        self.scene.add(draw_block(untitled, scene, self.canvas))

    def _draw_in_box(self, block: Block) -> None:
        """Draw the block in its box, on a card if what lies under it is not plain paper."""
        paper = self.scene.theme.paper
        box = self._free_part(read_box(block.box, self.canvas))
        part = self.scene.within(box)
        if block.kind != "panels" and not self._ground().is_plain(box, paper):
            part.rectangle(box, _CORNER_RADIUS, fill=paper, opacity=_CARD_OPACITY)
            most_padding = min(box.width, box.height) / 12
            padding = min(_CARD_PADDING, most_padding)
            box = box.inset(padding)
        try:
            part.add(draw_block(block, self.scene, box))
        except NoRoomError as error:
            part.add(draw_block(block, self.scene, box, smallest_text=SMALLEST_TEXT / 2))
            self.result.faults.append(f"The text of the {block.kind} is very small: {error}.")
        self.scene.add(part)
        self.taken_boxes.append(part.bounds)

    def _write_working(self, block: Block, page: UserPage) -> None:
        """Write where the page is empty, or else on a margin beside or below it."""
        scene_with_pen = self.scene.with_theme(pen=_PEN_COLOUR)
        label_rects = [label.rect for label in self.scene.labels]
        options = []
        for rect in page.empty_rects([*self.taken_boxes, *label_rects]):
            with contextlib.suppress(NoRoomError):
                options.append(draw_block(block, scene_with_pen, rect, smallest_text=_COMFORTABLE_ON_PAGE))

        if options:
            part = max(options, key=_largest_text_size)
        else:
            margin = self._next_margin()
            part = draw_block(block, scene_with_pen, margin.inset(_MARGIN_PADDING))
            self.scene.bounds = Rect(0, 0, margin.right, margin.bottom)
            self.scene.rectangle(margin, fill=self.scene.theme.paper)
        self.scene.add(part)
        self.taken_boxes.append(part.bounds)

    def _next_margin(self) -> Rect:
        """Return a strip that lies just outside the scene."""
        bounds = self.scene.bounds
        thickness = _MARGIN_SHARE * bounds.height
        if self.canvas.width <= _WIDE_PAGE_RATIO * self.canvas.height:
            return Rect(bounds.right, 0, bounds.right + thickness, bounds.bottom)
        return Rect(0, bounds.bottom, bounds.right, bounds.bottom + thickness)

    def _free_part(self, box: Rect) -> Rect:
        """Return the box, trimmed where it overlaps others. Raise LayoutError if too little is left."""
        free = box
        for other in self.taken_boxes:
            free = free.without(other)
        if free.area < _LEAST_FREE_SHARE * box.area:
            raise LayoutError("its box overlaps that of another element")
        return free

    def _draw_arrows(self) -> None:
        for arrow in self.layout.arrows:
            with self._skip_on_error("An arrow"):
                draw_arrow(self.scene, arrow)

    def _draw_lettering(self) -> None:
        entries = self._size_lettering()
        if not entries:
            return
        ground = self._ground()
        for entry, size in zip(entries, shared_sizes(entries), strict=True):
            name = _lettering_name(entry.item)
            with self._skip_on_error(name):
                part = self.scene.within(entry.box)
                draw_lettering(part, entry.item, entry.box, size, ground)
                self.scene.add(part)
                if entry.largest_size < SMALLEST_TEXT:
                    self.result.faults.append(f"{name} is very small: it is too long for its box.")

    def _size_lettering(self) -> list[SizedLettering]:
        """Reserve a box for each text, and find the largest size at which it fits there."""
        entries = []
        for item in self.layout.lettering:
            with self._skip_on_error(_lettering_name(item)):
                box = self._free_part(read_box(item.box, self.canvas))
                entries.append(SizedLettering(item, box, largest_size(self.scene, item, box)))
                self.taken_boxes.append(box)
        return entries

    def _check_fonts(self) -> None:
        fonts = self.scene.fonts
        font_names = [label.text.style.font for label in self.scene.labels]
        for name in dict.fromkeys(font_names):  # Each is reported once.
            if name and fonts.family(name) is None:
                self.result.warnings.append(
                    f'The font "{name}" was not found, so the usual one was used. Put its file in your library.'
                )
        all_text = "".join(label.text.content for label in self.scene.labels)
        missing = fonts.missing(all_text)[:_MOST_NAMED_CHARACTERS]
        if missing:
            named = ", ".join(f"{character} (U+{ord(character):04X})" for character in missing)
            self.result.warnings.append(
                f"No font on this machine has {named}, so a box stands in for each. Install a font that has them, "
                "such as Noto Sans CJK, or put one in your library."
            )

    def _ground(self) -> Ground:
        """Return a small picture of the base and of all shapes so far."""
        bounds = self.scene.bounds
        scale = _GROUND_SIDE / math.sqrt(bounds.area)
        size = _size_in_pixels(bounds, scale)
        image = Image.new("RGBA", size, self.scene.theme.paper)
        if self.base is not None:
            small_base = self.base.resize(_size_in_pixels(self.canvas, scale), Image.Resampling.BOX)
            image.paste(small_base.convert("RGB"))
        if self.scene.shapes or self.scene.underlay:
            shapes_only = dataclasses.replace(self.scene, labels=[])
            image.alpha_composite(svg.to_pixels(svg.to_svg(shapes_only, *size)))
        return Ground(image.convert("RGB"), bounds, self.canvas)


def _canvas_for(size: Size) -> Rect:
    """Return a rectangle with the proportions of this size and the area that every scene has."""
    pixel_width, pixel_height = size
    width = math.sqrt(CANVAS_AREA * pixel_width / pixel_height)
    return Rect(0, 0, width, CANVAS_AREA / width)


def _size_in_pixels(rect: Rect, scale: float) -> Size:
    return math.ceil(rect.width * scale), math.ceil(rect.height * scale)


def _largest_text_size(scene: Scene) -> float:
    return max((label.text.size for label in scene.labels), default=0)


def _block_name(block: Block) -> str:
    if block.title:
        return f'The {block.kind} "{shorten(block.title, _LONGEST_QUOTE)}"'
    return f"The {block.kind}"


def _lettering_name(item: Lettering) -> str:
    return f'The lettering "{shorten(item.text, _LONGEST_QUOTE)}"'
