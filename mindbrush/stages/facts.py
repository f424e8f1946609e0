"""From what the model says it read to facts: each is checked against its source, and disagreements are settled."""

from collections.abc import Mapping, Sequence

from ..research.texts import Excerpt
from ..sources.base import Document
from ..state import SEARCH_KINDS, Fact, Gap, State
from ..text import contains, digest, fold, shorten, terms
from .briefing import tidy_id
from .replies import Finding


def with_documents(state: State, gap: Gap, documents: Sequence[Document]) -> State:
    """Answers that were looked up are facts as they stand."""
    for document in documents:
        state = _add(
            state, Fact(id="", gap=gap.id, text=document.text, quote=document.text, citation=document.citation)
        )
    return state


def with_findings(state: State, findings: Sequence[Finding], excerpts: Mapping[str, Excerpt]) -> State:
    """Keep each finding whose quote really stands in a passage."""
    gaps = {gap.id: gap for gap in state.open_gaps(*SEARCH_KINDS) if gap.kind != "weather"}
    disputes: dict[tuple[str, str], list[Fact]] = {}
    for finding in findings:
        gap, cited = tidy_id(finding.gap), excerpts.get(tidy_id(finding.passage))
        if gap not in gaps or not finding.fact:
            continue
        # A true quote under the wrong number is only a slip.
        excerpt = next(
            (item for item in (cited, *excerpts.values()) if item and contains(item.text, finding.quote)), None
        )
        # A word or two stand in any page. A longer quote may be in another language than its fact.
        telling = len(terms(finding.quote)) >= 4 or set(terms(finding.quote)) & set(terms(finding.fact))
        if excerpt is None or not telling:
            state = state.warn(f'Dropped a fact whose quote is not in the sources: "{shorten(finding.fact, 160)}"')
            continue
        known = len(state.facts)
        state = _add(state, Fact(id="", gap=gap, text=finding.fact, quote=finding.quote, citation=excerpt.citation))
        state = state.mark_answered([gap])
        if finding.dispute and len(state.facts) > known:
            disputes.setdefault((gap, fold(finding.dispute)), []).append(state.facts[-1])
    for (gap, _), rivals in disputes.items():
        if len(rivals) > 1:
            state = _settle(state, gaps[gap], rivals)
    return state


def _add(state: State, fact: Fact) -> State:
    if any((other.gap, other.text) == (fact.gap, fact.text) for other in state.facts):
        return state
    return state.replace(facts=(*state.facts, fact.replace(id=f"F{len(state.facts) + 1}", key=digest(fact.text))))


def _settle(state: State, gap: Gap, rivals: Sequence[Fact]) -> State:
    """Of news, the latest report stands. Anything else stays disputed, and so does news without dates."""
    dates = sorted(fact.citation.date for fact in rivals)
    by_date = gap.recent and all(dates) and dates[-1] != dates[-2]
    standings = {
        fact.id: "disputed" if not by_date else "stands" if fact.citation.date == dates[-1] else "superseded"
        for fact in rivals
    }
    sides = " / ".join(
        f'"{shorten(fact.text, 160)}" ({", ".join(filter(None, (fact.citation.title, fact.citation.date)))})'
        for fact in rivals
    )
    facts = tuple(fact.replace(standing=standings.get(fact.id, fact.standing)) for fact in state.facts)
    return state.replace(facts=facts).warn(f"Sources disagree: {sides}.{' The latest was taken.' if by_date else ''}")
