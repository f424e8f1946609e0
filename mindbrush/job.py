"""The whole job without ComfyUI's graph: think, draw, check, repair, and write it all down."""

from dataclasses import dataclass
from pathlib import Path

from .errors import GeneratorError, MindBrushError
from .generators import DrawOptions, Generator, first_that_serves
from .host import Host
from .llm import release_models
from .output.folder import RunFolder
from .pipeline import think
from .services import Services
from .settings import Settings
from .stages.repair import Allowed
from .stages.verify import finish, verify
from .state import State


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


async def run(state: State, settings: Settings, host: Host, out: Path, options: DrawOptions, repairs: int) -> Result:
    folder = RunFolder(out, state.request)  # first, so that a bad path costs no research
    try:
        async with Services(settings, state.choices.llm, host) as services:
            generator, fault = None, ""
            try:
                generator, description = await first_that_serves(services)
                host.announce(f"Drawing with {description}")
                await generator.leave_the_gpu()
                state = state.choose(review_options=state.choices.review_options.replace(target=generator.target))
            except GeneratorError as error:
                fault = str(error)
            state = await think(state, settings, host)
            folder.save_state(state)
            if generator:
                try:
                    state = await _draw_until_right(state, generator, options, repairs, folder)
                except GeneratorError as error:
                    fault = str(error)
        state = state.warn(fault) if fault else state
        folder.save_state(state)
        if fault:
            raise NotDrawnError(fault, Result(state, folder.path))
        return Result(state, folder.path)
    finally:
        folder.remove_if_empty()
        await release_models()


async def _draw_until_right(
    state: State, generator: Generator, options: DrawOptions, repairs: int, folder: RunFolder
) -> State:
    """The same stage and policy as the Verify node, with a plain loop in place of node expansion."""
    services = generator.services
    for turn in range(repairs + 1):
        services.journal.stage = "draw"
        try:
            pictures = await generator.draw(state.require_brief(), options.replace(seed=(options.seed + turn) % 2**64))
        except MindBrushError as error:
            if not state.attempts:
                raise GeneratorError(str(error)) from None
            return finish(state.warn(f"The repair could not be drawn. {error}"))
        for number, picture in enumerate(pictures, len(state.attempts) + 1):
            folder.save_picture(f"attempt_{number}", picture)
        await generator.leave_the_gpu()
        state = await verify(state, services, pictures, Allowed(redraw=turn < repairs, edit=generator.slots > 0))
        await release_models()
        if state.chosen is not None:
            break
    return state
