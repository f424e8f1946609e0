"""Where the user's settings and cache are kept."""

import os
from pathlib import Path

import platformdirs


def settings_path() -> Path:
    folder = os.environ.get("MINDBRUSH_HOME") or platformdirs.user_config_dir("mindbrush", appauthor=False)
    return Path(folder).expanduser() / "settings.json"


def cache_folder() -> Path:
    home = os.environ.get("MINDBRUSH_HOME")
    if home:
        return Path(home).expanduser() / "cache"
    return platformdirs.user_cache_path("mindbrush", appauthor=False)
