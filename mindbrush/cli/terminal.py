"""Results go to standard output; progress and warnings go to standard error."""

import contextlib
import json
import threading
from collections.abc import Iterable, Iterator

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from ..host import Host
from ..support.redaction import without_keys
from ..support.text import shorten, without_control_characters
from .keys import known_keys

_LONGEST_PROGRESS_TEXT = 70


class TerminalHost(Host):
    def __init__(self, bar: Progress) -> None:
        self.bar = bar
        self._lock = threading.Lock()
        self._last_text = ""
        self._keys = known_keys()
        self.task_id = bar.add_task("Starting", total=None)

    def progress(self, text: str) -> None:
        printable = _printable(text, self._keys)
        with self._lock:  # Models report from their own threads.
            self.bar.remove_task(self.task_id)  # A task cannot go back to having no total, so it is replaced.
            self.task_id = self.bar.add_task(shorten(printable, _LONGEST_PROGRESS_TEXT), total=None)
            is_repeated = text == self._last_text
            self._last_text = text
        if self.bar.console.is_terminal:
            return
        # Without a terminal there is no bar, so each step is printed as a line. Token counts would flood the output.
        is_token_count = text.endswith(" tokens")
        if not is_repeated and not is_token_count:
            typer.echo(printable, err=True)

    def announce(self, text: str) -> None:
        self.bar.console.print(_printable(text, self._keys), markup=False, highlight=False, soft_wrap=True)

    def steps(self, done: int, total: int) -> None:
        self.bar.update(self.task_id, completed=done, total=total)


@contextlib.contextmanager
def terminal_host() -> Iterator[Host]:
    console = Console(stderr=True)
    columns = [TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()]
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        yield TerminalHost(bar)


def show(text: str, warnings: Iterable[str] = ()) -> None:
    typer.echo(without_control_characters(text))
    for warning in warnings:
        warn(warning)


def json_text(document: object) -> str:
    return json.dumps(document, ensure_ascii=False, indent=2)


def warn(text: str) -> None:
    typer.secho(f"Warning: {_printable(text, known_keys())}", err=True, fg="yellow")


def _printable(text: str, keys: Iterable[str]) -> str:
    return without_keys(without_control_characters(text), keys)
