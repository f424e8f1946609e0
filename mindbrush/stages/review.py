"""Concept Review: drop the noise, choose the references and the mode, and write the master prompt."""

from collections.abc import Sequence

from .. import limits
from ..pictures import Picture
from ..prompts import Attachment, Prompt
from ..services import Services, stage
from ..state import Attempt, Brief, Candidate, Mode, Reference, State, Target
from ..text import interleave, shorten
from . import briefing, checklist, small_model
from .master_prompt import write_prompt
from .replies import Pick, Review

SLOTS: dict[Target, int] = {"qwen": limits.QWEN_PICTURES, "qwen-2.1": 10, "text-only": 0}
_ORDER = ("canvas", "sketch", "user", "pinned", "found")
_MARGIN = 30  # thousandths: models draw boxes too tight
_SMALLEST_CROP = 128


@stage
async def review(state: State, services: Services, failed: Attempt | None = None) -> State:
    """`failed` is the attempt that a new prompt should improve on."""
    services.host.progress("Writing the master prompt")
    options = state.choices.review_options
    if await services.llm.is_small():
        reply = small_model.compose(state, failed)
    else:
        reply = await services.llm.ask(_prompt(state, failed), Review)

    references, overflow = _fill_slots(state, reply.references)
    if overflow and options.target != "text-only":
        left_out = "; ".join(reference.subject for reference in overflow)
        state = state.warn(f"The generator takes {SLOTS[options.target]} pictures. Left out: {left_out}.")
    if unknown := set(options.pinned) - {found.picture.id for found in briefing.candidates(state).values()}:
        state = state.warn(f"Pinned, but not among the pictures found for this request: {', '.join(sorted(unknown))}.")
    for gap in state.open_gaps():
        switch = state.choices.reasoning if gap.kind == "reasoning" else state.choices.search
        cause = " (its stage is switched off)" if switch == "off" else ""
        state = state.warn(f"Left open{cause}, so the picture may be wrong here: {shorten(gap.question, 200)}")

    origins = {reference.origin for reference in references.values()}
    mode: Mode = "edit" if "canvas" in origins else "reference" if origins else "generate"
    kept = set(map(briefing.tidy_id, reply.facts))
    brief = Brief(
        prompt=write_prompt(state, reply.prompt, references, options.target),
        plain_prompt=write_prompt(state, reply.prompt, references, "text-only"),
        mode=mode,
        references=tuple(references.values()),
        facts=tuple(fact.id for fact in state.facts if fact.id in kept),
    )
    return state.replace(brief=brief, checklist=checklist.extend(state, reply.checklist, references))


def _prompt(state: State, failed: Attempt | None) -> Prompt:
    slots = SLOTS[state.choices.review_options.target]
    taken = sum(picture.role != "question" for picture in state.pictures) + bool(state.sketch) + len(_pinned(state))
    values = {
        **briefing.common_values(state),
        "free_slots": max(slots - taken, 0),
        "text_only": not slots,
        "pinned": list(_pinned(state)),
        "failed": failed,
        "most_claims": limits.CLAIMS,
    }
    evidence = briefing.fact_evidence(state) + briefing.candidate_evidence(state)
    sketch = [Attachment("SKETCH", state.sketch.picture, 512)] if state.sketch else []
    return Prompt("review", values, briefing.user_attachments(state) + sketch, evidence)


def _pinned(state: State) -> dict[str, Candidate]:
    by_id = {found.picture.id: (label, found) for label, found in briefing.candidates(state).items()}
    return dict(by_id[picture] for picture in state.choices.review_options.pinned if picture in by_id)


def _fill_slots(state: State, picks: Sequence[Pick]) -> tuple[dict[str, Reference], list[Reference]]:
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
    if state.sketch:
        picture = state.sketch.picture
        wanted["SKETCH"] = Reference(id=picture.id, origin="sketch", picture=picture, subject="the exact layout")
    wanted.update(_found_references(state, picks))
    ordered = sorted(wanted.items(), key=lambda item: _ORDER.index(item[1].origin))
    # A text-only model still gets the canvas, for image-to-image.
    slots = SLOTS[state.choices.review_options.target] or sum(user.role == "canvas" for user in state.pictures)
    return dict(ordered[:slots]), [reference for _, reference in ordered[slots:]]


def _found_references(state: State, picks: Sequence[Pick]) -> list[tuple[str, Reference]]:
    """Each subject gets a picture before any gets a second."""
    candidates = briefing.candidates(state)
    queries = {gap.id: gap.picture_query for gap in state.gaps}
    by_subject: dict[str, list[tuple[str, Reference]]] = {}
    pinned, used = _pinned(state), set()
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
