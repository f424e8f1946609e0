"""Select: run, and load, only the generator that the mode needs."""

from collections.abc import Collection
from typing import Any

from comfy_api.latest import io

from ..mindbrush.errors import InputError
from ..mindbrush.generators.policy import needs_edit_model
from ..mindbrush.state import State
from .panels import notices
from .sockets import CATEGORY, state_input, state_output

_NODES = {"generated": "Qwen Image Generate", "edited": "Qwen Image Edit"}


class Select(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MindBrushSelect",
            display_name="Select",
            category=CATEGORY,
            description="Runs only the generator that the request needs, so the other model is never loaded.",
            inputs=[
                state_input(),
                io.Image.Input("generated", optional=True, lazy=True, tooltip="Drawn from words alone."),
                io.Image.Input("edited", optional=True, lazy=True, tooltip="Drawn from references, or edited."),
            ],
            outputs=[io.Image.Output(display_name="image", tooltip="The branch's pictures."), state_output()],
        )

    @classmethod
    def check_lazy_status(cls, state: State, **connected: Any) -> list[str]:
        return [_branch(state, connected)] if connected else []

    @classmethod
    def execute(cls, state: State, **connected: Any) -> io.NodeOutput:
        mode, wanted = state.require_brief().mode, _branch(state, _NODES)
        if not connected:
            raise InputError(f'This request needs a picture at "{wanted}". Connect or unmute {_NODES[wanted]}.')
        used, after = _branch(state, connected), state
        if connected[used] is None and state.require_brief().is_exact:  # one item of a list, which Compose draws
            return io.NodeOutput(None, state)
        if used != wanted:
            loss = ", which cannot see the pictures" if used == "generated" else ""
            after = state.warn(f'The mode is {mode}, but nothing is connected to "{wanted}". Used "{used}"{loss}.')
        if connected[used] is None:
            raise InputError(f'No picture came to "{used}". Check that {_NODES[used]} is connected to that input.')
        return io.NodeOutput(connected[used], after, ui=notices(after.warnings[len(state.warnings) :]))


def _branch(state: State, connected: Collection[str]) -> str:
    wanted = "edited" if needs_edit_model(state.require_brief()) else "generated"
    return wanted if wanted in connected else next(iter(connected))
