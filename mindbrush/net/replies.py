"""Reading the error bodies of services, which all differ."""

import json
import re

from ..text import shorten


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
            found = next((found[key] for key in ("error", "message", "detail", "info") if found.get(key)), found)
    return shorten(str(found), 300).rstrip(".") or "an empty reply"
