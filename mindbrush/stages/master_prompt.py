"""From the model's draft to the master prompt. Code adds here what a model may forget."""

import re
from collections.abc import Mapping

from ..layout.plan import Layout
from ..profiles.base import Profile
from ..state import Reference, State
from . import constraints, layout_words

_LABEL = r"(?:[UC]\d{1,2}|SKETCH)"
# One or more labels in brackets, such as [C1] or (U1, C2).
_TAG = re.compile(rf"\s?[\[(]({_LABEL}(?:, ?{_LABEL})*)[\])]", re.IGNORECASE)
_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？")


def write_prompt(
    state: State, draft: str, references: Mapping[str, Reference], profile: Profile, layout: Layout | None
) -> str:
    """Return the master prompt, worded for the profile's image model.

    In the draft, a tag such as [C1] follows the words that describe a picture's subject.
    """
    override = state.choices.review_options.override
    if override.strip():
        return with_style(state, override)

    names = {}
    if profile.slots:
        names = {label: profile.name_of(slot_number) for slot_number, label in enumerate(references, 1)}
    text = _with_picture_names(draft, names, state.request)
    is_overlay = layout is not None and layout.is_composed
    if layout and is_overlay:  # The request's lettering, positions and results are then the layout's to show.
        parts = [layout_words.without_lettering(text, layout), layout_words.calm_areas(layout)]
    else:
        parts = [text, *_what_was_forgotten(state, text)]

    for label, name in names.items():
        reference = references[label]
        if reference.origin == "canvas":
            parts.insert(0, edit_instruction(name))
        elif reference.origin == "sketch" and is_overlay:
            parts.append(f"{name} is a sketch of the panels: keep its frames and who stands where.")
        elif reference.origin == "sketch":
            parts.append(f"{name} is an exact sketch: follow its layout, counts, proportions and lettering.")
        elif f"({name})" not in " ".join(parts):
            parts.append(f"{name} shows {reference.subject}; match its appearance.")
    return with_style(state, " ".join(_as_sentence(part) for part in parts if part))


def edit_instruction(canvas_name: str) -> str:
    return f"Edit {canvas_name}, keeping its framing and all that is not mentioned."


def with_style(state: State, prompt: str) -> str:
    style = state.choices.review_options.style
    return f"{prompt}\n{style}" if style.strip() else prompt


def _with_picture_names(draft: str, names: Mapping[str, str], request: str) -> str:
    """Replace each tag by what the image model calls that picture. The tag of a picture without a slot is removed."""

    def replacement(tag: re.Match[str]) -> str:
        if tag[0].strip() in request:  # The user wrote this, so it only looks like a tag.
            return tag[0]
        labels = [label.strip() for label in tag[1].upper().split(",")]
        return "".join(f" ({names[label]})" for label in labels if label in names)

    return _TAG.sub(replacement, draft).strip()


def _what_was_forgotten(state: State, text: str) -> list[str]:
    """Return the conclusions and the parts of the request that the text has lost."""
    forgotten = [item.text for item in state.conclusions if not constraints.states_conclusion(text, item.text)]
    if missing := constraints.missing(state, " ".join([text, *forgotten])):
        forgotten.append(f"As requested: {'; '.join(missing)}")
    return forgotten


def _as_sentence(text: str) -> str:
    return text if text.endswith(_SENTENCE_ENDS) else f"{text}."
