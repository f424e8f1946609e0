"""The keys to hide in the messages on standard error."""

from ..errors import SettingsError
from ..settings import Settings


def known_keys() -> list[str]:
    try:
        return Settings.load().known_keys()
    except SettingsError:
        return Settings().known_keys()  # The file is damaged, but the environment may still hold keys.
