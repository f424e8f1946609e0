"""A run's folder. It is always new, and each file in it appears whole or not at all."""

import contextlib
import datetime
import itertools
import re
from pathlib import Path

from ..errors import OutputError
from ..pictures import Picture
from ..state import State
from .report import html_report


class RunFolder:
    def __init__(self, parent: Path, request: str) -> None:
        words = re.sub(r"[\W_]+", "-", request.lower())[:40].strip("-")
        name = f"{datetime.datetime.now():%Y%m%d-%H%M%S}-{words}".rstrip("-")
        try:
            parent.mkdir(parents=True, exist_ok=True)
            for number in itertools.count(1):
                self.path = parent / (name if number == 1 else f"{name}-{number}")
                with contextlib.suppress(FileExistsError):
                    self.path.mkdir()
                    break
        except OSError as error:
            raise OutputError(f"Cannot make a folder in {parent}: {error.strerror}. Choose another place.") from None

    def save_picture(self, name: str, picture: Picture) -> None:
        write_whole(self.path / f"{name}.{picture.suffix}", picture.data)

    def save_state(self, state: State) -> None:
        if state.chosen is not None:
            self.save_picture("picture", state.attempts[state.chosen].picture)
        if state.brief:
            write_whole(self.path / "prompt.txt", state.brief.prompt.encode())
            for slot, reference in enumerate(state.brief.references, 1):
                self.save_picture(f"reference_{slot}", reference.picture)
        write_whole(self.path / "state.json", state.to_json().encode())
        write_whole(self.path / "report.html", html_report(state).encode())

    def remove_if_empty(self) -> None:
        with contextlib.suppress(OSError):
            self.path.rmdir()


def write_whole(path: Path, data: bytes) -> None:
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        raise OutputError(f"Cannot write {path}: {error.strerror}. What was written before is still there.") from None
