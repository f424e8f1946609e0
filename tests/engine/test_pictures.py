import contextlib
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mindbrush import limits
from mindbrush.errors import InputError
from mindbrush.pictures import Picture, contact_sheet, decode
from testbed.layouts import logo, where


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
    assert sheet.size == (1152, 768)
    assert sheet.getpixel((192, 576)) == (255, 0, 0)


def test_a_pale_logo_stays_visible_and_any_other_cut_out_stays_on_white():
    pale, dark = (Picture.from_image(logo(colour)) for colour in ("white", "navy"))
    assert max(pale.image().getpixel((0, 0))) < 100
    assert pale.image().getpixel((200, 40)) == (255, 255, 255)
    assert dark.image().getpixel((0, 0)) == (255, 255, 255)
    assert pale.rgba().tobytes() == logo().tobytes()


SVG = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink" {}>{}</svg>'
DISC = '<title>Größe</title><circle cx="20" cy="10" r="8" fill="#f26419"/>'
PLAIN_SVG = SVG.format('viewBox="0 0 40 20"', DISC)
ILLUSTRATOR = '<?xml version="1.0"?><!DOCTYPE svg [<!ENTITY orange "#f26419">]>' + PLAIN_SVG.replace(
    "#f26419", "&orange;"
)


@pytest.mark.parametrize(
    "data",
    [
        PLAIN_SVG.encode(),
        PLAIN_SVG.encode("utf-8-sig"),
        PLAIN_SVG.encode("utf-16"),
        f'\r\n<?xml version="1.0" encoding="ISO-8859-1"?>\r\n{PLAIN_SVG}'.encode("latin-1"),
        ILLUSTRATOR.encode(),
        SVG.format('width="40mm" height="20mm" viewBox="0 0 40 20"', DISC).encode(),
    ],
)
def test_an_svg_opens_as_its_programs_save_it(data, tmp_path):
    (tmp_path / "logo.svg").write_bytes(data)
    image = Picture.from_file(tmp_path / "logo.svg").rgba()
    assert image.size == pytest.approx((2048, 1024), abs=12)
    assert image.getpixel((1024, 512)) == (242, 100, 25, 255)
    assert image.getpixel((5, 5))[3] == 0


@pytest.mark.parametrize(
    "content", ['<image href="{}"/>', '<image x:href="{}"/>', '<filter><feImage href="{}"/></filter>']
)
def test_an_svg_loads_no_outside_file(content, tmp_path):
    Image.new("RGB", (8, 8), "red").save(tmp_path / "private.png")
    with pytest.raises(InputError, match="links to an outside picture"):
        decode(SVG.format('viewBox="0 0 8 8"', content.format(tmp_path / "private.png")).encode(), "It")


def test_an_svg_that_is_damaged_or_too_slow_is_refused(monkeypatch):
    with pytest.raises(InputError, match="damaged SVG"):
        decode(PLAIN_SVG[:-9].encode(), "It")
    monkeypatch.setattr(limits, "SVG_SECONDS", 0.3)
    slow = '<filter id="f"><feTurbulence baseFrequency="9" numOctaves="20"/></filter>'
    with pytest.raises(InputError, match="Export it as a PNG"):
        decode(
            SVG.format('viewBox="0 0 9 9"', slow + '<rect width="9" height="9" filter="url(#f)"/>' * 99).encode(), "It"
        )


@pytest.mark.parametrize(
    "content",
    [
        '<text y="15" font-family="No Such Font" fill="red">ACME</text>',
        '<circle r="9" style="fill: var(--brand, red)"/>',
    ],
)
def test_an_svgs_text_and_variables_are_drawn(content):
    image = decode(SVG.format('viewBox="0 0 40 20"', content).encode(), "It", 200)
    assert where(image, "red").sum() > 200
