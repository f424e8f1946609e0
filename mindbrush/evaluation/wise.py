"""WISE, in the version that the paper used and in the verified one."""

import bisect
from collections.abc import Mapping
from typing import ClassVar

from ..batch.rows import Row
from ..errors import InputError
from .base import Benchmark, Item
from .entries import RawItem
from .judge import Criterion, Mark, Rubric

_CATEGORIES = ("Culture", "Time", "Space", "Biology", "Physics", "Chemistry")


class WiseVerified(Benchmark):
    name = "wise-verified"
    title = "WISE verified"
    metric = "accuracy"
    official_judge = "Qwen3.5-35B-A3B"
    weights: ClassVar = dict(zip(_CATEGORIES, (0.4, 0.12, 0.12, 0.12, 0.12, 0.12), strict=True))
    last_ids: ClassVar = (400, 520, 640, 760, 880, 1000)

    def item(self, entry: RawItem) -> Item:
        request, number = entry.text("Prompt"), entry.text("prompt_id")
        if not (number.isdecimal() and len(number) < 5 and 1 <= int(number) <= self.last_ids[-1]):
            raise InputError(f'"prompt_id" must be a number from 1 to {self.last_ids[-1]}.')
        category, stated = _CATEGORIES[bisect.bisect_left(self.last_ids, int(number))], entry.text("Category")
        if stated[:4].lower() != category[:4].lower():  # the files write "Cultural knowledge", "time" and so on
            raise InputError(
                f'id {number} belongs to {category}, but its category is "{stated[:40]}". '
                "The file may be of the other version: choose between wise-legacy and wise-verified."
            )
        claim = f'The picture is what "{request}" means. {entry.text("Explanation")}'
        return Item(Row(number, request), category, self.rubric(claim))

    def rubric(self, claim: str) -> Rubric:
        return Rubric((Criterion("correct", claim),), "Judge the knowledge that it shows, not its beauty.")


class WiseLegacy(WiseVerified):
    name = "wise-legacy"
    title = "WISE legacy"
    metric = "WiScore"
    official_judge = "gpt-4o-2024-05-13"
    weights: ClassVar = dict(zip(_CATEGORIES, (0.4, 0.167, 0.133, 0.1, 0.1, 0.1), strict=True))
    last_ids: ClassVar = (400, 567, 700, 800, 900, 1000)
    dimensions = ("consistency", "realism", "aesthetics")

    def rubric(self, claim: str) -> Rubric:
        scale = "0 if it is not so, 1 if it is partly so or has flaws, 2 only if nothing is amiss."
        claims = (
            claim,
            "The picture could be real: light, materials and anatomy are believable.",
            "The picture is well composed and finished, with pleasing colour.",
        )
        return Rubric(tuple(Criterion(*pair, scale, 0, 2) for pair in zip(self.dimensions, claims, strict=True)))

    def score(self, marks: Mapping[str, Mark]) -> float:
        return (7 * marks["consistency"].share + 2 * marks["realism"].share + marks["aesthetics"].share) / 10
