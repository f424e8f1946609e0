"""Between ComfyUI's IMAGE tensors and the engine's pictures."""

import io

import numpy as np
import torch
from PIL import Image

from ..mindbrush import limits
from ..mindbrush.errors import InputError
from ..mindbrush.pictures import Picture, check_size


def to_pictures(
    batch: torch.Tensor | None, most: int = limits.USER_PICTURES, *, keep_alpha: bool = False
) -> list[Picture]:
    if batch is None:
        return []
    if len(batch) > most:
        raise InputError(
            f"The batch has {len(batch)} pictures; the limit is {most}. Choose some with Image From Batch."
        )
    check_size(batch.shape[2], batch.shape[1], "The picture")
    # Cut, not rounded, as Save Image does: an attempt then has the pixels of its saved file.
    frames = (frame.detach().float().mul(255).clamp(0, 255).byte().squeeze(-1).cpu().numpy() for frame in batch)
    return [Picture.from_image(Image.fromarray(frame), keep_alpha=keep_alpha) for frame in frames]


def to_tensor(image: Image.Image) -> torch.Tensor:
    """A batch of one."""
    return torch.from_numpy(np.asarray(image, dtype=np.float32) / 255)[None]


def stored_tensor(picture: Picture) -> torch.Tensor:
    """A picture that `to_pictures` made, with its transparency if it has any."""
    return to_tensor(Image.open(io.BytesIO(picture.data), formats=["PNG"]))
