"""From the model's draft to the master prompt: what a model may forget is made sure of here."""

import re
from collections.abc import Mapping

from ..layout.plan import Layout
from ..state import Reference, State, Target
from . import constraints, layout_words

EDIT = "Edit {}, keeping its framing and all that is not mentioned."

_LABEL = r"(?:[UC]\d{1,2}|SKETCH)"
_TAG = re.compile(rf"\s?[\[(]({_LABEL}(?:, ?{_LABEL})*)[\])]", re.IGNORECASE)


def write_prompt(
    state: State, draft: str, references: Mapping[str, Reference], target: Target, layout: Layout | None
) -> str:
    """In the draft, a tag such as [C1] follows the words that describe a picture's subject."""
    override = state.choices.review_options.override
    return with_style(state, override if override.strip() else _complete(state, draft, references, target, layout))


def with_style(state: State, prompt: str) -> str:
    style = state.choices.review_options.style
    return f"{prompt}\n{style}" if style.strip() else prompt


def _complete(
    state: State, draft: str, references: Mapping[str, Reference], target: Target, layout: Layout | None
) -> str:
    pattern = {"qwen": "Picture {}", "qwen-2.1": "<image{}>"}.get(target)
    names = {label: pattern.format(slot) for slot, label in enumerate(references, 1)} if pattern else {}

    def name(tag: re.Match[str]) -> str:
        if tag[0].strip() in state.request:
            return tag[0]
        labels = (label.strip() for label in tag[1].upper().split(","))
        return "".join(f" ({names[label]})" for label in labels if label in names)

    parts = [_TAG.sub(name, draft).strip()]
    if layout and layout.is_composed:  # the request's lettering, places and results are then the layout's
        parts = [layout_words.without_lettering(parts[0], layout), layout_words.calm_areas(layout)]
    else:
        parts += [item.text for item in state.conclusions if not constraints.carries(parts[0], item.text)]
        if missing := constraints.missing(state, " ".join(parts)):
            parts.append(f"As requested: {'; '.join(missing)}")
    for label, slot in names.items():
        reference = references[label]
        if reference.origin == "canvas":
            parts.insert(0, EDIT.format(slot))
        elif reference.origin == "sketch" and layout and layout.is_composed:
            parts.append(f"{slot} is a sketch of the panels: keep its frames and who stands where.")
        elif reference.origin == "sketch":
            parts.append(f"{slot} is an exact sketch: follow its layout, counts, proportions and lettering.")
        elif f"({slot})" not in " ".join(parts):
            parts.append(f"{slot} shows {reference.subject}; match its appearance.")
    return " ".join(part if part.endswith((".", "!", "?", "。", "！", "？")) else f"{part}." for part in parts if part)
