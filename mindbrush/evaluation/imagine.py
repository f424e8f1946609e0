"""Imagine-Bench: fantastic changes that must leave their subject recognisable."""

from collections.abc import Mapping
from typing import ClassVar

from ..batch.rows import Row
from .base import Benchmark, BenchmarkItem
from .judge import Criterion, Mark, Rubric
from .raw_item import RawItem

_CATEGORY_BY_TYPE = {
    "COLOR": "Attribute shift",
    "SHAPE": "Attribute shift",
    "SIZE": "Attribute shift",
    "TIME": "Spatiotemporal",
    "ENVIRONMENT": "Spatiotemporal",
    "MATERIAL": "Hybridization",
    "COMBINATION": "Hybridization",
    "Multi-Object": "Multi-object",
}
_SCALE = "from 0 (not at all) to 10 (nothing could be better)."


class ImagineBench(Benchmark):
    name = "imagine"
    title = "Imagine-Bench"
    metric = "mean score of 10"
    weights: ClassVar = {"Attribute shift": 3, "Spatiotemporal": 2, "Hybridization": 2, "Multi-object": 2}
    best_score = 10
    dimensions = ("fantasy", "identity", "aesthetics")

    def read_item(self, raw: RawItem) -> BenchmarkItem:
        request = raw.text("instruction")
        claims = {
            "fantasy": f'The picture makes the fantastic part of "{request}" come true.',
            "identity": f'What "{request}" is about can still be recognised.',
            "aesthetics": "The picture is well composed and finished, with pleasing colour.",
        }
        criteria = tuple(Criterion(name, claim, _SCALE, lowest=0, highest=10) for name, claim in claims.items())
        rubric = Rubric(criteria, f"What was intended: {raw.text('note')}")
        row = Row(raw.text("id"), request)
        item_type = raw.one_of("type", _CATEGORY_BY_TYPE)
        return BenchmarkItem(row, _CATEGORY_BY_TYPE[item_type], rubric)

    def score(self, marks: Mapping[str, Mark]) -> float:
        """The lower grade of fantasy and identity counts 80%, and aesthetics 20%."""
        content = min(marks["fantasy"].grade, marks["identity"].grade)
        return (8 * content + 2 * marks["aesthetics"].grade) / 10
