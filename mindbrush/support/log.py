"""The pack's logger, and its verbose mode for bug reports."""

import logging
import sys
import traceback
from collections.abc import Iterable

from .redaction import without_keys
from .text import without_control_characters

log = logging.getLogger("mindbrush")


class _VerboseHandler(logging.Handler):
    """Writes every record to standard error, with all known keys removed."""

    def __init__(self) -> None:
        super().__init__()
        self.setFormatter(logging.Formatter("%(asctime)s %(name)s %(levelname)s %(message)s"))
        self.keys: frozenset[str] = frozenset()

    def emit(self, record: logging.LogRecord) -> None:
        text = without_keys(self.format(record), self.keys)
        # The stream is looked up each time, because ComfyUI and the progress bar both replace it.
        print(without_control_characters(text), file=sys.stderr, flush=True)


_handler = _VerboseHandler()


def set_verbose(is_on: bool, keys: Iterable[str] = ()) -> None:
    """Turn the debug log on or off. The keys never appear in it."""
    _handler.keys |= set(keys)
    was_on = _handler in log.handlers
    if is_on == was_on:
        return
    if is_on:
        log.addHandler(_handler)
    else:
        log.removeHandler(_handler)
    log.setLevel(logging.DEBUG if is_on else logging.NOTSET)
    log.propagate = not is_on  # The host's handlers would print each record again, with its keys.


def log_traceback(message: str, error: BaseException) -> None:
    """In verbose mode, log the error with all its causes, including those that `raise ... from None` hid.

    A hidden cause may hold a key, so it goes only to the verbose handler, and the error itself is left as it is.
    """
    if _handler not in log.handlers:
        return
    copy = traceback.TracebackException.from_exception(error, compact=False)
    cause: traceback.TracebackException | None = copy
    while cause is not None:
        cause.__suppress_context__ = False
        cause = cause.__cause__ or cause.__context__
    log.debug("%s\n%s", message, "".join(copy.format()))
