"""A model on any OpenAI-compatible server."""

import asyncio
import contextlib
import json
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .. import limits
from ..errors import ModelError
from ..host import Host
from ..net.replies import error_text, is_answer
from ..net.tls import tls_context
from ..settings import Settings
from ..support.concurrency import in_thread
from ..support.endpoints import Endpoint, is_loopback, origin
from ..support.log import log
from ..support.paths import settings_path
from ..weights.defaults import DEFAULT_MODELS
from .base import Call, Completion, ContextOverflowError, ModelBackend
from .providers import Provider

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_SYSTEM = "You are one step of a program that prepares a picture. Reply with one JSON object and nothing else."
_OVERFLOW = re.compile(r"context[ _](size|length|window)|maximum context|too many tokens|input length", re.IGNORECASE)
_CONTEXT_SIZE = re.compile(r"(?:n_ctx\W+|context (?:length|size) (?:is |of (?:only )?|\())(\d{3,})")

_loaded_by_ollama: set[tuple[Endpoint, str]] = set()


class _RefusedError(Exception):
    """The server answered with an error."""

    def __init__(self, status: int, body: str) -> None:
        self.status, self.body = status, body


class ServerModel(ModelBackend):
    def __init__(self, provider: Provider, name: str, settings: Settings, host: Host) -> None:
        endpoint = settings.endpoint(provider.vendor)
        self.endpoint = endpoint.base()
        if settings.offline and not is_loopback(self.endpoint.url):
            raise ModelError(f"The offline switch forbids {endpoint.label}. Choose a model on this machine.")
        usual = origin(endpoint.url) == origin(provider.vendor.url)
        if provider.needs_key and usual and not endpoint.key:
            raise ModelError(f"{provider.vendor.label} needs a key. {endpoint.key_advice}")
        # "openai" at another address is some other server, which does not have OpenAI's models.
        default = DEFAULT_MODELS.get(provider.vendor.name, "") if usual or provider.vendor.name != "openai" else ""
        super().__init__(name or default, provider.context, settings, host)
        self.formats = list(provider.formats)
        self.token_field = provider.token_field
        self.options = dict(provider.options)

    async def prepare(self) -> list[str]:
        self.name = self.name or next(iter(await self.listed()), "")
        if not self.name:
            raise ModelError(f"{self.endpoint.label} lists no model. Load one there, or name one.")
        return []

    async def listed(self) -> list[str]:
        try:
            rows = (await self._send(lambda client: client.models.with_streaming_response.list())).get("data") or []
        except _RefusedError as refusal:
            raise self._explain(refusal) from None
        names = [row["id"] for row in rows if isinstance(row, dict) and isinstance(row.get("id"), str)]
        return [name for name in names if "embed" not in name]

    async def complete(self, call: Call) -> Completion:
        self.host.progress(f"Asking {self.name}")
        if self.endpoint.vendor.name == "ollama":
            _loaded_by_ollama.add((self.endpoint, self.name))
        while True:
            try:
                body = await self._send(
                    lambda client: client.chat.completions.with_streaming_response.create(**self._request(call))
                )
                return self._read(body)
            except _RefusedError as refusal:
                if not self._adapt(refusal):  # each adaptation gives something up, so this ends
                    raise self._explain(refusal) from None

    def _request(self, call: Call) -> dict[str, Any]:
        parts: list[dict[str, Any]] = []
        for attachment in call.attachments:
            if attachment.label:
                parts.append({"type": "text", "text": f"{attachment.label}:"})
            parts.append({"type": "image_url", "image_url": {"url": attachment.picture.data_url()}})
        content = [*parts, {"type": "text", "text": call.text}] if parts else call.text
        system = _SYSTEM
        if len(call.schema["properties"]) == 1:
            system += f" Its schema: {json.dumps(call.schema)}"
        extra = {**self.options, **({self.token_field: call.max_tokens} if self.token_field else {})}
        if self.formats[:1] == ["json_schema"]:
            schema = {"name": "reply", "schema": call.schema, "strict": True}
            extra["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif self.formats:
            extra["response_format"] = {"type": "json_object"}
        messages = [{"role": "system", "content": system}, {"role": "user", "content": content}]
        return {"model": self.name, "messages": messages, "extra_body": extra}

    async def _send(self, request: Callable[["AsyncOpenAI"], Any]) -> dict[str, Any]:
        """One request, with the SDK's two retries, under one deadline. Nothing that leaves here holds the key."""
        client = await in_thread(_client, self.endpoint)
        import openai

        seconds = self.settings.model_timeout
        try:
            async with client:
                text = self.endpoint.redact(await asyncio.wait_for(self._text_of(request(client)), seconds))
        except openai.APIStatusError as error:
            raise _RefusedError(error.status_code, self.endpoint.redact(error.response.text)) from None
        except asyncio.TimeoutError:
            raise ModelError(
                f"{self.endpoint.label} did not finish its answer in {seconds:g} s. "
                f'Check the server, or raise "model_timeout" in {settings_path()}.'
            ) from None
        except openai.APIConnectionError as error:
            cause = self.endpoint.redact(str(error.__cause__ or error) or "the connection broke")
            raise ModelError(
                f"Cannot reach {self.endpoint.label} ({cause}). Check that it is running and that the address is right."
            ) from None
        try:
            body = json.loads(text)
        except (ValueError, RecursionError):
            body = None
        if not is_answer(body):
            raise _RefusedError(200, text)
        return body

    async def _text_of(self, opening: Any) -> str:
        async with opening as response:
            body = bytearray()
            try:
                async for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > limits.PAGE_BYTES:
                        break
            except Exception as error:  # the SDK lets through those of its HTTP library, which changes
                raise ModelError(
                    f"The answer of {self.endpoint.label} broke off ({type(error).__name__}). "
                    "Look at the server's log, or run again later."
                ) from None
        if len(body) > limits.PAGE_BYTES:
            raise ModelError(
                f"The answer of {self.endpoint.label} is over the limit of {limits.PAGE_BYTES // 10**6} MB. "
                "Check its address."
            )
        return body.decode("utf-8", "replace")

    def _read(self, body: dict[str, Any]) -> Completion:
        try:
            choice, usage = body["choices"][0], body.get("usage") or {}
            message = choice["message"]
            if choice.get("error"):
                raise _RefusedError(200, json.dumps(choice))
            if message.get("refusal") or choice.get("finish_reason") == "content_filter":
                reason = message.get("refusal") or "content filter"
                raise ModelError(f"{self.name} declined the request: {reason}. Reword it, or choose another model.")
            content = message.get("content") or ""
            if isinstance(content, list):
                content = "".join(part.get("text", "") for part in content)
            # LM Studio puts a thinking model's JSON among its thoughts.
            text = content.strip() or message.get("reasoning_content") or message.get("reasoning") or ""
            return Completion(
                str(text),
                int(usage.get("prompt_tokens") or 0),
                int(usage.get("completion_tokens") or 0),
                cut_off=choice.get("finish_reason") == "length",
            )
        except (LookupError, TypeError, AttributeError, ValueError):
            raise _RefusedError(200, json.dumps(body)) from None

    def _adapt(self, refusal: _RefusedError) -> bool:
        """Give up the part of the request that the server named. False if it named none."""
        body = refusal.body.lower()
        if refusal.status not in (200, 400, 404, 422, 500, 501) or _OVERFLOW.search(body):
            return False
        for name in self.options:
            if name in body or (name == "reasoning_effort" and "think" in body):
                del self.options[name]
                return True
        if self.token_field and self.token_field in body:  # the other name, or else the server's own cap
            self.token_field = "max_tokens" if self.token_field == "max_completion_tokens" else ""
            return True
        if self.formats and re.search(r"response_?format|schema|json_object|structured output|grammar", body):
            del self.formats[0]
            return True
        return False

    def _explain(self, refusal: _RefusedError) -> ModelError:
        where, status = self.endpoint.label, refusal.status
        detail = error_text(refusal.body)
        if _OVERFLOW.search(refusal.body):
            size = _CONTEXT_SIZE.search(refusal.body)
            return ContextOverflowError(f"{where} said: {detail}", int(size[1]) if size else None)
        if status == 401 or re.search(r"api[ _-]?key", detail, re.IGNORECASE):
            fault = "rejected the key" if self.endpoint.key else "wants a key, and none is stored for this address"
            return ModelError(f"{where} {fault} ({detail}). {self.endpoint.key_advice}")
        if status == 404 and self.name and "model" in detail.lower():
            ollama = self.endpoint.vendor.name == "ollama"
            remedy = f"Run: ollama pull {self.name}" if ollama else f"Check the name. It said: {detail}"
            return ModelError(f'{where} has no model "{self.name}". {remedy}')
        if re.search(r"image|vision|multimodal|mmproj", detail, re.IGNORECASE):
            return ModelError(f"{where} could not use a picture ({detail}). Choose a model that sees pictures.")
        remedy = {
            200: f"If that is no fault of the service, check the address: it is {self.endpoint.url}.",
            402: "Add credit to the account.",
            403: "Check that the key may use this model, and that the request is within the service's rules.",
            404: f"Check the address: it is {self.endpoint.url}, and should be the one that ends in /v1.",
            429: "It is throttling requests or the quota is spent. Wait and run again.",
        }.get(status, "Look at the server's log, or run again later.")
        answer = "sent no answer that can be used" if status == 200 else f"answered {status}"
        return ModelError(f"{where} {answer} ({detail}). {remedy}")


def _client(endpoint: Endpoint) -> "AsyncOpenAI":
    import openai

    # A proxy cannot reach this computer's own ports.
    http = openai.DefaultAsyncHttpxClient(verify=tls_context(), trust_env=not is_loopback(endpoint.url))
    # Without a key of ours, the SDK would send OPENAI_API_KEY to whatever server this is.
    client = openai.AsyncOpenAI(base_url=endpoint.url, api_key=endpoint.key or "none", http_client=http, timeout=None)
    if endpoint.vendor.name != "openai":
        client.organization = client.project = None
        client._custom_headers = {}  # from OPENAI_CUSTOM_HEADERS, which may hold a gateway's key
    _ = client.chat.completions  # imports much of the SDK, which should not happen on the event loop
    return client


async def release() -> None:
    """Ollama keeps a model on the GPU for five minutes unless it is told to let go."""
    while _loaded_by_ollama:
        endpoint, name = _loaded_by_ollama.pop()
        client = await in_thread(_client, endpoint)
        import openai

        async with client:
            unload = client.with_options(max_retries=0).post(
                f"{endpoint.url.removesuffix('/v1')}/api/generate",
                cast_to=object,
                body={"model": name, "keep_alive": 0},
            )
            with contextlib.suppress(openai.APIError, asyncio.TimeoutError):
                await asyncio.wait_for(unload, 5)
                log.debug("Ollama released %s", name)
