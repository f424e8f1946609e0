"""A batch on one machine."""

import asyncio
import csv
import errno
import json
import os
import threading
import types

import pytest
from PIL import Image

from mindbrush.batch import health
from mindbrush.jobs import gpu
from mindbrush.output.claim import claimed
from testbed.batches import configure, invoke, records
from testbed.chat import error, judged
from testbed.engine import settings_for
from testbed.http import Server
from testbed.images import ImageServer
from testbed.processes import free_port, wait_until


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out 输出"


@pytest.fixture
def batch(tmp_path, out):
    def run(text, *options):
        (tmp_path / "rows.csv").write_text(text, encoding="utf-8")
        return invoke("batch", tmp_path / "rows.csv", "--out", out, "--width", 64, "--height", 64, *options)

    return run


def table(out):
    with (out / "summary.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_failed_row_stops_no_other_and_the_overview_has_them_all(batch, image_server, chat, out, tmp_path):
    Image.new("RGB", (80, 40), "red").save(tmp_path / "my photo.png")
    chat.script["verify"] = judged("dog")
    rows = "id,prompt,picture,seed\na,a <b>cat,my photo.png,5\nb,a forbidden thing,,\nc,a dog,,\nd,a hen,gone.png,\n"
    result = batch(rows, "--repairs", 0, "--json")

    summary = json.loads(result.stdout)
    found = records(out)
    assert result.exit_code == 1
    assert summary["done"] == 2
    assert summary["failed"] == 2
    assert summary["verdicts"] == {"passed": 1, "failed": 1}
    assert "moderation" in found["b"]["error"]
    assert "gone.png" in found["d"]["error"]
    assert (out / "results" / "b" / "prompt.txt").exists()
    (cat,) = [job for job in image_server.jobs if "cat" in job["prompt"]]
    assert cat["fields"]["seed"] == "5"
    assert cat["images"][0].size == (80, 40)
    statuses = [(row["id"], row["status"]) for row in table(out)]
    assert statuses == [("a", "done"), ("b", "failed"), ("c", "done"), ("d", "failed")]
    gallery = (out / "index.html").read_text(encoding="utf-8")
    assert "results/a/thumbnail.jpg" in gallery
    assert "a &lt;b&gt;cat" in gallery
    assert "gone.png" in gallery


def test_a_second_run_redoes_only_what_changed_or_failed(batch, image_server, out, tmp_path):
    Image.new("RGB", (64, 64), "red").save(tmp_path / "p.png")
    first = "id,prompt,picture,seed\nsame,one,,\ntext,two,,\nseed,three,,1\npicture,four,p.png,\nlost,five,q.png,\n"
    batch(first)
    old = (out / "results" / "text" / "picture.png").read_bytes()
    image_server.jobs.clear()
    for name in ("p.png", "q.png"):
        Image.new("RGB", (64, 64), "blue").save(tmp_path / name)
    second = first.replace("two", "deux").replace(",,1", ",,2")

    assert "5 of 5 done (1 from an earlier run)" in batch(second).stdout
    first_words = [job["prompt"].split()[0].strip(".") for job in image_server.jobs]
    assert sorted(first_words) == ["deux", "five", "four", "three"]
    assert [file.read_bytes() for file in out.glob("replaced/text-*/picture.png")] == [old]
    assert "(5 from an earlier run)" in batch(second).stdout
    assert "earlier run" not in batch(second, "--steps", 3).stdout


def test_a_run_that_cannot_start_changes_nothing_and_a_replaced_result_comes_back(batch, image_server, out):
    batch("prompt\na\nb\n")
    records_before = records(out)
    gallery_before = (out / "index.html").read_bytes()
    assert "needs a key" in batch("prompt\na\nb\n", "--generator", "openai").error
    assert records(out) == records_before
    assert (out / "index.html").read_bytes() == gallery_before

    assert "earlier run" not in batch("prompt\na\nb\n", "--steps", 3).stdout
    assert "(2 from an earlier run)" in batch("prompt\na\nb\n", "--generator", "vllm-omni").stdout
    assert records(out) == records_before
    assert len(image_server.jobs) == 4

    next(out.glob("results/*/picture.png")).unlink()
    assert "(1 from an earlier run)" in batch("prompt\na\nb\n").stdout


def test_a_resumed_batch_keeps_to_its_generator(batch, image_server, chat, home):
    batch("prompt\na\n")
    settings = settings_for(chat, **image_server.settings)
    settings["endpoints"]["comfyui"] = f"127.0.0.1:{free_port()}"
    configure(home, {**settings, "generator": ""})
    assert batch("prompt\na\nb\n").exit_code == 0
    assert len(image_server.jobs) == 2


def test_rows_whose_judge_or_source_failed_are_counted(batch, image_server, chat):
    chat.script["verify"] = [error(400, "no"), judged()]
    assert "judge failed during 1;" in batch("prompt\na\nb\n").stdout


def test_research_for_the_next_rows_goes_on_while_one_is_drawn(batch, image_server, chat):
    drawing = threading.Semaphore()
    was_drawn_alone = []

    def slowly(request):
        if request.method == "POST":
            was_drawn_alone.append(drawing.acquire(blocking=False))
            wait_until(lambda: chat.stages.count("review") == 3, 10, "the other rows' research")
            drawing.release()
        return image_server.serve(request)

    image_server.answer = slowly
    assert batch("prompt\none\ntwo\nthree\n").exit_code == 0
    assert was_drawn_alone == [True] * 3


def test_on_a_shared_gpu_thinking_and_drawing_alternate_for_all_rows_at_once(monkeypatch):
    events = []

    async def note(event):
        events.append(event)
        await asyncio.sleep(0)

    generator = types.SimpleNamespace(release_gpu=lambda: note("unload image model"))
    monkeypatch.setattr(gpu, "release_models", lambda: note("unload language model"))

    async def row(scheduler):
        async with scheduler.thinking(generator, shares_gpu=True):
            await note("thinking")
        async with scheduler.drawing(shares_gpu=True):
            await note("drawing")
        async with scheduler.thinking(generator, shares_gpu=True):
            await note("thinking")

    async def three_rows():
        shared = gpu.GpuScheduler()
        await asyncio.gather(*(row(shared) for _ in range(3)))

    asyncio.run(three_rows())
    think = ["unload image model", *["thinking"] * 3]
    assert events == [*think, "unload language model", *["drawing"] * 3, *think]


def test_ids_and_texts_cannot_steer_a_path_or_become_a_formula(batch, image_server, out, tmp_path):
    ids = ["../../up", "/etc/x", "C:\\x", "..", "con", "=1+1", "名字", "x" * 300]
    assert batch("id,prompt\n" + "".join(f"{name},@SUM(A1)\n" for name in ids)).exit_code == 0
    assert sorted(records(out)) == sorted(ids)
    pictures = tmp_path.parent.glob(f"{tmp_path.name}/**/picture.png")
    assert {picture.parent.parent for picture in pictures} == {out / "results"}
    assert not (out / "results" / "con").exists()
    for row in table(out):
        assert not any(cell.startswith(("=", "@")) for cell in row.values())


def test_a_full_disk_stops_the_batch_and_loses_nothing_finished(batch, image_server, out, monkeypatch):
    def fsync(_):
        if len(records(out)) == 2:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        result = batch("prompt\na\nb\nc\nd\n", "--jobs", 1)
    assert "No space left" in result.error
    assert "2 of 4 done" in result.stdout
    assert all(Image.open(folder / "picture.png").size == (64, 64) for folder in (out / "results").iterdir())
    assert not list(out.rglob("*partial"))
    assert "4 of 4 done (2 from an earlier run)" in batch("prompt\na\nb\nc\nd\n").stdout


def test_a_generator_that_never_worked_stops_the_batch_before_any_research(batch, chat, home, out):
    configure(home, settings_for(chat, generator="vllm-omni", endpoints={"vllm-omni": f"127.0.0.1:{free_port()}"}))
    assert "Cannot reach vLLM-Omni" in batch("prompt\na\nb\n").error
    assert chat.calls == []
    assert records(out) == {}


@pytest.mark.parametrize("comes_back", [True, False])
def test_a_generator_that_goes_away_is_waited_for_and_fails_no_row(batch, chat, home, out, monkeypatch, comes_back):
    monkeypatch.setattr(health, "RETRY_SECONDS", 0.4)
    monkeypatch.setattr(health, "OUTAGE_SECONDS", 5 if comes_back else 0.1)
    first = ImageServer("vllm-omni").__enter__()
    restarted = []
    configure(home, settings_for(chat, **first.settings))

    def restart():
        restarted.append(Server(first.serve, first.server_port).__enter__())

    def judge(call):
        if not first.stopped.is_set():
            first.__exit__()
            if comes_back:
                threading.Timer(0.3, restart).start()
        return judged()(call)

    chat.script["verify"] = judge
    result = batch("prompt\na\nb\n", "--jobs", 1)
    for server in restarted:
        server.__exit__()
    expected = "2 of 2 done, 0 failed." if comes_back else "1 of 2 done, 0 failed, 1 not made"
    assert expected in result.stdout


def test_a_folder_of_other_files_or_of_a_running_batch_is_left_alone(batch, image_server, out):
    with claimed(out, "batch"):
        assert "Another run is writing" in batch("prompt\na\n").error
    (out / "batch.json").write_text('{"version": 2}')
    assert "the version 2, not 1" in batch("prompt\na\n").error
    (out / "batch.json").rename(out / "thesis.txt")
    assert "holds other files" in batch("prompt\na\n").error
    assert image_server.jobs == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--workflow", "workflows/mind_brush.json"], "Export (API)"),
        (["--workflow", "workflows/api/mind_brush_redraw.json"], "no Intent Analyzer"),
        (["--workflow", "workflows/api/mind_brush.json", "--steps", 3], "are the workflow's"),
        (["--server", "127.0.0.1:1", "--generator", "openai"], "cannot go with"),
        (["--server", "127.0.0.1:1", "--scheduler", "tcp://127.0.0.1:1"], "not both"),
        (["--scheduler", "http://127.0.0.1:1"], "looks like tcp://"),
        (["--scheduler", "tls://127.0.0.1:1"], "Cannot reach the scheduler"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, message, image_server, out):
    assert message in invoke("batch", "examples/requests.csv", "--out", out, *options).error
