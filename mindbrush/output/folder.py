"""A run's folder. It is always new."""

import contextlib
import datetime
import itertools
from collections.abc import Mapping
from pathlib import Path

from ..errors import OutputError
from ..state import State
from .files import slug, write_atomic
from .pages import html_report


class RunFolder:
    def __init__(self, parent: Path, request: str) -> None:
        name = f"{datetime.datetime.now():%Y%m%d-%H%M%S}-{slug(request)}".rstrip("-")
        try:
            parent.mkdir(parents=True, exist_ok=True)
            for number in itertools.count(1):
                self.path = parent / (name if number == 1 else f"{name}-{number}")
                with contextlib.suppress(FileExistsError):
                    self.path.mkdir()
                    break
        except OSError as error:
            raise OutputError(f"Cannot make a folder in {parent}: {error.strerror}. Choose another place.") from None

    def save(self, files: Mapping[str, bytes]) -> None:
        for name, data in files.items():
            write_atomic(self.path / name, data)

    def remove_if_empty(self) -> None:
        with contextlib.suppress(OSError):
            self.path.rmdir()


def state_files(state: State) -> dict[str, bytes]:
    """What a folder holds of a state, the most precious first."""
    files = {} if state.chosen is None else {"picture.png": state.attempts[state.chosen].picture.data}
    if state.brief:
        files["prompt.txt"] = state.brief.prompt.encode()
        for slot, reference in enumerate(state.brief.references, 1):
            files[f"reference_{slot}.{reference.picture.suffix}"] = reference.picture.data
    return files | {"state.json": state.to_json().encode(), "report.html": html_report(state).encode()}
