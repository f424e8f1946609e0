"""The diffusers generator, with the real library's pipelines in miniature."""

import asyncio
import gc
import hashlib
import json
import shutil
import weakref

import numpy as np
import pytest
from PIL import Image

from mindbrush.errors import GeneratorError
from mindbrush.generators import DrawOptions, diffusers, open_generator
from mindbrush.host import Host
from mindbrush.pictures import Picture
from mindbrush.state import Brief, Reference
from mindbrush.weights.holder import IMAGE_MODEL
from testbed import pipelines
from testbed.batches import configure, invoke
from testbed.engine import command, settings_for, with_services
from testbed.http import Response
from testbed.processes import free_port
from testbed.wiki import emblem


def draw(folder, prompt="a red fox", references=(), model="generate", host=None, **options):
    slots = [
        Reference(id="", origin=origin, picture=Picture.from_image(image), subject="") for origin, image in references
    ]
    brief = Brief(prompt=prompt, plain_prompt=prompt, mode="generate", references=slots)

    def work(services):
        return open_generator("diffusers", services, str(folder / model)).draw(
            brief, DrawOptions(**{"width": 64, "height": 64, "steps": 2, **options})
        )

    drawing = with_services(work, host=host, **(pipelines.settings(folder) if model == "generate" else {}))
    return np.asarray(drawing.pictures[0].image(), int), drawing.journal.warnings


def differ(first, second):
    return np.abs(first - second).mean() > 0.3


def test_the_command_line_draws_with_both_pipelines(home, chat, tiny, tmp_path):
    configure(home, settings_for(chat, **pipelines.settings(tiny)))

    def run(*arguments):
        options = ("--out", tmp_path, "--seed", 1, "--width", 64, "--height", 64, "--steps", 2, "--json")
        done = invoke("run", *arguments, *options)
        assert done.exit_code == 0, done.error
        return np.asarray(Image.open(json.loads(done.stdout)["picture"]), int)

    for colour in ("red", "blue"):
        emblem(colour, colour).save(tmp_path / f"{colour}.png")
    assert differ(run("a red fox"), run("a blue whale"))
    assert differ(*(run("this", "--image", tmp_path / f"{colour}.png") for colour in ("red", "blue")))


def test_options_take_effect_and_the_same_ones_repeat(tiny):
    usual = draw(tiny)[0]
    assert np.array_equal(usual, draw(tiny)[0])
    assert differ(usual, draw(tiny, cfg=1)[0])  # guidance works though no negative prompt was given
    assert differ(usual, draw(tiny, seed=1)[0])
    assert differ(usual, draw(tiny, lora=tiny / "lora.safetensors")[0])
    assert not differ(usual, draw(tiny, lora=tiny / "lora.safetensors", lora_strength=0)[0])


def test_words_past_512_tokens_count_and_a_real_cut_is_a_warning(tiny):
    first, second = (draw(tiny, "fox " * 520 + ending * 450) for ending in ("red ", "blue "))
    assert differ(first[0], second[0])
    assert first[1] == []
    assert "only the first 1024" in draw(tiny, "fox " * 1100)[1][0]


def test_an_edit_follows_the_canvas_not_the_last_reference_and_one_pipeline_is_resident(tiny, monkeypatch):
    draw(tiny)
    earlier = weakref.ref(IMAGE_MODEL.model.pipe)
    drawn = []
    monkeypatch.setattr(
        "mindbrush.generators.base._scale_to_final_size", lambda picture, plan: drawn.append(picture) or picture
    )
    draw(
        tiny,
        references=[("canvas", emblem("white", "red", (400, 100))), ("user", emblem("white", "blue", (100, 400)))],
        steps=1,
    )
    assert (drawn[0].width, drawn[0].height) == (128, 32)
    gc.collect()
    assert earlier() is None


def test_another_pipeline_draws_from_words_at_its_own_size(tiny):
    pixels, warnings = draw(tiny, "fox " * 100, [("user", emblem("white", "red"))], "sd", width=0, height=0, steps=0)
    assert pixels.shape == (32, 32, 3)
    assert "takes no pictures" in warnings[0]
    assert "only the first 77" in warnings[1]


