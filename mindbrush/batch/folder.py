"""A batch's folder. A row's result is a folder in it that appears whole, in one rename."""

import contextlib
import datetime
import json
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from pydantic import ValidationError

from ..errors import OutputError
from ..frozen import Frozen
from ..output.files import write_whole, writing
from .rows import Row

FORMAT_VERSION = 1


class Record(Frozen):
    """A row's result.json."""

    version: int = FORMAT_VERSION
    id: str
    request: str
    fingerprint: str
    """A digest of the row, its pictures and the options."""
    seed: int
    error: str = ""
    verdict: str = ""
    warnings: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    worker: str = ""
    seconds: float = 0
    files: tuple[str, ...] = ()


@contextlib.contextmanager
def claimed(path: Path, kind: str) -> Iterator[None]:
    """Take a folder that is new, empty or made by an earlier `kind` of run, and keep other runs out of it."""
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
            _check_version(marker)
        else:
            write_whole(marker, json.dumps({"version": FORMAT_VERSION}).encode())
        yield
    finally:
        lock.release()


def _check_version(path: Path) -> None:
    version = FORMAT_VERSION
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        version = json.loads(path.read_bytes())["version"]
    if version != FORMAT_VERSION:
        raise OutputError(f"{path} has format version {version!r}, not {FORMAT_VERSION}. Update Mind-Brush.")


class BatchFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def of(self, row: Row) -> Path:
        return self.path / "results" / row.name

    def record(self, row: Row) -> Record | None:
        try:
            return Record.model_validate_json((self.of(row) / "result.json").read_bytes())
        except (OSError, ValidationError):
            return None

    def is_finished(self, row: Row, fingerprint: str) -> bool:
        """Deleting a result's picture is a way to have it drawn again."""
        record = self.record(row)
        if record is None or record.error or record.fingerprint != fingerprint:
            return False
        return "picture.png" not in record.files or (self.of(row) / "picture.png").exists()

    def store(self, row: Row, record: Record, files: Mapping[str, bytes]) -> None:
        partial = self.path / ".partial" / row.name
        shutil.rmtree(partial, ignore_errors=True)
        try:
            for name, data in {**files, "result.json": record.model_dump_json(indent=2).encode()}.items():
                write_whole(partial / name, data)
            self.retire(row)
            with writing(self.of(row)):
                self.of(row).parent.mkdir(exist_ok=True)
                partial.rename(self.of(row))
        finally:
            shutil.rmtree(partial, ignore_errors=True)

    def retire(self, row: Row) -> None:
        """Move an outdated result to replaced/. Only the note of a failure is thrown away."""
        old, record = self.of(row), self.record(row)
        with writing(old):
            if record and record.error and not any(old.glob("*.png")):
                shutil.rmtree(old)
            elif old.exists():
                (self.path / "replaced").mkdir(exist_ok=True)
                old.rename(self.path / "replaced" / f"{row.name}-{datetime.datetime.now():%Y%m%d-%H%M%S-%f}")

    def tidy(self) -> None:
        shutil.rmtree(self.path / ".partial", ignore_errors=True)
