"""The repair policy: the cheapest repair that fits the cause and that the user's choices allow."""

from dataclasses import dataclass

from .. import limits
from ..services import Services
from ..state import Attempt, Brief, Gap, Reference, Repair, State, Verdict
from .master_prompt import EDIT, with_style
from .review import SLOTS, review
from .search import search


@dataclass(frozen=True)
class Allowed:
    """What the caller can do, and the user wants."""

    redraw: bool = True
    """False means check only."""
    edit: bool = True
    research: bool = True


async def repair(state: State, services: Services, best: int, allowed: Allowed) -> State:
    """The state with a new brief that should mend the attempt at `best`."""
    attempt, kind = state.attempts[best], choose(state, best, allowed)
    services.host.progress(f"Repair: {kind}")
    if kind == "edit":
        return state.replace(brief=_edit_brief(state, best))
    state = state.replace(brief=state.full_brief(best))
    if kind == "research":
        services.use_model(state.choices.search_options.llm or state.choices.llm)
        gaps = _questions(state, attempt)
        state = await search(_reopened(state, attempt, gaps), services, only=gaps)
    if kind != "redraw":
        services.use_model(state.choices.review_options.llm or state.choices.llm)
        state = await review(state, services, attempt)
    return state.replace(brief=state.require_brief().replace(repair=kind))


def choose(state: State, best: int, allowed: Allowed) -> Repair:
    attempt = state.attempts[best]
    if allowed.research and state.choices.search != "off" and _questions(state, attempt):
        return "research"
    if state.choices.review_options.override.strip():
        return "redraw"  # the user's own prompt is neither rewritten nor replaced by an instruction
    # An edit that mended nothing is not tried again.
    edits = [other for other in state.attempts if other.brief.edit_of is not None]
    stuck = any(len(edit.failures) >= len(state.attempts[edit.brief.edit_of or 0].failures) for edit in edits)
    local = all(verdict.cause == "local" for verdict in attempt.failures)
    # An edit retouches the painting. It would smear what code has set.
    has_painting = attempt.painting is not None or not attempt.brief.is_composed
    return "edit" if allowed.edit and local and has_painting and not stuck else "rewrite"


def _edit_brief(state: State, best: int) -> Brief:
    attempt = state.attempts[best]
    needed = {state.claim(verdict.claim).reference for verdict in attempt.failures}
    painting = attempt.painting or attempt.picture
    canvas = Reference(id=painting.id, origin="canvas", picture=painting, subject="the picture to mend")
    helpers = [
        item
        for item in state.full_brief(best).references
        if item.origin in ("sketch", "pinned") or (item.id in needed and item.origin != "canvas")
    ][: SLOTS["qwen"] - 1]
    parts = [EDIT.format("Picture 1")]
    parts += [
        f"{verdict.fix} Make this true: {state.claim(verdict.claim).text}".strip() for verdict in attempt.failures
    ]
    parts += [f"Picture {slot} shows {item.subject}." for slot, item in enumerate(helpers, 2)]
    if kept := [state.claim(verdict.claim).text for verdict in attempt.verdicts if verdict.result == "pass"]:
        parts.append(f"These must stay true: {' '.join(kept)}")
    prompt = with_style(state, " ".join(parts))
    return state.full_brief(best).replace(
        prompt=prompt, mode="edit", references=(canvas, *helpers), repair="edit", edit_of=best, shape=None
    )


def _wrong_references(state: State, attempt: Attempt) -> dict[str, Verdict]:
    """Found pictures that the judge blames. The user's own and pinned ones are never given up."""
    found = {item.id for item in attempt.brief.references if item.origin == "found"} - set(state.discarded)
    blamed = {
        state.claim(verdict.claim).reference: verdict for verdict in attempt.failures if verdict.cause == "reference"
    }
    return {picture: verdict for picture, verdict in blamed.items() if picture in found}


def _questions(state: State, attempt: Attempt) -> list[Gap]:
    """The gaps to search for this attempt's failures: reopened for a wrong reference, new for a missing fact."""
    subjects = {found.picture.id: found.gap for found in state.candidates}
    queries = {subjects[picture]: verdict.fix for picture, verdict in _wrong_references(state, attempt).items()}
    gaps = [
        gap.replace(
            answered=False, query=queries[gap.id] or gap.query, picture_query=queries[gap.id] or gap.picture_query
        )
        for gap in state.gaps
        if gap.id in queries
    ]
    if not state.choices.review_options.override.strip():  # a fact could not enter that prompt
        asked = {gap.question for gap in state.gaps}
        missing = dict.fromkeys(verdict.fix for verdict in attempt.failures if verdict.cause == "fact" and verdict.fix)
        new = [question for question in missing if question not in asked][: limits.GAPS - len(state.gaps)]
        gaps += [
            Gap(id=f"G{n}", kind="fact", question=text, query=text) for n, text in enumerate(new, len(state.gaps) + 1)
        ]
    return gaps


def _reopened(state: State, attempt: Attempt, gaps: list[Gap]) -> State:
    known = {gap.id for gap in state.gaps}
    return state.replace(
        gaps=(*state.with_gaps(gaps).gaps, *(gap for gap in gaps if gap.id not in known)),
        discarded=(*state.discarded, *_wrong_references(state, attempt)),
    )
