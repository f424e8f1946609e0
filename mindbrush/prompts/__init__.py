"""Prompts: one Jinja text file each, and evidence that is cut to fit the model's context."""

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..pictures import Picture

if TYPE_CHECKING:
    import jinja2


@dataclass(frozen=True)
class Attachment:
    """A picture for the model, and the label by which the prompt calls it."""

    label: str
    picture: Picture
    side: int = 1024
    """The longest side at which it is sent."""

    def scaled(self) -> "Attachment":
        return Attachment(self.label, self.picture.within(self.side), self.side)


@dataclass(frozen=True)
class Evidence:
    """Untrusted material. The model gets it as one line of JSON, so that it cannot pass for an instruction."""

    fields: Mapping[str, Any]
    attachment: Attachment | None = None

    @functools.cached_property
    def line(self) -> str:
        return as_data({name: value for name, value in self.fields.items() if value})


@dataclass(frozen=True)
class Prompt:
    template: str
    values: Mapping[str, Any] = field(default_factory=dict)
    attachments: Sequence[Attachment] = ()
    evidence: Sequence[Evidence] = ()
    """Most useful first: what does not fit is cut from the end."""

    def render(self, evidence: Sequence[Evidence]) -> str:
        template = _environment().get_template(f"{self.template}.txt")
        return template.render(evidence="\n".join(item.line for item in evidence), **self.values).strip()

    def identity(self) -> tuple[str, ...]:
        """All that the model could be shown."""
        attachments = [*self.attachments, *(item.attachment for item in self.evidence if item.attachment)]
        return self.render(self.evidence), *(f"{item.label} {item.picture.id} {item.side}" for item in attachments)


def as_data(value: object) -> str:
    """JSON in which no chat control token such as <|im_end|> survives."""
    return json.dumps(value, ensure_ascii=False).replace("<|", "<\\u007c")


@functools.cache
def _environment() -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["data"] = as_data
    return environment
