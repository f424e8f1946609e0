"""`mindbrush eval`, with a scripted model and generator."""

import base64
import io
import json

import pytest
from PIL import Image

from mindbrush.evaluation.marking import ERRORS_IN_A_ROW
from testbed.batches import configure, invoke
from testbed.benchmarks import ENTRIES, EXAMPLE
from testbed.chat import error, gap, judged, marked, plan
from testbed.engine import settings_for

SMALL = ["--width", 64, "--height", 64]
TRUTH = (250, 10, 250)
BOTH = plan(gap(1, "appearance", "What is Quillon?", query="Quillon"), gap(2, "reasoning", "Why?"))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "scores 分"


@pytest.fixture
def data(tmp_path):
    def write(*entries):
        Image.new("RGB", (64, 64), "grey").save(tmp_path / "input.png")
        Image.new("RGB", (64, 64), TRUTH).save(tmp_path / "truth.png")
        (tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, entries)))
        return tmp_path / "data.jsonl"

    return write


def own(*checklists):
    return [{"Type": "1_Own", "ID": n, "Prompt": f"row {n}", "Checklist": [text]} for n, text in enumerate(checklists)]


def shows_truth(images):
    return any(image.getpixel((0, 0)) == pytest.approx(TRUTH, abs=8) for image in images)


def opened(call):
    return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in call.pictures]


@pytest.mark.parametrize(
    ("name", "entry"),
    [*ENTRIES.items(), ("risebench", {**ENTRIES["risebench"], "reference_img": "truth.png"})],
)
def test_nothing_meant_for_the_judge_reaches_a_stage_or_the_generator(name, entry, data, chat, image_server, out):
    chat.script |= {"intent": BOTH, "reason": {"deductions": [{"gap": "G2", "conclusion": "Dusk."}]}}
    chat.script["verify"] = judged("")  # so that a repair runs too
    result = invoke("eval", name, data(entry), "--out", out, *SMALL)

    assert result.exit_code == 0, result.output
    (score,), stages = [call for call in chat.calls if call.stage == "score"], chat.calls[:-1]
    assert {call.stage for call in stages} == {"intent", "search", "reason", "review", "verify"}
    assert ("SECRET" in score.text, shows_truth(opened(score))) == (
        "reference_img" not in entry,
        "truth.png" in str(entry),
    )
    assert not any("SECRET" in json.dumps(call.body) or shows_truth(opened(call)) for call in stages)
    assert len(image_server.jobs) == 2
    assert not any("SECRET" in str(job) or shows_truth(job["images"]) for job in image_server.jobs)
    (run,) = json.loads((out / "eval.json").read_bytes())["runs"]
    assert Image.open(out / run["items"][0]["picture"]).format == ("JPEG" if name == "geneval++" else "PNG")


def test_a_library_that_holds_the_answers_is_refused(data, chat, image_server, home, out, tmp_path):
    configure(home, settings_for(chat, library=[tmp_path], **image_server.settings))
    assert "is in the library" in invoke("eval", "mind-bench", data(*own("x")), "--out", out).error


@pytest.mark.parametrize(
    ("setting", "stages"),
    [
        ("baseline", []),
        ("reasoning", ["intent", "reason", "review"]),
        ("search", ["intent", "search", "review"]),
        ("both", ["intent", "search", "reason", "review"]),
        ("verify", ["intent", "search", "reason", "review", "verify"]),
    ],
)
def test_each_ablation_runs_its_stages_alone(setting, stages, data, chat, image_server, out):
    chat.script |= {"intent": BOTH, "reason": {"deductions": [{"gap": "G2", "conclusion": "Dusk."}]}}
    invoke("eval", "imagine", data(ENTRIES["imagine"]), "--out", out, "--setting", setting, *SMALL)
    assert list(dict.fromkeys(chat.stages)) == [*stages, "score"]
    assert (image_server.jobs[0]["prompt"] == "Quillon made of glass") == (setting == "baseline")


@pytest.mark.slow
def test_models_are_compared_and_a_second_run_costs_nothing(chat, image_server, out):
    chat.script["score"] = marked("owl", "flame")
    line = ["eval", "mind-bench", EXAMPLE, "--out", out, "--judge", "vllm:judge-70b", *SMALL]
    line += ["--setting", "baseline", "--setting", "both", "--llm", "vllm:a-32b", "--llm", "vllm:b-32b"]
    text = invoke(*line).stdout
    calls, drawn = len(chat.calls), len(image_server.jobs)
    report = json.loads(invoke(*line, "--json").stdout)

    names = ["baseline, vllm-omni", "both, vllm:a-32b, vllm-omni", "both, vllm:b-32b, vllm-omni"]
    assert [(run["name"], run["table"]["overall"]["score"]) for run in report["runs"]] == [(n, 0.8) for n in names]
    assert {call.body["model"] for call in chat.calls if call.stage == "score"} == {"judge-70b"}
    assert {call.body["model"] for call in chat.thinking} == {"a-32b", "b-32b"}
    assert (len(chat.calls), len(image_server.jobs), drawn) == (calls, 30, 30)
    page = (out / "report.html").read_text(encoding="utf-8")
    for words in ("0.490 to 0.943", "The judge is judge-70b", "Only the official judge, Gemini 3 Pro,"):
        assert (words in text, words in page) == (True, True)
    assert "There is a teal owl." in page


