"""`mindbrush think`."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer


class Switch(str, Enum):
    auto = "auto"
    on = "on"
    off = "off"


def think(
    request: Annotated[str, typer.Argument(help="The picture that you want, in any language.")],
    image: Annotated[
        list[Path] | None, typer.Option(help="A picture to edit, draw from or ask about. Repeatable.")
    ] = None,
    search: Annotated[Switch, typer.Option(help="Force search on or off.")] = Switch.auto,
    reasoning: Annotated[Switch, typer.Option(help="Force reasoning on or off.")] = Switch.auto,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole state as JSON.")] = False,
) -> None:
    """Find what a request leaves unknown, research it, and print the master prompt."""
    import asyncio

    from .. import pipeline, summary
    from ..pictures import Picture
    from ..settings import Settings
    from ..state import Choices, State, UserPicture
    from .terminal import show, terminal_host

    pictures = [UserPicture(picture=Picture.from_file(path)) for path in image or ()]
    state = State.start(request, pictures, Choices(search=search.value, reasoning=reasoning.value))
    with terminal_host() as host:
        state = asyncio.run(pipeline.think(state, Settings.load(), host))
    show(state.to_json() if as_json else summary.full_text(state), state.warnings)
