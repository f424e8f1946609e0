"""One item as a benchmark's file gives it, with errors that say what is wrong with it."""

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
    """What the user says about a benchmark's files, where it cannot be detected."""

    root: Path | None = None
    """The folder that picture paths are relative to. None means the folder of the data file."""
    prompt_key: str = ""
    picture_key: str = ""


@dataclass(frozen=True)
class RawItem:
    fields: dict[str, Any]
    number: int
    """The item's position in the file, starting at 1."""
    folder: Path
    """The folder that the item's picture paths are relative to."""
    options: DataOptions

    def get(self, *keys: str) -> Any:
        """Return the value of the first of these keys that has one, ignoring case and punctuation."""
        values = {plain_key(key): value for key, value in self.fields.items() if value not in (None, "", [], {})}
        for key in keys:
            if plain_key(key) in values:
                return values[plain_key(key)]
        return None

    def text(self, *keys: str, advice: str = "") -> str:
        value = self.get(*keys)
        text = "" if value is None else cell_text(keys[0], value)
        if not text:
            raise self.missing_key_error(keys[0], advice)
        return text

    def one_of(self, key: str, choices: Collection[str]) -> str:
        text = self.text(key)
        for choice in choices:
            if plain_key(choice) == plain_key(text):
                return choice
        raise InputError(f'"{key}" is "{shorten(text, 40)}", which is not one of: {", ".join(choices)}.')

    def flag(self, key: str) -> bool:
        """Tell whether the key has a value that does not mean no. A missing key is read as "none"."""
        return str(self.get(key)).lower() not in ("none", "false", "0", "no")

    def path(self, key: str, file_name: Any) -> Path:
        """Return the path of a picture that the item names. `key` is only used in the error for a bad name."""
        return picture_path(self.folder, cell_text(key, file_name))

    def missing_key_error(self, key: str, advice: str = "") -> InputError:
        present = shorten(", ".join(self.fields), 200)
        return InputError(f'"{key}" is missing or empty. The keys are: {present}. {advice}'.strip())
