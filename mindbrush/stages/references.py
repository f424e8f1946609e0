"""Choosing which pictures go into the image model's slots."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..layout.plan import Layout
from ..pictures import Picture
from ..profiles.base import Profile
from ..state import Reference, State
from ..support.arithmetic import clamp
from ..support.text import interleave, tidy_id
from . import briefing
from .replies import Pick

_SLOT_ORDER = ("canvas", "sketch", "user", "pinned", "found")
_WHOLE_SIDE = 1000  # Boxes are in thousandths of the picture's sides.
_CROP_MARGIN = 30  # In thousandths. Models draw their boxes too tight.
_SMALLEST_CROP = 128
_LARGEST_CROP_SHARE = 0.8


@dataclass(frozen=True)
class Slots:
    filled: dict[str, Reference]
    """The references in slot order, by the labels that the language model knows them by."""
    left_out: list[Reference]


def fill_slots(state: State, picks: Sequence[Pick], layout: Layout | None, profile: Profile) -> Slots:
    wanted = _user_references(state)
    if guide := state.guide:
        wanted["SKETCH"] = Reference(id=guide.id, origin="sketch", picture=guide, subject="the exact layout")
    if layout:
        layout_picks = [Pick(id=label) for label in sorted(layout.painted_pictures)]
        picks = [*picks, *layout_picks]
    wanted.update(_found_references(state, picks))
    if layout:
        for label in layout.placed_only:  # A picture that code places must not be painted as well.
            wanted.pop(label, None)

    labels = sorted(wanted, key=lambda label: _SLOT_ORDER.index(wanted[label].origin))
    slot_count = profile.slots
    if slot_count == 0 and any(user.role == "canvas" for user in state.pictures):
        slot_count = 1  # A model that takes no references still gets the canvas, for image-to-image.
    filled = {label: wanted[label] for label in labels[:slot_count]}
    left_out = [wanted[label] for label in labels[slot_count:]]
    return Slots(filled, left_out)


def free_slots(state: State, layout: Layout | None, profile: Profile) -> int:
    """Return how many found pictures the language model may choose."""
    taken_labels = {*_user_references(state), *briefing.pinned_labels(state)}
    if state.guide:
        taken_labels.add("SKETCH")
    if layout:
        taken_labels -= layout.placed_only
    return max(profile.slots - len(taken_labels), 0)


def _user_references(state: State) -> dict[str, Reference]:
    references = {}
    for label, user in briefing.user_pictures(state).items():
        if user.role == "question":
            continue
        references[label] = Reference(
            id=user.picture.id,
            origin="canvas" if user.role == "canvas" else "user",
            picture=user.picture,
            subject=user.shows or f"the user's picture {label.removeprefix('U')}",
        )
    return references


def _found_references(state: State, picks: Sequence[Pick]) -> dict[str, Reference]:
    """Return the pinned and the picked pictures by label.

    The pinned ones come first. Each subject gets a picture before any gets a second.
    """
    candidates = briefing.candidates(state)
    queries = {gap.id: gap.picture_query for gap in state.gaps}
    pinned_labels = briefing.pinned_labels(state)
    references: dict[str, Reference] = {}
    labels_by_subject = defaultdict(list)
    pinned_picks = [Pick(id=label) for label in pinned_labels]
    for pick in [*pinned_picks, *picks]:
        label = tidy_id(pick.id)
        found = candidates.get(label)
        if found is None or any(other.id == found.picture.id for other in references.values()):
            continue
        picture = _crop(found.picture, pick.crop)
        references[label] = Reference(
            id=found.picture.id,
            origin="pinned" if label in pinned_labels else "found",
            picture=picture,
            cropped=picture is not found.picture,
            subject=pick.subject or queries[found.gap],
            citation=found.citation,
        )
        labels_by_subject[found.gap].append(label)
    return {label: references[label] for label in interleave(labels_by_subject.values())}


def _crop(picture: Picture, box: Sequence[float]) -> Picture:
    """Crop to a box in thousandths, with a margin. A box that is invalid, tiny or nearly everything is ignored."""
    if len(box) != 4:
        return picture
    left, top, right, bottom = box
    if not (0 <= left < right <= _WHOLE_SIDE and 0 <= top < bottom <= _WHOLE_SIDE):
        return picture
    left = _to_pixels(left - _CROP_MARGIN, picture.width)
    right = _to_pixels(right + _CROP_MARGIN, picture.width)
    top = _to_pixels(top - _CROP_MARGIN, picture.height)
    bottom = _to_pixels(bottom + _CROP_MARGIN, picture.height)
    width = right - left
    height = bottom - top
    if min(width, height) < _SMALLEST_CROP:
        return picture
    if width * height > _LARGEST_CROP_SHARE * picture.width * picture.height:
        return picture
    return Picture.from_image(picture.image().crop((left, top, right, bottom)), lossless=False)


def _to_pixels(thousandths: float, side: int) -> int:
    within_picture = clamp(thousandths, 0, _WHOLE_SIDE)
    return round(within_picture * side / _WHOLE_SIDE)
