"""A row through the user's own workflow, on ComfyUI's queue."""

import copy
from pathlib import Path
from typing import Any

from ..errors import GeneratorError, InputError
from ..generators.comfy_client import ApiWorkflow, ComfyClient
from ..generators.policy import SEED_INPUTS
from ..reading.records import json_records, read_text
from ..state import status_of
from .orders import Order, Outcome

_OPENERS = ("MindBrushIntentAnalyzer", "MindBrushThink")
_SOCKETS = 3


def read_workflow(path: Path) -> ApiWorkflow:
    text = read_text(path)
    try:
        graph = next((value for _, value in json_records(text)), None)
    except InputError as error:
        raise InputError(f"{path}, {error}") from None
    if isinstance(graph, dict) and isinstance(graph.get("prompt"), dict):  # as it is posted
        graph = graph["prompt"]
    if not isinstance(graph, dict) or not all(map(_is_node, graph.values())):
        raise InputError(f"{path} is not a workflow in API format. In ComfyUI, choose File, then Export (API).")
    if not any(node["class_type"] in _OPENERS for node in graph.values()):
        raise InputError(f"{path} has no Intent Analyzer or Mind-Brush Think node to give the requests to.")
    return graph


def _is_node(node: Any) -> bool:
    return isinstance(node, dict) and isinstance(node.get("class_type"), str) and isinstance(node.get("inputs"), dict)


async def run_workflow(client: ComfyClient, workflow: ApiWorkflow, order: Order, outcome: Outcome) -> None:
    graph = await _filled(client, workflow, order)
    outputs = await client.run(graph)
    # Copies that a repair makes are not in the graph, and what Verify shows are attempts, not results.
    shown = [outputs[key] for key, node in graph.items() if key in outputs and node["class_type"] != "MindBrushVerify"]
    images = [entry for output in shown for entry in output.get("images", ())]
    states = [state for output in shown for state in output.get("state", ()) if isinstance(state, dict)]
    if states:
        _describe(max(states, key=lambda state: (state["chosen"] is not None, len(state["trace"]))), outcome)
    for key, node in graph.items():
        if node["class_type"] == "MindBrushReport" and key in outputs:
            outcome.files["report.txt"] = "\n\n".join(outputs[key]["text"]).encode()
    for entry in (entry for output in shown for entry in output.get("reports", ())):
        outcome.files["state.json" if entry["filename"].endswith(".json") else "report.html"] = await client.view(entry)
    saved = [entry for entry in images if entry["type"] == "output"]
    if not saved and any(output.get("reports") for output in shown):  # a workflow that only researches
        return
    if not images:
        raise GeneratorError("The workflow gave no picture. End it with Save Image.")
    for number, entry in enumerate(saved or images, 1):
        data = await client.view(entry)
        picture = await client.opened(data)
        data = data if data.startswith(b"\x89PNG") else picture.data  # a PNG is kept, with the workflow inside
        outcome.files["picture.png" if number == 1 else f"picture_{number}.png"] = data


async def _filled(client: ComfyClient, workflow: ApiWorkflow, order: Order) -> ApiWorkflow:
    if len(order.pictures) > _SOCKETS:
        raise InputError(f"A workflow takes {_SOCKETS} pictures, not {len(order.pictures)}.")
    graph = copy.deepcopy(workflow)
    for inputs in (node["inputs"] for node in graph.values()):
        inputs |= {name: order.seed for name in SEED_INPUTS if name in inputs}
    for inputs in [node["inputs"] for node in graph.values() if node["class_type"] in _OPENERS]:
        inputs["prompt"] = order.request
        for number, user in enumerate(order.pictures, 1):
            key = _loader_of(graph, inputs.get(f"image_{number}"))
            if key is None:
                key = f"mindbrush_image_{number}"
                inputs[f"image_{number}"] = [key, 0]
            graph[key] = await client.upload(user.picture.with_transparency())
    return graph


def _loader_of(graph: ApiWorkflow, link: Any) -> str | None:
    """The Load Image that feeds an input, also through nodes that scale or crop. All that it feeds gets the picture."""
    for _ in graph:
        if not (isinstance(link, list) and link and str(link[0]) in graph):
            break
        node = graph[str(link[0])]
        if node["class_type"] == "LoadImage":
            return str(link[0])
        link = node["inputs"].get("image")
    return None


def _describe(state: dict[str, Any], outcome: Outcome) -> None:
    """From a state as /history has it, without its pixels."""
    outcome.warnings = tuple(state["warnings"])
    outcome.models = tuple(dict.fromkeys(step["name"] for step in state["trace"] if step["kind"] == "model"))
    if state["brief"]:
        outcome.files["prompt.txt"] = state["brief"]["prompt"].encode()
    if state["chosen"] is not None:
        attempt = state["attempts"][state["chosen"]]
        is_exact = (attempt["brief"].get("layout") or {}).get("use") == "exact"
        outcome.verdict = "exact" if is_exact else status_of(verdict["result"] for verdict in attempt["verdicts"])
