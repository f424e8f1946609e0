"""What runs again when a workflow is queued again."""

import shutil

import pytest

from testbed.chat import gap, plan
from testbed.engine import LIBRARY, settings_for
from testbed.http import Response

THINKING = ("IntentAnalyzer", "CognitionSearch", "KnowledgeReasoner", "ConceptReview")


@pytest.fixture(autouse=True)
def needs_search(chat):
    chat.script["intent"] = plan(gap(1, "fact", "What is Quillon?", query="Quillon"))
    chat.script["search"] = lambda call: {"findings": call.cite("G1", "teal owl") + call.cite("G1", "purple owl")}


def test_a_new_seed_repeats_no_thinking_and_no_search(scripted, chat, graph):
    first = scripted.run(graph)
    assert chat.stages == ["intent", "search", "review", "verify"]
    assert scripted.run(graph).noted("sample") == []

    second = scripted.run(graph.set("QwenImageGenerate", seed=99))
    assert len(chat.thinking) == 3
    assert all(second.cached(kind) for kind in THINKING)
    assert second.noted("text") == []
    assert second.images[0].tobytes() != first.images[0].tobytes()
    assert second.state["brief"] == first.state["brief"]


def test_a_new_day_thinks_again(scripted, chat, graph):
    scripted.post("/testbed/timezone", zone="WEST+12")
    first = scripted.run(graph)
    scripted.post("/testbed/timezone", zone="EAST-12")
    second = scripted.run(graph)

    assert first.state["today"] < second.state["today"]
    assert [call.stage for call in chat.thinking] == ["intent", "search", "review"] * 2
    assert second.state["today"] in chat.thinking[3].text


def test_changed_settings_think_again(scripted, chat, graph):
    scripted.run(graph)
    scripted.configure(**settings_for(chat, models={"vllm": "other-32b"}))
    scripted.run(graph)
    assert [call.body["model"] for call in chat.thinking] == ["big-32b"] * 3 + ["other-32b"] * 3


def test_an_edited_library_is_searched_again(comfy, chat, graph, tmp_path):
    library = shutil.copytree(LIBRARY, tmp_path / "library")
    comfy.configure(**settings_for(chat, library=[library]))
    assert "teal owl" in comfy.run(graph).state["brief"]["prompt"]

    note = library / "characters" / "quillon.md"
    note.write_text(note.read_text().replace("teal", "purple"))
    run = comfy.run(graph)
    assert "purple owl" in run.state["brief"]["prompt"]
    assert run.cached("IntentAnalyzer")


def test_the_counter_forces_fresh_research(comfy, chat, graph, wiki):
    chat.script["intent"] = plan(gap(1, "fact", "Its flag?", query="Veldoria"))
    chat.script["search"] = lambda call: {"findings": call.cite("G1", "golden heron")}
    comfy.configure(**settings_for(chat, sources=["wikipedia"], endpoints={"wikipedia": wiki}))

    def cached_steps(**inputs):
        trace = comfy.run(graph.set("CognitionSearch", **inputs)).state["trace"]
        return [step["cached"] for step in trace if step["stage"] in ("search", "review")]

    assert cached_steps() == [False] * 3
    assert cached_steps(pictures=4) == [True] * 3
    assert cached_steps(refresh=1) == [False] * 3


def test_a_failed_source_is_a_warning_and_is_tried_again(comfy, chat, graph, site):
    site.answer = lambda request: Response("Too many requests", 429, {"Retry-After": 600})
    comfy.configure(**settings_for(chat, sources=["wikipedia", "library"], endpoints={"wikipedia": site.url}))
    run = comfy.run(graph)
    assert "throttled" in run.output("CognitionSearch")["warnings"][0]
    assert "teal owl" in run.state["brief"]["prompt"]

    site.answer = lambda request: Response({"batchcomplete": True})
    assert comfy.run(graph).state["warnings"] == []
    assert comfy.run(graph).cached("CognitionSearch")
