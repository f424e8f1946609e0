"""Pictures as immutable values: upright, RGB, and safe to open."""

import base64
import hashlib
import io
import warnings
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageOps
from pydantic import Field, FieldSerializationInfo, field_serializer, field_validator

from . import limits
from .errors import InputError
from .frozen import Frozen

# Pillow knows more, but some of its readers (EPS) start other programs.
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
SUFFIXES = {".png", ".jpg", ".jpeg", ".jfif", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif"}


class Picture(Frozen):
    id: str
    """A digest of the content: the same picture has the same id in every run."""
    width: int
    height: int
    data: bytes = Field(repr=False)
    """PNG or JPEG. Base64 in JSON."""

    @field_validator("data", mode="before")
    @classmethod
    def _from_base64(cls, value: object) -> object:
        return base64.b64decode(value, validate=True) if isinstance(value, str) else value

    @field_serializer("data", when_used="json")
    def _to_base64(self, value: bytes, info: FieldSerializationInfo) -> str:
        wanted = (info.context or {}).get("pixels", True)
        return base64.b64encode(value).decode() if wanted else ""

    @classmethod
    def from_image(cls, image: Image.Image, *, lossless: bool = True) -> "Picture":
        check_size(image.width, image.height, "The picture")
        image = _rgb_on_white(image)
        image.info.clear()
        buffer = io.BytesIO()
        if lossless:
            image.save(buffer, "PNG", compress_level=1)
        else:
            image.save(buffer, "JPEG", quality=92)
        data = buffer.getvalue()
        return cls(id=hashlib.sha256(data).hexdigest()[:10], width=image.width, height=image.height, data=data)

    @classmethod
    def from_file(cls, path: Path) -> "Picture":
        return cls.from_image(decode(read_file(path), str(path)))

    @property
    def suffix(self) -> str:
        return "png" if self.data.startswith(b"\x89PNG") else "jpeg"

    def image(self) -> Image.Image:
        return decode(self.data, f"Picture {self.id}")

    def within(self, side: int) -> "Picture":
        """This picture, scaled down if its longer side exceeds `side`."""
        if max(self.width, self.height) <= side:
            return self
        image = self.image()
        image.thumbnail((side, side), Image.Resampling.LANCZOS)
        return Picture.from_image(image, lossless=False)

    def data_url(self) -> str:
        return f"data:image/{self.suffix};base64,{base64.b64encode(self.data).decode()}"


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


def decode(data: bytes, name: str) -> Image.Image:
    """Open a picture as upright RGB on white. Of an animation, the first frame."""
    Image.init()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            image = Image.open(io.BytesIO(data), formats=[known for known in _FORMATS if known in Image.OPEN])
        check_size(image.width, image.height, name)
        return _rgb_on_white(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        raise _too_many_pixels(name) from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise InputError(f"{name} is damaged, or not a PNG, JPEG, WebP, GIF, BMP, TIFF or AVIF picture.") from None


def _rgb_on_white(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16-bit grey, which convert() would clip to white
        image = image.convert("I").point(lambda value: value * (1 / 257)).convert("L")
    if image.mode in ("RGBA", "LA", "PA") or "transparency" in image.info:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def contact_sheet(pictures: Sequence[Picture], cell: int = 384) -> Image.Image:
    """The pictures in rows of three. Of no pictures, one blank cell."""
    columns, rows = min(max(len(pictures), 1), 3), max((len(pictures) + 2) // 3, 1)
    sheet = Image.new("RGB", (columns * cell, rows * cell), "white")
    for index, picture in enumerate(pictures):
        tile = picture.image()
        tile.thumbnail((cell - 16, cell - 16))
        left, top = index % 3 * cell, index // 3 * cell
        sheet.paste(tile, (left + (cell - tile.width) // 2, top + (cell - tile.height) // 2))
    return sheet
