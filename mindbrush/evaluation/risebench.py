"""RISEBench: edits that need reasoning. A picture passes with the best grade on every dimension that applies."""

from ..batch.rows import Row
from .base import Benchmark, Item
from .entries import RawItem
from .judge import Criterion, Rubric

_CATEGORIES = ("temporal_reasoning", "causal_reasoning", "spatial_reasoning", "logical_reasoning")
_SCALE = "1 if it is not so at all, 3 if it is half so, 5 only if nothing is amiss; 2 and 4 lie between."


class RiseBench(Benchmark):
    name = "risebench"
    title = "RISEBench"
    metric = "accuracy"
    official_judge = "gpt-4.1"
    dimensions = ("reasoning", "consistency", "plausibility")

    def item(self, entry: RawItem) -> Item:
        request, category = entry.text("instruction"), entry.one_of("category", _CATEGORIES)
        original = entry.path("image", entry.text("image"))
        pictures = {"ORIGINAL": original}
        if entry.get("reference_img"):
            pictures["TRUTH"] = entry.path("reference_img", entry.get("reference_img"))
            answer = "The picture gives the same answer as TRUTH."
        else:
            answer = f"The picture shows this: {entry.text('reference', 'reference_txt')}"
        if entry.flag("reasoning_img"):
            answer += " Judge the change from ORIGINAL."
        claims = {"reasoning": answer if entry.flag("reasoning_wo_ins") else f'The task was "{request}" {answer}'}
        logical = category == "logical_reasoning"
        if logical or not entry.flag("consistency_free"):
            claims["consistency"] = f'All that the task "{request}" leaves alone looks as it does in ORIGINAL.'
        if not logical:
            claims["plausibility"] = "The picture is clear and physically possible, without smears or broken shapes."
        # A logical item is false or true, which counts as the lowest or the highest grade.
        criteria = (Criterion(*pair) if logical else Criterion(*pair, _SCALE, 1, 5) for pair in claims.items())
        row = Row(entry.text("index"), request, (original,), role="canvas")
        return Item(row, category, Rubric(tuple(criteria)), pictures, f"images/{category}/{{}}.png")
