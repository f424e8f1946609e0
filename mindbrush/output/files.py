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

# Names that Windows reserves for devices, such as "nul" and "COM1.txt".
_RESERVED_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
# Up to 60 harmless characters with no dot at either end, such as "baseline+vllm-omni".
_PORTABLE_NAME = re.compile(r"\w[\w.+-]{0,59}(?<!\.)")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")

_OWNER_ONLY_MODE = 0o600
_USUAL_MODE = 0o666  # The user's umask narrows it, as for any new file.

_REMEDIES = {
    errno.ENOSPC: "Make room; what was written before is still there.",
    errno.EACCES: "Close it where it is open, or choose a place that you may write to.",
}


def slug(text: str, length: int = 40) -> str:
    hyphenated = _NOT_ALPHANUMERIC.sub("-", text.lower())
    return hyphenated[:length].strip("-")


def safe_name(text: str) -> str:
    """Return the text itself if every system accepts it as a file name, and otherwise a name that is unique to it."""
    if _PORTABLE_NAME.fullmatch(text) and not _RESERVED_NAME.fullmatch(text):
        return text
    readable_part = slug(text)
    if not readable_part:
        return digest(text)
    return f"{readable_part}-{digest(text)}"


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn an OSError into an OutputError that names the path and says what to do."""
    try:
        yield
    except OSError as error:
        remedy = _REMEDIES.get(error.errno or 0, "Choose another place.")
        raise OutputError(f"Cannot write {path}: {error.strerror}. {remedy}") from None


def write_atomic(path: Path, data: bytes | Iterable[str], *, private: bool = False) -> None:
    """Write the file so that it appears whole or not at all.

    Text may come in pieces. A private file is readable by its owner alone.
    """
    partial = path.with_name(f".{secrets.token_hex(4)}.partial")
    try:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.touch(_OWNER_ONLY_MODE if private else _USUAL_MODE)
            with partial.open("wb") as file:
                if isinstance(data, bytes):
                    file.write(data)
                else:
                    file.writelines(text.encode(errors="replace") for text in data)
                file.flush()
                os.fsync(file.fileno())  # Otherwise a power cut could leave the name without the content.
            partial.replace(path)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
