"""The schemas that models answer in, and the reading of their answers."""

import json
import re
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ..support.frozen import describe, forgive


class Reply(BaseModel):
    """Base of reply schemas. Fields with a default are asked for too, but forgiven when missing or null."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _forgive(cls, data: Any) -> Any:
        return forgive(cls, data)


R = TypeVar("R", bound=Reply)


class InvalidReplyError(ValueError):
    """The message is shown to the model, so that it can do better."""


def chars(most: int, default: Any = ...) -> Any:
    """A text field. The bound steers constrained decoding; a longer reply is still accepted."""
    return Field(default, json_schema_extra={"maxLength": most})


def items(most: int, default: Any = ...) -> Any:
    """A list field, bounded in the same way."""
    return Field(default, json_schema_extra={"maxItems": most})


def strict_schema(reply: type[BaseModel]) -> dict[str, Any]:
    """The JSON schema in OpenAI's strict form: every property required, no others, no references."""
    schema = reply.model_json_schema()
    definitions = schema.pop("$defs", {})

    def convert(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return convert(definitions[node["$ref"].rpartition("/")[2]])
        node = {key: value for key, value in node.items() if key not in ("title", "default", "description")}
        if "const" in node:
            node["enum"] = [node.pop("const")]
        if "items" in node:
            node["items"] = convert(node["items"])
        if "anyOf" in node:
            node["anyOf"] = [convert(option) for option in node["anyOf"]]
        if "properties" in node:
            node["properties"] = {name: convert(value) for name, value in node["properties"].items()}
            node |= {"required": list(node["properties"]), "additionalProperties": False}
        return node

    return convert(schema)


def outline(schema: dict[str, Any]) -> str:
    """A schema as a short example, for servers that ignore schemas and contexts that are tight."""
    if "anyOf" in schema:
        return " | ".join(outline(option) for option in schema["anyOf"])
    if "enum" in schema:
        return " | ".join(json.dumps(option) for option in schema["enum"])
    if "properties" in schema:
        return "{" + ", ".join(f'"{name}": {outline(value)}' for name, value in schema["properties"].items()) + "}"
    return f"[{outline(schema['items'])}, ...]" if "items" in schema else str(schema["type"])


def parse_reply(text: str, reply: type[R]) -> R:
    """The last JSON object in the text that fits the schema, mended if need be. Thoughts are ignored."""
    fault = "It holds no JSON object."
    for data in _objects(text):
        try:
            return reply.model_validate(data)
        except ValidationError as error:
            fault = describe(error)
    raise InvalidReplyError(fault)


def _objects(text: str) -> list[Any]:
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        import json_repair

        answer = re.sub(r"<think(ing)?>.*", "", re.split(r"</think(?:ing)?>", text)[-1], flags=re.DOTALL)
        bare = re.sub(r'"(?:[^"\\]|\\.)*"', "", answer[answer.find("{") :])
        if not 0 < bare.count("{") <= bare.count("}"):  # cut off: mending would pass half an answer for a whole one
            return []
        try:
            found = json_repair.loads(answer[answer.find("{") :])
        except (ValueError, RecursionError):
            return []
    return [item for item in reversed(found if isinstance(found, list) else [found]) if isinstance(item, dict)]
