"""Pictures as immutable values: upright, RGB, and safe to open."""

import base64
import contextlib
import hashlib
import io
import threading
import warnings
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageOps
from pydantic import Field, FieldSerializationInfo, field_serializer, field_validator, model_validator

from . import limits
from .errors import InputError
from .frozen import Frozen

# Pillow knows more, but some of its readers (EPS) start other programs.
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
SUFFIXES = {".png", ".jpg", ".jpeg", ".jfif", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif"}

# A file of a few kilobytes can unpack to hundreds of megabytes, and search opens a dozen side by side.
_HUGE_PIXELS = 16_000_000
_one_huge_picture = threading.Lock()


class Picture(Frozen):
    id: str = Field(pattern="^[0-9a-f]{10}$")
    """A digest of the content: the same picture has the same id in every run."""
    width: int
    height: int
    data: bytes = Field(repr=False)
    """PNG or JPEG. Base64 in JSON."""

    @field_validator("data", mode="before")
    @classmethod
    def _from_base64(cls, value: object) -> object:
        return base64.b64decode(value, validate=True) if isinstance(value, str) else value

    @model_validator(mode="after")
    def _matches_its_id(self) -> "Picture":
        """A state may come from a stranger, and caches go by the id."""
        if self.id != _digest(self.data):
            raise ValueError("a picture's pixels are missing or are not those of its id")
        return self

    @field_serializer("data", when_used="json")
    def _to_base64(self, value: bytes, info: FieldSerializationInfo) -> str:
        wanted = (info.context or {}).get("pixels", True)
        return base64.b64encode(value).decode() if wanted else ""

    @classmethod
    def from_image(cls, image: Image.Image, *, lossless: bool = True, keep_alpha: bool = False) -> "Picture":
        check_size(image.width, image.height, "The picture")
        image = image.copy() if keep_alpha and image.mode == "RGBA" else _rgb_on_white(image)
        image.info.clear()
        buffer = io.BytesIO()
        if lossless:
            image.save(buffer, "PNG", compress_level=1)
        else:
            image.save(buffer, "JPEG", quality=92)
        return cls._of(buffer.getvalue(), *image.size)

    @classmethod
    def from_download(cls, data: bytes, side: int) -> "Picture":
        """As a JPEG no longer than `side`. One that is so already is checked and kept as it came."""
        if data.startswith(b"\xff\xd8") and len(data) < side * side:
            decode(data, "it", 64)
            with Image.open(io.BytesIO(data)) as image:
                if image.mode == "RGB" and max(image.size) <= side and not image.getexif():
                    return cls._of(data, *image.size)
        return cls.from_image(decode(data, "it", side), lossless=False)

    @classmethod
    def _of(cls, data: bytes, width: int, height: int) -> "Picture":
        return cls(id=_digest(data), width=width, height=height, data=data)

    @classmethod
    def from_file(cls, path: Path) -> "Picture":
        return cls.from_image(decode(read_file(path), str(path)))

    @property
    def suffix(self) -> str:
        return "png" if self.data.startswith(b"\x89PNG") else "jpeg"

    def image(self, side: int | None = None) -> Image.Image:
        return decode(self.data, f"Picture {self.id}", side)

    def within(self, side: int) -> "Picture":
        """This picture, scaled down if its longer side exceeds `side`."""
        if max(self.width, self.height) <= side:
            return self
        return Picture.from_image(self.image(side), lossless=False)

    def data_url(self) -> str:
        return f"data:image/{self.suffix};base64,{base64.b64encode(self.data).decode()}"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:10]


def read_file(path: Path) -> bytes:
    """The bytes of a picture file, within the size limit."""
    try:
        with path.open("rb") as file:
            data = file.read(limits.PICTURE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the picture {path}: {error.strerror}.") from None
    if len(data) > limits.PICTURE_BYTES:
        raise InputError(f"{path} is over the limit of {limits.PICTURE_BYTES // 10**6} MB. Save a smaller copy.")
    return data


def check_size(width: int, height: int, name: str) -> None:
    if width * height > limits.PICTURE_PIXELS:
        raise _too_many_pixels(name)


def _too_many_pixels(name: str) -> InputError:
    return InputError(f"{name} is over the limit of {limits.PICTURE_PIXELS // 10**6} megapixels. Scale it down.")


def decode(data: bytes, name: str, side: int | None = None) -> Image.Image:
    """Open a picture as upright RGB on white, no longer than `side`. Of an animation, the first frame."""
    Image.init()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            image: Image.Image = Image.open(
                io.BytesIO(data), formats=[known for known in _FORMATS if known in Image.OPEN]
            )
        check_size(image.width, image.height, name)
        side = side or max(image.size)
        # A JPEG can be unpacked at a fraction of its size, which is many times faster.
        image.draft(
            None, (max(image.width * side // max(image.size), 1), max(image.height * side // max(image.size), 1))
        )
        with _one_huge_picture if image.width * image.height > _HUGE_PIXELS else contextlib.nullcontext():
            ImageOps.exif_transpose(image, in_place=True)
            image = _rgb_on_white(image)
            image.thumbnail((side, side), Image.Resampling.LANCZOS)
        return image
    except Image.DecompressionBombError:
        raise _too_many_pixels(name) from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise InputError(f"{name} is damaged, or not a PNG, JPEG, WebP, GIF, BMP, TIFF or AVIF picture.") from None


def _rgb_on_white(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16-bit grey, which convert() would clip to white
        image = image.convert("I").point(lambda value: value * (1 / 257)).convert("L")
    if image.mode in ("RGBA", "LA", "PA") or "transparency" in image.info:
        image, white = image if image.mode == "RGBA" else image.convert("RGBA"), Image.new("RGB", image.size, "white")
        white.paste(image, mask=image)
        return white
    return image.convert("RGB")


def thumbnail(picture: bytes) -> bytes:
    """A small JPEG, for a page of many."""
    buffer = io.BytesIO()
    decode(picture, "The picture", 384).save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def contact_sheet(pictures: Sequence[Picture], cell: int = 384) -> Image.Image:
    """The pictures in rows of three. Of no pictures, one blank cell."""
    columns, rows = min(max(len(pictures), 1), 3), max((len(pictures) + 2) // 3, 1)
    sheet = Image.new("RGB", (columns * cell, rows * cell), "white")
    for index, picture in enumerate(pictures):
        tile = picture.image(cell - 16)
        left, top = index % 3 * cell, index // 3 * cell
        sheet.paste(tile, (left + (cell - tile.width) // 2, top + (cell - tile.height) // 2))
    return sheet
