"""What a node sends to its panel and to /history."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import folder_paths

from ..mindbrush.state import State
from ..mindbrush.support.log import log

_THUMBNAIL_SIDE = 512


def notices(warnings: Sequence[str]) -> dict[str, Any]:
    """For a node without a panel."""
    for warning in warnings:
        log.warning("Mind-Brush: %s", warning)
    return {"warnings": list(warnings)}


def panel(text: str, state: State, warnings: Sequence[str]) -> dict[str, Any]:
    """The state goes without pixels, as ComfyUI keeps 10,000 history entries in memory; /view has each picture."""
    pictures = [item.picture for item in state.candidates] + [item.picture for item in state.attempts]
    pictures += [item.picture for item in state.brief.references] if state.brief else []
    pictures += [state.sketch.picture] if state.sketch else []
    folder = Path(folder_paths.get_temp_directory(), "mindbrush")
    with contextlib.suppress(OSError):  # a missing thumbnail must not cost the run
        folder.mkdir(parents=True, exist_ok=True)
        for picture in pictures:
            if not (path := folder / f"{picture.id}.jpg").exists():
                picture.image(_THUMBNAIL_SIDE).save(path, quality=88)
    return {"text": [text], "warnings": list(warnings), "state": [state.to_dict(pixels=False)]}


def stage_panel(text: str, before: State, after: State) -> dict[str, Any]:
    """A stage's panel, with the warnings that this stage added."""
    return panel(text, after, notices(after.warnings[len(before.warnings) :])["warnings"])
