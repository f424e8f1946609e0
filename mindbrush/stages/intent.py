"""Intent Analyzer: read the request by 5W1H, and list what must be found out before drawing."""

from collections.abc import Sequence

from .. import limits
from ..layout.plan import LayoutWish
from ..layout.shape import Shape, paper_size, read_pair
from ..prompts import Prompt
from ..services import Services, stage
from ..state import SEARCH_KINDS, Gap, Reading, State, UserPicture
from ..text import contains, shorten
from . import briefing, small_model
from .replies import AskedShape, Intent, NewGap, PictureRole, ProposedLayout


@stage
async def intent(state: State, services: Services) -> State:
    services.host.progress("Reading the request")
    if await services.llm.is_small():
        reply = await small_model.read_request(state, services.llm)
    else:
        values = {**briefing.common_values(state), "most": limits.GAPS}
        reply = await services.llm.ask(Prompt("intent", values, briefing.user_attachments(state)), Intent)

    gaps = _numbered(reply.gaps[: 10 * limits.GAPS])
    forced = _forced(state, gaps)
    room = limits.GAPS - len(forced)
    if len(gaps) > room:
        left_out = shorten("; ".join(gap.question for gap in gaps[room:]), 1000)
        state = state.warn(f"The limit is {limits.GAPS} gaps. Split the request. Not looked into: {left_out}")
    gaps = gaps[:room]
    state = _with_shape(state, reply.shape)
    return state.replace(
        layout_wish=_wish(reply.layout),
        reading=Reading(**reply.reading.model_dump()),
        pictures=_with_roles(state, reply.pictures),
        constraints=tuple(phrase for phrase in reply.constraints if contains(state.request, phrase)),
        gaps=(*gaps, *(gap.replace(id=f"G{number}") for number, gap in enumerate(forced, len(gaps) + 1))),
    )


def _with_shape(state: State, asked: AskedShape) -> State:
    """A shape counts only if the model can point to the words of the request that set it."""
    if not (asked.pixels or asked.paper or asked.ratio) or not contains(state.request, asked.words):
        return state
    pixels = read_pair(asked.pixels)
    paper = paper_size(asked.paper, asked.landscape, max(asked.dpi, 0))
    size = pixels or paper or read_pair(asked.ratio)
    if size is None:
        return state.warn(f'The shape "{shorten(asked.words, 80)}" cannot be used. Give a ratio such as 16:9.')
    in_pixels = bool(pixels or (paper and asked.dpi > 0))
    if in_pixels and not 16 <= min(size) <= max(size) <= limits.SIDE:
        state = state.warn(f"A side can have 16 to {limits.SIDE} pixels, so only the shape of {asked.words} is kept.")
        in_pixels = False
    return state.replace(shape=Shape(width=size[0], height=size[1], in_pixels=in_pixels, words=asked.words))


def _wish(proposed: ProposedLayout) -> LayoutWish | None:
    if proposed.use == "none":
        return None
    return LayoutWish(use=proposed.use, blocks=tuple(dict.fromkeys(proposed.blocks)))


def _numbered(proposed: Sequence[NewGap]) -> list[Gap]:
    """The gaps as G1 onward, each after those that it depends on. Cycles and unknown ids are cut."""
    waiting = [gap for gap in proposed if gap.question]
    ids: dict[str, str] = {}
    gaps: list[Gap] = []
    while waiting:
        unplaced = {other.id for other in waiting}
        gap = next((gap for gap in waiting if not unplaced.intersection(gap.depends_on) - {gap.id}), waiting[0])
        waiting.remove(gap)
        searched = gap.kind in SEARCH_KINDS
        query = (gap.query or gap.picture_query or gap.question) if searched else ""
        gaps.append(
            Gap(
                id=f"G{len(gaps) + 1}",
                kind=gap.kind,
                question=gap.question,
                depends_on=tuple(dict.fromkeys(ids[other] for other in gap.depends_on if other in ids)),
                query=query,
                picture_query=(gap.picture_query or query) if gap.kind == "appearance" else "",
                recent=gap.recent,
                place=(gap.place or gap.query) if gap.kind == "weather" else "",
                day=gap.day if gap.kind == "weather" else "",
            )
        )
        ids[gap.id] = gaps[-1].id
    return gaps


def _forced(state: State, gaps: Sequence[Gap]) -> list[Gap]:
    """For a stage that is switched on and has no gap, the request itself is the question."""
    kinds, forced = {gap.kind for gap in gaps}, []
    if state.choices.search == "on" and not kinds.intersection(SEARCH_KINDS):
        query = shorten(state.request, 300)
        forced.append(Gap(id="", kind="appearance", question=state.request, query=query, picture_query=query))
    if state.choices.reasoning == "on" and "reasoning" not in kinds:
        forced.append(Gap(id="", kind="reasoning", question=state.request))
    return forced


def _with_roles(state: State, proposed: Sequence[PictureRole]) -> tuple[UserPicture, ...]:
    """A role that the user gave stands, and there is at most one canvas."""
    by_id = {briefing.tidy_id(item.id): item for item in proposed}
    has_canvas = any(picture.role == "canvas" for picture in state.pictures)
    pictures = []
    for label, picture in briefing.user_pictures(state).items():
        item = by_id.get(label, PictureRole(id=label, role="reference"))
        role = picture.role or ("reference" if item.role == "canvas" and has_canvas else item.role)
        has_canvas |= role == "canvas"
        pictures.append(picture.replace(role=role, shows=item.shows))
    return tuple(pictures)
