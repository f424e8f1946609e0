"""Running a row through the user's own workflow, on ComfyUI's queue."""

import copy
from pathlib import Path
from typing import Any

from ..errors import GeneratorError, InputError
from ..generators.comfy_client import ApiWorkflow, ComfyClient
from ..generators.policy import SEED_INPUTS
from ..reading.records import json_records, read_text
from ..state import status_of
from .orders import Order, Outcome

_REQUEST_NODES = ("MindBrushIntentAnalyzer", "MindBrushThink")
_PICTURE_INPUTS = 3
_PNG_SIGNATURE = b"\x89PNG"


def read_workflow(path: Path) -> ApiWorkflow:
    text = read_text(path)
    try:
        graph = _first_json_value(text)
    except InputError as error:
        raise InputError(f"{path}, {error}") from None
    if isinstance(graph, dict) and isinstance(graph.get("prompt"), dict):  # This is the form that is posted.
        graph = graph["prompt"]
    if not isinstance(graph, dict) or not all(map(_is_node, graph.values())):
        raise InputError(f"{path} is not a workflow in API format. In ComfyUI, choose File, then Export (API).")
    if not any(node["class_type"] in _REQUEST_NODES for node in graph.values()):
        raise InputError(f"{path} has no Intent Analyzer or Mind-Brush Think node to give the requests to.")
    return graph


def _first_json_value(text: str) -> Any:
    for _, value in json_records(text):
        return value
    return None


def _is_node(node: Any) -> bool:
    return isinstance(node, dict) and isinstance(node.get("class_type"), str) and isinstance(node.get("inputs"), dict)


async def run_workflow(client: ComfyClient, workflow: ApiWorkflow, order: Order, outcome: Outcome) -> None:
    graph = await _fill_in(client, workflow, order)
    outputs = await client.run(graph)
    results = _result_outputs(graph, outputs)

    states = [state for state in _entries(results, "state") if isinstance(state, dict)]
    if states:
        _copy_state_to_outcome(max(states, key=_progress_of), outcome)
    for node_id, node in graph.items():
        if node["class_type"] == "MindBrushReport" and node_id in outputs:
            outcome.files["report.txt"] = "\n\n".join(outputs[node_id]["text"]).encode()
    reports = _entries(results, "reports")
    for report in reports:
        name = "state.json" if report["filename"].endswith(".json") else "report.html"
        outcome.files[name] = await client.download(report)

    images = _entries(results, "images")
    saved_images = [image for image in images if image["type"] == "output"]
    if reports and not saved_images:  # The workflow only researches.
        return
    if not images:
        raise GeneratorError("The workflow gave no picture. End it with Save Image.")
    for number, image in enumerate(saved_images or images, 1):
        name = "picture.png" if number == 1 else f"picture_{number}.png"
        outcome.files[name] = await _download_picture(client, image)


def _result_outputs(graph: ApiWorkflow, outputs: dict[str, Any]) -> list[dict[str, Any]]:
    """Leave out the nodes that a repair adds, which are not in the graph, and Verify, which shows attempts."""
    results = []
    for node_id, node in graph.items():
        if node_id in outputs and node["class_type"] != "MindBrushVerify":
            results.append(outputs[node_id])
    return results


def _entries(outputs: list[dict[str, Any]], kind: str) -> list[Any]:
    entries: list[Any] = []
    for output in outputs:
        entries.extend(output.get(kind, ()))
    return entries


def _progress_of(state: dict[str, Any]) -> tuple[bool, int]:
    """A finished state is the furthest along, and after that the one with the longest trace."""
    is_finished = state["chosen"] is not None
    return is_finished, len(state["trace"])


async def _download_picture(client: ComfyClient, image: dict[str, Any]) -> bytes:
    data = await client.download(image)
    picture = await client.open_picture(data)
    # A PNG is kept as it is, because it has the workflow inside.
    return data if data.startswith(_PNG_SIGNATURE) else picture.data


async def _fill_in(client: ComfyClient, workflow: ApiWorkflow, order: Order) -> ApiWorkflow:
    """Return a copy of the workflow with the row's request, seed and pictures."""
    if len(order.pictures) > _PICTURE_INPUTS:
        raise InputError(f"A workflow takes {_PICTURE_INPUTS} pictures, not {len(order.pictures)}.")
    graph = copy.deepcopy(workflow)
    for node in graph.values():
        for name in SEED_INPUTS:
            if name in node["inputs"]:
                node["inputs"][name] = order.seed
    request_nodes = [node for node in graph.values() if node["class_type"] in _REQUEST_NODES]
    for node in request_nodes:
        inputs = node["inputs"]
        inputs["prompt"] = order.request
        for number, user_picture in enumerate(order.pictures, 1):
            loader_id = _find_loader(graph, inputs.get(f"image_{number}"))
            if loader_id is None:
                loader_id = f"mindbrush_image_{number}"
                inputs[f"image_{number}"] = [loader_id, 0]
            # Every other node that this loader feeds gets the picture too.
            graph[loader_id] = await client.upload(user_picture.picture.with_transparency())
    return graph


def _find_loader(graph: ApiWorkflow, link: Any) -> str | None:
    """Return the id of the Load Image node that feeds an input, also through nodes that scale or crop."""
    for _ in range(len(graph)):  # A longer chain would be a cycle.
        if not isinstance(link, list) or not link:
            return None
        node_id = str(link[0])
        if node_id not in graph:
            return None
        if graph[node_id]["class_type"] == "LoadImage":
            return node_id
        link = graph[node_id]["inputs"].get("image")
    return None


def _copy_state_to_outcome(state: dict[str, Any], outcome: Outcome) -> None:
    """The state is as /history has it, without its pixels."""
    outcome.warnings = tuple(state["warnings"])
    model_names = [step["name"] for step in state["trace"] if step["kind"] == "model"]
    outcome.models = tuple(dict.fromkeys(model_names))
    if state["brief"]:
        outcome.files["prompt.txt"] = state["brief"]["prompt"].encode()
    if state["chosen"] is None:
        return
    attempt = state["attempts"][state["chosen"]]
    layout = attempt["brief"].get("layout") or {}
    if layout.get("use") == "exact":
        outcome.verdict = "exact"
    else:
        outcome.verdict = status_of(verdict["result"] for verdict in attempt["verdicts"])
