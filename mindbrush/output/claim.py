"""Taking a folder that a later run may resume."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path

from ..errors import OutputError
from .files import write_atomic, writing


@contextlib.contextmanager
def claimed(path: Path, kind: str, **identity: object) -> Iterator[None]:
    """Take a folder that is new, empty or made by an earlier `kind` of run, and keep other runs out of it.

    `identity`, such as the format version, must be the same as in the folder's `<kind>.json`.
    """
    import filelock

    marker, lock = path / f"{kind}.json", filelock.FileLock(path / ".lock", timeout=0)
    with writing(path):
        path.mkdir(parents=True, exist_ok=True)
        if not marker.exists() and any(file.name[0] != "." and file.name != "desktop.ini" for file in path.iterdir()):
            raise OutputError(f"{path} holds other files. Choose a new folder, or that of an earlier {kind}.")
        try:
            lock.acquire()
        except filelock.Timeout:
            raise OutputError(f"Another run is writing to {path}. Wait for it, or choose another folder.") from None
    try:
        if marker.exists():
            _check(marker, identity)
        else:
            write_atomic(marker, json.dumps(identity).encode())
        yield
    finally:
        lock.release()


def _check(marker: Path, identity: dict[str, object]) -> None:
    for name, ours in identity.items():
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError, RecursionError):  # it is written anew
            if (stored := json.loads(marker.read_bytes())[name]) != ours:
                remedy = "Update Mind-Brush." if name == "version" else "Choose another folder."
                raise OutputError(f"{marker} has the {name} {stored!r}, not {ours!r}. {remedy}")
