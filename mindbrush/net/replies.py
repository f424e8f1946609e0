"""Reading the error bodies of services, which all differ."""

import json
import re
from typing import Any, TypeGuard

from ..support.text import shorten

_MESSAGES = ("reason", "error", "message", "detail", "info")
_ENVELOPE = {*_MESSAGES, "code", "status", "statusCode", "request_id"}


def is_answer(data: object) -> TypeGuard[dict[str, Any]]:
    """Whether a JSON reply is more than an error, which gateways send with any status."""
    return isinstance(data, dict) and not data.get("error") and not (data and data.keys() <= _ENVELOPE)


def error_text(body: str) -> str:
    """The message in an error body, in a line."""
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        title = re.search(r"<title>([^<]*)", body[:5000], re.IGNORECASE)
        found = title[1] if title else body[:1000]
    for _ in range(5):
        if isinstance(found, list) and found:
            found = found[0]
        elif isinstance(found, dict):
            # OpenRouter's own message says only that a provider failed; Open-Meteo's "error" is just true.
            raw = found["metadata"].get("raw") if isinstance(found.get("metadata"), dict) else None
            found = raw or next((found[key] for key in _MESSAGES if found.get(key)), found)
    return shorten(str(found), 300).rstrip(".") or "an empty reply"
