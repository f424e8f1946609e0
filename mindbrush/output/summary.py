"""The state as plain text, a section for each stage."""

from collections.abc import Iterable

from ..state import Candidate, Citation, State

MARKS = {"pass": "✓", "fail": "✗", "unsure": "?"}

_USES = {
    "guide": "A guide: the image model follows it as a sketch.",
    "overlay": "An overlay: code sets this on top of the painting.",
    "exact": "Exact: code drew the whole picture, and nothing was painted.",
}


def section(title: str, lines: Iterable[str]) -> str:
    body = "\n".join(lines)
    return f"{title}\n{body}" if body else ""


def join(*sections: str) -> str:
    return "\n\n".join(filter(None, sections))


def credit(citation: Citation) -> str:
    return ", ".join(filter(None, (citation.title, citation.date, citation.author, citation.licence, citation.url)))


def intent_text(state: State) -> str:
    gaps = [
        f"{gap.id} {gap.kind}{' after ' + ', '.join(gap.depends_on) if gap.depends_on else ''}: {gap.question}"
        for gap in state.gaps
    ]
    return join(
        section("READING", (f"{part}: {text}" for part, text in state.reading if text)),
        section("SHAPE", [f'{state.shape}, from "{state.shape.words}"'] if state.shape else []),
        section(
            "YOUR PICTURES", (f"{n}: {user.role} {user.shows}".strip() for n, user in enumerate(state.pictures, 1))
        ),
        section(f"GAPS (route: {state.route})", gaps or ["None."]),
    )


def search_text(state: State) -> str:
    facts = (
        f"{fact.id} {'' if fact.standing == 'stands' else f'[{fact.standing}] '}{fact.text}\n   {credit(fact.citation)}"
        for fact in state.facts
    )
    return join(section("FACTS", facts), candidates_text(state.candidates))


def candidates_text(candidates: Iterable[Candidate]) -> str:
    return section("PICTURES FOUND", (f"{found.picture.id} {credit(found.citation)}" for found in candidates))


def reasoning_text(state: State) -> str:
    lines = ["".join(f"- {step}\n" for step in item.steps) + f"{item.gap}: {item.text}" for item in state.conclusions]
    return join(section("COMPUTED", state.computed), section("REASONING", lines))


def layout_lines(state: State) -> list[str]:
    """What the brief's layout is used for, and what code sets."""
    layout = state.brief.layout if state.brief else None
    if layout is None:
        return []
    lines = [_USES[layout.use]]
    lines += [f"{item.role}: {item.text}" for item in layout.lettering]
    lines += [f"{block.kind}: {block.title}".removesuffix(": ") for block in layout.blocks]
    lines += [f"balloon: {balloon.text}" for panel in layout.panels for balloon in panel.balloons]
    sources = {found.picture.id: credit(found.citation) for found in state.candidates}
    for item in layout.placed:
        if picture := layout.pictures.get(item.picture):
            lines.append(f"picture: {sources.get(picture.id, 'yours')}")
    if any(block.kind == "map" for block in layout.blocks):
        lines.append("Map data: GSHHG (LGPL) and GeoNames (CC BY 4.0). Borders may be out of date.")
    return lines


def brief_text(state: State) -> str:
    if state.brief is None:
        return ""
    layout = section("LAYOUT", layout_lines(state))
    if state.brief.is_exact:
        return layout
    references = (
        f"{slot}: {item.subject} ({credit(item.citation) if item.citation else item.origin})"
        for slot, item in enumerate(state.brief.references, 1)
    )
    prompt = section(f"MASTER PROMPT (mode: {state.brief.mode})", [state.brief.prompt])
    return join(prompt, section("REFERENCES", references), layout)


def attempt_text(state: State, index: int) -> str:
    attempt = state.attempts[index]
    title = f"ATTEMPT {index + 1}{f' ({attempt.brief.repair})' if attempt.brief.repair else ''}: {attempt.status}"
    lines = (f"{MARKS[item.result]} {state.claim(item.claim).text}\n   {item.reason}" for item in attempt.verdicts)
    return "\n".join([title + (", chosen" if index == state.chosen else ""), *lines])


def verify_text(state: State) -> str:
    attempts = [attempt_text(state, index) for index in range(len(state.attempts))]
    return join(*attempts) or section("CHECKLIST", (claim.text for claim in state.checklist))


def cost_line(state: State) -> str:
    models = ", ".join(dict.fromkeys(step.name for step in state.trace if step.kind == "model")) or "no model"
    fresh = [step for step in state.trace if not step.cached]
    calls = [step for step in fresh if step.kind == "model"]
    tokens, seconds = sum(step.tokens_in + step.tokens_out for step in calls), sum(step.seconds for step in calls)
    rest = f"searches: {sum(step.kind == 'search' for step in fresh)}; from the cache: {len(state.trace) - len(fresh)}"
    return f"{models}; calls: {len(calls)}, tokens: {tokens:,}, {seconds:.1f} s; {rest}"


def full_text(state: State) -> str:
    """Everything but the warnings, which each host shows in its own way."""
    return join(
        intent_text(state),
        search_text(state),
        reasoning_text(state),
        brief_text(state),
        verify_text(state),
        section("COST", [cost_line(state)]),
    )
