"""Marking a picture against a rubric. Unlike Verify, this never feeds back into the picture."""

import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import create_model

from .. import limits
from ..errors import InputError
from ..llm import LanguageModel
from ..llm.replies import InvalidReplyError, Reply, chars, items
from ..pictures import Picture
from ..stages.prompts import Attachment, Prompt
from ..stages.replies import YesOrNo
from ..support.frozen import Frozen


@dataclass(frozen=True)
class Criterion:
    name: str
    claim: str
    """It stands alone, since a small model is shown nothing else."""
    scale: str = ""
    """What the grades mean. Without it, the claim is false (0) or true (1)."""
    lowest: int = 0
    highest: int = 1


@dataclass(frozen=True)
class Rubric:
    criteria: tuple[Criterion, ...]
    guidance: str = ""


class Mark(Frozen):
    name: str
    claim: str
    grade: int
    lowest: int
    highest: int
    reason: str

    @property
    def share(self) -> float:
        return (self.grade - self.lowest) / (self.highest - self.lowest)

    @property
    def sign(self) -> str:
        return f"{self.grade}/{self.highest}" if self.highest > 1 else "✓" if self.grade else "✗"


class _Graded(Reply):
    id: str = chars(4)
    reason: str = chars(240, "")
    grade: int


class _Marks(Reply):
    marks: list[_Graded] = items(limits.CRITERIA)


def checklist_rubric(lines: Sequence[str], guidance: str = "") -> Rubric:
    """One claim a line, with or without a bullet. A number at the start may be part of the claim, so it stays."""
    claims = [claim for line in lines if (claim := re.sub(r"^([-*•]\s+)?(\[[ xX]?\]\s+)?", "", line.strip()))]
    if not claims:
        raise InputError("The checklist is empty. Write one thing that must be true on each line.")
    if len(claims) > limits.CRITERIA:
        raise InputError(f"The checklist has {len(claims)} items; the limit is {limits.CRITERIA}.")
    return Rubric(tuple(Criterion(str(number), claim) for number, claim in enumerate(claims, 1)), guidance)


async def judge(llm: LanguageModel, picture: Picture, rubric: Rubric, others: Mapping[str, Picture]) -> list[Mark]:
    """A mark for every criterion, or a ModelError. `others` are pictures to compare with, by their labels."""
    ask = _one_at_a_time if await llm.is_small() else _all_at_once
    grades = await ask(llm, picture, rubric, others)
    return [
        Mark(name=item.name, claim=item.claim, grade=grade, lowest=item.lowest, highest=item.highest, reason=reason)
        for item, (grade, reason) in zip(rubric.criteria, grades, strict=True)
    ]


async def _all_at_once(
    llm: LanguageModel, picture: Picture, rubric: Rubric, others: Mapping[str, Picture]
) -> list[tuple[int, str]]:
    criteria = {f"K{number}": criterion for number, criterion in enumerate(rubric.criteria, 1)}

    def in_order(reply: _Marks) -> list[_Graded]:
        found = []
        for key, criterion in criteria.items():
            given = [mark for mark in reply.marks if mark.id.upper() in (key, key[1:])]
            if len({mark.grade for mark in given}) != 1:
                raise InvalidReplyError(f"It must have exactly one mark for {key}.")
            if not criterion.lowest <= given[0].grade <= criterion.highest:
                raise InvalidReplyError(f"The grade of {key} must be from {criterion.lowest} to {criterion.highest}.")
            found.append(given[0])
        return found

    attachments = [Attachment(label, other, 768) for label, other in others.items()]
    values = {"criteria": criteria, "guidance": rubric.guidance, "others": list(others)}
    prompt = Prompt("score", values, [*attachments, Attachment("RESULT", picture)])
    return [(mark.grade, mark.reason) for mark in in_order(await llm.ask(prompt, _Marks, in_order))]


async def _one_at_a_time(
    llm: LanguageModel, picture: Picture, rubric: Rubric, others: Mapping[str, Picture]
) -> list[tuple[int, str]]:
    grades = []
    for criterion in rubric.criteria:
        # It mixes pictures up, so it sees another only where the claim names it.
        shown = [Attachment(label, other, 512) for label, other in others.items() if label in criterion.claim]
        shown.append(Attachment("RESULT" if shown else "", picture, 512))
        if criterion.scale:
            prompt = Prompt("small_score", {"criterion": criterion}, shown)
            answer = (await llm.ask(prompt, _grade_reply(criterion.lowest, criterion.highest))).answer
        else:
            answer = (await llm.ask(Prompt("small_verify", {"claim": criterion.claim}, shown), YesOrNo)).answer
        grades.append((int(answer) if criterion.scale else int(answer == "yes"), f"The model said {answer}."))
    return grades


@functools.cache
def _grade_reply(lowest: int, highest: int) -> Any:
    grades: Any = Literal
    return create_model("Grade", __base__=Reply, answer=(grades[tuple(map(str, range(lowest, highest + 1)))], ...))
