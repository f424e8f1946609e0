import contextlib
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mindbrush.errors import InputError
from mindbrush.pictures import Picture, contact_sheet, decode


def saved(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def plain(mode, colour):
    return Image.new(mode, (8, 8), colour)


@pytest.mark.parametrize(
    ("data", "colour"),
    [
        (saved(plain("RGBA", (0, 0, 0, 0))), (255, 255, 255)),
        (saved(plain("LA", (0, 0))), (255, 255, 255)),
        (saved(plain("P", 0), transparency=0), (255, 255, 255)),
        (saved(plain("CMYK", (0, 255, 255, 0)), "JPEG"), (255, 0, 0)),
        (saved(plain("I;16", 32896)), (128, 128, 128)),
        (saved(plain("RGB", "red"), "GIF", save_all=True, append_images=[plain("RGB", "blue")]), (255, 0, 0)),
        (saved(plain("RGB", "red"), "WEBP", lossless=True), (255, 0, 0)),
    ],
    ids=["rgba", "grey-alpha", "palette", "cmyk", "16-bit", "animated", "webp"],
)
def test_every_kind_of_picture_becomes_rgb_on_white(data, colour):
    assert decode(data, "it").getpixel((4, 4)) == pytest.approx(colour, abs=2)


def test_a_photo_is_turned_upright_once():
    exif = Image.Exif()
    exif[0x0112] = 6
    picture = Picture.from_image(decode(saved(Image.new("RGB", (40, 10)), "JPEG", exif=exif), "it"))
    assert picture.image().size == (picture.width, picture.height) == (10, 40)


@pytest.mark.parametrize("side", [10_001, 20_000])
def test_a_bomb_is_refused_before_it_is_unpacked(side):
    with pytest.raises(InputError, match="100 megapixels"):
        decode(saved(Image.new("1", (side, 10_000)))[:2000], "bomb.png")


def test_files_that_cannot_be_used_are_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*gone\.png"):
        Picture.from_file(tmp_path / "gone.png")
    with (tmp_path / "huge.png").open("wb") as file:
        file.truncate(50_000_001)
    with pytest.raises(InputError, match="50 MB"):
        Picture.from_file(tmp_path / "huge.png")


@given(st.sampled_from(["PNG", "JPEG", "GIF", "WEBP", "BMP"]), st.integers(0, 120), st.binary(max_size=2))
def test_a_damaged_picture_opens_or_is_an_input_error(kind, position, noise):
    data = saved(plain("RGB", "red"), kind)
    with contextlib.suppress(InputError):
        assert decode(data[:position] + noise + data[position + 2 :], "it").mode == "RGB"


def test_a_contact_sheet_is_always_a_picture():
    assert contact_sheet([]).size == (384, 384)
    sheet = contact_sheet([Picture.from_image(plain("RGB", "red"))] * 4)
    assert (sheet.size, sheet.getpixel((192, 576))) == ((1152, 768), (255, 0, 0))
