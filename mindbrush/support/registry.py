"""Registries in which a new entry is one line."""

import importlib
from typing import Any


def load_entries(package: str, *entries: str) -> dict[str, Any]:
    """Import each "module.Attribute" from the package. The results keep their order, and go by their own `name`."""
    found = {}
    for entry in entries:
        module, _, attribute = entry.rpartition(".")
        value = getattr(importlib.import_module(f".{module}", package), attribute)
        if value.name in found:
            raise ValueError(f'Two entries of {package} have the name "{value.name}".')
        found[value.name] = value
    return found
