"""Reading the graph that is being run."""

from collections.abc import Iterator
from typing import Any

from comfy_execution.graph_utils import is_link
from comfy_execution.utils import get_executing_context
from server import PromptServer

from ..mindbrush.generators.comfy_client import ApiWorkflow

_FILE_INPUTS = {"LoadImage": "image", "MindBrushLoadSVG": "file"}
_GENERATORS = (
    "MindBrushQwenImageGenerate",
    "MindBrushQwenImageEdit",
    "MindBrushHostedGenerate",
    "MindBrushDiffusersGenerate",
)


def queued_graph() -> ApiWorkflow:
    """The running prompt. Fingerprints are given no hidden inputs, so it is read from the queue."""
    prompt_id = get_executing_context().prompt_id
    running = list(PromptServer.instance.prompt_queue.currently_running.values())
    return next((item[2] for item in running if item[1] == prompt_id), {})


def links(node: dict[str, Any]) -> dict[str, str]:
    """For each linked input, the id of the node that feeds it."""
    return {name: value[0] for name, value in node["inputs"].items() if is_link(value)}


def shown_id(node_class: Any) -> str:
    """The running node's id in the queued graph. In a repair it is a copy, shown on the one that the user wired."""
    return str(node_class.hidden.dynprompt.get_display_node_id(get_executing_context().node_id))


def _consumers(graph: ApiWorkflow, node_id: str) -> list[str]:
    return [key for key, node in graph.items() if node_id in links(node).values()]


def compose_follows() -> bool:
    """Whether a Compose node lies anywhere after the running node."""
    graph = queued_graph()
    reached = [get_executing_context().node_id]
    for key in reached:
        reached += [other for other in _consumers(graph, key) if other not in reached]
    return any(graph[key]["class_type"] == "MindBrushCompose" for key in reached[1:])


def feeds_only_compose(graph: ApiWorkflow, node_id: str) -> bool:
    """Whether the node's picture goes to Compose alone, directly or through Select."""
    takers = [key for key, node in graph.items() if [node_id, 0] in node["inputs"].values()]
    return bool(takers) and all(
        graph[key]["class_type"] == "MindBrushCompose"
        or (graph[key]["class_type"] == "MindBrushSelect" and feeds_only_compose(graph, key))
        for key in takers
    )


def generator_size(node_id: str) -> tuple[int, int]:
    """The size that is set on a generator whose picture this Select or Compose takes; (0, 0) if there is none."""
    graph = queued_graph()
    inputs = graph.get(node_id, {"inputs": {}})["inputs"]
    for source in (inputs[name][0] for name in ("image", "generated", "edited") if is_link(inputs.get(name))):
        size = (0, 0)
        if graph[source]["class_type"] in _GENERATORS:
            width, height = (graph[source]["inputs"].get(side) for side in ("width", "height"))
            size = (width, height) if isinstance(width, int) and isinstance(height, int) else size
        elif graph[source]["class_type"] == "MindBrushSelect":
            size = generator_size(source)
        if any(size):
            return size
    return 0, 0


def size_of_other_branch(node_id: str) -> tuple[int, int]:
    """One size serves Generate and Edit: a branch of Select that has none takes the other's."""
    graph = queued_graph()
    selects = (key for key in _consumers(graph, node_id) if graph[key]["class_type"] == "MindBrushSelect")
    return next((generator_size(key) for key in selects), (0, 0))


def is_one_of_two_branches(graph: ApiWorkflow, node_id: str) -> bool:
    """Whether the node's picture goes to Select alone, which has the other generator for the other modes."""
    consumers = [graph[key] for key in _consumers(graph, node_id)]
    return bool(consumers) and all(
        node["class_type"] == "MindBrushSelect"
        and len({links(node).get("generated"), links(node).get("edited")} - {None}) == 2
        for node in consumers
    )


def model_file_names(graph: ApiWorkflow, node_id: str) -> Iterator[str]:
    """The text inputs of the loader at the top of the node's chain of model inputs."""
    node = graph.get(node_id, {"inputs": {}})
    while (upstream := links(node).get("model")) in graph:
        node = graph[upstream]
    return (value for name, value in node["inputs"].items() if isinstance(value, str) and name.endswith("name"))


def loaded_file(socket: str) -> str:
    """The file of the loader that feeds this input of the running node, unless its transparency is a mask."""
    graph = queued_graph()
    source = links(graph.get(get_executing_context().node_id, {"inputs": {}})).get(socket)
    if source is None or graph[source]["class_type"] not in _FILE_INPUTS:
        return ""
    name = graph[source]["inputs"][_FILE_INPUTS[graph[source]["class_type"]]]
    masks = any([source, 1] in node["inputs"].values() for node in graph.values())
    return "" if masks or not isinstance(name, str) or "clipspace" in name else name  # clipspace: the mask editor's
