"""Writing files so that each appears whole or not at all, under names that cannot lead elsewhere."""

import contextlib
import errno
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import OutputError
from ..support.text import digest

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # devices on Windows


def slug(text: str, length: int = 40) -> str:
    return re.sub(r"[\W_]+", "-", text.lower())[:length].strip("-")


def safe_name(text: str) -> str:
    """The text itself if every system takes it as a file's name; otherwise a name that stands for it alone."""
    if re.fullmatch(r"\w[\w.+-]{0,59}(?<!\.)", text) and not _RESERVED.fullmatch(text):
        return text
    return f"{slug(text)}-{digest(text)}".lstrip("-")


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = {
            errno.ENOSPC: "Make room; what was written before is still there.",
            errno.EACCES: "Close it where it is open, or choose a place that you may write to.",
        }.get(error.errno or 0, "Choose another place.")
        raise OutputError(f"Cannot write {path}: {error.strerror}. {remedy}") from None


def write_atomic(path: Path, data: bytes | Iterable[str], *, private: bool = False) -> None:
    """Text may come in pieces. A private file is readable by its owner alone."""
    partial = path.with_name(f".{secrets.token_hex(4)}.partial")
    try:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.touch(0o600 if private else 0o666)
            with partial.open("wb") as file:
                file.writelines([data] if isinstance(data, bytes) else (text.encode(errors="replace") for text in data))
                file.flush()
                os.fsync(file.fileno())  # or a power cut could leave the name without the content
            partial.replace(path)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
