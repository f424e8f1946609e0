"""Sending requests through OpenAI's SDK, with a deadline and a size limit. No result or error holds the key."""

import asyncio
import contextlib
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .. import limits
from ..errors import ModelError
from ..net.replies import is_answer
from ..net.tls import tls_context
from ..support.concurrency import in_thread
from ..support.endpoints import Endpoint, is_loopback
from ..support.log import log
from ..support.paths import settings_path
from .rejections import ServerRejectedError

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_UNLOAD_SECONDS = 5


async def send(endpoint: Endpoint, request: Callable[["AsyncOpenAI"], Any], seconds: float) -> dict[str, Any]:
    """Return the JSON reply to one streaming request. The deadline also covers the SDK's two retries."""
    client = await in_thread(_open_client, endpoint)
    import openai

    try:
        async with client:
            text = await asyncio.wait_for(_read_text(endpoint, request(client)), seconds)
    except openai.APIStatusError as error:
        raise ServerRejectedError(error.status_code, endpoint.redact(error.response.text)) from None
    except asyncio.TimeoutError:
        raise ModelError(
            f"{endpoint.label} did not finish its answer in {seconds:g} s. "
            f'Check the server, or raise "model_timeout" in {settings_path()}.'
        ) from None
    except openai.APIConnectionError as error:
        cause = endpoint.redact(str(error.__cause__ or error) or "the connection broke")
        raise ModelError(
            f"Cannot reach {endpoint.label} ({cause}). Check that it is running and that the address is right."
        ) from None

    text = endpoint.redact(text)
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        body = None
    if not is_answer(body):
        raise ServerRejectedError.in_body(text)
    return body


async def unload_from_ollama(endpoint: Endpoint, model: str) -> None:
    """Ask Ollama to free the model's memory. A failure is ignored."""
    client = await in_thread(_open_client, endpoint)
    import openai

    url = f"{endpoint.url.removesuffix('/v1')}/api/generate"
    async with client:
        request = client.with_options(max_retries=0).post(url, cast_to=object, body={"model": model, "keep_alive": 0})
        with contextlib.suppress(openai.APIError, asyncio.TimeoutError):
            await asyncio.wait_for(request, _UNLOAD_SECONDS)
            log.debug("Ollama released %s", model)


def _open_client(endpoint: Endpoint) -> "AsyncOpenAI":
    """Return a client for the endpoint. This imports the SDK, which is slow, so call it in a thread."""
    import openai

    # A proxy cannot reach this computer's own ports.
    http = openai.DefaultAsyncHttpxClient(verify=tls_context(), trust_env=not is_loopback(endpoint.url))
    # Without a key of ours, the SDK would send OPENAI_API_KEY to whatever server this is.
    client = openai.AsyncOpenAI(base_url=endpoint.url, api_key=endpoint.key or "none", http_client=http, timeout=None)
    if endpoint.vendor.name != "openai":
        client.organization = None
        client.project = None
        client._custom_headers = {}  # They come from OPENAI_CUSTOM_HEADERS, which may hold a gateway's key.
    _ = client.chat.completions  # This imports much of the SDK, which should not happen on the event loop.
    return client


async def _read_text(endpoint: Endpoint, streaming_request: Any) -> str:
    body = bytearray()
    async with streaming_request as response:
        try:
            async for chunk in response.iter_bytes():
                body += chunk
                if len(body) > limits.PAGE_BYTES:
                    break
        except Exception as error:  # The SDK lets through the errors of its HTTP library, which changes.
            raise ModelError(
                f"The answer of {endpoint.label} broke off ({type(error).__name__}). "
                "Look at the server's log, or run again later."
            ) from None
    if len(body) > limits.PAGE_BYTES:
        megabytes = limits.PAGE_BYTES // 10**6
        raise ModelError(f"The answer of {endpoint.label} is over the limit of {megabytes} MB. Check its address.")
    return body.decode("utf-8", "replace")
