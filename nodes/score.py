"""Score: a picture against a checklist that the user typed."""

from typing import Any

import torch
from comfy_api.latest import io

from ..mindbrush.errors import InputError
from ..mindbrush.evaluation.judge import Mark, checklist_rubric, judge
from ..mindbrush.host import Journal
from ..mindbrush.services import Services
from ..mindbrush.settings import Settings
from ..mindbrush.state import ModelChoice, checked_text
from .host import run_work
from .images import user_pictures
from .panels import notices
from .sockets import CATEGORY, ModelType


class Score(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MindBrushScore",
            display_name="Score",
            category=CATEGORY,
            description="Marks any picture against your own checklist. It passes only if every line is true.",
            inputs=[
                io.Image.Input("image", tooltip="The picture. Each of a batch is scored."),
                io.String.Input(
                    "checklist",
                    multiline=True,
                    dynamic_prompts=False,
                    placeholder="checklist: one claim on each line",
                    tooltip="One thing that must be true on each line.",
                ),
                io.Image.Input(
                    "truth", optional=True, tooltip="The real subject or the right answer, to compare with."
                ),
                ModelType.Input("llm", optional=True, tooltip="The judge. None: your default."),
            ],
            outputs=[
                io.Boolean.Output(display_name="passed", is_output_list=True, tooltip="Whether every line is true."),
                io.Float.Output(display_name="score", is_output_list=True, tooltip="The share of true lines, 0 to 1."),
                io.String.Output(display_name="text", is_output_list=True, tooltip="Each line's mark and reason."),
            ],
            is_output_node=True,
        )

    @classmethod
    def fingerprint_inputs(cls, **_: Any) -> str:
        return Settings.load().digest()

    @classmethod
    async def execute(
        cls, image: torch.Tensor, checklist: str, truth: torch.Tensor | None = None, llm: ModelChoice | None = None
    ) -> io.NodeOutput:
        if image is None or not len(image):
            raise InputError("No picture came to Score.")
        rubric = checklist_rubric(checked_text(checklist, "The checklist").splitlines())
        others = {} if truth is None else {"TRUTH": user_pictures("truth", truth, most=1)[0]}
        pictures = user_pictures("image", image, most=len(image))

        journal = Journal("score")

        async def work(services: Services) -> list[dict[str, Any]]:
            model = services.language_model(llm or ModelChoice(), journal)
            results = []
            for picture in pictures:
                marks = await judge(model, picture, rubric, others)
                results.append(_result(marks, model.name))
            return results

        results = await run_work(work, release=True)
        passed = [result["passed"] for result in results]
        scores = [result["score"] for result in results]
        texts = [result["text"] for result in results]
        shown = {"scores": results, **notices(journal.warnings)}
        return io.NodeOutput(passed, scores, texts, ui=shown)


def _result(marks: list[Mark], judge_name: str) -> dict[str, Any]:
    true_count = sum(mark.grade for mark in marks)
    return {
        "passed": true_count == len(marks),
        "score": true_count / len(marks),
        "judge": judge_name,
        "marks": [{"claim": mark.claim, "true": bool(mark.grade), "reason": mark.reason} for mark in marks],
        "text": "\n".join(f"{mark.sign} {mark.claim} ({mark.reason})" for mark in marks),
    }
