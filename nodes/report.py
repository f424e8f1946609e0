"""Report: the final state, on the node and in /history."""

from comfy_api.latest import io

from ..mindbrush.output import summary
from ..mindbrush.state import State
from .host import release_when_idle
from .panels import panel
from .sockets import CATEGORY, state_input


class Report(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MindBrushReport",
            display_name="Report",
            category=CATEGORY,
            description="Shows what was found, from where, and the master prompt. API users read it in /history.",
            inputs=[state_input()],
            outputs=[io.String.Output(display_name="text", tooltip="The report as plain text.")],
            is_output_node=True,
        )

    @classmethod
    async def execute(cls, state: State) -> io.NodeOutput:
        await release_when_idle()  # A workflow may end before Concept Review, which would release the model.
        text = summary.full_text(state)
        return io.NodeOutput(text, ui=panel(text, state, state.warnings))
