"""What language and image models from Hugging Face have in common."""

import re
from pathlib import Path

from ..errors import InputError
from ..support.text import shorten


def check_shareable(name: str, configured: str) -> None:
    """A workflow may name a model of the hub. Only the user's own settings may name a folder."""
    if name and name != configured and (not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) or Path(name).exists()):
        raise InputError(
            f'"{name}" is not a Hugging Face model id such as owner/model. '
            "To use a folder, name it in the settings and leave this empty."
        )


def hub_fault(error: Exception) -> str:
    """The hub's client lets through the errors of its changing HTTP libraries, so callers catch every kind."""
    return shorten(str(error).strip().partition("\n")[0], 160).rstrip(".") or type(error).__name__
