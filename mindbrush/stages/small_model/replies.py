"""The replies of the thinking stages and of the judge."""

import re
from collections.abc import Mapping, Sequence

from ... import limits
from ...layout.plan import Layout
from ...llm import LanguageModel
from ...llm.replies import Reply, chars
from ...pictures import Picture
from ...research.texts import Excerpt
from ...state import Attempt, Claim, Gap, State
from ...support.text import contains, coverage, keywords, sentences, shorten, terms
from .. import briefing
from ..constraints import QUOTED, clauses
from ..prompts import Attachment, Evidence, Prompt
from ..replies import (
    Answer,
    Calculation,
    ClaimVerdict,
    Deduction,
    ExactReasoning,
    Finding,
    Findings,
    FiveWOneH,
    Intent,
    Judgement,
    NewClaim,
    NewGap,
    NewQueries,
    PictureRole,
    Review,
    YesOrNo,
)
from . import cues

_CAPITALISED = r"[A-ZÀ-Þ][^\W\d_]+"
_NAME = re.compile(rf"\b{_CAPITALISED}(?:[ -](?:of |the |de |la |von )?{_CAPITALISED})*")
_NOT_NAMES = re.compile(
    r"(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|January|February|March|April|May|June|July|August"
    r"|(Septem|Octo|Novem|Decem)ber|Picture|Image|[A-Z]{2,4}"
)
_SUM = re.compile(r"\d\s*(?:[+×*÷=^]| [-/] |plus|minus|times|divided by)\s*\d|\bsolve\b|\bhow many\b", re.IGNORECASE)
_OPERATORS = {"plus": "+", "minus": "-", "times": "*", "divided by": "/"}
_NUMBER = r"\d{1,15}(?:\.\d{1,15})?"
_SIGN = f" ?[+×*÷^] ?| (?:[-/]|{'|'.join(_OPERATORS)}) "
# The whole sum, not a part of a formula with brackets or unknowns.
_PLAIN_SUM = re.compile(
    rf"(?<![\w.,(^])(?<![-+*/×÷^=] )(?<![-+*/×÷^=]){_NUMBER}(?:(?:{_SIGN}){_NUMBER})+"
    r"(?![\w)]|[.,]\d| ?[-+*/×÷^=(])"
)
_MOST_CLAIMS = 4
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
    shape = cues.asked_shape(state.request)
    if _SUM.search(QUOTED.sub("", state.request).replace(shape.words, "")):
        gaps.append(NewGap(id="sum", kind="reasoning", question=request))
    canvas = [PictureRole(id="U1", role="canvas")] if _EDIT.search(state.request) else []
    reading = FiveWOneH(**{part: text for part, text in form.model_dump().items() if contains(request, text)})
    return Intent(reading=reading, pictures=canvas, shape=shape, layout=cues.proposed_layout(state.request), gaps=gaps)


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
        about = [label for label, item in excerpts.items() if cues.is_about(gap.query, item.citation.title, item.text)][
            :3
        ]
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


async def deduce(state: State, gaps: Sequence[Gap], llm: LanguageModel, exact: bool) -> ExactReasoning:
    """A plain sum in the question is computed. Anything else is the model's own answer."""
    pictures = [Attachment("", user.picture, 512) for user in state.pictures[:1]]
    evidence = [Evidence({"text": fact.text}) for fact in state.facts[: limits.GAPS]]
    reply = ExactReasoning(deductions=[])
    for gap in gaps:
        if exact and (found := _PLAIN_SUM.search(gap.question)):
            expression = re.sub("|".join(_OPERATORS), lambda word: _OPERATORS[word[0]], found[0])
            reply.calculations.append(Calculation(name=gap.id, expression=expression))
            conclusion = f"{found[0]} is exactly <<{gap.id}>>."
        else:
            question = f"{shorten(gap.question, 500)}\nWhat should the picture show?"
            conclusion = (
                await llm.ask(Prompt("small_answer", {"question": question}, pictures, evidence), Answer)
            ).answer
        reply.deductions.append(Deduction(gap=gap.id, conclusion=conclusion))
    return reply


def write_review(state: State, failed: Attempt | None, layout: Layout | None) -> Review:
    request = state.request
    facts = state.current_facts
    if layout and layout.is_composed:
        request = cues.painted_part(request)
        placed = {found.gap for label, found in briefing.candidates(state).items() if label in layout.placed_only}
        facts = tuple(fact for fact in facts if fact.gap not in placed)
    stressed = [f"Above all: {state.claim(verdict.claim).text}" for verdict in failed.failures] if failed else []
    wanted = state.choices.review_options.override.strip() or request
    return Review(
        facts=[fact.id for fact in facts],
        references=cues.pictures_of_subjects(state),
        prompt="\n".join([request, *dict.fromkeys(fact.text for fact in facts), *stressed]),
        checklist=[NewClaim(text=f"It shows {shorten(clause, 180)}.") for clause in clauses(wanted)[:_MOST_CLAIMS]],
    )


async def judge(claims: Sequence[Claim], picture: Picture, llm: LanguageModel) -> Judgement:
    """One yes or no a claim. The model cannot name a cause, so a failure leads to a redraw."""
    verdicts = []
    for claim in claims:
        if claim.kind in ("identity", "unchanged"):
            verdicts.append(ClaimVerdict(claim=claim.id, result="unsure", reason="This model cannot compare pictures."))
            continue
        reply = await llm.ask(Prompt("small_verify", {"claim": claim.text}, [Attachment("", picture, 512)]), YesOrNo)
        reason = f"Asked whether this is true, the model said {reply.answer}."
        if reply.answer == "yes":
            verdicts.append(ClaimVerdict(claim=claim.id, result="pass", reason=reason))
        else:
            verdicts.append(ClaimVerdict(claim=claim.id, result="fail", reason=reason, cause="composition"))
    return Judgement(verdicts=verdicts)
