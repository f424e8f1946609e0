"""Results go to standard output; progress and warnings go to standard error."""

import contextlib
import threading
from collections.abc import Iterable, Iterator

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from ..host import Host
from ..support.text import shorten, without_control_characters


class TerminalHost(Host):
    def __init__(self, bar: Progress) -> None:
        self.bar = bar
        self._lock, self._last = threading.Lock(), ""
        self.task = bar.add_task("Starting", total=None)

    def progress(self, text: str) -> None:
        with self._lock:  # models report from their own threads
            self.bar.remove_task(self.task)  # a task cannot go back to having no total
            self.task = self.bar.add_task(shorten(without_control_characters(text), 70), total=None)
            repeated, self._last = text == self._last, text
        if not (self.bar.console.is_terminal or repeated or text.endswith(" tokens")):
            typer.echo(without_control_characters(text), err=True)

    def announce(self, text: str) -> None:
        self.bar.console.print(without_control_characters(text), markup=False, highlight=False, soft_wrap=True)

    def steps(self, done: int, total: int) -> None:
        self.bar.update(self.task, completed=done, total=total)


@contextlib.contextmanager
def terminal_host() -> Iterator[Host]:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        yield TerminalHost(bar)


def show(text: str, warnings: Iterable[str] = ()) -> None:
    typer.echo(without_control_characters(text))
    for warning in warnings:
        warn(warning)


def warn(text: str) -> None:
    typer.secho(f"Warning: {without_control_characters(text)}", err=True, fg="yellow")