def test_progress_and_cancel_go_by_step(tiny):
    class Cancelling(Host):
        def steps(self, done, total):
            seen.append((done, total))
            if done == 2:
                self.loop.call_soon_threadsafe(lambda: [task.cancel() for task in asyncio.all_tasks()])

        def make_room(self, size, device):
            self.loop = asyncio.get_running_loop()

    seen = []
    with pytest.raises(asyncio.CancelledError):
        draw(tiny, host=Cancelling(), steps=1000)
    draw(tiny)  # waits for the cancelled thread
    assert seen[:2] == [(1, 1000), (2, 1000)]
    assert len(seen) < 100


def test_pickles_and_code_are_refused(tiny, tmp_path):
    folder = shutil.copytree(tiny / "sd", tmp_path / "sd")
    (folder / "unet" / "custom.py").write_text("raise SystemExit")
    with pytest.raises(GeneratorError, match="never run"):
        draw(tmp_path, model="sd")
    (weights,) = folder.glob("unet/*.safetensors")
    weights.rename(weights.with_suffix(".bin"))
    with pytest.raises(GeneratorError, match="must be safetensors"):
        draw(tmp_path, model="sd")


def test_dtype_and_offload_fit_the_device():
    import torch

    from mindbrush.generators.diffusers_pipeline import choose_dtype, choose_offload

    cases = [("QwenImagePipeline", "cpu"), ("QwenImagePipeline", "cuda:0"), ("StableDiffusionXLPipeline", "mps")]
    assert [choose_dtype(*case) for case in cases] == [torch.float32, torch.bfloat16, torch.float16]
    assert [choose_offload([41, 16.6, 0.3], size) for size in (85, 51, 25)] == ["none", "by part", "by layer"]


def by_default(home, chat, site, tmp_path):
    """With no generator configured and no ComfyUI running."""
    settings = settings_for(chat, endpoints={"comfyui": f"http://127.0.0.1:{free_port()}"})
    hub = {
        "HF_HUB_OFFLINE": "0",
        "HF_ENDPOINT": site.url,
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "CUDA_VISIBLE_DEVICES": "",
    }
    return command(home, "run", "a cat", "--out", tmp_path / "out", settings=settings, **hub)


def test_the_small_default_is_announced_with_its_size_downloaded_once_and_draws(home, chat, site, tiny, tmp_path):
    files = {file.relative_to(tiny / "sd").as_posix(): file for file in (tiny / "sd").rglob("*") if file.is_file()}

    def hub(request):
        if request.path == f"/api/models/{diffusers.SMALL}":
            listed = [{"rfilename": name, "size": 10**8} for name in [*files, "unet/weights.bin"]]
            return Response({"id": diffusers.SMALL, "siblings": listed})
        if "/resolve/" not in request.path:
            return Response(status=404)
        data = files[request.path.split("/", 5)[5]].read_bytes()
        return Response(data, headers={"ETag": hashlib.sha256(data).hexdigest(), "X-Repo-Commit": "a" * 40})

    site.answer = hub
    first = by_default(home, chat, site, tmp_path)
    assert f"Drawing with {diffusers.SMALL} (a download of {len(files) / 10:.1f} GB" in first.stderr
    assert first.returncode == 0, first.stderr
    site.requests.clear()
    assert "download" not in by_default(home, chat, site, tmp_path).stderr
    assert len(list(tmp_path.glob("out/*/picture.png"))) == 2
    assert site.requests == []


def test_where_nothing_can_draw_the_research_is_still_written(home, chat, site, tmp_path):
    site.answer = lambda request: Response(status=403)
    done = by_default(home, chat, site, tmp_path)
    assert done.returncode == 1
    assert all(
        words in done.stderr for words in ("Cannot reach ComfyUI", "cannot be downloaded", "MINDBRUSH_GENERATOR")
    )
    assert sorted(file.name for file in tmp_path.glob("out/*/*")) == ["prompt.txt", "report.html", "state.json"]
