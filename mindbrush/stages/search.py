"""Cognition Search: text search, then the paper's equation 1, then picture search."""

from collections.abc import Mapping, Sequence

from .. import limits
from ..prompts import Evidence, Prompt
from ..research.finder import Finder
from ..research.references import find_candidates
from ..research.texts import Excerpt, find_excerpts
from ..services import Services, stage
from ..state import SEARCH_KINDS, Fact, Gap, State
from ..tasks import side_by_side
from ..text import contains, interleave, shorten
from . import briefing, small_model
from .replies import Finding, Findings


@stage
async def search(state: State, services: Services) -> State:
    """Answer the open search gaps in rounds, so that a gap can use the answers of those that it depends on."""
    gaps = state.open_gaps(*SEARCH_KINDS)
    if not gaps or state.choices.search == "off":
        return state
    finder = Finder(services, state.choices.search_options.sources)
    tried: dict[str, list[str]] = {gap.id: [] for gap in gaps}
    for rounds_left in reversed(range(limits.SEARCH_ROUNDS)):
        ready = _ready(state, tried, last_round=not rounds_left)
        if not ready:
            break
        services.host.progress(f"Searching: {'; '.join(gap.query for gap in ready)}")
        for gap in ready:
            tried[gap.id].append(gap.query)
        state = await _search_text(state, services, finder, ready)

    subjects = [gap for gap in state.gaps if gap.id in tried and gap.picture_query]
    if subjects:
        services.host.progress(f"Finding pictures: {'; '.join(gap.picture_query for gap in subjects)}")
    found = await find_candidates(finder, subjects, state.choices.search_options.pictures)
    return state.replace(candidates=(*state.candidates, *found)).mark_answered(picture.gap for picture in found)


def _ready(state: State, tried: Mapping[str, list[str]], *, last_round: bool) -> list[Gap]:
    """The gaps to search now. One waits only for what search can still answer, and is reworded at most once."""
    due = [gap for gap in state.open_gaps(*SEARCH_KINDS) if gap.query not in tried[gap.id] and len(tried[gap.id]) < 2]
    return [gap for gap in due if last_round or not any(other in due for other in state.prerequisites(gap))]


async def _search_text(state: State, services: Services, finder: Finder, gaps: Sequence[Gap]) -> State:
    options = state.choices.search_options
    found = await side_by_side(find_excerpts(finder, gap.question, gap.query, options) for gap in gaps)
    if not any(found) and not finder.working:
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
    return _with_facts(state, reply.findings, excerpts)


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


def _with_facts(state: State, findings: Sequence[Finding], excerpts: Mapping[str, Excerpt]) -> State:
    """Keep each finding whose quote really stands in a passage."""
    gaps = {gap.id for gap in state.open_gaps(*SEARCH_KINDS)}
    facts = list(state.facts)
    for finding in findings:
        gap, cited = briefing.tidy_id(finding.gap), excerpts.get(briefing.tidy_id(finding.passage))
        if gap not in gaps or not finding.fact:
            continue
        # A true quote under the wrong number is only a slip.
        excerpt = next(
            (item for item in (cited, *excerpts.values()) if item and contains(item.text, finding.quote)), None
        )
        if excerpt is None:
            state = state.warn(f'Dropped a fact whose quote is not in the sources: "{shorten(finding.fact, 160)}"')
        elif not any((fact.gap, fact.text) == (gap, finding.fact) for fact in facts):
            facts.append(
                Fact(
                    id=f"F{len(facts) + 1}", gap=gap, text=finding.fact, quote=finding.quote, citation=excerpt.citation
                )
            )
    return state.replace(facts=tuple(facts)).mark_answered(fact.gap for fact in facts[len(state.facts) :])
