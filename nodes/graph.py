"""Reading the graph that is being run."""

from collections.abc import Iterator
from typing import Any

from comfy_execution.graph_utils import is_link
from comfy_execution.utils import get_executing_context
from server import PromptServer

from ..mindbrush.generators.comfy_client import Graph


def queued_graph() -> Graph:
    """The running prompt. Fingerprints are given no hidden inputs, so it is read from the queue."""
    prompt_id = get_executing_context().prompt_id
    running = list(PromptServer.instance.prompt_queue.currently_running.values())
    return next((item[2] for item in running if item[1] == prompt_id), {})


def links(node: dict[str, Any]) -> dict[str, str]:
    """For each linked input, the id of the node that feeds it."""
    return {name: value[0] for name, value in node["inputs"].items() if is_link(value)}


def is_one_of_two_branches(graph: Graph, node_id: str) -> bool:
    """Whether the node's picture goes to Select alone, which has the other generator for the other modes."""
    consumers = [node for node in graph.values() if node_id in links(node).values()]
    return bool(consumers) and all(
        node["class_type"] == "MindBrushSelect"
        and len({links(node).get("generated"), links(node).get("edited")} - {None}) == 2
        for node in consumers
    )


def model_file_names(graph: Graph, node_id: str) -> Iterator[str]:
    """The text inputs of the loader at the top of the node's chain of model inputs."""
    node = graph.get(node_id, {"inputs": {}})
    while (upstream := links(node).get("model")) in graph:
        node = graph[upstream]
    return (value for name, value in node["inputs"].items() if isinstance(value, str) and name.endswith("name"))


def loaded_file(socket: str) -> str:
    """The file of the Load Image that feeds this input of the running node, unless its transparency is a mask."""
    graph = queued_graph()
    source = links(graph.get(get_executing_context().node_id, {"inputs": {}})).get(socket)
    if source is None or graph[source]["class_type"] != "LoadImage":
        return ""
    name = graph[source]["inputs"]["image"]
    masks = any([source, 1] in node["inputs"].values() for node in graph.values())
    return "" if masks or not isinstance(name, str) or "clipspace" in name else name  # clipspace: the mask editor's
