"""The base of every immutable record."""

from typing import Any, Literal, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError
from typing_extensions import Self

_MOST_FAULTS_SHOWN = 4


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


def tidy_reply(model: type[BaseModel], data: Any) -> Any:
    """Tidy a language model's reply: drop nulls, put choices in lower case, and give empty ones their default."""
    if not isinstance(data, dict):
        return data
    tidy = {name: value for name, value in data.items() if value is not None}
    for name, field in model.model_fields.items():
        if get_origin(field.annotation) is Literal and isinstance(tidy.get(name), str):
            choice = tidy[name].strip().lower()
            tidy[name] = choice or field.default
    return tidy


def describe(error: ValidationError) -> str:
    """Put the first few faults in words. It leaves out the values, which may be API keys."""
    faults = []
    for fault in error.errors()[:_MOST_FAULTS_SHOWN]:
        location = ".".join(map(str, fault["loc"])) or "top level"
        faults.append(f"{location}: {fault['msg']}")
    return "; ".join(faults) + "."
