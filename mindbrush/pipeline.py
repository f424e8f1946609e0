"""The engine's whole jobs, for callers other than ComfyUI's graph."""

from .errors import InputError
from .frozen import Frozen
from .host import Host
from .llm import release_models
from .research.finder import Finder
from .research.references import find_candidates
from .research.texts import Excerpt, find_excerpts
from .services import Services
from .settings import Settings
from .stages.intent import intent
from .stages.reason import reason
from .stages.review import review
from .stages.search import search
from .state import Brief, Candidate, Gap, Mode, Reference, SearchOptions, State, checked_text


async def all_stages(state: State, services: Services, exact: bool = True) -> State:
    """From a request to its brief, in the order of the default workflow."""
    state = await intent(state, services)
    state = await reason(state, services, "before search", exact)
    state = await search(state, services)
    state = await reason(state, services, "after search", exact)
    return await review(state, services)


def as_typed(state: State) -> State:
    """No stage at all: the request is the prompt, and its first picture the canvas."""
    references = tuple(
        Reference(id=user.picture.id, origin="user" if index else "canvas", picture=user.picture, subject="the input")
        for index, user in enumerate(state.pictures)
    )
    mode: Mode = "edit" if references else "generate"
    return state.replace(
        brief=Brief(prompt=state.request, plain_prompt=state.request, mode=mode, references=references)
    )


async def think(state: State, settings: Settings, host: Host | None = None) -> State:
    try:
        async with Services(settings, state.choices.llm, host) as services:
            return await all_stages(state, services)
    finally:
        await release_models()


class Retrieved(Frozen):
    question: str
    passages: tuple[Excerpt, ...]
    pictures: tuple[Candidate, ...]
    warnings: tuple[str, ...]
    incomplete: bool
    """A source failed."""


async def retrieve(
    question: str, settings: Settings, max_chars: int, pictures: int, *, recent: bool = False
) -> Retrieved:
    """What the sources give for a question, with no model."""
    question = checked_text(question, "The question").strip()
    if not question:
        raise InputError("The question is empty.")
    gap = Gap(id="G1", kind="appearance", question=question, query=question, picture_query=question, recent=recent)
    async with Services(settings) as services:
        finder = Finder(services, ())
        passages = await find_excerpts(finder, "", question, SearchOptions(), recent=recent, max_chars=max_chars)
        return Retrieved(
            question=question,
            passages=tuple(passages),
            pictures=tuple(await find_candidates(finder, [gap], pictures)),
            warnings=tuple(dict.fromkeys(services.journal.warnings)),
            incomplete=services.journal.incomplete,
        )
