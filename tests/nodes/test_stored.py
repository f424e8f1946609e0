"""The workflows of earlier releases, and those that users made with their nodes, still work."""

import json
import shutil

import pytest
from PIL import Image

from testbed.comfy import Workflow
from testbed.stored import RELEASES, is_within, node_schemas

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def test_nodes_keep_their_inputs_in_order_and_their_outputs(comfy, release):
    now = node_schemas(comfy)
    for name, old in json.loads((release / "nodes.json").read_bytes()).items():
        assert is_within(old["outputs"], now[name]["outputs"]), name
        assert not any(added["required"] for added in now[name]["inputs"][len(old["inputs"]) :]), name
        for before, after in zip(old["inputs"], now[name]["inputs"][: len(old["inputs"])], strict=True):
            assert after["name"] == before["name"]
            assert after["type"] == before["type"]
            assert after["required"] <= before["required"]
            assert set(before.get("options", ())) <= set(after.get("options", ()))
            assert after.get("min", 0) <= before.get("min", 0) <= before.get("max", 0) <= after.get("max", 0)


@pytest.mark.parametrize("name", ["mind_brush", "mind_brush_edit", "mind_brush_redraw"])
def test_a_stored_workflow_draws(scripted, release, name):
    graph = Workflow(json.loads((release / "workflows" / "api" / f"{name}.json").read_bytes())).miniature().quick()
    if graph.ids("LoadImage"):
        graph.set("LoadImage", image=scripted.upload("stored.png", Image.new("RGB", (64, 64))))
    if graph.ids("LoadState"):
        shutil.copy(next(release.glob("runs/*/state.json")), scripted.folder / "input" / "stored.json")
        graph.set("LoadState", file="stored.json")
    run = scripted.run(graph)
    assert len(run.noted("sample")) == 1
    assert run.state["chosen"] == 0
