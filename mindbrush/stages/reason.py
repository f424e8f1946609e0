"""Knowledge Reasoner: work out step by step what the request only implies, computing what can be computed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..exact.calculator import Calculator
from ..exact.expressions import ExactError
from ..prompts import Prompt
from ..services import Services, stage
from ..state import SEARCH_KINDS, Conclusion, Gap, State, When
from ..tasks import in_thread
from . import briefing, small_model
from .replies import ExactReasoning, NewQueries, Reasoning


@dataclass
class _Outcome:
    """A reply with its calculations done."""

    conclusions: list[Conclusion] = field(default_factory=list)
    queries: list[NewQueries] = field(default_factory=list)
    computed: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


@stage
async def reason(state: State, services: Services, when: When = "after search", exact: bool = True) -> State:
    """Before search, answer only what a search depends on. After it, answer every reasoning gap left."""
    if not exact and state.layout_wish:  # the paper's method leaves all drawing to the image model
        state = state.replace(layout_wish=None)
    gaps = _needed_by_search(state) if when == "before search" else list(state.open_gaps("reasoning"))
    if not gaps or state.choices.reasoning == "off":
        return state
    services.host.progress("Reasoning")
    searches = state.open_gaps(*SEARCH_KINDS) if when == "before search" else ()
    if await services.llm.is_small():
        outcome = await in_thread(_work_out, state, gaps, await small_model.deduce(state, gaps, services.llm, exact))
    else:
        outcome = await _ask(state, services, gaps, searches, exact)

    state = state.with_gaps(briefing.with_queries(searches, outcome.queries)).warn(*outcome.faults)
    return state.mark_answered(item.gap for item in outcome.conclusions).replace(
        conclusions=(*state.conclusions, *(item.replace(when=when) for item in outcome.conclusions)),
        computed=(*state.computed, *outcome.computed),
    )


def _needed_by_search(state: State) -> list[Gap]:
    needed = {other.id for gap in state.open_gaps(*SEARCH_KINDS) for other in state.prerequisites(gap)}
    return [
        gap
        for gap in state.open_gaps("reasoning")
        if gap.id in needed and all(other.kind == "reasoning" for other in state.prerequisites(gap))
    ]


async def _ask(state: State, services: Services, gaps: Sequence[Gap], searches: Sequence[Gap], exact: bool) -> _Outcome:
    """One call; and a second if a calculation was invalid, or the model must see its results."""
    evidence = briefing.fact_evidence(state) + briefing.candidate_evidence(state)
    outcome = _Outcome()
    for _ in range(2):
        values = {**briefing.common_values(state), "gaps": gaps, "later": searches, "exact": exact, "last": outcome}
        prompt = Prompt("reason", values, briefing.user_attachments(state), evidence)
        reply = await services.llm.ask(prompt, ExactReasoning if exact else Reasoning)
        outcome = await in_thread(_work_out, state, gaps, reply)
        if not outcome.faults and not (isinstance(reply, ExactReasoning) and reply.needs_results and outcome.computed):
            break
    return outcome


def _work_out(state: State, gaps: Sequence[Gap], reply: Reasoning | ExactReasoning) -> _Outcome:
    outcome, calculator = _Outcome(), Calculator(state.today)
    for item in reply.calculations if isinstance(reply, ExactReasoning) else ():
        try:
            outcome.computed.append(calculator.define(item.name, item.expression))
        except ExactError as error:
            outcome.faults.append(f'The calculation "{item.expression[:300]}" failed: {error}.')

    by_gap = {briefing.tidy_id(item.gap): item for item in reply.deductions if item.conclusion}
    for gap in gaps:
        if deduction := by_gap.get(gap.id):
            try:
                steps = tuple(map(calculator.fill, deduction.steps))
                outcome.conclusions.append(
                    Conclusion(gap=gap.id, steps=steps, text=calculator.fill(deduction.conclusion))
                )
            except ExactError as error:
                outcome.faults.append(f"The conclusion of {gap.id} was dropped: {error}.")
    for update in reply.queries:
        try:
            outcome.queries.append(NewQueries(**{name: calculator.fill(text) for name, text in update}))
        except ExactError as error:
            outcome.faults.append(f"The query of {update.gap} was not corrected: {error}.")
    return outcome
