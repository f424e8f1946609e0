"""GenEval++: counts, colours, places and sizes of objects."""

from typing import Any, ClassVar

from ..batch.rows import Row
from ..errors import InputError
from .base import Benchmark, Item
from .entries import RawItem
from .judge import checklist_rubric

_TAGS = (
    "color_attr",
    "counting",
    "color_count_attr",
    "color_spatial_attr",
    "spatial_count_attr",
    "size_spatial_attr",
    "multi_object_count_attr",
)
_TRAITS = {"color": "its colour is {}", "region": "its place in the picture is: {}", "size": "its size is: {}"}
_PHOTO = "The picture is one realistic photograph: not a collage, a grid, a drawing or a cartoon."


class GenEvalPlusPlus(Benchmark):
    name = "geneval++"
    title = "GenEval++"
    metric = "accuracy"
    weights: ClassVar = dict.fromkeys(_TAGS, 1)

    def item(self, entry: RawItem) -> Item:
        request, tag = entry.text("prompt"), entry.one_of("tag", _TAGS)
        if not entry.get("include"):
            raise entry.lacks("include")
        try:
            claims = [_included(thing) for thing in entry.get("include")]
            claims += [f"The number of {_kind(item)} is below {item['count']}." for item in entry.get("exclude") or ()]
        except (TypeError, LookupError):
            raise InputError('"include" and "exclude" must list objects with a "class" and a "count".') from None
        rubric = checklist_rubric([*claims, _PHOTO], "Places and sizes are relative to the other objects named.")
        return Item(Row(str(entry.number), request), tag, rubric, pattern="{}.jpg")


def _kind(thing: dict[str, Any]) -> str:
    return f'objects of the kind "{thing["class"]}"'


def _included(thing: dict[str, Any]) -> str:
    count = f"The number of {_kind(thing)} is exactly {thing['count']}."
    traits = [wording.format(thing[key]) for key, wording in _TRAITS.items() if key in thing]
    return f"{count} For each, {'; '.join(traits)}." if traits else count
