"""The whole job without ComfyUI's graph: think, draw, check, repair, and write it all down."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from . import limits
from .errors import GeneratorError, InputError, MindBrushError
from .frozen import Frozen, describe
from .generators import DrawOptions, Generator, first_that_serves
from .host import Host
from .llm import release_models
from .output.folder import RunFolder, state_files
from .pipeline import all_stages, as_typed
from .services import Services
from .settings import Settings
from .stages.repair import Allowed
from .stages.verify import finish, verify
from .state import Attempt, State
from .turns import Turns

Keep = Callable[[Mapping[str, bytes]], None]
"""Takes files by name, as soon as they exist."""


class Recipe(Frozen):
    """How a request becomes a picture."""

    method: Literal["full", "paper", "plain"] = "full"
    """paper: no computed sums, sketches or Verify. plain: the request goes to the generator as it is."""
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


async def run(state: State, settings: Settings, host: Host, out: Path, recipe: Recipe) -> Result:
    folder = RunFolder(out, state.request)  # first, so that a bad path costs no research
    fault, turns = "", Turns()
    try:
        async with Services(settings, state.choices.llm, host) as services:
            try:
                generator, description = await first_that_serves(services)
            except GeneratorError as error:
                state, fault = await all_stages(state, services), str(error)
            else:
                host.announce(f"Drawing with {description}")
                state = await research(state, generator, recipe, turns)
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
    state = state.choose(review_options=state.choices.review_options.replace(target=generator.target))
    async with turns.thinking(generator):
        return await all_stages(state, generator.services, exact=recipe.method == "full")


async def draw(state: State, generator: Generator, recipe: Recipe, turns: Turns, keep: Keep) -> State:
    """The same stage and policy as the Verify node, with a plain loop in place of node expansion."""
    services = generator.services
    for turn in range(recipe.repairs + 1):
        services.journal.stage, brief = "draw", state.require_brief()
        options = recipe.options.replace(seed=(recipe.options.seed + turn) % 2**64)
        try:
            async with turns.drawing(generator):
                pictures = await generator.draw(brief, options)
        except MindBrushError as error:
            if state.attempts:
                return finish(state.warn(f"The repair could not be drawn. {error}"))
            raise error if isinstance(error, GeneratorError) else GeneratorError(str(error)) from None
        numbered = enumerate(pictures, len(state.attempts) + 1)
        keep({f"attempt_{number}.{picture.suffix}": picture.data for number, picture in numbered})
        if recipe.method != "full":
            attempts = tuple(Attempt(picture=picture, brief=brief) for picture in pictures)
            return services.journal.hand_over(state).replace(attempts=attempts, chosen=0)
        async with turns.thinking(generator):
            allowed = Allowed(redraw=turn < recipe.repairs, edit=generator.slots > 0)
            state = await verify(state, services, pictures, allowed)
        if state.chosen is not None:
            break
    return state
