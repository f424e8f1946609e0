"""The shipped workflow, with nothing scripted."""

import itertools
import re
import time

import numpy as np
import pytest

from testbed.comfy import Workflow
from testbed.processes import SMOLVLM, wait_until
from testbed.wiki import FLAG_CENTRE


@pytest.fixture
def embedded(comfy, wiki):
    comfy.configure(sources=["wikipedia"], endpoints={"wikipedia": wiki}, models={"embedded": SMOLVLM})
    return comfy


def test_a_fact_and_a_picture_of_the_wiki_reach_the_sampler(embedded):
    workflow = Workflow.shipped("mind_brush").miniature()
    run = embedded.run(workflow.set("IntentAnalyzer", prompt="the flag of Veldoria over a harbour"))

    state = run.state
    assert "golden heron" in state["brief"]["prompt"]
    assert any("golden heron" in note["text"] for note in run.noted("text"))
    assert all(
        "title=Veldoria" in fact["citation"]["url"] or "/Veldoria" in fact["citation"]["url"] for fact in state["facts"]
    )
    sample = run.noted("sample")[0]
    assert sample["references"][0]["centre"] == pytest.approx(FLAG_CENTRE, abs=4)
    assert {step["name"] for step in state["trace"] if step["kind"] == "model"} == {SMOLVLM}
    assert any("misses gaps" in warning for warning in state["warnings"])
    (image,) = run.images
    assert image.size == (1024, 1024)
    assert np.asarray(image).std() > 1
    assert list((embedded.folder / "output").glob("MindBrush_*.png"))

    # The miniature draws noise, and the real judge sees that this is no flag.
    assert [attempt["brief"]["repair"] for attempt in state["attempts"]] == [None, "rewrite"]
    assert state["attempts"][0]["verdicts"][0]["result"] == "fail"


def test_a_list_loads_the_model_once_and_releases_it_before_drawing(embedded, graph):
    graph.set("IntentAnalyzer", prompt=graph.add("TextList", text="a cat\nas many pears as 3 plus 4"))
    start = len(embedded.log)
    run = embedded.run(graph.set("Verify", repairs=0))

    plain, puzzle = run.output("Report")["state"]
    assert plain["gaps"] == []
    assert "3 plus 4 is exactly 7." in puzzle["brief"]["prompt"]
    # Once to think and once to judge.
    notes = re.findall(r"Mind-Brush (is loading|released)|(100%\|.*\| 2/2)", embedded.log[start:])
    order = [name for name, _ in itertools.groupby(note[0] or "draws" for note in notes)]
    assert order == ["is loading", "released", "draws", "is loading", "released"]
    assert [note[0] for note in notes].count("is loading") == 2


def test_cancel_stops_the_embedded_model_within_a_second(embedded, graph):
    start = len(embedded.log)
    prompt_id = embedded.queue(graph.set("IntentAnalyzer", prompt="a heron in the rain"))
    wait_until(lambda: "Mind-Brush is loading" in embedded.log[start:])
    time.sleep(5)
    embedded.post("/interrupt")
    cancelled = time.time()
    run = embedded.finish(graph, prompt_id)
    assert run.message("execution_interrupted")["timestamp"] / 1000 - cancelled < 1
