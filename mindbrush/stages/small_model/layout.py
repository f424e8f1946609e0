"""A layout from what the request quotes and what research found, on a fixed grid."""

import re

import numpy as np
from PIL import ImageColor

from ...layout.colours import DARK, LEGIBLE_CONTRAST, WHITE, contrast, mix, to_hex
from ...layout.geometry import Rect
from ...layout.plan import Layout, Lettering, Placed, Plate, Subject, TextRole
from ...pictures import Picture
from ...state import State
from .. import briefing
from ..constraints import quotes_in
from . import cues

_LOGO = re.compile("logo|signet|wordmark|标志|商标", re.IGNORECASE)
_MOST_LINES = 5
_MOST_PICTURES = 4


def lay_out(state: State, blank: Layout) -> Layout:
    """`blank` has the use, the canvas and every picture that may be used."""
    logos, others = _pictures(state, blank)
    texts = quotes_in(state.request)
    if blank.use == "exact":
        texts += [item.text for item in state.conclusions]
        texts = texts or [fact.text for fact in state.current_facts[: _MOST_LINES - 1]]
    headline = texts[0] if texts and len(texts[0]) <= 80 else ""
    lines = texts[1:] if headline else texts
    has_middle = bool(others) or blank.use != "exact" or bool(blank.page)
    top, middle, bottom = _areas(blank.width > 1.25 * blank.height, has_middle)

    placed = []
    if logos:
        placed.append(Placed(picture=logos[0], box=_box(top.part(0, 0, 1, 0.48))))
        top = top.part(0, 0.52, 1, 1)
    if not texts:
        middle = Rect(60, top.top, 940, 940)
    boxes = [middle.part(number / len(others), 0, (number + 1) / len(others), 1) for number in range(len(others))]
    subjects = []
    for label, box in zip(others, boxes, strict=True):
        if blank.use == "exact":
            placed.append(Placed(picture=label, box=_box(box.inset(10, 0))))
        else:
            subjects.append(Subject(words=label, picture=label, box=_box(box)))

    background, colour = _colours(blank.pictures[logos[0]]) if logos else ("", "")
    own_grounds = [_ground(blank.pictures[item.picture]) for item in placed]
    background = next((ground for ground in own_grounds if ground), background)
    plates = []
    if lines and colour and blank.use == "exact" and not blank.page and bottom.top > 800:
        plates.append(Plate(colour=colour, box=_box(Rect(0, bottom.top, 1000, 1000))))
        bottom = Rect(bottom.left, bottom.top + 20, bottom.right, 980)
    lettering = [Lettering(text=headline, role="headline", colour=colour, box=_box(top))] if headline else []
    if lines:
        role: TextRole = "subhead" if sum(map(len, lines)) < 120 else "body"
        lettering.append(Lettering(text="\n".join(lines), role=role, box=_box(bottom)))
    return blank.replace(
        background=background,
        plates=tuple(plates),
        placed=tuple(placed),
        subjects=tuple(subjects),
        lettering=tuple(lettering),
    )


def _pictures(state: State, blank: Layout) -> tuple[list[str], list[str]]:
    """The labels of the logos and of the other pictures."""
    found = briefing.candidates(state)
    logos: list[str] = []
    others: list[str] = []
    for label, user in briefing.user_pictures(state).items():
        if user.role == "reference":
            is_logo = bool(_LOGO.search(state.request)) and user.picture.is_cut_out and not logos
            (logos if is_logo else others).append(label)
    for pick in cues.pictures_of_subjects(state):
        is_logo = bool(_LOGO.search(found[pick.id].citation.url))
        (logos if is_logo else others).append(pick.id)
    return logos[:1], [*others, *logos[1:]][:_MOST_PICTURES]


def _areas(is_wide: bool, has_middle: bool) -> tuple[Rect, Rect, Rect]:
    """In thousandths: for the logo and the headline, for the pictures, and for the other lines."""
    if not has_middle:
        return Rect(80, 100, 920, 560), Rect(0, 0, 0, 0), Rect(80, 590, 920, 900)
    if is_wide:
        return Rect(50, 90, 520, 640), Rect(550, 90, 950, 910), Rect(50, 670, 520, 910)
    return Rect(70, 40, 930, 330), Rect(70, 340, 930, 835), Rect(70, 860, 930, 960)


def _box(rect: Rect) -> str:
    return f"{rect.left:.0f}, {rect.top:.0f}, {rect.right:.0f}, {rect.bottom:.0f}"


def _ground(picture: Picture) -> str:
    """The plain colour that an opaque picture stands on, if it has one. On that colour its edges do not show."""
    pixels = np.asarray(picture.rgba(96), dtype=int)
    corners = pixels[[0, 0, -1, -1], [0, -1, 0, -1]]
    is_plain = corners[:, 3].min() == 255 and np.ptp(corners, axis=0).max() < 6
    return to_hex(corners.mean(axis=0)) if is_plain else ""


def _colours(logo: Picture) -> tuple[str, str]:
    """A background and a colour for the headline, from the logo's own pixels."""
    pixels = np.asarray(logo.rgba(96)).reshape(-1, 4)
    values, counts = np.unique(pixels[pixels[:, 3] == 255, :3], axis=0, return_counts=True)
    main = [to_hex(values[index]) for index in np.argsort(-counts)[:4] if counts[index] > 0.02 * counts.sum()]
    if not main:
        return "", ""
    darkest = max(main, key=lambda colour: contrast(colour, WHITE))
    if contrast(darkest, WHITE) < LEGIBLE_CONTRAST:  # a pale logo
        return DARK, main[0]
    warmest = max(main, key=lambda colour: ImageColor.getrgb(colour)[0] - ImageColor.getrgb(colour)[2])
    return mix(WHITE, warmest, 0.16), darkest
