"""From what the model says it read to facts: each is checked against its source, and disagreements are settled."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from ..research.texts import Excerpt
from ..sources.base import Document
from ..state import Fact, Gap, State
from ..support.text import contains, digest, fold, shorten, terms, tidy_id
from .replies import Finding

_TERMS_OF_A_LONG_QUOTE = 4


def with_documents(state: State, gap: Gap, documents: Sequence[Document]) -> State:
    """Add each document as a fact, unchanged. These are direct answers, such as a forecast."""
    for document in documents:
        fact = Fact(id="", gap=gap.id, text=document.text, quote=document.text, citation=document.citation)
        state = _with_fact(state, fact)
    return state


def with_findings(state: State, findings: Sequence[Finding], excerpts: Mapping[str, Excerpt]) -> State:
    """Keep each finding whose quote really is in a passage."""
    gaps = {gap.id: gap for gap in state.open_gaps("fact", "appearance")}
    disputes: dict[tuple[str, str], list[Fact]] = defaultdict(list)
    for finding in findings:
        gap_id = tidy_id(finding.gap)
        if gap_id not in gaps or not finding.fact:
            continue
        excerpt = _source_of(finding, excerpts)
        if excerpt is None or not _quote_supports_fact(finding):
            state = state.warn(f'Dropped a fact whose quote is not in the sources: "{shorten(finding.fact, 160)}"')
            continue
        fact = Fact(id="", gap=gap_id, text=finding.fact, quote=finding.quote, citation=excerpt.citation)
        is_new = not _has_fact(state, fact)
        state = _with_fact(state, fact).mark_answered([gap_id])
        if finding.dispute and is_new:
            disputes[gap_id, fold(finding.dispute)].append(state.facts[-1])
    for (gap_id, _), rivals in disputes.items():
        if len(rivals) > 1:
            state = _settle(state, gaps[gap_id], rivals)
    return state


def _source_of(finding: Finding, excerpts: Mapping[str, Excerpt]) -> Excerpt | None:
    """Find the passage that holds the quote. The cited one is tried first, but the model may have misnumbered it."""
    cited = excerpts.get(tidy_id(finding.passage))
    for excerpt in (cited, *excerpts.values()):
        if excerpt and contains(excerpt.text, finding.quote):
            return excerpt
    return None


def _quote_supports_fact(finding: Finding) -> bool:
    """Tell whether the quote is long, or shares a word with its fact.

    A word or two can be found on any page. A longer quote may be in another language than its fact.
    """
    quote_terms = terms(finding.quote)
    if len(quote_terms) >= _TERMS_OF_A_LONG_QUOTE:
        return True
    return not set(quote_terms).isdisjoint(terms(finding.fact))


def _has_fact(state: State, fact: Fact) -> bool:
    return any(other.gap == fact.gap and other.text == fact.text for other in state.facts)


def _with_fact(state: State, fact: Fact) -> State:
    if _has_fact(state, fact):
        return state
    numbered = fact.replace(id=f"F{len(state.facts) + 1}", key=digest(fact.text))
    return state.replace(facts=(*state.facts, numbered))


def _settle(state: State, gap: Gap, rivals: Sequence[Fact]) -> State:
    """Mark facts that disagree, and warn of them.

    For news, the latest report wins. Anything else stays disputed, and so does news without dates.
    """
    dates = sorted(fact.citation.date for fact in rivals)
    latest_date = dates[-1]
    latest_wins = gap.recent and all(dates) and dates.count(latest_date) == 1

    def with_standing(fact: Fact) -> Fact:
        if fact not in rivals:
            return fact
        if not latest_wins:
            return fact.replace(standing="disputed")
        return fact.replace(standing="stands" if fact.citation.date == latest_date else "superseded")

    warning = f"Sources disagree: {' / '.join(_quote_with_source(fact) for fact in rivals)}."
    if latest_wins:
        warning += " The latest was taken."
    return state.replace(facts=tuple(with_standing(fact) for fact in state.facts)).warn(warning)


def _quote_with_source(fact: Fact) -> str:
    source = ", ".join(part for part in (fact.citation.title, fact.citation.date) if part)
    return f'"{shorten(fact.text, 160)}" ({source})'
