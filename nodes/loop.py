"""Drawing again: a copy of the subgraph between Concept Review and Verify, run by node expansion."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from comfy_api.latest import io
from comfy_execution.graph_utils import is_link

from ..mindbrush.generators.comfy_client import ApiWorkflow
from ..mindbrush.generators.policy import SEED_INPUTS, next_seed
from ..mindbrush.state import State
from .generators import can_edit
from .graph import links
from .review import review_outputs, review_values
from .sockets import CATEGORY, state_input

_OPENERS = ("MindBrushConceptReview", "MindBrushThink", "MindBrushLoadState", "MindBrushRevisedBrief")
_INTERNAL = f"{CATEGORY}/internal"


class Loop:
    """The nodes between a Verify node and the Concept Review whose state it gets."""

    def __init__(self, prompt: Any, verify_id: str) -> None:
        self._prompt = prompt  # ComfyUI's DynamicPrompt, which also holds earlier copies
        self._verify = verify_id
        sources = links(prompt.get_node(verify_id))
        self._opener = next((key for key in self._upstream(sources["state"]) if self._kind(key) in _OPENERS), None)
        self._body = [key for key in self._upstream(verify_id, stop=self._opener) if self._repeats(key)]
        painter = sources["image"]
        if self._kind(painter) == "MindBrushCompose":  # it takes the state, but paints nothing
            painter = links(prompt.get_node(painter)).get("image", "")
        drawn = bool(painter) and self._opener is not None and self._opener in self._upstream(painter)
        self.obstacle = ""
        """Why the picture cannot be drawn again, if it cannot."""
        if not drawn:
            self.obstacle = "the picture was not drawn from Concept Review's outputs"
        elif sum(self._kind(key) == "MindBrushVerify" for key in self._body) > 1:
            self.obstacle = "another Verify node lies between Concept Review and this one"

    @property
    def can_edit(self) -> bool:
        return any(can_edit(self._prompt.get_node(key)) for key in self._body)

    @property
    def can_search(self) -> bool:
        """Not where the user bypassed Cognition Search. A copy stands for the node that it is shown on."""
        start = self._prompt.get_display_node_id(self._opener or self._verify)
        return any(self._kind(key) in ("MindBrushCognitionSearch", "MindBrushThink") for key in self._upstream(start))

    def copy(self, state: State, item: int, repairs: int) -> tuple[ApiWorkflow, str]:
        """The subgraph for one item of a list, and the id of its Verify node."""
        assert self._opener is not None
        prefix = f"{self._verify}.{item}."
        ids = {key: f"{prefix}{number}" for number, key in enumerate([self._opener, *self._body])}
        graph: ApiWorkflow = {}

        def copied(name: str, value: Any) -> Any:
            if is_link(value) and value[0] in ids:
                return [ids[value[0]], value[1]]
            if is_link(value):
                # Linked straight to an outside list, the copy would run once for each of its items.
                picker = f"{prefix}p{len(graph)}"
                inputs = {"values": value, "index": item, "is_seed": name in SEED_INPUTS}
                graph[picker] = {"class_type": "MindBrushListItem", "inputs": inputs}
                return [picker, 0]
            return _next_seed(value) if name in SEED_INPUTS else value

        for key, new in ids.items():
            node = self._prompt.get_node(key)
            if key == self._opener:
                node = {"class_type": "MindBrushRevisedBrief", "inputs": {"state": state}}
            elif key == self._verify:
                node = {**node, "inputs": {**node["inputs"], "repairs": repairs}}
            inputs = {name: copied(name, value) for name, value in node["inputs"].items()}
            shown_on = self._prompt.get_display_node_id(key)
            graph[new] = {"class_type": node["class_type"], "inputs": inputs, "override_display_id": shown_on}
        return graph, ids[self._verify]

    def _kind(self, key: str) -> str:
        return str(self._prompt.get_node(key)["class_type"])

    def _repeats(self, key: str) -> bool:
        """What descends from the opener does, and so does a source of noise. Loaders do not."""
        node = self._prompt.get_node(key)
        is_noise = "noise_seed" in node["inputs"] and "model" not in node["inputs"]
        return key != self._opener and (is_noise or self._opener in set(self._upstream(key)))

    def _upstream(self, start: str, stop: str | None = None) -> Iterator[str]:
        """The node and all that feeds it, nearest first."""
        waiting, seen = deque([start]), {start}
        while waiting:
            key = waiting.popleft()
            yield key
            if key != stop:
                new = [
                    source for source in dict.fromkeys(links(self._prompt.get_node(key)).values()) if source not in seen
                ]
                seen.update(new)
                waiting.extend(new)


def _next_seed(seed: Any) -> Any:
    """Another pack's input named seed may hold something other than a number."""
    return next_seed(seed) if isinstance(seed, int) else seed


class RevisedBrief(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MindBrushRevisedBrief",
            display_name="Revised Brief",
            category=_INTERNAL,
            description="Stands in for Concept Review while Verify repairs a picture.",
            inputs=[state_input()],
            outputs=review_outputs(),
        )

    @classmethod
    def execute(cls, state: State) -> io.NodeOutput:
        return io.NodeOutput(*review_values(state))


class ListItem(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MindBrushListItem",
            display_name="List Item",
            category=_INTERNAL,
            description="Hands a repair its own item of a list.",
            inputs=[
                io.AnyType.Input("values", tooltip="Any list."),
                io.Int.Input("index", min=0, tooltip="Past the end, the last item is taken."),
                io.Boolean.Input("is_seed", tooltip="Give the next seed instead."),
            ],
            outputs=[io.AnyType.Output(display_name="value", tooltip="The item.")],
            is_input_list=True,
        )

    @classmethod
    def execute(cls, values: list[Any], index: list[int], is_seed: list[bool]) -> io.NodeOutput:
        value = values[min(index[0], len(values) - 1)]
        return io.NodeOutput(_next_seed(value) if is_seed[0] else value)
