"""Imagine-Bench: fantastic changes that must leave their subject recognisable."""

from collections.abc import Mapping
from typing import ClassVar

from ..batch.rows import Row
from .base import Benchmark, Item
from .entries import RawItem
from .judge import Criterion, Mark, Rubric

_CATEGORIES = {
    **dict.fromkeys(("COLOR", "SHAPE", "SIZE"), "Attribute shift"),
    **dict.fromkeys(("TIME", "ENVIRONMENT"), "Spatiotemporal"),
    **dict.fromkeys(("MATERIAL", "COMBINATION"), "Hybridization"),
    "Multi-Object": "Multi-object",
}
_SCALE = "from 0 (not at all) to 10 (nothing could be better)."


class ImagineBench(Benchmark):
    name = "imagine"
    title = "Imagine-Bench"
    metric = "mean score of 10"
    weights: ClassVar = {"Attribute shift": 3, "Spatiotemporal": 2, "Hybridization": 2, "Multi-object": 2}
    top = 10
    dimensions = ("fantasy", "identity", "aesthetics")

    def item(self, entry: RawItem) -> Item:
        request = entry.text("instruction")
        claims = (
            f'The picture makes the fantastic part of "{request}" come true.',
            f'What "{request}" is about can still be recognised.',
            "The picture is well composed and finished, with pleasing colour.",
        )
        criteria = tuple(Criterion(*pair, _SCALE, 0, 10) for pair in zip(self.dimensions, claims, strict=True))
        rubric = Rubric(criteria, f"What was intended: {entry.text('note')}")
        return Item(Row(entry.text("id"), request), _CATEGORIES[entry.one_of("type", _CATEGORIES)], rubric)

    def score(self, marks: Mapping[str, Mark]) -> float:
        return (8 * min(marks["fantasy"].grade, marks["identity"].grade) + 2 * marks["aesthetics"].grade) / 10
