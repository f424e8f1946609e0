"""`mindbrush run`: choose a generator, make one picture, and write it all into a new folder."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import GeneratorError
from ..generators import Available, first_available
from ..generators.layout_only import LayoutOnly
from ..host import Host
from ..llm import release_models
from ..output.folder import RunFolder, state_files
from ..services import Services
from ..settings import Settings
from ..state import State
from .gpu import GpuScheduler
from .make import PictureMaker, prepared_for_drawing
from .recipe import Recipe
from .think import all_stages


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
    """Research and draw the request, into a new folder under `out`.

    With `fallback`, the layout generator draws where no image model is available.
    """
    folder = RunFolder(out, state.request)  # This comes first, so that a bad path costs no research.
    try:
        async with Services(settings, host) as services:
            try:
                available = await first_available(services)
            except GeneratorError as error:
                return await _run_without_image_model(state, services, folder, recipe, str(error), fallback)
            return await _run_with(available, state, folder, recipe)
    finally:
        folder.remove_if_empty()
        await release_models()


async def _run_with(available: Available, state: State, folder: RunFolder, recipe: Recipe) -> Result:
    generator = available.generator
    generator.services.host.announce(f"Drawing with {available.description}")
    maker = PictureMaker(generator, recipe, GpuScheduler(), folder.save)
    state = await maker.research(state.warn(*available.warnings))
    return await _draw_and_save(maker, state, folder)


async def _run_without_image_model(
    state: State, services: Services, folder: RunFolder, recipe: Recipe, cause: str, fallback: bool
) -> Result:
    generator = LayoutOnly(services)
    if fallback:
        warning = f"No image model is available, so nothing was painted. {cause}"
        return await _run_with(Available(generator, await generator.check(), (warning,)), state, folder, recipe)
    # The research is still worth having, and an exact layout needs no image model.
    state = await all_stages(prepared_for_drawing(state, recipe), services)
    if not state.require_brief().is_exact:
        raise _save_and_make_error(state, folder, cause)
    return await _draw_and_save(PictureMaker(generator, recipe, GpuScheduler(), folder.save), state, folder)


async def _draw_and_save(maker: PictureMaker, state: State, folder: RunFolder) -> Result:
    folder.save(state_files(state))
    try:
        state = await maker.draw(state)
    except GeneratorError as error:
        raise _save_and_make_error(state, folder, str(error)) from None
    folder.save(state_files(state))
    return Result(state, folder.path)


def _save_and_make_error(state: State, folder: RunFolder, cause: str) -> NotDrawnError:
    """Save the research, and return the error that says where it is."""
    state = state.warn(cause)
    folder.save(state_files(state))
    return NotDrawnError(cause, Result(state, folder.path))
