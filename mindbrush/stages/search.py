"""Cognition Search: text search, then the paper's equation 1, then picture search."""

from collections.abc import Mapping, Sequence

from .. import limits
from ..places import find_point
from ..prompts import Evidence, Prompt
from ..research.finder import Finder
from ..research.references import find_candidates
from ..research.texts import Excerpt, find_excerpts
from ..services import Services, stage
from ..state import SEARCH_KINDS, Gap, State
from ..tasks import side_by_side
from ..text import interleave, shorten
from . import briefing, facts, small_model
from .replies import Findings

_TRIES = 2  # a question is reworded once

Tried = Mapping[str, list[tuple[str, ...]]]


@stage
async def search(state: State, services: Services, only: Sequence[Gap] = ()) -> State:
    """Answer the open search gaps, or `only` these, in rounds: a gap can use the answers that it depends on."""
    gaps = only or state.open_gaps(*SEARCH_KINDS)
    if not gaps or state.choices.search == "off":
        return state
    finder = Finder(services, state.choices.search_options.sources)
    tried: Tried = {gap.id: [] for gap in gaps}
    for rounds_left in reversed(range(limits.SEARCH_ROUNDS)):
        ready = _ready(state, tried, last_round=not rounds_left)
        if not ready:
            break
        services.host.progress(f"Searching: {'; '.join(gap.query for gap in ready)}")
        state = await _look_up(state, finder, ready)
        ready = [gap for gap in state.gaps if gap.id in {other.id for other in ready}]
        for gap in ready:
            tried[gap.id].append(_wording(gap))
        may_reword = [gap.id for gap in ready if rounds_left and len(tried[gap.id]) < _TRIES]
        state = await _search_text(state, services, finder, [gap for gap in ready if gap.kind != "weather"], may_reword)

    # The places near a pair of coordinates are an answer even if no page added to it.
    state = state.mark_answered(
        gap.id for gap in gaps if gap.kind != "weather" and gap.id in {fact.gap for fact in state.facts}
    )
    subjects = [gap for gap in state.gaps if gap.id in tried and gap.picture_query]
    if subjects:
        services.host.progress(f"Finding pictures: {'; '.join(gap.picture_query for gap in subjects)}")
    found = await find_candidates(finder, subjects, state.choices.search_options.pictures)
    state = state.replace(candidates=(*state.candidates, *(item for item in found if item not in state.candidates)))
    return state.mark_answered(picture.gap for picture in found)


def _wording(gap: Gap) -> tuple[str, ...]:
    return (gap.place, gap.day) if gap.kind == "weather" else (gap.query,)


def _ready(state: State, tried: Tried, *, last_round: bool) -> list[Gap]:
    """The gaps to search now. One waits only for what search can still answer."""
    due = [
        gap
        for gap in state.open_gaps()
        if gap.id in tried and _wording(gap) not in tried[gap.id] and len(tried[gap.id]) < _TRIES
    ]
    return [gap for gap in due if last_round or not any(other in due for other in state.prerequisites(gap))]


async def _look_up(state: State, finder: Finder, gaps: Sequence[Gap]) -> State:
    """The weather, and what lies at a pair of coordinates. These need no reading."""
    answers = await side_by_side(finder.look_up(gap, state.today) for gap in gaps)
    for gap, documents in zip(gaps, answers, strict=True):
        state = facts.with_documents(state, gap, documents)
        if gap.kind == "weather":
            state = state.mark_answered(
                [gap.id] if any(item.citation.source == "weather" for item in documents) else []
            )
        elif documents:  # no search engine finds a place by its numbers, so the nearest name takes their place
            name = documents[0].citation.title
            state = state.with_gaps(
                [gap.replace(query=_named(gap.query, name), picture_query=_named(gap.picture_query, name))]
            )
    return state


def _named(query: str, name: str) -> str:
    point = find_point(query)
    return query.replace(point.written, name) if point else query


async def _search_text(
    state: State, services: Services, finder: Finder, gaps: Sequence[Gap], may_reword: Sequence[str]
) -> State:
    options = state.choices.search_options
    found = await side_by_side(
        find_excerpts(finder, gap.question, gap.query, options, recent=gap.recent) for gap in gaps
    )
    if not any(found) and not (finder.searchers and any(gap.id in may_reword for gap in gaps)):
        return state
    excerpts = {f"P{number}": excerpt for number, excerpt in enumerate(dict.fromkeys(interleave(found)), 1)}

    services.host.progress(f"Reading {len({excerpt.citation for excerpt in excerpts.values()})} pages")
    if await services.llm.is_small():
        reply = await small_model.find_facts(gaps, excerpts, services.llm)
    else:
        later = [gap for gap in state.open_gaps(*SEARCH_KINDS) if gap not in gaps]
        values = {**briefing.common_values(state), "gaps": gaps, "later": later}
        reply = await services.llm.ask(Prompt("search", values, evidence=_evidence(excerpts)), Findings)

    # Equation 1: the facts join the request, and the queries still to be run are corrected by them.
    state = state.with_gaps(briefing.with_queries(state.open_gaps(*SEARCH_KINDS), reply.queries))
    state = facts.with_findings(state, reply.findings, excerpts)
    # Where the model offered no other words for what stayed open, the question itself is tried.
    # Not for looks: a picture may still answer that, and it costs no call.
    unchanged = {(gap.id, gap.query) for gap in gaps if gap.id in may_reword}
    stuck = [gap for gap in state.open_gaps("fact") if (gap.id, gap.query) in unchanged]
    return state.with_gaps(gap.replace(query=shorten(gap.question, 300)) for gap in stuck)


def _evidence(excerpts: Mapping[str, Excerpt]) -> list[Evidence]:
    return [
        Evidence(
            {
                "id": label,
                "page": shorten(excerpt.citation.title, 100),
                "section": excerpt.heading if excerpt.heading != excerpt.citation.title else "",
                "date": excerpt.citation.date,
                "text": excerpt.text,
            }
        )
        for label, excerpt in excerpts.items()
    ]
