"""A layout from what the request quotes and what research found, on a fixed grid."""

import re
from dataclasses import dataclass

import numpy as np
from PIL import ImageColor

from ...layout.colours import DARK, LEGIBLE_CONTRAST, WHITE, contrast, mix, to_hex
from ...layout.fields import LONGEST_PARAGRAPH
from ...layout.geometry import Rect
from ...layout.plan import Layout, Lettering, Placed, Plate, Subject, TextRole
from ...pictures import Picture
from ...state import State
from .. import briefing
from . import cues

_LOGO = re.compile("logo|signet|wordmark|标志|商标", re.IGNORECASE)
_LONGEST_HEADLINE = 80
_LONGEST_SUBHEAD = 120
_MOST_FACTS = 4

_WIDE_ASPECT_RATIO = 1.25
# The logo and the headline share the top area. These are shares of its height.
_LOGO_BOTTOM = 0.48
_HEADLINE_TOP = 0.52
_COLUMN_MARGIN = 5  # In thousandths.

_SAMPLE_SIDE = 96  # A picture is shrunk to this before its colours are read.
_ALPHA_CHANNEL = 3
_OPAQUE = 255
_SAME_COLOUR_TOLERANCE = 6  # In levels of a channel.
_BACKGROUND_TINT = 0.16
_MOST_MAIN_COLOURS = 4
_MAIN_COLOUR_SHARE = 0.02


@dataclass(frozen=True)
class _Grid:
    """The areas of the canvas, in thousandths."""

    top: Rect
    """It holds the logo and the headline."""
    pictures: Rect
    lines: Rect
    band: Rect | None = None
    """A strip of the brand's colour behind the lines."""


_TALL = _Grid(Rect(70, 40, 930, 330), Rect(70, 340, 930, 835), Rect(70, 880, 930, 980), band=Rect(0, 860, 1000, 1000))
_WIDE = _Grid(Rect(50, 90, 520, 640), Rect(550, 90, 950, 910), Rect(50, 670, 520, 910))
_ONLY_WORDS = _Grid(Rect(80, 100, 920, 560), Rect(0, 0, 0, 0), Rect(80, 590, 920, 900))
_ONLY_PICTURES = _Grid(Rect(70, 40, 930, 330), Rect(60, 60, 940, 940), Rect(0, 0, 0, 0))


def lay_out(state: State, blank: Layout) -> Layout:
    """Fill in the layout. `blank` has the use, the canvas, and every picture that may be used."""
    logo_label, other_labels = _choose_pictures(state)
    lines = _choose_texts(state, blank)
    headline = ""
    if lines and len(lines[0]) <= _LONGEST_HEADLINE:
        headline = lines.pop(0)
    grid = _choose_grid(blank, has_words=bool(headline or lines or logo_label), has_pictures=bool(other_labels))

    layout = _with_pictures(blank, other_labels, grid.pictures)
    headline_box = grid.top
    brand_colour = ""
    if logo_label:
        placed_logo = Placed(picture=logo_label, box=_box_text(grid.top.part(0, 0, 1, _LOGO_BOTTOM)))
        headline_box = grid.top.part(0, _HEADLINE_TOP, 1, 1)
        background, brand_colour = _colours_of_logo(blank.pictures[logo_label])
        layout = layout.replace(placed=(placed_logo, *layout.placed), background=background)
    picture_background = _background_of_pictures(layout)
    if picture_background:
        layout = layout.replace(background=picture_background)

    lettering = []
    if headline:
        lettering.append(Lettering(text=headline, role="headline", colour=brand_colour, box=_box_text(headline_box)))
    if lines:
        text = "\n".join(lines)
        role: TextRole = "subhead" if len(text) < _LONGEST_SUBHEAD else "body"
        lettering.append(Lettering(text=text[:LONGEST_PARAGRAPH], role=role, box=_box_text(grid.lines)))
    if lines and brand_colour and grid.band and blank.use == "exact" and not blank.page:
        layout = layout.replace(plates=(Plate(colour=brand_colour, box=_box_text(grid.band)),))
    return layout.replace(lettering=tuple(lettering))


