"""Taking a folder that a later run may resume."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path

from ..errors import OutputError
from .files import write_atomic, writing


@contextlib.contextmanager
def claimed(path: Path, command: str, **identity: object) -> Iterator[None]:
    """Take a folder that is new, empty or made by an earlier run of `command`, and keep other runs out of it.

    `identity`, such as the format version, must be the same as in the folder's `<command>.json`.
    """
    import filelock

    marker = path / f"{command}.json"
    lock = filelock.FileLock(path / ".lock", timeout=0)
    with writing(path):
        path.mkdir(parents=True, exist_ok=True)
        if not marker.exists() and _has_visible_files(path):
            raise OutputError(f"{path} holds other files. Choose a new folder, or that of an earlier {command}.")
        try:
            lock.acquire()
        except filelock.Timeout:
            raise OutputError(f"Another run is writing to {path}. Wait for it, or choose another folder.") from None
    try:
        if marker.exists():
            _check_identity(marker, identity)
        else:
            write_atomic(marker, json.dumps(identity).encode())
        yield
    finally:
        lock.release()


def _has_visible_files(folder: Path) -> bool:
    for file in folder.iterdir():
        is_hidden = file.name.startswith(".") or file.name == "desktop.ini"
        if not is_hidden:
            return True
    return False


def _check_identity(marker: Path, identity: dict[str, object]) -> None:
    for name, expected in identity.items():
        try:
            stored = json.loads(marker.read_bytes())[name]
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            continue  # A damaged marker does no harm, because the run writes it again.
        if stored != expected:
            remedy = "Update Mind-Brush." if name == "version" else "Choose another folder."
            raise OutputError(f"{marker} has the {name} {stored!r}, not {expected!r}. {remedy}")
