"""Concept Review: drop the noise, choose the references and the mode, and write the master prompt."""

from collections.abc import Sequence

from .. import limits
from ..layout.plan import Layout
from ..pictures import Picture
from ..prompts import Attachment, Prompt
from ..services import Services, stage
from ..state import Attempt, Brief, Mode, Reference, State, Target
from ..text import interleave, shorten
from . import briefing, checklist, layout_words, small_model
from .layout import plan_layout
from .master_prompt import write_prompt
from .replies import Pick, Review

SLOTS: dict[Target, int] = {"qwen": limits.QWEN_PICTURES, "qwen-2.1": 10, "text-only": 0}
_ORDER = ("canvas", "sketch", "user", "pinned", "found")
_MARGIN = 30  # thousandths: models draw boxes too tight
_SMALLEST_CROP = 128


@stage
async def review(state: State, services: Services, failed: Attempt | None = None) -> State:
    """`failed` is the attempt that a new prompt should improve on."""
    options = state.choices.review_options
    if failed:  # a repair keeps the layout
        layout = failed.brief.layout
    else:
        planned = await plan_layout(state, services)
        state, layout = planned.state, planned.layout
        if layout and layout.use == "exact":
            brief = Brief(prompt=state.request, plain_prompt=state.request, mode="generate", facts=planned.facts)
            return _finished(state, brief, layout)

    services.host.progress("Writing the master prompt")
    if await services.llm.is_small():
        reply = small_model.compose(state, failed, layout)
    else:
        reply = await _ask(state, services, failed, layout)

    references, overflow = _fill_slots(state, reply.references, layout)
    if overflow and options.target != "text-only":
        left_out = "; ".join(reference.subject for reference in overflow)
        state = state.warn(f"The generator takes {SLOTS[options.target]} pictures. Left out: {left_out}.")
    if unknown := set(options.pinned) - {found.picture.id for found in briefing.candidates(state).values()}:
        state = state.warn(f"Pinned, but not among the pictures found for this request: {', '.join(sorted(unknown))}.")

    origins = {reference.origin for reference in references.values()}
    mode: Mode = "edit" if "canvas" in origins else "reference" if origins else "generate"
    kept = {*map(briefing.tidy_id, reply.facts), *(() if failed else planned.facts)}
    brief = Brief(
        prompt=write_prompt(state, reply.prompt, references, options.target, layout),
        plain_prompt=write_prompt(state, reply.prompt, references, "text-only", layout),
        mode=mode,
        references=tuple(references.values()),
        facts=tuple(fact.id for fact in state.facts if fact.id in kept),
    )
    state = state.replace(checklist=checklist.extend(state, reply, references, layout))
    return _finished(state, brief, layout)


def _finished(state: State, brief: Brief, layout: Layout | None) -> State:
    for gap in state.open_gaps():
        switch = state.choices.reasoning if gap.kind == "reasoning" else state.choices.search
        cause = " (its stage is switched off)" if switch == "off" else ""
        state = state.warn(f"Left open{cause}, so the picture may be wrong here: {shorten(gap.question, 200)}")
    return state.replace(brief=brief.replace(shape=state.shape, size=state.choices.review_options.size, layout=layout))


async def _ask(state: State, services: Services, failed: Attempt | None, layout: Layout | None) -> Review:
    """One call; and a second if the prompt quotes lettering that code will set, which would then appear twice."""
    reply = await services.llm.ask(_prompt(state, failed, layout, []), Review)
    if quoted := layout_words.quoted_lettering(reply.prompt, layout):
        reply = await services.llm.ask(_prompt(state, failed, layout, quoted), Review)
    return reply


