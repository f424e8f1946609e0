"""What users wire in and type, on its way to the model."""

import base64
import io

import pytest
from PIL import Image


def shown(call):
    return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in call.pictures]


def test_a_batch_is_several_pictures_of_one_request(scripted, chat, graph):
    red, blue = (graph.add("EmptyImage", width=64, height=64, batch_size=1, color=rgb) for rgb in (0xFF0000, 0xFF))
    graph.set("IntentAnalyzer", image_1=graph.add("ImageBatch", image1=red, image2=blue), role_1="reference")
    run = scripted.run(graph)
    assert chat.stages.count("intent") == 1
    assert len(run.images) == 1
    assert [item["centre"] for item in run.noted("sample")[0]["references"]] == [[255, 0, 0], [0, 0, 255]]


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return {"exif": exif}


FRAMES = {"save_all": True, "append_images": [Image.new("RGB", (96, 64), (0, n * 9, 0)) for n in range(20)]}


@pytest.mark.parametrize(
    ("name", "image", "options", "centre"),
    [
        ("clear.png", Image.new("RGBA", (96, 64), (0, 0, 0, 0)), {}, (255, 255, 255)),
        ("palette.png", Image.new("P", (96, 64)), {"transparency": 0}, (255, 255, 255)),
        ("print.jpg", Image.new("CMYK", (96, 64), (255, 0, 0, 0)), {}, (0, 255, 255)),
        ("deep.png", Image.new("I;16", (96, 64), 32896), {}, (128, 128, 128)),
        ("moving.gif", Image.new("RGB", (96, 64), "red"), FRAMES, (255, 0, 0)),
        ("phone.jpg", Image.new("RGB", (64, 96), "blue"), turned(), (0, 0, 255)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_loaded_picture_is_upright_rgb_on_white(scripted, chat, graph, name, image, options, centre):
    image.save(scripted.folder / "input" / name, **options)
    run = scripted.run(graph.set("IntentAnalyzer", image_1=graph.add("LoadImage", image=name), role_1="reference"))
    (seen,), (drawn_from,) = shown(chat.calls[0]), run.noted("sample")[0]["references"]
    assert seen.size == (96, 64)
    assert seen.getpixel((9, 9)) == pytest.approx(centre, abs=3)
    assert drawn_from["centre"] == pytest.approx(centre, abs=3)


def test_transparency_that_serves_as_a_mask_hides_nothing(scripted, chat, graph):
    loaded = graph.add("LoadImage", image=scripted.upload("masked.png", Image.new("RGBA", (64, 64), (200, 0, 0, 0))))
    scripted.run(graph.set("IntentAnalyzer", image_1=loaded, role_1="canvas"))
    chat.calls.clear()
    scripted.run(graph.set("QwenImageEdit", mask=[loaded[0], 1]))
    assert shown(chat.calls[0])[0].getpixel((9, 9)) == (200, 0, 0)


def test_a_model_that_no_list_has_can_be_named(scripted, chat, graph):
    scripted.run(graph.set("LanguageModel", model="my-own/fine-tune:q4 中"))
    assert {call.body["model"] for call in chat.calls} == {"my-own/fine-tune:q4 中"}
