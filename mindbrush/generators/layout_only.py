"""The generator that needs no image model: every request gets an exact layout, which Compose draws."""

from ..errors import GeneratorError
from ..layout.shape import LAYOUT_SIDE
from ..pictures import Picture
from .base import Generator, Job, Sizes


class LayoutOnly(Generator):
    name = "layout"
    slots = 0
    paints = False

    @property
    def is_local(self) -> bool:
        return False  # it uses no GPU

    async def check(self) -> str:
        return "layout: lettering, pictures and diagrams are set by code, and nothing is painted"

    async def sizes(self, with_pictures: bool) -> Sizes:
        return Sizes(usual_side=LAYOUT_SIDE)

    async def paint(self, job: Job) -> list[Picture]:
        """This is reached only by a request for which no layout could be made."""
        raise GeneratorError(
            "The layout generator paints nothing, and found no lettering, picture or diagram to set. "
            "Quote the lettering, give a picture, or choose a generator with an image model."
        )
