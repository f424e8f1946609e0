"""The whole job without ComfyUI's graph: think, draw, check, repair, and write it all down."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from . import limits
from .errors import GeneratorError, InputError, MindBrushError
from .frozen import Frozen, describe
from .generators import DrawOptions, Generator, first_that_serves
from .generators.layout_only import LayoutOnly
from .host import Host
from .llm import release_models
from .output.folder import RunFolder, state_files
from .pictures import Picture
from .pipeline import all_stages, as_typed
from .services import Services
from .settings import Settings
from .stages.compose import compose
from .stages.repair import Allowed
from .stages.verify import finish, verify
from .state import Attempt, Brief, State
from .tasks import in_thread
from .turns import Turns

Keep = Callable[[Mapping[str, bytes]], None]
"""Takes files by name, as soon as they exist."""


class Recipe(Frozen):
    """How a request becomes a picture."""

    method: Literal["full", "paper", "plain"] = "full"
    """paper: no computed sums, layout or Verify. plain: the request goes to the generator as it is."""
    repairs: int = 1
    options: DrawOptions = DrawOptions()

    @classmethod
    def of(cls, repairs: int, **options: Any) -> "Recipe":
        """From what a user gave."""
        if not 0 <= repairs <= limits.REPAIRS:
            raise InputError(f"The limit is {limits.REPAIRS} repairs.")
        try:
            return cls(repairs=repairs, options=DrawOptions(**options))
        except ValidationError as error:
            raise InputError(f"An option cannot be used. {describe(error)}") from None


def random_seed() -> int:
    return secrets.randbelow(2**31)  # what every generator takes


@dataclass(frozen=True)
class Result:
    state: State
    folder: Path

    @property
    def picture(self) -> Path:
        return self.folder / "picture.png"


class NotDrawnError(GeneratorError):
    """There is no picture, but the master prompt, the references and the report were written."""

    def __init__(self, cause: str, result: Result) -> None:
        super().__init__(f"{cause}\nThe master prompt, the references and the report are in {result.folder}")
        self.result = result


async def run(
    state: State, settings: Settings, host: Host, out: Path, recipe: Recipe, *, fallback: bool = False
) -> Result:
    """With `fallback`, the layout generator draws where no image model can be had."""
    folder = RunFolder(out, state.request)  # first, so that a bad path costs no research
    fault, turns = "", Turns()
    try:
        async with Services(settings, state.choices.llm, host) as services:
            try:
                generator, description = await first_that_serves(services)
            except GeneratorError as error:
                generator, fault = LayoutOnly(services), str(error)
                description = await generator.check()
            if fault and fallback:
                state = state.warn(f"No image model can be had, so nothing was painted. {fault}")
                fault = ""
            if fault:  # the research is still worth having, and an exact layout needs no image model
                state = await all_stages(_for_drawing(state, recipe), services)
                fault = "" if state.require_brief().is_exact else fault
            else:
                host.announce(f"Drawing with {description}")
                state = await research(state, generator, recipe, turns)
            if not fault:
                folder.save(state_files(state))
                try:
                    state = await draw(state, generator, recipe, turns, folder.save)
                except GeneratorError as error:
                    fault = str(error)
        state = state.warn(fault) if fault else state
        folder.save(state_files(state))
        if fault:
            raise NotDrawnError(fault, Result(state, folder.path))
        return Result(state, folder.path)
    finally:
        folder.remove_if_empty()
        await release_models()


async def research(state: State, generator: Generator, recipe: Recipe, turns: Turns) -> State:
    """The state with a brief that is worded for this generator."""
    if recipe.method == "plain":
        return as_typed(state)
    state = _for_drawing(state, recipe).choose_for_review(target=generator.target)
    if not generator.paints:
        state = state.choose_for_review(layout="exact")
    async with turns.thinking(generator):
        return await all_stages(state, generator.services, exact=recipe.method == "full")


def _for_drawing(state: State, recipe: Recipe) -> State:
    return state.choose_for_review(composes=True, size=(recipe.options.width, recipe.options.height))


async def draw(state: State, generator: Generator, recipe: Recipe, turns: Turns, keep: Keep) -> State:
    """The same stages and policy as Compose and Verify in a graph, with a plain loop in place of node expansion."""
    services = generator.services
    overlays: dict[str, Mapping[str, bytes]] = {}
    for turn in range(recipe.repairs + 1):
        options = recipe.options.replace(seed=(recipe.options.seed + turn) % 2**64)
        try:
            pictures = await _paint(state.require_brief(), generator, options, turns)
        except MindBrushError as error:
            if not state.attempts:
                raise error if isinstance(error, GeneratorError) else GeneratorError(str(error)) from None
            state = finish(state.warn(f"The repair could not be drawn. {error}"))
            break
        if state.require_brief().is_composed:
            keep(_numbered("painting", pictures, state))
            composition = await compose(state, services, [picture.image() for picture in pictures])
            state = composition.state
            pictures = [await in_thread(Picture.from_image, item.image) for item in composition.renderings]
            for picture, rendering in zip(pictures, composition.renderings, strict=True):
                overlays[picture.id] = await in_thread(rendering.overlay_files)
        keep(_numbered("attempt", pictures, state))
        if recipe.method != "full":
            attempts = tuple(Attempt(picture=picture, brief=state.require_brief()) for picture in pictures)
            state = services.journal.hand_over(state).replace(attempts=attempts, paintings=(), chosen=0)
            break
        async with turns.thinking(generator):
            allowed = Allowed(redraw=turn < recipe.repairs, edit=generator.slots > 0)
            state = await verify(state, services, pictures, allowed)
        if state.chosen is not None:
            break
    keep(overlays.get(state.attempts[state.chosen or 0].picture.id, {}))
    return state


async def _paint(brief: Brief, generator: Generator, options: DrawOptions, turns: Turns) -> list[Picture]:
    if brief.is_exact:
        return []
    generator.services.journal.stage = "draw"
    async with turns.drawing(generator):
        return await generator.draw(brief, options)


def _numbered(name: str, pictures: Sequence[Picture], state: State) -> dict[str, bytes]:
    """Files that are numbered as the next attempts will be."""
    numbered = enumerate(pictures, len(state.attempts) + 1)
    return {f"{name}_{number}.{picture.suffix}": picture.data for number, picture in numbered}
