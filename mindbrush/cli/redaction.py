"""Hiding keys in the messages on standard error, which users paste into bug reports."""

from collections.abc import Iterable

from ..errors import SettingsError
from ..settings import Settings

_SHORTEST_KEY = 8  # Local servers are often given a word such as "none", which is no secret.


def known_keys() -> list[str]:
    try:
        return Settings.load().known_keys()
    except SettingsError:
        return Settings().known_keys()  # The file is damaged, but the environment may still hold keys.


def without_keys(text: str, keys: Iterable[str]) -> str:
    # The longest goes first, because one key may contain another.
    for key in sorted(keys, key=len, reverse=True):
        if len(key) >= _SHORTEST_KEY:
            text = text.replace(key, "[key]")
    return text
