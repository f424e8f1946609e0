"""Registries in which a new entry is one line."""

import importlib
from typing import Any


def load_entries(package: str, *entries: str) -> dict[str, Any]:
    """Import each "file.Name" from the package. The results keep their order, and go by their own `name`."""
    found = {}
    entry_of_name: dict[str, str] = {}
    for entry in entries:
        value = _load(package, entry)
        if value.name in found:
            other = entry_of_name[value.name]
            raise ValueError(f'In {package}, "{other}" and "{entry}" both have the name "{value.name}".')
        found[value.name] = value
        entry_of_name[value.name] = entry
    return found


def _load(package: str, entry: str) -> Any:
    module, _, attribute = entry.rpartition(".")
    if not module:
        raise ValueError(f'In {package}, write "{entry}" as "file.Name": the file without .py, and what it defines.')
    value = getattr(importlib.import_module(f".{module}", package), attribute)
    if not hasattr(value, "name"):
        raise ValueError(f'In {package}, "{entry}" has no `name`. Give it one, or register the thing that has.')
    return value
