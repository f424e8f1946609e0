"""Mind-Bench, and users' own sets in its format: a picture passes if every item of its checklist is true."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePath

from ..batch.rows import Row
from ..errors import InputError
from ..pictures import SUFFIXES
from ..reading.records import cell_text, plain_key
from .base import Benchmark, Item
from .entries import RawItem
from .judge import checklist_rubric

_PROMPT_KEYS = ("Prompt", "Instruction", "Request", "User_Prompt", "Query", "Question")
_PICTURE_KEYS = ("Reference_Image", "Input_Image", "Image", "Image_Path", "Picture")
_GROUPS = {"Knowledge (1-5)": range(1, 6), "Reasoning (6-10)": range(6, 11)}
_GUIDANCE = "A temperature is right if it is within 3 °C of the one named."


class MindBench(Benchmark):
    name = "mind-bench"
    title = "Mind-Bench"
    metric = "checklist-based strict accuracy"
    official_judge = "Gemini 3 Pro"

    def item(self, entry: RawItem) -> Item:
        prompt_key, picture_key = entry.layout.prompt_key, entry.layout.picture_key
        if {plain_key(prompt_key), plain_key(picture_key)} & {"checklist", "worldknowledge"}:
            raise InputError("Checklist and World_Knowledge are for the judge alone. Name another key.")
        request = entry.text(*[prompt_key] if prompt_key else _PROMPT_KEYS, advice="Name its key with --prompt-key.")
        given = entry.get(*[picture_key] if picture_key else _PICTURE_KEYS) or []
        pictures = tuple(entry.path("the input picture", name) for name in _as_list(given))
        category, checklist = entry.text("Type"), entry.get("Checklist")
        if checklist is None:
            raise entry.lacks("Checklist")
        lines = checklist.splitlines() if isinstance(checklist, str) else _as_list(checklist)
        rubric = checklist_rubric([cell_text("Checklist", line) for line in lines], _GUIDANCE)
        row = Row(f"{_prefix(category) or category}_{entry.text('ID')}", request, pictures)
        return Item(row, category, rubric, {"TRUTH": truth} if (truth := _truth(entry)) else {})

    def groups(self, categories: Sequence[str]) -> dict[str, list[str]]:
        groups = {
            name: [category for category in categories if int(_prefix(category) or 0) in numbers]
            for name, numbers in _GROUPS.items()
        }
        return groups if all(len(members) == 5 for members in groups.values()) else {}


def _prefix(category: str) -> str:
    return found[1] if (found := re.match(r"(\d{1,9})(_|$)", category)) else ""


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _truth(entry: RawItem) -> Path | None:
    knowledge = entry.get("World_Knowledge")
    named = knowledge.get("image") if isinstance(knowledge, dict) else knowledge
    if not named:
        return None
    first = _as_list(named)[0]
    if not isinstance(knowledge, dict) and PurePath(str(first)).suffix.lower() not in SUFFIXES:
        return None  # it is a note in words
    return entry.path("World_Knowledge", first)