def _choose_texts(state: State, blank: Layout) -> list[str]:
    texts = cues.lettering_in(state.request)
    if blank.use != "exact":
        return texts
    texts += [conclusion.text for conclusion in state.conclusions]
    if texts:
        return texts
    return [fact.text for fact in state.current_facts[:_MOST_FACTS]]


def _choose_pictures(state: State) -> tuple[str, list[str]]:
    """Return the label of the logo, which may be empty, and those of the other pictures."""
    labels = []
    logo_labels = []
    for label, user in briefing.user_pictures(state).items():
        if user.role == "reference":
            labels.append(label)
            if user.picture.is_cut_out and _LOGO.search(state.request):
                logo_labels.append(label)
    found = briefing.candidates(state)
    for pick in cues.pictures_of_subjects(state):
        labels.append(pick.id)
        if _LOGO.search(found[pick.id].citation.url):
            logo_labels.append(pick.id)
    logo_label = logo_labels[0] if logo_labels else ""
    return logo_label, [label for label in labels if label != logo_label]


def _choose_grid(blank: Layout, *, has_words: bool, has_pictures: bool) -> _Grid:
    needs_middle = has_pictures or blank.use != "exact" or bool(blank.page)
    if not has_words:
        return _ONLY_PICTURES
    if not needs_middle:
        return _ONLY_WORDS
    return _WIDE if blank.width > _WIDE_ASPECT_RATIO * blank.height else _TALL


def _with_pictures(layout: Layout, labels: list[str], area: Rect) -> Layout:
    """Put the pictures side by side: as they are in an exact layout, and otherwise as subjects to paint."""
    boxes = {}
    for index, label in enumerate(labels):
        column = area.part(index / len(labels), 0, (index + 1) / len(labels), 1)
        boxes[label] = _box_text(column.inset(_COLUMN_MARGIN, 0))
    if layout.use == "exact":
        return layout.replace(placed=tuple(Placed(picture=label, box=box) for label, box in boxes.items()))
    return layout.replace(subjects=tuple(Subject(words=label, picture=label, box=box) for label, box in boxes.items()))


def _box_text(rect: Rect) -> str:
    return f"{rect.left:.0f}, {rect.top:.0f}, {rect.right:.0f}, {rect.bottom:.0f}"


def _background_of_pictures(layout: Layout) -> str:
    """Return the plain colour behind the subject of an opaque picture, or "". On that colour its edges do not show."""
    for item in layout.placed:
        pixels = np.asarray(layout.pictures[item.picture].rgba(_SAMPLE_SIDE), dtype=int)
        corners = np.array([pixels[0, 0], pixels[0, -1], pixels[-1, 0], pixels[-1, -1]])
        is_opaque = corners[:, _ALPHA_CHANNEL].min() == _OPAQUE
        corners_match = np.ptp(corners, axis=0).max() < _SAME_COLOUR_TOLERANCE
        if is_opaque and corners_match:
            return to_hex(corners.mean(axis=0))
    return ""


def _colours_of_logo(logo: Picture) -> tuple[str, str]:
    """Return a background and a colour for the headline, from the logo's own pixels."""
    colours = _main_colours(logo)
    if not colours:
        return "", ""
    darkest = max(colours, key=lambda colour: contrast(colour, WHITE))
    if contrast(darkest, WHITE) < LEGIBLE_CONTRAST:  # A pale logo needs a dark background.
        return DARK, colours[0]
    warmest = max(colours, key=_warmth)
    return mix(WHITE, warmest, _BACKGROUND_TINT), darkest


def _main_colours(picture: Picture) -> list[str]:
    """Return up to four colours that each cover a fair part of the picture, the commonest first."""
    pixels = np.asarray(picture.rgba(_SAMPLE_SIDE)).reshape(-1, 4)
    opaque = pixels[pixels[:, _ALPHA_CHANNEL] == _OPAQUE]
    colours, counts = np.unique(opaque, axis=0, return_counts=True)
    commonest_indexes = np.argsort(-counts)[:_MOST_MAIN_COLOURS]
    return [to_hex(colours[index]) for index in commonest_indexes if counts[index] > _MAIN_COLOUR_SHARE * len(opaque)]


def _warmth(colour: str) -> int:
    red, _, blue = ImageColor.getrgb(colour)[:3]
    return red - blue
