"""Knowledge Reasoner: work out step by step what the request only implies."""

from typing import Literal

from ..prompts import Prompt
from ..services import Services, stage
from ..state import SEARCH_KINDS, Conclusion, Gap, State
from . import briefing, small_model
from .replies import Reasoning

When = Literal["after search", "before search"]


@stage
async def reason(state: State, services: Services, when: When = "after search") -> State:
    """Before search, answer only what a search depends on. After it, answer every reasoning gap left."""
    gaps = _needed_by_search(state) if when == "before search" else list(state.open_gaps("reasoning"))
    if not gaps or state.choices.reasoning == "off":
        return state
    services.host.progress("Reasoning")
    searches = state.open_gaps(*SEARCH_KINDS) if when == "before search" else ()
    if await services.llm.is_small():
        reply = await small_model.deduce(state, gaps, services.llm)
    else:
        values = {**briefing.common_values(state), "gaps": gaps, "later": searches}
        evidence = briefing.fact_evidence(state) + briefing.candidate_evidence(state)
        reply = await services.llm.ask(Prompt("reason", values, briefing.user_attachments(state), evidence), Reasoning)

    by_gap = {briefing.tidy_id(item.gap): item for item in reply.deductions if item.conclusion}
    conclusions = [
        Conclusion(gap=gap.id, steps=tuple(item.steps), text=item.conclusion)
        for gap in gaps
        if (item := by_gap.get(gap.id))
    ]
    state = state.with_gaps(briefing.with_queries(searches, reply.queries))
    return state.replace(conclusions=(*state.conclusions, *conclusions)).mark_answered(item.gap for item in conclusions)


def _needed_by_search(state: State) -> list[Gap]:
    needed = {other.id for gap in state.open_gaps(*SEARCH_KINDS) for other in state.prerequisites(gap)}
    return [
        gap
        for gap in state.open_gaps("reasoning")
        if gap.id in needed and all(other.kind == "reasoning" for other in state.prerequisites(gap))
    ]
