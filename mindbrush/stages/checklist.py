"""The checklist: atomic, visible claims that a right picture makes true. It only ever grows."""

from collections.abc import Iterator, Mapping, Sequence

from .. import limits
from ..layout.plan import Layout
from ..state import Claim, Reference, State
from ..text import contains, fold, shorten
from . import layout_words
from .briefing import tidy_id
from .replies import NewClaim, Review


def extend(
    state: State, reply: Review, references: Mapping[str, Reference], layout: Layout | None
) -> tuple[Claim, ...]:
    """The earlier claims, then the model's, then those that it must not leave out. None is about what code sets."""
    claims = [_rebound(claim, state, references) for claim in state.checklist]
    proposed = [item for item in reply.checklist if not _is_about_lettering(item, layout)]
    for item in proposed[: max(limits.CLAIMS - len(claims), 0)]:
        reference = references.get(tidy_id(item.reference)) if item.kind == "identity" else None
        _add(claims, Claim(id="", kind=item.kind, text=item.text, reference=reference.id if reference else ""))
    painted = layout_words.without_lettering(reply.prompt, layout) if layout and layout.is_composed else ""
    for claim in list(_required(state, claims, references, painted)):
        _add(claims, claim)
    return tuple(claims)


def _is_about_lettering(claim: NewClaim, layout: Layout | None) -> bool:
    if layout is None or not layout.is_composed:
        return False
    if claim.kind == "text" and any(contains(claim.text, words) for words in layout.wording):
        return True
    return bool(layout_words.quoted_lettering(claim.text, layout))


def _add(claims: list[Claim], claim: Claim) -> None:
    if claim.text and all(fold(claim.text) != fold(other.text) for other in claims):
        claims.append(claim.replace(id=f"K{len(claims) + 1}"))


def _rebound(claim: Claim, state: State, references: Mapping[str, Reference]) -> Claim:
    """A claim whose reference proved wrong is held against the subject's new one."""
    if claim.reference not in state.discarded:
        return claim
    subjects = {found.picture.id: found.gap for found in state.candidates}
    same = (item.id for item in references.values() if subjects.get(item.id) == subjects[claim.reference])
    return claim.replace(reference=next(same, ""))


def _required(
    state: State, claims: Sequence[Claim], references: Mapping[str, Reference], painted: str
) -> Iterator[Claim]:
    """Under an overlay, `painted` describes the image model's part, and the conclusions are the layout's to show."""
    kinds, override = {claim.kind for claim in claims}, state.choices.review_options.override.strip()
    # Not quoted text: only the model can tell lettering from a title, or from words that an edit should remove.
    if "result" not in kinds and not override and not painted:
        yield from (Claim(id="", kind="result", text=item.text) for item in state.conclusions)
    for reference in references.values():
        if reference.origin == "canvas" and "unchanged" not in kinds:
            yield Claim(id="", kind="unchanged", text="All that was not asked to change is as in the original.")
        elif reference.origin in ("user", "pinned", "found") and all(
            claim.reference != reference.id for claim in claims
        ):
            text = f"What is taken from the reference ({reference.subject}) looks as it does there."
            yield Claim(id="", kind="identity", text=text, reference=reference.id)
    if not claims and (override or painted or not state.conclusions):
        yield Claim(
            id="", kind="other", text=f"The picture shows: {shorten(override or painted or state.request, 400)}"
        )
