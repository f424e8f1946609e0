"""Concept Review: drop the noise, choose the references and the mode, and write the master prompt."""

from collections.abc import Sequence

from ..pictures import Picture
from ..prompts import Prompt
from ..services import Services, stage
from ..state import Brief, Mode, Reference, State, Target
from ..text import interleave, shorten
from . import briefing, small_model
from .master_prompt import write_prompt
from .replies import Pick, Review

SLOTS: dict[Target, int] = {"qwen": 3, "qwen-2.1": 10, "text-only": 0}
_MARGIN = 30  # thousandths: models draw boxes too tight
_SMALLEST_CROP = 128


@stage
async def review(state: State, services: Services) -> State:
    services.host.progress("Writing the master prompt")
    options = state.choices.review_options
    if await services.llm.is_small():
        reply = small_model.compose(state)
    else:
        reply = await services.llm.ask(_prompt(state), Review)

    references, overflow = _fill_slots(state, reply.references)
    if overflow and options.target != "text-only":
        left_out = "; ".join(reference.subject for reference in overflow)
        state = state.warn(f"The generator takes {SLOTS[options.target]} pictures. Left out: {left_out}.")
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
    return state.replace(brief=brief)


def _prompt(state: State) -> Prompt:
    slots = SLOTS[state.choices.review_options.target]
    taken = sum(picture.role != "question" for picture in state.pictures)
    values = {**briefing.common_values(state), "free_slots": max(slots - taken, 0), "text_only": not slots}
    evidence = briefing.fact_evidence(state) + briefing.candidate_evidence(state)
    return Prompt("review", values, briefing.user_attachments(state), evidence)


def _fill_slots(state: State, picks: Sequence[Pick]) -> tuple[dict[str, Reference], list[Reference]]:
    """The references by label, in slot order: canvas, the user's pictures, found ones. And those that do not fit."""
    users = sorted(briefing.user_pictures(state).items(), key=lambda item: item[1].role != "canvas")
    wanted = {
        label: Reference(
            id=user.picture.id,
            origin="canvas" if user.role == "canvas" else "user",
            picture=user.picture,
            subject=user.shows or f"the user's picture {label[1:]}",
        )
        for label, user in users
        if user.role != "question"
    }
    wanted.update(_found_references(state, picks))
    # A text-only model still gets the canvas, for image-to-image.
    slots = SLOTS[state.choices.review_options.target] or sum(user.role == "canvas" for user in state.pictures)
    return dict(list(wanted.items())[:slots]), list(wanted.values())[slots:]


def _found_references(state: State, picks: Sequence[Pick]) -> list[tuple[str, Reference]]:
    """Each subject gets a picture before any gets a second."""
    candidates = briefing.candidates(state)
    queries = {gap.id: gap.picture_query for gap in state.gaps}
    by_subject: dict[str, list[tuple[str, Reference]]] = {}
    used = set()
    for pick in picks:
        label = briefing.tidy_id(pick.id)
        found = candidates.get(label)
        if found and found.picture.id not in used:
            used.add(found.picture.id)
            picture = _cropped(found.picture, pick.crop)
            reference = Reference(
                id=found.picture.id,
                origin="found",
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
