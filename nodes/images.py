"""Converting between ComfyUI's IMAGE tensors and the engine's pictures."""

import contextlib
import io
from pathlib import Path

import folder_paths
import numpy as np
import torch
from PIL import Image

from ..mindbrush import limits
from ..mindbrush.errors import InputError
from ..mindbrush.layout.shape import Size, scale_and_crop
from ..mindbrush.pictures import Picture, check_size
from .graph import loaded_file


def to_pictures(
    batch: torch.Tensor | None, most: int = limits.USER_PICTURES, *, keep_alpha: bool = False
) -> list[Picture]:
    if batch is None:
        return []
    if len(batch) > most:
        raise InputError(
            f"The batch has {len(batch)} pictures; the limit is {most}. Choose some with Image From Batch."
        )
    return [Picture.from_image(image, keep_alpha=keep_alpha) for image in to_images(batch)]


def to_images(batch: torch.Tensor) -> list[Image.Image]:
    check_size(*size_of(batch), "The picture")
    return [_to_image(frame) for frame in batch]


def _to_image(frame: torch.Tensor) -> Image.Image:
    # Values are rounded down, as Save Image does it, so that an attempt has the pixels of its saved file.
    levels = frame.detach().float().mul(255).clamp(0, 255).byte()
    return Image.fromarray(levels.squeeze(-1).cpu().numpy())


def user_pictures(socket: str, batch: torch.Tensor | None, most: int = limits.USER_PICTURES) -> list[Picture]:
    """Return the pictures at an input of the running node.

    Load Image turns transparency black, clips 16 bits and repeats an animation's frames, so its file is read instead.
    """
    if batch is None:
        return []
    name = loaded_file(socket)
    if name:
        with contextlib.suppress(InputError):  # Only ComfyUI can read some formats.
            return [Picture.from_file(Path(folder_paths.get_annotated_filepath(name)))]
    return to_pictures(batch, most)


def to_tensor(image: Image.Image) -> torch.Tensor:
    """Return the image as a batch of one."""
    return torch.from_numpy(np.asarray(image, dtype=np.float32) / 255)[None]


def size_of(batch: torch.Tensor) -> Size:
    _, height, width, *_ = batch.shape
    return width, height


def scale_and_crop_batch(batch: torch.Tensor, size: Size) -> torch.Tensor:
    """Return the batch at exactly this size. One that has it already is left untouched."""
    if size_of(batch) == size:
        return batch
    return torch.cat([to_tensor(scale_and_crop(image, size)) for image in to_images(batch)])


def stored_tensor(picture: Picture) -> torch.Tensor:
    """Return a picture that `to_pictures` made, with its transparency if it has any."""
    return to_tensor(Image.open(io.BytesIO(picture.data), formats=["PNG"]))
