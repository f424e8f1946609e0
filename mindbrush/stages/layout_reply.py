"""The reply that holds a layout. Its schema has only the blocks that the request needs."""

import functools
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import ValidationError, WithJsonSchema, create_model

from .. import limits
from ..layout.blocks import BLOCKS
from ..layout.fields import Spec
from ..layout.plan import Arrow, Layout, Lettering, Placed, Plate, Subject, Use
from ..llm.replies import Reply, chars, items, strict_schema
from ..support.frozen import describe


class LayoutReply(Reply):
    facts: list[str] = items(30, [])
    background: str = chars(30, "")
    accent: str = chars(30, "")
    font: str = chars(60, "")
    from_memory: list[str] = items(limits.GAPS, [])
    cannot: list[str] = items(4, [])


_ELEMENTS: dict[str, type[Spec]] = {
    "subjects": Subject,
    "plates": Plate,
    "placed": Placed,
    "arrows": Arrow,
    "lettering": Lettering,
}


@functools.cache
def reply_type(use: Use, blocks: tuple[str, ...]) -> type[LayoutReply]:
    """Each kind of element is a list of its own, which every server's schemas can express."""
    kinds = {kind: BLOCKS[kind].spec for kind in blocks} | _ELEMENTS
    if use == "exact":
        del kinds["subjects"]
    fields: dict[str, Any] = {name: (_list_of(spec), []) for name, spec in kinds.items()}
    return create_model("LayoutReply", __base__=LayoutReply, **fields)


def _list_of(spec: type[Spec]) -> Any:
    """The items are validated later and one by one, so that a bad one does not cost the others."""
    schema = strict_schema(spec)
    if schema["properties"].pop("kind", None):
        schema["required"].remove("kind")
    return Annotated[list[Any] | dict[str, Any], WithJsonSchema({"type": "array", "items": schema})]


def read_layout(reply: LayoutReply, blank: Layout) -> tuple[Layout, list[str]]:
    """The layout with every valid element, and a fault for each other one."""
    faults: list[str] = []

    def valid(name: str, spec: type[Spec]) -> Iterator[Spec]:
        given = getattr(reply, name, [])
        for number, item in enumerate([given] if isinstance(given, dict) else given, 1):
            try:
                yield spec.model_validate(item)
            except ValidationError as error:
                faults.append(f'Item {number} of "{name}" was left out. {describe(error)}')

    def bounded(name: str, elements: list[Spec], most: int) -> tuple[Spec, ...]:
        if len(elements) > most:
            faults.append(f'The limit for "{name}" is {most}, so {len(elements) - most} were left out.')
        return tuple(elements[:most])

    parts = {name: bounded(name, list(valid(name, spec)), limits.LAYOUT_ELEMENTS) for name, spec in _ELEMENTS.items()}
    blocks = []
    for kind, block_type in BLOCKS.items():
        blocks += [block.replace(kind=kind) for block in valid(kind, block_type.spec)]
    style = {name: getattr(reply, name)[:80] for name in ("background", "accent", "font")}
    return blank.replace(blocks=bounded("blocks", blocks, limits.LAYOUT_BLOCKS), **parts, **style), faults
