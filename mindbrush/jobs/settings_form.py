"""Showing and changing the settings file from a form. Keys go in and never come out."""

import json
import os
from typing import Any

from pydantic import Field, ValidationError

from ..errors import InputError, SettingsError
from ..generators import GENERATORS
from ..generators.hosted import Hosted
from ..llm import PROVIDER_NAMES
from ..llm.providers import PROVIDERS
from ..output.files import write_atomic
from ..settings import Settings, read_stored
from ..sources import SOURCES
from ..support.endpoints import Vendor, origin
from ..support.frozen import Frozen, describe
from ..support.paths import settings_path

_VARIABLES = (
    "MINDBRUSH_LLM",
    "MINDBRUSH_LLM_MODEL",
    "MINDBRUSH_SOURCES",
    "MINDBRUSH_LIBRARY",
    "MINDBRUSH_OFFLINE",
    "MINDBRUSH_VERBOSE",
)


class Change(Frozen):
    """What the form may set. A field that is left out stays as it is."""

    llm: str | None = None
    sources: list[str] | None = None
    library: list[str] | None = None
    safe_search: bool | None = None
    offline: bool | None = None
    verbose: bool | None = None
    models: dict[str, str] = Field(default_factory=dict)
    endpoints: dict[str, str] = Field(default_factory=dict)
    keys: dict[str, str] = Field(default_factory=dict, repr=False)
    """By the service's name. An empty one removes the key."""


def services() -> dict[str, Vendor]:
    found = [provider.vendor for provider in PROVIDERS.values()]
    found += [source.vendors[0] for source in SOURCES.values() if source.searches and source.vendors]
    found += [generator.vendor for generator in GENERATORS.values() if issubclass(generator, Hosted)]
    return {vendor.name: vendor for vendor in found}


def form() -> dict[str, Any]:
    stored, in_force = read_stored(), Settings.load()

    def has_key(vendor: Vendor) -> bool:
        try:
            return bool(in_force.endpoint(vendor).key)
        except SettingsError:
            return False

    return {
        **stored.model_dump(
            mode="json", include={"llm", "models", "sources", "library", "safe_search", "offline", "verbose"}
        ),
        "providers": PROVIDER_NAMES[1:],
        "source_names": list(SOURCES),
        "services": [
            {
                "name": name,
                "label": vendor.label,
                "usual": vendor.url,
                "url": stored.endpoints.get(name, ""),
                "has_key": has_key(vendor),
            }
            for name, vendor in services().items()
        ],
        "overridden": [name for name in _VARIABLES if os.environ.get(name)],
        "path": str(settings_path()),
    }


def apply(data: object) -> None:
    """Damaged settings raise here, and so are never overwritten."""
    try:
        change = Change.model_validate(data)
    except ValidationError as error:
        raise InputError(f"These settings cannot be used. {describe(error)}") from None
    known, before = services(), read_stored()
    unknown = {*change.endpoints, *change.keys} - known.keys() | {*(change.sources or ())} - SOURCES.keys()
    if unknown or change.llm not in (None, *PROVIDER_NAMES):
        raise InputError(f"There is no such provider, service or source: {', '.join(sorted(unknown)) or change.llm}.")

    endpoints = {name: url.strip() for name, url in {**before.endpoints, **change.endpoints}.items() if url.strip()}
    after = before.replace(endpoints=endpoints, keys={})
    keys = {origin(address): key.get_secret_value() for address, key in before.keys.items()}
    for name in change.endpoints:
        old = _address(before, known[name])
        if name in endpoints:
            after.endpoint(known[name])  # raises if the address is malformed
        if all(_address(after, vendor) != old for vendor in known.values()):
            keys.pop(old, None)
    for name, key in change.keys.items():
        if not (key.isascii() and key.strip().isprintable()):
            raise InputError(f"The key for {known[name].label} holds characters that no key has. Copy it again.")
        keys[origin(after.endpoint(known[name]).url)] = key.strip()

    stored = before.model_dump(mode="json", exclude_defaults=True)
    stored |= change.model_dump(exclude_none=True, exclude={"keys"})
    stored |= {
        "version": before.version,
        "models": {name: model.strip() for name, model in {**before.models, **change.models}.items() if model.strip()},
        "endpoints": endpoints,
        "keys": {address: key for address, key in keys.items() if key},
    }
    if change.library is not None:  # Windows copies a path with quotes
        stored["library"] = [folder.strip().strip('"') for folder in change.library if folder.strip()]
    write_atomic(settings_path(), json.dumps(stored, ensure_ascii=False, indent=2).encode(), private=True)


def _address(settings: Settings, vendor: Vendor) -> str:
    try:
        return origin(settings.endpoint(vendor).url)
    except SettingsError:
        return ""
