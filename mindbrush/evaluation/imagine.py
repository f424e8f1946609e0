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
_CONTENT_WEIGHT = 8
_AESTHETICS_WEIGHT = 2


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
        """Return the weighted mean of the content grade, the lower of fantasy and identity, and of aesthetics."""
        content = min(marks["fantasy"].grade, marks["identity"].grade)
        weighted_sum = _CONTENT_WEIGHT * content + _AESTHETICS_WEIGHT * marks["aesthetics"].grade
        return weighted_sum / (_CONTENT_WEIGHT + _AESTHETICS_WEIGHT)
