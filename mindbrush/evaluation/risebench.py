"""RISEBench: edits that need reasoning. A picture passes with the best grade on every dimension that applies."""

from ..batch.rows import Row
from .base import Benchmark, BenchmarkItem
from .judge import Criterion, Rubric
from .raw_item import RawItem

_CATEGORIES = ("temporal_reasoning", "causal_reasoning", "spatial_reasoning", "logical_reasoning")
_SCALE = "1 if it is not so at all, 3 if it is half so, 5 only if nothing is amiss; 2 and 4 lie between."


class RiseBench(Benchmark):
    name = "risebench"
    title = "RISEBench"
    metric = "accuracy"
    official_judge = "gpt-4.1"
    dimensions = ("reasoning", "consistency", "plausibility")

    def read_item(self, raw: RawItem) -> BenchmarkItem:
        request = raw.text("instruction")
        category = raw.one_of("category", _CATEGORIES)
        original = raw.path("image", raw.text("image"))
        pictures = {"ORIGINAL": original}
        if raw.get("reference_img"):
            pictures["TRUTH"] = raw.path("reference_img", raw.get("reference_img"))

        is_logical = category == "logical_reasoning"
        claims = {"reasoning": _reasoning_claim(raw, request)}
        if is_logical or not raw.flag("consistency_free"):
            claims["consistency"] = f'All that the task "{request}" leaves alone looks as it does in ORIGINAL.'
        if is_logical:
            # A logical item is false or true, which counts as the lowest or the highest grade.
            criteria = tuple(Criterion(name, claim) for name, claim in claims.items())
        else:
            claims["plausibility"] = "The picture is clear and physically possible, without smears or broken shapes."
            criteria = tuple(Criterion(name, claim, _SCALE, lowest=1, highest=5) for name, claim in claims.items())

        row = Row(raw.text("index"), request, (original,), role="canvas")
        return BenchmarkItem(row, category, Rubric(criteria), pictures, file_pattern=f"images/{category}/{{}}.png")


def _reasoning_claim(raw: RawItem, request: str) -> str:
    if raw.get("reference_img"):
        claim = "The picture gives the same answer as TRUTH."
    else:
        claim = f"The picture shows this: {raw.text('reference', 'reference_txt')}"
    if raw.flag("reasoning_img"):
        claim += " Judge the change from ORIGINAL."
    if raw.flag("reasoning_wo_ins"):  # The key is short for "without instruction".
        return claim
    return f'The task was "{request}" {claim}'
