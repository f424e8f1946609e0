"""The state as the model is shown it, and the ids by which the model refers to its parts."""

from collections.abc import Iterable
from typing import Any

from ..prompts import Attachment, Evidence
from ..state import Candidate, Gap, State, UserPicture
from .replies import NewQueries

_CANDIDATE_SIDE = 512
_FIELDS = {"fact": ("query",), "appearance": ("query", "picture_query"), "weather": ("place", "day")}


def user_pictures(state: State) -> dict[str, UserPicture]:
    return {f"U{number}": picture for number, picture in enumerate(state.pictures, 1)}


def candidates(state: State) -> dict[str, Candidate]:
    """The found pictures that neither the user nor the judge has ruled out."""
    out = {*state.choices.review_options.rejected, *state.discarded}
    return {f"C{number}": found for number, found in enumerate(state.candidates, 1) if found.picture.id not in out}


def pinned(state: State) -> dict[str, Candidate]:
    """The found pictures that the user chose, in the order of choosing."""
    by_id = {found.picture.id: (label, found) for label, found in candidates(state).items()}
    return dict(by_id[picture] for picture in state.choices.review_options.pinned if picture in by_id)


def tidy_id(text: str) -> str:
    """An id as we wrote it, from forms such as "[c1]"."""
    return text.strip("[]<>() ").upper()


def common_values(state: State) -> dict[str, Any]:
    return {"state": state, "today": f"{state.today:%A}, {state.today}", "pictures": user_pictures(state)}


def user_attachments(state: State) -> list[Attachment]:
    return [Attachment(label, user.picture) for label, user in user_pictures(state).items()]


def fact_evidence(state: State) -> list[Evidence]:
    return [
        Evidence(
            {
                "id": fact.id,
                "fact": fact.text,
                "source": fact.citation.title,
                "date": fact.citation.date,
                "disputed": fact.standing == "disputed",
            }
        )
        for fact in state.current_facts
    ]


def candidate_evidence(state: State) -> list[Evidence]:
    queries = {gap.id: gap.picture_query for gap in state.gaps}
    return [
        Evidence(
            {"picture": label, "searched_for": queries.get(found.gap), "title": found.citation.title},
            Attachment(label, found.picture, _CANDIDATE_SIDE),
        )
        for label, found in candidates(state).items()
    ]


def with_queries(gaps: Iterable[Gap], updates: Iterable[NewQueries]) -> list[Gap]:
    """The gaps with their queries corrected. A field that the model left empty stays as it was."""
    changes = {tidy_id(update.gap): update.model_dump(exclude={"gap"}) for update in updates}
    return [
        gap.replace(**{name: new for name, new in changes.get(gap.id, {}).items() if new and name in _FIELDS[gap.kind]})
        for gap in gaps
    ]
