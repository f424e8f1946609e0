"""One entry of a benchmark's file, with errors that say what is wrong with it."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..batch.rows import picture_path
from ..errors import InputError
from ..reading.records import cell_text, plain_key
from ..support.text import shorten


@dataclass(frozen=True)
class DataOptions:
    """What the user says of a benchmark's files, where it cannot be detected."""

    root: Path | None = None
    """The folder that pictures are named from. None means that of the file."""
    prompt_key: str = ""
    picture_key: str = ""


@dataclass(frozen=True)
class RawItem:
    fields: dict[str, Any]
    number: int
    """Its place in the file, from 1."""
    folder: Path
    layout: DataOptions

    def get(self, *keys: str) -> Any:
        """The value of the first of these keys that has one, whatever its case and punctuation."""
        given = {plain_key(key): value for key, value in self.fields.items() if value not in (None, "", [], {})}
        return next((given[plain_key(key)] for key in keys if plain_key(key) in given), None)

    def text(self, *keys: str, advice: str = "") -> str:
        value = self.get(*keys)
        if value is None or not (text := cell_text(keys[0], value)):
            raise self.lacks(keys[0], advice)
        return text

    def one_of(self, key: str, choices: Collection[str]) -> str:
        text = self.text(key)
        for choice in choices:
            if plain_key(choice) == plain_key(text):
                return choice
        raise InputError(f'"{key}" is "{shorten(text, 40)}", which is not one of: {", ".join(choices)}.')

    def flag(self, key: str) -> bool:
        return str(self.get(key)).lower() not in ("none", "false", "0", "no")

    def path(self, key: str, name: Any) -> Path:
        return picture_path(self.folder, cell_text(key, name))

    def lacks(self, key: str, advice: str = "") -> InputError:
        found = shorten(", ".join(self.fields), 200)
        return InputError(f'"{key}" is missing or empty. The keys are: {found}. {advice}'.strip())
