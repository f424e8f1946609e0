"""Verify: judge the pictures against the checklist, and end with the best or prepare a repair."""

from collections.abc import Sequence

from ..errors import MindBrushError
from ..llm.replies import InvalidReplyError
from ..pictures import Picture
from ..prompts import Attachment, Prompt
from ..services import Services, stage
from ..state import Attempt, ModelChoice, State, Verdict
from ..text import shorten
from . import briefing, small_model
from .repair import Allowed, repair
from .replies import Judgement


@stage
async def verify(
    state: State, services: Services, pictures: Sequence[Picture], allowed: Allowed, judge: ModelChoice | None = None
) -> State:
    """Returns a state that is either finished (`chosen` is set) or has a new brief to draw and verify again.

    No failure of a model or a source is raised: the picture exists, and must reach the user.
    """
    if state.chosen is not None:  # verified before, by another judge or at another size
        state = state.replace(chosen=None, attempts=())
    brief, first = state.require_brief(), len(state.attempts)
    # Another node may have changed the batch since Compose.
    paintings = state.paintings if len(state.paintings) == len(pictures) else [None] * len(pictures)
    attempts = [
        Attempt(picture=picture, brief=brief, painting=painting)
        for picture, painting in zip(pictures, paintings, strict=True)
    ]
    state = state.replace(paintings=())
    if brief.is_exact:  # drawing it again would give the same picture
        return finish(state.replace(attempts=(*state.attempts, *attempts)))
    try:
        services.use_model(judge or state.choices.llm)
        for index, attempt in enumerate(attempts):
            services.host.progress(f"Checking picture {first + index + 1}")
            attempts[index] = attempt.replace(verdicts=await _judge(state, services, attempt.picture))
            if attempts[index].status == "passed":
                break
    except MindBrushError as error:
        services.journal.incomplete = True
        state = state.replace(attempts=(*state.attempts, *attempts)).warn(f"The judge failed. {error}")
        # A picture that nobody has seen may be right; one that failed is not.
        unseen = next(index for index in range(first, len(state.attempts)) if not state.attempts[index].verdicts)
        return finish(state, unseen if state.attempts[best_attempt(state)].status == "failed" else None)

    state = state.replace(attempts=(*state.attempts, *attempts))
    best = best_attempt(state)
    if not state.attempts[best].failures or not allowed.redraw:
        return finish(state)
    try:
        return await repair(state, services, best, allowed)
    except MindBrushError as error:
        services.journal.incomplete = True
        return finish(state.warn(f"The repair could not be prepared. {error}"))


def best_attempt(state: State) -> int:
    """The index of the best: by the claims that all were judged on, then by all. Of equals, the first."""
    judged = [{verdict.claim for verdict in attempt.verdicts} for attempt in state.attempts if attempt.verdicts]
    shared = set.intersection(*judged) if judged else set()

    def merit(attempt: Attempt) -> tuple[int, ...]:
        common = [verdict.result for verdict in attempt.verdicts if verdict.claim in shared]
        passes = sum(verdict.result == "pass" for verdict in attempt.verdicts)
        return bool(attempt.verdicts), attempt.status == "passed", -common.count("fail"), common.count("pass"), passes

    return max(range(len(state.attempts)), key=lambda index: merit(state.attempts[index]))


def finish(state: State, chosen: int | None = None) -> State:
    """End with this attempt, or with the best."""
    chosen = best_attempt(state) if chosen is None else chosen
    attempt = state.attempts[chosen]
    if attempt.status == "unverified":
        state = state.warn("The picture is unverified.")
    elif attempt.status == "failed":
        failed = [verdict for verdict in attempt.verdicts if verdict.result == "fail"]
        faults = "; ".join(shorten(state.claim(verdict.claim).text, 120) for verdict in failed)
        state = state.warn(f"The best picture still fails: {faults}")
    return state.replace(chosen=chosen, brief=state.full_brief(chosen))


async def _judge(state: State, services: Services, picture: Picture) -> tuple[Verdict, ...]:
    def has_verdicts(reply: Judgement) -> None:
        if not {briefing.tidy_id(item.claim) for item in reply.verdicts} & {claim.id for claim in state.checklist}:
            raise InvalidReplyError("It has no verdict on any claim.")

    if await services.llm.is_small():
        reply = await small_model.judge(state.checklist, picture, services.llm)
    else:
        reply = await services.llm.ask(_prompt(state, picture), Judgement, has_verdicts)
    for item in reply.verdicts:
        if item.cause == "layout" and not state.require_brief().is_composed:  # it can only mean the composition
            item.cause = "composition"
    given = {briefing.tidy_id(item.claim): item for item in reply.verdicts}
    return tuple(
        Verdict(**{**given[claim.id].model_dump(), "claim": claim.id})
        if claim.id in given
        else Verdict(claim=claim.id, result="unsure", reason="The judge gave no verdict.")
        for claim in state.checklist
    )


def _prompt(state: State, picture: Picture) -> Prompt:
    """The judge sees the picture and what it is held against, but not the prompt, which would lead it."""
    known = {item.picture.id: item.picture for item in state.candidates} | {
        item.picture.id: item.picture for item in state.pictures
    }
    known |= {reference.id: reference.picture for reference in state.require_brief().references}
    wanted = dict.fromkeys(claim.reference for claim in state.checklist if claim.reference in known)
    labels = {reference: f"R{number}" for number, reference in enumerate(wanted, 1)}
    attachments = [Attachment(label, known[reference], 512) for reference, label in labels.items()]
    attachments += [Attachment("ORIGINAL", user.picture, 768) for user in state.pictures if user.role == "canvas"]
    attachments += [Attachment("SKETCH", state.guide, 512)] if state.guide else []
    values = {
        "claims": state.checklist,
        "labels": labels,
        "others": [item.label for item in attachments],
        "composed": state.require_brief().is_composed,
    }
    return Prompt("verify", values, [*attachments, Attachment("RESULT", picture)])
