"""Planning the layout: a call of its own, made only for a request that needs one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..host import Journal
from ..layout.blocks import BLOCKS
from ..layout.blocks.maps import Map
from ..layout.places import locate
from ..layout.plan import Layout, Use
from ..layout.shape import LAYOUT_SIDE, choose_size, with_area
from ..llm import LanguageModel
from ..pictures import Picture
from ..services import Services
from ..sources.library_index import font_files
from ..state import Sketch, State
from ..support.concurrency import in_thread
from ..support.text import shorten
from . import briefing, small_model
from .layout_reply import LayoutReply, read_layout, reply_type
from .prompts import Prompt

_SKETCH_AREA = 1024 * 1024
_NO_COMPOSE = (
    "Code could set this request's lettering or diagram exactly, but nothing here lays it over the picture. "
    "Add a Compose node after the generator, or use `mindbrush run`."
)


@dataclass(frozen=True)
class Planned:
    state: State
    """With the layout's sketch and its warnings."""
    layout: Layout | None = None
    facts: tuple[str, ...] = ()
    """The ids of the facts that it uses."""


@dataclass
class _Trial:
    """A layout that has been drawn once, to find what is wrong with it."""

    layout: Layout
    sketch: Sketch | None = None
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def chosen_use(state: State) -> Use | None:
    """The user's choice, or else as much of the model's proposal as can be carried out."""
    options, wish = state.choices.review_options, state.layout_wish
    if options.layout in ("guide", "overlay", "exact"):
        return options.layout
    if options.layout == "off" or wish is None:
        return None
    can_compose = options.composes or options.layout == "any"
    if can_compose and wish.use != "guide":
        return wish.use
    # Blocks are worth drawing even for a model that takes no pictures: the Sketch node can feed a ControlNet.
    if wish.blocks:
        return "guide" if can_compose or state.choices.reasoning != "off" else None
    return "guide" if can_compose and state.profile.slots else None


async def plan_layout(state: State, services: Services) -> Planned:
    use, options = chosen_use(state), state.choices.review_options
    wished = state.layout_wish.use if state.layout_wish and options.layout == "auto" else use
    if wished in ("overlay", "exact") and not options.composes and options.layout != "any":
        state = state.warn(_NO_COMPOSE)
    if state.brief and state.brief.layout:  # a second Concept Review starts afresh
        state = state.replace(sketch=None)
    if use is None:
        return Planned(state)

    services.host.progress("Planning the layout")
    fonts = await in_thread(font_files, services.settings.library)
    blank = _blank(state, use)
    journal = Journal("review")
    llm = briefing.open_model(state, services, journal, options.llm)
    if await llm.is_small():
        trial = await in_thread(lambda: _try(small_model.lay_out(state, blank), fonts, []))
        reply = LayoutReply(facts=[fact.id for fact in state.current_facts])
    else:
        trial, reply = await _ask(state, llm, blank, fonts)
    state = journal.added_to(state).warn(*trial.faults, *trial.warnings)
    if trial.sketch is None:
        return Planned(state)
    state = _with_admissions(state, reply).replace(sketch=trial.sketch)
    used = set(map(briefing.tidy_id, reply.facts))
    return Planned(state, trial.layout, tuple(fact.id for fact in state.facts if fact.id in used))


def _with_admissions(state: State, reply: LayoutReply) -> State:
    """A warning for what the model answered from memory, and for what the layout cannot show."""
    remembered = [gap for gap in state.open_gaps() if gap.id in map(briefing.tidy_id, reply.from_memory)]
    for gap in remembered:
        state = state.warn(f"From the model's memory, and unverified: {shorten(gap.question, 200)}")
    for part in filter(None, reply.cannot[:4]):
        state = state.warn(f"The layout cannot show this: {shorten(part, 200)}")
    return state.mark_answered(gap.id for gap in remembered)


def _blank(state: State, use: Use) -> Layout:
    """The canvas, with every picture that the layout may use."""
    own = briefing.user_pictures(state)
    pictures = {label: item.picture for label, item in own.items()}
    pictures |= {label: item.picture for label, item in briefing.candidates(state).items()}
    page = next((label for label, user in own.items() if user.role == "canvas"), "")
    canvas = pictures[page].size if page else None
    width, height = choose_size(state.shape, state.choices.review_options.size, canvas, LAYOUT_SIDE).delivered
    return Layout(use=use, width=width, height=height, page=page, pictures=pictures)


async def _ask(state: State, llm: LanguageModel, blank: Layout, fonts: Sequence[Path]) -> tuple[_Trial, LayoutReply]:
    """One call; and a second if anything could not be drawn as planned. The better of the two layouts is kept."""
    blocks = state.layout_wish.blocks if state.layout_wish else ()
    values = {
        **briefing.common_values(state),
        "layout": blank,
        "block_types": [BLOCKS[kind] for kind in blocks],
        "fonts": await in_thread(_library_families, fonts),
        "cut_outs": [label for label, picture in blank.pictures.items() if picture.is_cut_out],
        "pinned": briefing.pinned_labels(state),
        "last": None,
        "faults": [],
    }
    evidence = briefing.fact_evidence(state) + briefing.candidate_evidence(state)
    results = []
    for _ in range(2):
        prompt = Prompt("layout", values, briefing.user_attachments(state), evidence)
        reply = await llm.ask(prompt, reply_type(blank.use, blocks))
        layout, faults = read_layout(reply, blank)
        trial = await in_thread(_try, layout, fonts, faults)
        results.append((trial, reply))
        if not trial.faults:
            break
        values = {**values, "last": reply.model_dump(exclude_defaults=True), "faults": trial.faults}
    return min(reversed(results), key=lambda result: (result[0].sketch is None, len(result[0].faults)))


def _library_families(fonts: Sequence[Path]) -> list[str]:
    from ..layout.fonts import font_book

    return font_book(fonts).library_families


def _try(layout: Layout, fonts: Sequence[Path], faults: list[str]) -> _Trial:
    from ..layout.render import render

    trial = _Trial(layout, faults=list(faults))
    _locate_places(trial)
    layout = trial.layout
    layout = layout.replace(
        pictures={name: item for name, item in layout.pictures.items() if name in layout.picture_names}
    )
    trial.layout = layout

    size = with_area(layout.width / layout.height, _SKETCH_AREA)
    rendering = render(layout, size, fonts)
    trial.faults += rendering.faults
    trial.warnings += rendering.warnings
    if rendering.overlay.getbbox() is None:
        trial.faults.append("The layout has nothing that code can draw, so it was not used.")
        return trial
    has_panels = layout.use == "overlay" and bool(layout.panels)
    image = render(layout, size, fonts, wordless=True).image if has_panels else rendering.image
    kind = ", ".join(dict.fromkeys(block.kind for block in layout.blocks)) or "layout"
    trial.sketch = Sketch(kind=kind, picture=Picture.from_image(image), is_guide=layout.use == "guide" or has_panels)
    return trial


def _locate_places(trial: _Trial) -> None:
    blocks = []
    for block in trial.layout.blocks:
        if isinstance(block, Map):
            located = locate(block)
            trial.faults += located.faults
            if located.estimated:
                names = shorten(", ".join(located.estimated), 200)
                trial.warnings.append(
                    f"These are no towns, so their place on the map is the model's, unchecked: {names}."
                )
            block = located.map
        blocks.append(block)
    trial.layout = trial.layout.replace(blocks=tuple(blocks))
