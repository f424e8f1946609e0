"""Concept Review: plan the layout, drop the noise, choose the references and the mode, and write the master prompt."""

from collections.abc import Collection

from .. import limits
from ..generators.policy import mode_for
from ..host import Journal
from ..layout.plan import Layout
from ..llm import LanguageModel
from ..profiles.text_only import TEXT_ONLY
from ..services import Services
from ..state import Attempt, Brief, State
from ..support.text import shorten, tidy_id
from . import briefing, checklist, layout_words, small_model
from .layout import plan_layout
from .master_prompt import write_prompt
from .prompts import Attachment, Prompt
from .references import Slots, fill_slots, free_slots
from .replies import Review

_SKETCH_SIDE = 512


async def review(state: State, services: Services, failed: Attempt | None = None) -> State:
    """Return the state with its brief and its checklist.

    `failed` is the attempt that a new prompt should improve on. A repair keeps that attempt's layout.
    """
    if failed:
        layout = failed.brief.layout
        layout_fact_ids: Collection[str] = ()
    else:
        planned = await plan_layout(state, services)
        state = planned.state
        layout = planned.layout
        layout_fact_ids = planned.fact_ids
    if layout and layout.use == "exact":
        # Nothing will be painted, so no call is spent on a prompt.
        brief = Brief(prompt=state.request, plain_prompt=state.request, mode="generate")
        return _with_brief(state, brief, layout, layout_fact_ids)

    services.host.progress("Writing the master prompt")
    journal = Journal("review")
    llm = briefing.open_model(state, services, journal, state.choices.review_options.llm)
    if await llm.is_small():
        reply = small_model.write_review(state, failed, layout)
    else:
        reply = await _ask(state, llm, failed, layout)

    slots = fill_slots(state, reply.references, layout, state.profile)
    brief = Brief(
        prompt=write_prompt(state, reply.prompt, slots.filled, state.profile, layout),
        plain_prompt=write_prompt(state, reply.prompt, slots.filled, TEXT_ONLY, layout),
        mode=mode_for(slots.filled.values()),
        references=tuple(slots.filled.values()),
    )
    state = _with_picture_warnings(state, slots)
    state = state.replace(checklist=checklist.extend(state, reply, slots.filled, layout))
    kept_fact_ids = {*layout_fact_ids, *(tidy_id(fact_id) for fact_id in reply.facts)}
    return journal.added_to(_with_brief(state, brief, layout, kept_fact_ids))


def _with_picture_warnings(state: State, slots: Slots) -> State:
    if slots.left_out and state.profile.slots:
        subjects = "; ".join(reference.subject for reference in slots.left_out)
        state = state.warn(f"The generator takes {state.profile.slots} pictures. Left out: {subjects}.")
    found_ids = {found.picture.id for found in briefing.candidates(state).values()}
    unknown_ids = sorted(set(state.choices.review_options.pinned) - found_ids)
    if unknown_ids:
        state = state.warn(f"Pinned, but not among the pictures found for this request: {', '.join(unknown_ids)}.")
    return state


def _with_brief(state: State, brief: Brief, layout: Layout | None, kept_fact_ids: Collection[str]) -> State:
    """Complete the brief, and warn of every gap that is still open."""
    for gap in state.open_gaps():
        switch = state.choices.reasoning if gap.kind == "reasoning" else state.choices.search
        cause = " (its stage is switched off)" if switch == "off" else ""
        state = state.warn(f"Left open{cause}, so the picture may be wrong here: {shorten(gap.question, 200)}")
    brief = brief.replace(
        facts=tuple(fact.id for fact in state.facts if fact.id in kept_fact_ids),
        shape=state.shape,
        size=state.choices.review_options.size,
        layout=layout,
    )
    return state.replace(brief=brief)


async def _ask(state: State, llm: LanguageModel, failed: Attempt | None, layout: Layout | None) -> Review:
    """Ask once, and again if the prompt quotes lettering that code will set, which would then appear twice."""
    reply = await llm.ask(_prompt(state, failed, layout, quoted=[]), Review)
    if quoted := layout_words.quoted_lettering(reply.prompt, layout):
        reply = await llm.ask(_prompt(state, failed, layout, quoted), Review)
    return reply


def _prompt(state: State, failed: Attempt | None, layout: Layout | None, quoted: list[str]) -> Prompt:
    placed_labels = layout.placed_only if layout else set()
    values = {
        **briefing.common_values(state),
        "free_slots": free_slots(state, layout, state.profile),
        "text_only": state.profile.slots == 0,
        "most_words": state.profile.prompt_words,
        "pinned": [label for label in briefing.pinned_labels(state) if label not in placed_labels],
        "failed": failed,
        "most_claims": limits.CLAIMS,
        "overlay": layout if layout and layout.is_composed else None,
        "subjects": layout_words.subjects(layout) if layout else [],
        "quoted": quoted,
    }
    attachments = briefing.user_attachments(state)
    if state.guide:
        attachments.append(Attachment("SKETCH", state.guide, _SKETCH_SIDE))
    evidence = briefing.fact_evidence(state) + briefing.candidate_evidence(state)
    return Prompt("review", values, attachments, evidence)
