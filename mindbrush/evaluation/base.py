"""The interface of a benchmark. A new one is one file with one subclass, and one line in __init__.py."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from ..batch.rows import Row
from .entries import RawItem
from .judge import Mark, Rubric


@dataclass(frozen=True)
class Item:
    row: Row
    """All that the stages and the generator are given."""
    category: str
    rubric: Rubric
    pictures: Mapping[str, Path] = field(default_factory=dict)
    """For the judge, by the labels that the rubric uses."""
    pattern: str = "{}.png"

    @property
    def file(self) -> str:
        """The picture's name, as the benchmark's own scripts expect it."""
        return self.pattern.format(self.row.name)


class Benchmark(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    metric: ClassVar[str]
    official_judge: ClassVar[str] = ""
    weights: ClassVar[Mapping[str, float]] = {}
    """Of each category in the overall score. Without them, every item counts alike."""
    top: ClassVar[float] = 1
    """The best score."""
    dimensions: ClassVar[Sequence[str]] = ()
    """Criteria whose means are reported too."""

    @abstractmethod
    def item(self, entry: RawItem) -> Item: ...

    def score(self, marks: Mapping[str, Mark]) -> float:
        """Of one picture, from its marks by criterion. Unless overridden, it passes only with full marks."""
        return float(all(mark.share == 1 for mark in marks.values()))

    def groups(self, categories: Sequence[str]) -> dict[str, list[str]]:
        """Sets of categories that get a row of their own."""
        return {}
