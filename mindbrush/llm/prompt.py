"""A question for a language model: a Jinja template with its values, pictures and evidence."""

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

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
        filled_fields = {name: value for name, value in self.fields.items() if value}
        return as_data(filled_fields)


@dataclass(frozen=True)
class TemplatePrompt:
    folder: ClassVar[Path]
    """Where the templates are. A subclass sets it."""

    template: str
    """The name of a file in `folder`, without its .txt."""
    values: Mapping[str, Any] = field(default_factory=dict)
    attachments: Sequence[Attachment] = ()
    evidence: Sequence[Evidence] = ()
    """The most useful comes first, because what does not fit is cut from the end."""

    def render(self, evidence: Sequence[Evidence]) -> str:
        template = _environment(self.folder).get_template(f"{self.template}.txt")
        lines = "\n".join(item.line for item in evidence)
        return template.render(evidence=lines, **self.values).strip()

    def cache_key(self) -> tuple[str, ...]:
        """Return all that the model could be shown, with each picture as its id."""
        attachments = [*self.attachments, *attachments_of(self.evidence)]
        pictures = [f"{item.label} {item.picture.id} {item.side}" for item in attachments]
        return self.render(self.evidence), *pictures


def attachments_of(evidence: Sequence[Evidence]) -> list[Attachment]:
    return [item.attachment for item in evidence if item.attachment]


def as_data(value: object) -> str:
    """Write a value as JSON in which no chat control token, such as <|im_end|>, survives."""
    return json.dumps(value, ensure_ascii=False).replace("<|", "<\\u007c")


@functools.cache
def _environment(folder: Path) -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["data"] = as_data
    return environment