def _prompt(state: State, failed: Attempt | None, layout: Layout | None, quoted: list[str]) -> Prompt:
    slots = SLOTS[state.choices.review_options.target]
    placed = layout.placed_only if layout else set()
    own = [label for label, user in briefing.user_pictures(state).items() if user.role != "question"]
    taken = len({*own, *briefing.pinned(state)} - placed) + bool(state.guide)
    values = {
        **briefing.common_values(state),
        "free_slots": max(slots - taken, 0),
        "text_only": not slots,
        "pinned": [label for label in briefing.pinned(state) if label not in placed],
        "failed": failed,
        "most_claims": limits.CLAIMS,
        "overlay": layout if layout and layout.is_composed else None,
        "subjects": layout_words.subjects(layout) if layout else [],
        "quoted": quoted,
    }
    evidence = briefing.fact_evidence(state) + briefing.candidate_evidence(state)
    guide = [Attachment("SKETCH", state.guide, 512)] if state.guide else []
    return Prompt("review", values, briefing.user_attachments(state) + guide, evidence)


def _fill_slots(
    state: State, picks: Sequence[Pick], layout: Layout | None
) -> tuple[dict[str, Reference], list[Reference]]:
    """The references by label, in slot order: canvas, sketch, the user's, pinned, found. And those left over."""
    wanted = {
        label: Reference(
            id=user.picture.id,
            origin="canvas" if user.role == "canvas" else "user",
            picture=user.picture,
            subject=user.shows or f"the user's picture {label[1:]}",
        )
        for label, user in briefing.user_pictures(state).items()
        if user.role != "question"
    }
    if picture := state.guide:
        wanted["SKETCH"] = Reference(id=picture.id, origin="sketch", picture=picture, subject="the exact layout")
    if layout:
        picks = [*picks, *(Pick(id=label) for label in sorted(layout.painted_pictures))]
    wanted.update(_found_references(state, picks))
    # A picture that code places must not be painted as well.
    for label in layout.placed_only if layout else ():
        wanted.pop(label, None)
    ordered = sorted(wanted.items(), key=lambda item: _ORDER.index(item[1].origin))
    # A text-only model still gets the canvas, for image-to-image.
    slots = SLOTS[state.choices.review_options.target] or sum(user.role == "canvas" for user in state.pictures)
    return dict(ordered[:slots]), [reference for _, reference in ordered[slots:]]


def _found_references(state: State, picks: Sequence[Pick]) -> list[tuple[str, Reference]]:
    """Each subject gets a picture before any gets a second."""
    candidates = briefing.candidates(state)
    queries = {gap.id: gap.picture_query for gap in state.gaps}
    by_subject: dict[str, list[tuple[str, Reference]]] = {}
    pinned, used = briefing.pinned(state), set()
    for pick in [*(Pick(id=label) for label in pinned), *picks]:
        label = briefing.tidy_id(pick.id)
        found = candidates.get(label)
        if found and found.picture.id not in used:
            used.add(found.picture.id)
            picture = _cropped(found.picture, pick.crop)
            reference = Reference(
                id=found.picture.id,
                origin="pinned" if label in pinned else "found",
                picture=picture,
                cropped=picture is not found.picture,
                subject=pick.subject or queries[found.gap],
                citation=found.citation,
            )
            by_subject.setdefault(found.gap, []).append((label, reference))
    return interleave(by_subject.values())


def _cropped(picture: Picture, box: Sequence[float]) -> Picture:
    """The box, given in thousandths, with a margin. One that makes no sense or leaves too little is ignored."""
    if len(box) != 4 or not (0 <= box[0] < box[2] <= 1000 and 0 <= box[1] < box[3] <= 1000):
        return picture
    left, right = (
        round(min(max(edge, 0), 1000) * picture.width / 1000) for edge in (box[0] - _MARGIN, box[2] + _MARGIN)
    )
    top, bottom = (
        round(min(max(edge, 0), 1000) * picture.height / 1000) for edge in (box[1] - _MARGIN, box[3] + _MARGIN)
    )
    width, height = right - left, bottom - top
    if min(width, height) < _SMALLEST_CROP or width * height > 0.8 * picture.width * picture.height:
        return picture
    return Picture.from_image(picture.image().crop((left, top, right, bottom)), lossless=False)
