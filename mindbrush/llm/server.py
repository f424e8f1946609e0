"""A model on any OpenAI-compatible server."""

import functools
import json
import re
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, Field, FiniteFloat, OnErrorOmit, ValidationError

from ..errors import ModelError
from ..host import Host
from ..settings import Settings
from ..support.endpoints import Endpoint, is_loopback, origin
from ..weights.defaults import DEFAULT_MODELS
from . import transport
from .base import Call, Completion, ModelBackend
from .providers import Provider
from .rejections import ServerRejectedError, explain_rejection

if TYPE_CHECKING:
    from openai import AsyncOpenAI

Schema = TypeVar("Schema", bound=BaseModel)

_SYSTEM_PROMPT = "You are one step of a program that prepares a picture. Reply with one JSON object and nothing else."
# Servers reject an option that they lack with any of these. With 200, the error is in the body.
_UNSUPPORTED_STATUSES = (200, 400, 404, 422, 500, 501)
_ABOUT_THE_FORMAT = re.compile(r"response_?format|schema|json_object|structured output|grammar")

_loaded_by_ollama: set[tuple[Endpoint, str]] = set()
"""The models that this process has made Ollama load. `release` unloads them."""


class _ListedModel(BaseModel, defer_build=True):
    id: str


class _ModelList(BaseModel, defer_build=True):
    data: list[OnErrorOmit[_ListedModel]] | None = None


class _ChatContentPart(BaseModel, defer_build=True):
    text: str = ""


class _ChatMessage(BaseModel, defer_build=True):
    content: str | list[_ChatContentPart] | None = None
    # Servers do not agree on the types of these, and a good answer must not be lost because of that.
    refusal: Any = None
    reasoning_content: Any = None
    reasoning: Any = None

    def answer(self) -> str:
        if isinstance(self.content, list):
            content = "".join(part.text for part in self.content)
        else:
            content = self.content or ""
        # LM Studio puts a thinking model's JSON among its thoughts.
        return content.strip() or str(self.reasoning_content or self.reasoning or "")


class _ChatChoice(BaseModel, defer_build=True):
    message: _ChatMessage | None = None
    finish_reason: str | None = None
    error: Any = None


class _ChatUsage(BaseModel, defer_build=True):
    prompt_tokens: FiniteFloat | None = None
    completion_tokens: FiniteFloat | None = None


class _ChatReply(BaseModel, defer_build=True):
    choices: list[_ChatChoice] = Field(min_length=1)
    usage: _ChatUsage | None = None


