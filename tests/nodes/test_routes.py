"""Five routes and three modes through the one default graph."""

import pytest

from testbed.chat import gap, plan
from testbed.comfy import Workflow
from testbed.wiki import emblem

OWL = "round teal owl"
LOOKS = gap(1, "appearance", "What does Quillon look like?", query="Quillon")
FOUND = {"search": lambda call: {"findings": call.cite("G1", OWL)}}


def concludes(number, text, **more):
    return {"deductions": [{"gap": f"G{number}", "steps": ["A step."], "conclusion": text}], **more}


ROUTES = {
    "direct": ({}, ["intent", "review"], "generate", []),
    "search": ({"intent": plan(LOOKS), **FOUND}, ["intent", "search", "review"], "reference", [OWL]),
    "reason": (
        {"intent": plan(gap(1, "reasoning", "3 + 4?")), "reason": concludes(1, "Exactly 7 pears.")},
        ["intent", "reason", "review"],
        "generate",
        ["Exactly 7 pears."],
    ),
    "search then reason": (
        {
            "intent": plan(LOOKS, gap(2, "reasoning", "Its feathers?", 1)),
            **FOUND,
            "reason": concludes(2, "Wet feathers."),
        },
        ["intent", "search", "reason", "review"],
        "reference",
        [OWL, "Wet feathers."],
    ),
    "reason then search": (
        {
            "intent": plan(
                gap(1, "reasoning", "Who is meant?"), gap(2, "appearance", "Its looks?", 1, query="unknown")
            ),
            "reason": concludes(
                1, "The bird meant is Quillon.", queries=[{"gap": "G2", "query": "Quillon", "picture_query": "Quillon"}]
            ),
            "search": lambda call: {"findings": call.cite("G2", OWL)},
        },
        ["intent", "reason", "search", "review"],
        "reference",
        [OWL, "The bird meant is Quillon."],
    ),
}


def with_fresh_loaders(graph, tag):
    """Loaders that ComfyUI has not cached, so that each would note its loading."""
    for key in graph.ids("MiniatureUNET"):
        graph[key]["inputs"]["name"] += f" {tag}"
    return graph


@pytest.mark.parametrize("route", ROUTES)
def test_route(scripted, chat, graph, route):
    script, stages, mode, phrases = ROUTES[route]
    chat.script |= script
    run = scripted.run(with_fresh_loaders(graph, route).set("IntentAnalyzer", prompt="a picture"))

    assert chat.stages == [*stages, "verify"]
    assert f"route: {route})" in run.output("Report")["text"][0]
    assert run.state["brief"]["mode"] == mode
    assert run.state["warnings"] == []
    assert all(phrase in run.noted("text")[0]["text"] for phrase in phrases)
    assert [note["name"] for note in run.noted("load")] == [f"{'generate' if mode == 'generate' else 'edit'} {route}"]
    assert len(run.images) == 1


def test_edit_mode_keeps_the_canvas_and_passes_references_apart(scripted, chat, graph):
    chat.script |= {
        "intent": plan(LOOKS, pictures=[{"id": "U2", "role": "canvas"}, {"id": "U1", "role": "question"}]),
        **FOUND,
    }
    puzzle = graph.add("LoadImage", image=scripted.upload("map.png", emblem("white", "black", (200, 300))))
    photo = graph.add("LoadImage", image=scripted.upload("photo.png", emblem("grey", (10, 20, 200), (1600, 900))))
    graph.set("IntentAnalyzer", prompt="add Quillon", image_1=puzzle, image_2=photo).set(
        "QwenImageEdit", width=256, height=256
    )
    run = scripted.run(with_fresh_loaders(graph, "canvas"))

    assert run.state["brief"]["mode"] == "edit"
    canvas, owl = run.noted("sample")[0]["references"]
    assert canvas == {"size": [336, 192], "centre": [10, 20, 200]}
    assert owl["size"] == [256, 256]
    assert run.images[0].size == (1600, 900)
    assert [note["name"] for note in run.noted("load")] == ["edit canvas"]
    assert len(chat.calls[0].pictures) == 2


@pytest.mark.parametrize(
    ("bypassed", "stages", "open_gap"),
    [("CognitionSearch", ["reason"], "Quillon look like"), ("KnowledgeReasoner", ["search"], "Its feathers?")],
)
def test_a_bypassed_stage_leaves_its_gap_open(scripted, chat, graph, bypassed, stages, open_gap):
    chat.script |= ROUTES["search then reason"][0]
    run = scripted.run(graph.bypass(bypassed))

    assert chat.stages == ["intent", *stages, "review", "verify"]
    (warning,) = run.state["warnings"]
    assert open_gap in warning
    assert len(run.images) == 1


def test_a_list_of_two_modes_draws_each_request_once(scripted, chat, graph):
    chat.script |= {"intent": lambda call: plan(LOOKS) if "Quillon" in call.request else plan(), **FOUND}
    graph.set("IntentAnalyzer", prompt=graph.add("TextList", text="Quillon skating\na cat on a sofa"))
    run = scripted.run(graph.set("QwenImageEdit", width=96))

    assert [state["brief"]["mode"] for state in run.output("Report")["state"]] == ["reference", "generate"]
    assert sorted(note["name"] for note in run.noted("sample")) == ["edit", "generate"]
    assert [image.width for image in run.images] == [96, 64]

    # What Generate skipped must not come from the cache now that it has to draw both.
    assert [image.width for image in scripted.run(graph.mute("QwenImageEdit")).images] == [64, 64]


def test_with_a_muted_branch_the_other_draws_and_warns(scripted, chat, graph):
    chat.script |= ROUTES["search"][0]
    run = scripted.run(graph.mute("QwenImageEdit"))

    assert 'nothing is connected to "edited"' in run.state["warnings"][0]
    assert OWL in run.noted("text")[0]["text"]
    assert "Picture 1" not in run.noted("text")[0]["text"]
    assert "Connect or unmute Qwen Image Edit" in scripted.run(graph.mute("QwenImageGenerate")).error


def test_the_plain_outputs_serve_other_generators(scripted, chat):
    chat.script |= ROUTES["search"][0]
    graph = Workflow.shipped("mind_brush").miniature().quick()
    review = graph.id("ConceptReview")
    graph.set("ConceptReview", style="{ohwx} 水彩").set("SaveImage", images=[review, 5])
    del graph[graph.id("QwenImageEdit")]["inputs"]["state"]
    graph.set("QwenImageEdit", prompt=[review, 1], reference_1=[review, 2], reference_2=[review, 3])
    run = scripted.run(graph)

    assert len(run.noted("sample")[0]["references"]) == 1
    assert run.noted("text")[0]["text"].endswith("(Picture 1).\n{ohwx} 水彩")
    assert run.images[0].size == (384, 384)


def test_the_lightning_workflow_draws_a_plain_request_with_its_one_model(scripted):
    graph = Workflow.shipped("mind_brush_lightning").bypass("LoraLoaderModelOnly", "model").miniature().quick()
    run = scripted.run(graph)
    assert [(note["name"], note["references"]) for note in run.noted("sample")] == [("edit", [])]
    assert run.state["warnings"] == []


def test_a_later_stage_can_use_another_model(scripted, chat, graph):
    graph.set("ConceptReview", llm=graph.add("MindBrushLanguageModel", provider="vllm", model="unlisted/writer"))
    scripted.run(graph)
    assert [call.body["model"] for call in chat.calls] == ["big-32b", "unlisted/writer", "big-32b"]
