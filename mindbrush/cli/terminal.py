"""Results go to standard output; progress and warnings go to standard error."""

import contextlib
import re
from collections.abc import Iterable, Iterator

import typer
from rich.console import Console
from rich.status import Status
from rich.text import Text

from ..host import Host


class TerminalHost(Host):
    def __init__(self, status: Status) -> None:
        self.status = status

    def progress(self, text: str) -> None:
        self.status.update(Text(_harmless(text)))
        if not self.status.console.is_terminal and not text.endswith(" tokens"):
            typer.echo(_harmless(text), err=True)


@contextlib.contextmanager
def terminal_host() -> Iterator[Host]:
    with Console(stderr=True).status("Starting") as status:
        yield TerminalHost(status)


def show(text: str, warnings: Iterable[str] = ()) -> None:
    typer.echo(_harmless(text))
    for warning in warnings:
        typer.secho(f"Warning: {_harmless(warning)}", err=True, fg="yellow")


def _harmless(text: str) -> str:
    """Without control characters, by which a page could steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)