class ServerModel(ModelBackend):
    def __init__(self, provider: Provider, name: str, settings: Settings, host: Host) -> None:
        vendor = provider.vendor
        configured = settings.endpoint(vendor)
        self.endpoint = configured.base()  # The user may have pasted the address with /chat/completions at its end.
        if settings.offline and not is_loopback(self.endpoint.url):
            raise ModelError(f"The offline switch forbids {configured.label}. Choose a model on this machine.")
        is_vendor_address = origin(configured.url) == origin(vendor.url)
        if provider.needs_key and is_vendor_address and not configured.key:
            raise ModelError(f"{vendor.label} needs a key. {configured.key_advice}")

        default_name = DEFAULT_MODELS.get(vendor.name, "")
        if vendor.name == "openai" and not is_vendor_address:
            default_name = ""  # This is some other server, which does not have OpenAI's models.
        super().__init__(name or default_name, provider.context, settings, host)
        self.response_formats = list(provider.response_formats)
        self.max_tokens_field = provider.max_tokens_field
        self.options = dict(provider.options)

    async def prepare(self) -> list[str]:
        """Take the server's first model if none is named. Return the warnings, of which there are none here."""
        if not self.name:
            names = await self.list_models()
            self.name = names[0] if names else ""
        if not self.name:
            raise ModelError(f"{self.endpoint.label} lists no model. Load one there, or name one.")
        return []

    async def list_models(self) -> list[str]:
        """Return the server's chat models. Embedding models, which are listed too, are left out by their names."""

        def request(client: "AsyncOpenAI") -> Any:
            return client.models.with_streaming_response.list()

        try:
            body = await transport.send(self.endpoint, request, self.settings.model_timeout)
            models = _validate(body, _ModelList).data or []
        except ServerRejectedError as rejection:
            raise explain_rejection(rejection, self.endpoint, self.name) from None
        return [model.id for model in models if "embed" not in model.id]

    async def complete(self, call: Call) -> Completion:
        self.host.progress(f"Asking {self.name}")
        if self.endpoint.vendor.name == "ollama":
            _loaded_by_ollama.add((self.endpoint, self.name))
        while True:  # Each retry drops a part of the request, so this ends.
            extra_body = self._extra_body(call)
            request = functools.partial(self._start_request, call, extra_body)
            try:
                body = await transport.send(self.endpoint, request, self.settings.model_timeout)
                return self._to_completion(body)
            except ServerRejectedError as rejection:
                if self._extra_body(call) != extra_body:
                    continue  # A concurrent call has dropped a part in the meantime, which may be all it takes.
                has_dropped = self._drop_rejected_part(rejection)
                if not has_dropped:
                    raise explain_rejection(rejection, self.endpoint, self.name) from None

    def _extra_body(self, call: Call) -> dict[str, Any]:
        """Return the optional fields of a request, as far as this server has not rejected them."""
        extra_body = dict(self.options)
        if self.max_tokens_field:
            extra_body[self.max_tokens_field] = call.max_tokens
        if self.response_formats:
            extra_body["response_format"] = _response_format(self.response_formats[0], call)
        return extra_body

    def _start_request(self, call: Call, extra_body: dict[str, Any], client: "AsyncOpenAI") -> Any:
        messages: list[Any] = [
            {"role": "system", "content": _system_prompt(call)},
            {"role": "user", "content": _user_content(call)},
        ]
        completions = client.chat.completions.with_streaming_response
        return completions.create(model=self.name, messages=messages, extra_body=extra_body)

    def _to_completion(self, body: dict[str, Any]) -> Completion:
        reply = _validate(body, _ChatReply)
        choice = reply.choices[0]
        if choice.error:
            raise ServerRejectedError.in_body(json.dumps(body["choices"][0]))
        if choice.message is None:
            raise ServerRejectedError.in_body(json.dumps(body))
        if choice.message.refusal or choice.finish_reason == "content_filter":
            reason = choice.message.refusal or "content filter"
            raise ModelError(f"{self.name} declined the request: {reason}. Reword it, or choose another model.")
        usage = reply.usage or _ChatUsage()
        return Completion(
            choice.message.answer(),
            tokens_in=int(usage.prompt_tokens or 0),
            tokens_out=int(usage.completion_tokens or 0),
            cut_off=choice.finish_reason == "length",
        )

    def _drop_rejected_part(self, rejection: ServerRejectedError) -> bool:
        """Leave the part that the server named out of all later requests. Return False if it named none."""
        if rejection.status not in _UNSUPPORTED_STATUSES or rejection.is_overflow:
            return False
        complaint = rejection.body.lower()
        for option in self.options:
            refuses_thinking = option == "reasoning_effort" and "think" in complaint
            if option in complaint or refuses_thinking:
                del self.options[option]
                return True
        if self.max_tokens_field and self.max_tokens_field in complaint:
            # The older name is tried next. After that, the server's own limit applies.
            self.max_tokens_field = "max_tokens" if self.max_tokens_field == "max_completion_tokens" else ""
            return True
        if self.response_formats and _ABOUT_THE_FORMAT.search(complaint):
            del self.response_formats[0]
            return True
        return False


def _system_prompt(call: Call) -> str:
    # A prompt whose reply has one field is a bare question, which does not say what that field is called.
    if len(call.schema["properties"]) == 1:
        return f"{_SYSTEM_PROMPT} Its schema: {json.dumps(call.schema)}"
    return _SYSTEM_PROMPT


def _user_content(call: Call) -> str | list[dict[str, Any]]:
    if not call.attachments:
        return call.text
    parts: list[dict[str, Any]] = []
    for attachment in call.attachments:
        if attachment.label:
            parts.append({"type": "text", "text": f"{attachment.label}:"})
        parts.append({"type": "image_url", "image_url": {"url": attachment.picture.data_url()}})
    parts.append({"type": "text", "text": call.text})
    return parts


def _response_format(kind: str, call: Call) -> dict[str, Any]:
    if kind == "json_schema":
        return {"type": "json_schema", "json_schema": {"name": "reply", "schema": call.schema, "strict": True}}
    return {"type": "json_object"}


def _validate(body: dict[str, Any], schema: type[Schema]) -> Schema:
    try:
        return schema.model_validate(body)
    except ValidationError:
        raise ServerRejectedError.in_body(json.dumps(body)) from None


async def release() -> None:
    """Ollama keeps a model on the GPU for five minutes unless it is told to unload it."""
    while _loaded_by_ollama:
        endpoint, name = _loaded_by_ollama.pop()
        await transport.unload_from_ollama(endpoint, name)
