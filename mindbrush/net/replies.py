"""Reading what services reply: the base of their schemas, and their error bodies, which all differ."""

import json
import re
from typing import Annotated, Any, TypeGuard

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, ValidationInfo, field_validator
from typing_extensions import Self

from ..errors import SourceError
from ..support.frozen import describe
from ..support.log import log
from ..support.text import shorten

_MESSAGE_KEYS = ("reason", "error", "message", "detail", "info")
_ERROR_BODY_KEYS = {*_MESSAGE_KEYS, "code", "status", "statusCode", "request_id"}
_MOST_NESTING = 5
_CHARS_SEARCHED_FOR_TITLE = 5000
_MOST_PLAIN_BODY_CHARS = 1000
_MOST_MESSAGE_CHARS = 300
_HTML_TITLE = re.compile(r"<title>([^<]*)", re.IGNORECASE)  # It finds "Oops" in "<title>Oops</title>".


class UnknownShapeError(SourceError):
    """A reply does not fit its schema."""

    def __init__(self) -> None:
        super().__init__("the reply has an unknown shape")


def _text_or_empty(value: object) -> str:
    return value if isinstance(value, str) else ""


LenientText = Annotated[str, BeforeValidator(_text_or_empty)]
"""A field that is read as empty if it is not text, so that one odd row does not spoil a whole reply."""


class VendorReply(BaseModel):
    """The base of the schema of a service's reply, or of a part of one.

    Declare only the fields that are used: all others are ignored. Give a default to each that may be absent.
    """

    model_config = ConfigDict(frozen=True, extra="ignore", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, data: object) -> Self:
        """Validate decoded JSON, and raise UnknownShapeError if it does not fit."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            log.debug("A reply does not fit %s: %s", cls.__name__, describe(error))
            raise UnknownShapeError from None

    @field_validator("*", mode="before")
    @classmethod
    def _take_null_as_absent(cls, value: object, info: ValidationInfo) -> object:
        """Give a null field its default.

        An empty value counts as null too, because PHP services write an empty object as [].
        """
        field = cls.model_fields[info.field_name or ""]
        if value in (None, "", [], {}) and not field.is_required():
            return field.get_default(call_default_factory=True)
        return value


def is_answer(data: object) -> TypeGuard[dict[str, Any]]:
    """Say whether a JSON reply is more than an error, which gateways send with any status."""
    if not isinstance(data, dict) or data.get("error"):
        return False
    is_error_body = bool(data) and data.keys() <= _ERROR_BODY_KEYS
    return not is_error_body


def error_text(body: str) -> str:
    """Return the message in an error body, as one line."""
    try:
        message = json.loads(body)
    except (ValueError, RecursionError):
        title = _HTML_TITLE.search(body[:_CHARS_SEARCHED_FOR_TITLE])
        message = title[1] if title else body[:_MOST_PLAIN_BODY_CHARS]
    for _ in range(_MOST_NESTING):
        message = _unwrap(message)
    line = shorten(str(message), _MOST_MESSAGE_CHARS).rstrip(".")
    return line or "an empty reply"


def _unwrap(value: object) -> object:
    """Return the part of a list or an object that holds the message, or else the value itself."""
    if isinstance(value, list) and value:
        return value[0]
    if not isinstance(value, dict):
        return value
    # OpenRouter's own message says only that a provider failed.
    metadata = value.get("metadata")
    if isinstance(metadata, dict) and metadata.get("raw"):
        return metadata["raw"]
    # "reason" comes before "error" because Open-Meteo's "error" is just true.
    for key in _MESSAGE_KEYS:
        if value.get(key):
            return value[key]
    return value
