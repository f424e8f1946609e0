"""Making one picture outside ComfyUI's graph: research, then draw, compose, check and repair in a plain loop."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..errors import GeneratorError, MindBrushError, OutputError
from ..generators import DrawOptions, Generator
from ..generators.policy import next_seed
from ..llm import uses_local_gpu
from ..pictures import Picture
from ..stages.compose import compose
from ..stages.repair import RepairLimits
from ..stages.verify import finish, verify
from ..state import Attempt, State
from ..support.concurrency import in_thread
from .gpu import GpuScheduler
from .recipe import Recipe
from .think import all_stages, without_thinking

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class _Round:
    """The pictures that one drawing of the brief gave."""

    state: State
    pictures: Sequence[Picture]
    overlays: Mapping[str, Files]
    """The files of each picture's overlay, by the picture's id."""


@dataclass(frozen=True)
class PictureMaker:
    generator: Generator
    recipe: Recipe
    gpu: GpuScheduler
    save: Callable[[Files], None]
    """This is called with files by name, as soon as they exist."""

    async def research(self, state: State) -> State:
        """Return the state with a brief that is worded for this generator."""
        if self.recipe.method == "plain":
            return without_thinking(state)
        state = prepared_for_drawing(state, self.recipe)
        state = state.choose_for_review(target=await self.generator.target())
        if not self.generator.paints:
            state = state.choose_for_review(layout="exact")
        async with self.gpu.thinking(self.generator, self._shares_gpu(state)):
            return await all_stages(state, self.generator.services, exact=self.recipe.method == "full")

    async def draw(self, state: State) -> State:
        """Return the state with its attempts, one of which is chosen. Verify decides when to stop, as in a graph."""
        options = self.recipe.options
        repairs_left = self.recipe.repairs
        overlays: dict[str, Files] = {}
        while state.chosen is None:
            try:
                drawn = await self._draw_once(state, options)
            except MindBrushError as error:
                state = _after_failed_drawing(state, error)
                break
            overlays.update(drawn.overlays)
            state = await self._save_and_verify(drawn.state, drawn.pictures, repairs_left)
            options = options.replace(seed=next_seed(options.seed))
            repairs_left -= 1
        self.save(overlays.get(state.result.picture.id, {}))
        return state

    def _shares_gpu(self, state: State) -> bool:
        return self.generator.is_local and uses_local_gpu(state.choices.llm, self.generator.settings)

    async def _draw_once(self, state: State, options: DrawOptions) -> _Round:
        brief = state.require_brief()
        paintings: list[Picture] = []
        if not brief.is_exact:
            async with self.gpu.drawing(self._shares_gpu(state)):
                drawing = await self.generator.draw(brief, options)
            state = drawing.journal.added_to(state)
            paintings = drawing.pictures
        if not brief.is_composed:
            return _Round(state, paintings, {})

        self.save(_numbered_files("painting", paintings, state))
        images = [painting.image() for painting in paintings]
        composition = await compose(state, self.generator.services, images)
        pictures = []
        overlays = {}
        for rendering in composition.renderings:
            picture = await in_thread(Picture.from_image, rendering.image)
            pictures.append(picture)
            overlays[picture.id] = await in_thread(rendering.overlay_files)
        return _Round(composition.state, pictures, overlays)

    async def _save_and_verify(self, state: State, pictures: Sequence[Picture], repairs_left: int) -> State:
        self.save(_numbered_files("attempt", pictures, state))
        if self.recipe.method != "full":
            attempts = tuple(Attempt(picture=picture, brief=state.require_brief()) for picture in pictures)
            return state.replace(attempts=attempts, paintings=(), is_composed=False, chosen=0)
        profile = await self.generator.profile()
        repair_limits = RepairLimits(repairs_left, can_edit=profile.can_edit)
        async with self.gpu.thinking(self.generator, self._shares_gpu(state)):
            return await verify(state, self.generator.services, pictures, repair_limits)


def prepared_for_drawing(state: State, recipe: Recipe) -> State:
    """Tell Concept Review the user's size, and that its layout will be composed."""
    return state.choose_for_review(composes=True, size=(recipe.options.width, recipe.options.height))


def _after_failed_drawing(state: State, error: MindBrushError) -> State:
    """Finish with the best earlier attempt if it was a repair that could not be drawn. Otherwise raise."""
    if isinstance(error, OutputError):
        raise error
    if state.attempts:
        return finish(state.warn(f"The repair could not be drawn. {error}"))
    if isinstance(error, GeneratorError):
        raise error
    raise GeneratorError(str(error)) from None


def _numbered_files(stem: str, pictures: Sequence[Picture], state: State) -> Files:
    """Name the pictures by the numbers that they will have as attempts."""
    numbered = enumerate(pictures, start=len(state.attempts) + 1)
    return {f"{stem}_{number}.{picture.suffix}": picture.data for number, picture in numbered}