def test_a_folder_is_scored_with_errors_and_missing_pictures_apart(data, chat, image_server, out, tmp_path):
    (folder := tmp_path / "mine").mkdir()
    for name in ("1_0.png", "1_1.JPG", "1_2.webp", "1_3.png"):
        Image.new("RGB", (64, 64), "red").save(folder / name)
    (folder / "1_4.png").write_text("no picture")
    chat.script["score"] = lambda call: (
        error(400, "no") if "broken" in call.text else {"marks": []} if "silent" in call.text else marked("false")(call)
    )
    file = data(*own("true", "false", "broken", "silent", "damaged", "absent"))
    result = invoke("eval", "mind-bench", file, "--out", out, "--pictures", folder, "--json")

    (run,) = json.loads(result.stdout)["runs"]
    assert [item["status"] for item in run["items"]] == ["scored"] * 2 + ["judge_error"] * 2 + ["missing"] * 2
    assert (result.exit_code, run["table"]["overall"]["score"], image_server.jobs) == (1, 0.5, [])

    chat.script["score"], chat.calls[:] = marked(), []
    again = json.loads(invoke("eval", "mind-bench", file, "--out", out, "--pictures", folder, "--json").stdout)
    assert (len(chat.calls), again["runs"][0]["table"]["overall"]["score"]) == (2, 0.75)


def test_scattered_refusals_do_not_add_up_on_a_second_run(data, chat, image_server, out):
    chat.script["score"] = lambda call: error(400, "no") if "refused" in call.text else marked()(call)
    line = ["eval", "mind-bench", data(*own(*["refused", "fine"] * 11)), "--out", out, "--setting", "baseline", *SMALL]
    invoke(*line, "--jobs", 1)
    chat.calls.clear()
    invoke(*line, "--jobs", 1)
    assert len(chat.calls) == 11


def test_a_folder_holds_one_benchmark_and_no_stale_picture(data, chat, image_server, out):
    line = ["eval", "mind-bench", data(*own("a", "b")), "--out", out, "--setting", "baseline", *SMALL]
    invoke(*line)
    first = {file: file.read_bytes() for file in out.glob("*/pictures/*")}
    invoke(*line, "--limit", 1, "--seed", 5)
    assert [file.name for file in out.glob("*/pictures/*")] == ["1_0.png"]
    invoke(*line)
    assert {file: file.read_bytes() for file in out.glob("*/pictures/*")} == first

    mine = ["--pictures", out / "baseline+vllm-omni", "--out", out.with_name("again")]
    assert invoke(*line[:3], *mine).exit_code == 0
    assert "benchmark 'mind-bench'" in invoke("eval", "imagine", data(ENTRIES["imagine"]), "--out", out).error


def test_a_judge_that_is_down_is_not_asked_for_every_picture(data, chat, image_server, out):
    chat.script["score"] = error(401, "Invalid API key")
    file = data(*own(*"abcdefghijklmn"))
    result = invoke("eval", "mind-bench", file, "--out", out, "--setting", "baseline", "--jobs", 1, *SMALL)
    assert (result.exit_code, len(chat.calls), "wants a key" in result.stdout) == (1, ERRORS_IN_A_ROW, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["wise", EXAMPLE], "Choose one of: mind-bench"),
        (["imagine", EXAMPLE], 'line 1: "instruction" is missing'),
        (["mind-bench", EXAMPLE, "--setting", "none"], "Choose from: baseline"),
        (["mind-bench", EXAMPLE, "--judge", "gemini"], "GEMINI_API_KEY"),
        (["mind-bench", EXAMPLE, "--data-root", "nowhere"], "name their folder with --data-root"),
        (["mind-bench", EXAMPLE, "--pictures", "docs"], "has none of this benchmark's pictures"),
    ],
)
def test_a_mistake_is_named_before_anything_is_spent(arguments, message, chat, image_server, out):
    assert message in invoke("eval", *arguments, "--out", out).error
    assert (chat.calls, image_server.jobs) == ([], [])
