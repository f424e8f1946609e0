"""Hiding keys in text that users may paste into a bug report."""

from collections.abc import Iterable

_SHORTEST_KEY = 8  # Local servers are often given a word such as "none", which is no secret and occurs in answers.


def without_keys(text: str, keys: Iterable[str]) -> str:
    """Replace each key with "[key]". Do this before a text is shortened, since half a key is not recognised."""
    # The longest goes first, because one key may contain another.
    for key in sorted(keys, key=len, reverse=True):
        if len(key) >= _SHORTEST_KEY:
            text = text.replace(key, "[key]")
    return text
