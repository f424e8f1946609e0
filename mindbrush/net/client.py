"""The one HTTP client of all sources: address guard, size limit, deadline, retry and proxy."""

import asyncio
import io
import urllib.request
import zlib
from collections.abc import Mapping
from typing import Any

import aiohttp
from yarl import URL

from .. import __version__, limits
from ..errors import NotSentError, SourceError
from ..settings import Settings
from ..support.endpoints import Endpoint, is_loopback, origin
from . import guard
from .messages import Request, Response
from .replies import error_text, is_answer
from .tls import tls_context

_LONGEST_WAIT = 5.0
"""A longer Retry-After is not waited out: another source can answer sooner."""


class Web:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._trusted = set(map(origin, settings.trusted_sites))
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    def trust(self, endpoint: Endpoint) -> None:
        """Exempt an address that the user configured from the guard. Other ports of its host stay guarded."""
        self._trusted.add(origin(endpoint.url))

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()

    async def fetch(self, url: str, limit: int = limits.PAGE_BYTES) -> Response:
        """A page or a picture from a search result."""
        response = await self._request(Request("GET", url, limit=limit))
        if response.status != 200:
            passing = response.status in (202, 408, 429) or response.status >= 500
            raise SourceError(f"it answered {response.status}", permanent=not passing)
        return response

    async def call(
        self,
        endpoint: Endpoint,
        path: str = "",
        *,
        params: Mapping[str, str | int | float] | None = None,
        body: object = None,
        headers: Mapping[str, str] | None = None,
        advice: Mapping[int, str] | None = None,
    ) -> dict[str, Any]:
        """The JSON reply of a service. `advice` gives the remedy for a status that means something special there."""
        request = Request(
            "POST" if body else "GET", str(URL(endpoint.url + path).update_query(params or {})), headers or {}
        )
        try:
            response = await self.send(endpoint, request.with_json(body) if body else request)
        except SourceError as error:
            raise SourceError(
                f"{endpoint.label} failed: {endpoint.redact(str(error))}. Check its address and the connection."
            ) from None
        text, status = endpoint.redact(response.text), response.status
        data = response._replace(body=text.encode()).json()
        if status == 200 and is_answer(data):
            return data
        fault = "is throttled" if status in (202, 429) else "sent a bad reply" if status == 200 else "failed"
        usual = {200: "Check its address, or run again later.", 401: "It wants a login. Check its address."}
        remedy = {**usual, **(advice or {})}.get(status, "Run again later.")
        raise SourceError(f"{endpoint.label} {fault} ({status}: {error_text(text)}). {remedy}")

    async def send(self, endpoint: Endpoint, request: Request) -> Response:
        """A request to a service that the user configured, whatever its status."""
        self.trust(endpoint)
        return await self._request(request)

    async def _request(self, request: Request) -> Response:
        async def with_one_retry() -> Response:
            response = await self._follow(request)
            wait = _retry_wait(response) if response.status in request.retry else None
            if wait is None:
                return response
            await asyncio.sleep(wait)
            return await self._follow(request)

        seconds = request.seconds or self.settings.web_timeout
        try:
            return await asyncio.wait_for(with_one_retry(), seconds)
        except asyncio.TimeoutError:
            raise SourceError(f"no full answer came within {seconds:g} s") from None
        except aiohttp.ClientConnectorError as error:
            raise NotSentError(f"cannot connect ({error.os_error.strerror or error.os_error})") from None
        except ValueError:
            raise SourceError("its address is malformed", permanent=True) from None
        except (aiohttp.ClientError, OSError, zlib.error) as error:
            raise SourceError(f"the reply broke off or was garbled ({type(error).__name__})") from None

    async def _follow(self, request: Request) -> Response:
        url, headers = request.url, request.headers
        for _ in range(limits.REDIRECTS + 1):
            session, proxy = await self._route(URL(url))
            body = io.BytesIO(request.body) if request.body else None
            async with session.request(
                request.method, URL(url), headers=headers, data=body, proxy=proxy, allow_redirects=False
            ) as reply:
                if reply.status not in (301, 302, 303, 307, 308) or "Location" not in reply.headers:
                    return Response(url, reply.status, reply.headers, await _read(reply, request.limit))
                target = str(reply.url.join(URL(reply.headers["Location"])))
            if origin(target) != origin(url):
                headers = {}  # they hold the key
            url = target
        raise SourceError(f"it redirects more than {limits.REDIRECTS} times", permanent=True)

    async def _route(self, url: URL) -> tuple[aiohttp.ClientSession, str | None]:
        """The session and the proxy for one hop, if the hop is allowed."""
        if url.scheme not in ("http", "https") or not url.raw_host:
            raise SourceError("only http and https addresses are fetched", permanent=True)
        if self.settings.offline and not is_loopback(str(url)):
            raise SourceError("the offline switch forbids it", permanent=True)
        proxy, guarded = proxy_for(str(url)), origin(str(url)) not in self._trusted
        if guarded:
            guard.check_literal(url.raw_host)
            if proxy:
                await guard.check_for_proxy(url.raw_host, url.port or 80)
        if proxy and not proxy.startswith(("http://", "https://")):
            raise SourceError("the proxy is not an http(s) proxy; set HTTPS_PROXY to its HTTP port")
        public_only = guarded and not proxy
        if public_only not in self._sessions:
            self._sessions[public_only] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(resolver=guard.Resolver(public_only=public_only), ssl=tls_context()),
                headers={"User-Agent": self._user_agent(), "Accept-Encoding": "gzip"},
                auto_decompress=False,
                timeout=aiohttp.ClientTimeout(),  # each request has its own deadline
                cookie_jar=aiohttp.DummyCookieJar(),
            )
        return self._sessions[public_only], proxy

    def _user_agent(self) -> str:
        return f"Mind-Brush/{__version__} ({self.settings.contact or 'ComfyUI node pack'})"


def proxy_for(url: str) -> str | None:
    """The proxy that the environment or the system names for this address."""
    address = URL(url)
    proxies = urllib.request.getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if not proxy or is_loopback(url) or urllib.request.proxy_bypass(address.raw_host or ""):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _retry_wait(response: Response) -> float | None:
    try:
        wait = float(response.headers.get("Retry-After", 0.5))
    except ValueError:  # a date, which is never just a few seconds away
        return None
    return wait if 0 <= wait <= _LONGEST_WAIT else None


async def _read(reply: aiohttp.ClientResponse, limit: int) -> bytes:
    """The body, unpacked here so that a small download cannot swell past the limit."""
    too_large = SourceError(f"it is over the limit of {limit // 10**6} MB", permanent=True)
    if (reply.content_length or 0) > limit:
        raise too_large
    packed = reply.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip", "deflate")
    unpacker, body, received = zlib.decompressobj(wbits=zlib.MAX_WBITS | 32), bytearray(), 0
    async for chunk in reply.content.iter_chunked(1 << 16):
        received += len(chunk)
        body += unpacker.decompress(chunk, limit + 1 - len(body)) if packed else chunk
        if max(len(body), received) > limit:
            raise too_large
    return bytes(body)
