"""Verify, and the nodes that unpack what a state has drawn."""

import functools
from typing import Any

import torch
from comfy_api.latest import io, ui
from comfy_execution.utils import get_executing_context

from ..mindbrush import limits
from ..mindbrush.errors import InputError
from ..mindbrush.output import summary
from ..mindbrush.pictures import contact_sheet
from ..mindbrush.stages.layout import plan_layout
from ..mindbrush.stages.repair import RepairLimits
from ..mindbrush.stages.verify import verify
from ..mindbrush.state import ModelChoice, State
from ..mindbrush.support.log import log
from .host import Runs, run_stage, run_work
from .images import stored_tensor, to_pictures, to_tensor
from .loop import Loop
from .panels import stage_panel
from .sockets import CATEGORY, ModelType, state_input, state_output

_KEPT = "MindBrush_attempts/attempt"

_lists: dict[str, str] = {}
"""For each Verify node, the last prompt in which it ran over a list."""


class Verify(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MindBrushVerify",
            display_name="Verify",
            category=CATEGORY,
            description="Checks the picture against the checklist, and repairs it with the generator wired before it.",
            inputs=[
                io.Image.Input("image", tooltip="The picture. Of a batch, the best is taken."),
                state_input(),
                io.Int.Input(
                    "repairs", default=1, min=0, max=limits.REPAIRS, tooltip="The most redraws. 0: check only."
                ),
                io.Boolean.Input(
                    "edit_repairs", default=True, tooltip="Mend a local flaw by editing, which may load the edit model."
                ),
                ModelType.Input("llm", optional=True, tooltip="Another model as the judge."),
            ],
            outputs=[
                io.Image.Output(display_name="image", tooltip="The first picture that passed, or the best."),
                state_output(),
            ],
            hidden=[io.Hidden.dynprompt, io.Hidden.prompt, io.Hidden.extra_pnginfo],
            enable_expand=True,
        )

    @classmethod
    def fingerprint_inputs(cls, **_: Any) -> int:
        return Runs.incomplete["verify"]

    @classmethod
    async def execute(
        cls, image: torch.Tensor, state: State, repairs: int, edit_repairs: bool, llm: ModelChoice | None = None
    ) -> io.NodeOutput:
        if image is None or not len(image):
            raise InputError("No picture came to Verify.")
        context = get_executing_context()
        if context.list_index:
            _lists[context.node_id] = context.prompt_id
        loop, repairs = Loop(cls.hidden.dynprompt, context.node_id), min(repairs, limits.REPAIRS)
        repair_limits = RepairLimits(repairs, edit_repairs and loop.can_edit, loop.can_search, loop.obstacle)
        try:
            pictures = to_pictures(image, most=len(image), keep_alpha=True)
            work = functools.partial(verify, pictures=pictures, repair_limits=repair_limits, judge=llm)
            after = await run_stage("verify", work, state, release=True)
        except BaseException:  # Cancel, above all
            log.warning("Mind-Brush kept the unchecked picture: %s", cls._keep(image))
            raise

        chosen = after.chosen
        if chosen is None:
            graph, last = loop.copy(after, context.list_index or 0, repairs - 1)
            text = summary.join(summary.verify_text(after), f"Repairing: {after.require_brief().repair}")
            # Only what is shown before expanding survives an error in the copy.
            shown = {**stage_panel(text, state, after), "images": cls._keep(image)}
            return io.NodeOutput([last, 0], [last, 1], expand=graph, ui=shown)

        best = after.attempts[chosen]
        index = chosen - (len(after.attempts) - len(image))
        result = image[index : index + 1] if index >= 0 else stored_tensor(best.picture)
        # A redraw that lost is output nowhere. And Save Image waits for a whole list, whose other repairs may crash.
        at_risk = len(after.attempts) > len(image) or (repairs and _lists.get(context.node_id) == context.prompt_id)
        shown = {**stage_panel(summary.verify_text(after), state, after), "images": cls._keep(image) if at_risk else []}
        return io.NodeOutput(result, after, ui=shown)

    @classmethod
    def _keep(cls, images: torch.Tensor) -> list[Any]:
        return list(ui.ImageSaveHelper.save_images(images, _KEPT, io.FolderType.output, cls))


class Attempts(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MindBrushAttempts",
            display_name="Attempts",
            category=CATEGORY,
            description="Unpacks every picture that Verify saw, with its verdicts.",
            inputs=[state_input()],
            outputs=[
                io.Image.Output(display_name="images", is_output_list=True, tooltip="Each attempt, in order."),
                io.String.Output(
                    display_name="verdicts", is_output_list=True, tooltip="Each attempt's verdicts as text."
                ),
            ],
        )

    @classmethod
    def execute(cls, state: State) -> io.NodeOutput:
        if not state.attempts:
            raise InputError("The state has no attempts. Connect the state that comes out of Verify.")
        images = [stored_tensor(attempt.picture) for attempt in state.attempts]
        return io.NodeOutput(images, [summary.attempt_text(state, index) for index in range(len(images))])


class Sketch(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MindBrushSketch",
            display_name="Sketch",
            category=CATEGORY,
            description="The layout as a picture, with nothing painted, to keep or to feed a ControlNet.",
            inputs=[state_input()],
            outputs=[
                io.Image.Output(display_name="sketch", tooltip="The sketch, or a blank picture if there is none."),
                io.Boolean.Output(display_name="has_sketch", tooltip="Whether there is one."),
            ],
        )

    @classmethod
    async def execute(cls, state: State) -> io.NodeOutput:
        if state.brief is None and state.sketch is None:  # wired before Concept Review, which plans the layout
            planned = await run_work(functools.partial(plan_layout, state))
            state = planned.state
        image = state.sketch.picture.image() if state.sketch else contact_sheet([])
        return io.NodeOutput(to_tensor(image), state.sketch is not None)
