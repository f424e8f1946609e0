"""The arguments that several commands have."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer


class Switch(str, Enum):
    auto = "auto"
    on = "on"
    off = "off"


Request = Annotated[str, typer.Argument(help="The picture that you want, in any language.")]
Images = Annotated[list[Path] | None, typer.Option(help="A picture to edit, draw from or ask about. Repeatable.")]
Search = Annotated[Switch, typer.Option(help="Force search on or off.")]
Reasoning = Annotated[Switch, typer.Option(help="Force reasoning on or off.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
