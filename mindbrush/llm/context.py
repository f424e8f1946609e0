"""Fitting a prompt, its pictures and as much of its evidence as possible into a model's context."""

from collections.abc import Sequence
from dataclasses import dataclass

from .prompt import Attachment, Evidence, TemplatePrompt, attachments_of

_PICTURE_SIDES = (1024, 768, 512, 384, 256)
_PATCH_SIDE = 28  # A vision model turns a square of at least this many pixels into one token.
_TOKENS_AROUND_A_PICTURE = 32


@dataclass(frozen=True)
class Fit:
    attachments: list[Attachment]
    evidence: list[Evidence]
    spare_tokens: int
    """This is negative if the prompt and its own pictures take more than the room."""


def fit_prompt(prompt: TemplatePrompt, room: int) -> Fit:
    """`room` is the number of tokens that is left for pictures and evidence."""
    # The request's own pictures cannot be left out, so they shrink until half the room is left for evidence.
    own_pictures = _shrunk(prompt.attachments, room // 2 if prompt.evidence else room)
    room -= _tokens_of_pictures(own_pictures)
    kept = []
    for item in prompt.evidence:
        cost = estimate_tokens(item.line) + _tokens_of_pictures(attachments_of([item]))
        if cost <= room:
            kept.append(item)
            room -= cost
    return Fit([*own_pictures, *attachments_of(kept)], kept, room)


def estimate_tokens(text: str) -> int:
    """The estimate is on the high side for English, and is one token a character for Chinese."""
    return len(text.encode("utf-8", "replace")) // 3 + 1


def _shrunk(attachments: Sequence[Attachment], most_tokens: int) -> list[Attachment]:
    """Return the pictures at the largest size that fits, or else at the smallest."""
    for side in _PICTURE_SIDES:
        smaller = [Attachment(item.label, item.picture, min(item.side, side)) for item in attachments]
        if _tokens_of_pictures(smaller) <= most_tokens:
            break
    return smaller


def _tokens_of_pictures(attachments: Sequence[Attachment]) -> int:
    total = 0
    for attachment in attachments:
        width, height = attachment.picture.size
        scale = min(1.0, attachment.side / max(width, height))
        pixels = width * height * scale**2
        total += int(pixels / _PATCH_SIDE**2) + _TOKENS_AROUND_A_PICTURE
    return total
