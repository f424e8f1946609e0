"""The stages' replies, put together for a model too small to write them.

Such a model can answer one short question about a text or a picture. It cannot list what it does not know, and it
invents when it rewrites. So gaps come from cues in the request, facts are the source's own sentences, and the master
prompt is the request with the findings added.
"""

import re
from collections.abc import Mapping, Sequence

from .. import limits
from ..llm import LanguageModel
from ..llm.replies import Reply, chars
from ..prompts import Attachment, Evidence, Prompt
from ..research.texts import Excerpt
from ..state import Gap, State
from ..text import contains, coverage, keywords, sentences, shorten, terms
from . import briefing
from .constraints import QUOTED
from .replies import (
    Answer,
    Deduction,
    Finding,
    Findings,
    FiveWOneH,
    Intent,
    NewGap,
    NewQueries,
    Pick,
    PictureRole,
    Reasoning,
    Review,
)

_CAPITALISED = r"[A-ZÀ-Þ][^\W\d_]+"
_NAME = re.compile(rf"\b{_CAPITALISED}(?:[ -](?:of |the |de |la |von )?{_CAPITALISED})*")
_NOT_NAMES = re.compile(
    r"(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|January|February|March|April|May|June|July|August"
    r"|(Septem|Octo|Novem|Decem)ber|Picture|Image|[A-Z]{2,4}"
)
_SUM = re.compile(r"\d\s*(?:[+×*÷=^]| [-/] |plus|minus|times|divided by)\s*\d|\bsolve\b|\bhow many\b", re.IGNORECASE)
_EDIT = re.compile(r"\b(?:change|make|turn|add|remove|replace|edit|put|colou?r|erase)\b|[改换把删加]", re.IGNORECASE)


class ShortReading(Reply):
    who: str = chars(30)
    what: str = chars(30)
    when: str = chars(30)
    where: str = chars(30)
    why: str = chars(30)
    how: str = chars(30)


async def read_request(state: State, llm: LanguageModel) -> Intent:
    request = shorten(state.request, 400)
    form = await llm.ask(Prompt("small_reading", {"request": request}), ShortReading)
    gaps = [
        NewGap(id=name, kind="appearance", question=f'What does {name} look like, for "{request}"?', query=name)
        for name in names_in(state.request)
    ]
    if _SUM.search(QUOTED.sub("", state.request)):
        gaps.append(NewGap(id="sum", kind="reasoning", question=request))
    canvas = [PictureRole(id="U1", role="canvas")] if _EDIT.search(state.request) else []
    reading = FiveWOneH(**{part: text for part, text in form.model_dump().items() if contains(request, text)})
    return Intent(reading=reading, pictures=canvas, gaps=gaps)


def names_in(request: str) -> list[str]:
    """Proper names, by their capitals. A sentence's first word has one anyway, and quoted text is to be drawn."""
    names = []
    for sentence in sentences(QUOTED.sub("''", request).replace("\n", ". ")):
        rest = re.sub(r"^\W*\w+", "", sentence)
        names += [name for name in _NAME.findall(rest) if terms(name) and not _NOT_NAMES.fullmatch(name)]
    return list(dict.fromkeys(names))


async def find_facts(gaps: Sequence[Gap], excerpts: Mapping[str, Excerpt], llm: LanguageModel) -> Findings:
    """For each gap, the sentence that best matches the question and the one that best matches the model's answer."""
    reply = Findings(findings=[])
    for gap in gaps:
        about = [label for label, item in excerpts.items() if _is_about(gap.query, item.citation.title, item.text)][:3]
        options = [(label, sentence) for label in about for sentence in sentences(excerpts[label].text)]
        if not options:
            shorter = keywords(gap.query, most=2)
            reply.queries.append(NewQueries(gap=gap.id, query=shorter, picture_query=shorter))
            continue
        evidence = [Evidence({"text": excerpts[label].text}) for label in about]
        answer = await llm.ask(Prompt("small_answer", {"question": shorten(gap.question, 500)}, (), evidence), Answer)
        for wanted in (gap.question, answer.answer):
            matches = [coverage(wanted, sentence) for _, sentence in options]
            label, sentence = options[matches.index(max(matches))]
            reply.findings.append(Finding(gap=gap.id, passage=label, quote=sentence, fact=sentence))
    return reply


async def deduce(state: State, gaps: Sequence[Gap], llm: LanguageModel) -> Reasoning:
    pictures = [Attachment("", user.picture, 512) for user in state.pictures[:1]]
    evidence = [Evidence({"text": fact.text}) for fact in state.facts[: limits.GAPS]]
    deductions = []
    for gap in gaps:
        question = f"{shorten(gap.question, 500)}\nWhat should the picture show?"
        answer = await llm.ask(Prompt("small_answer", {"question": question}, pictures, evidence), Answer)
        deductions.append(Deduction(gap=gap.id, conclusion=answer.answer))
    return Reasoning(deductions=deductions)


def compose(state: State) -> Review:
    """The model cannot tell a stranger's face or logo, so a subject gets the first picture whose title names it."""
    queries = {gap.id: gap.picture_query for gap in state.gaps}
    picks: dict[str, Pick] = {}
    for label, found in briefing.candidates(state).items():
        if _is_about(queries[found.gap], found.citation.title, found.citation.url):
            picks.setdefault(found.gap, Pick(id=label, subject=queries[found.gap]))
    return Review(
        facts=[fact.id for fact in state.facts], references=list(picks.values()), prompt=state.informed_request
    )


def _is_about(query: str, *texts: str) -> bool:
    return coverage(query, " ".join(texts)) > 0.5
