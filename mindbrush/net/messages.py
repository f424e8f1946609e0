"""HTTP requests and replies as plain values."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .. import limits
from ..pictures import Picture


class Request(NamedTuple):
    method: str
    url: str
    headers: Mapping[str, str] = {}
    body: bytes = b""
    limit: int = limits.PAGE_BYTES
    """Bytes of the reply, unpacked."""
    retry: tuple[int, ...] = (429, 500, 502, 503, 504)
    """The statuses after which it is sent once more."""
    seconds: float | None = None
    """The deadline, if not that of the settings."""

    def with_json(self, data: object) -> "Request":
        return self._replace(
            headers={**self.headers, "Content-Type": "application/json"}, body=json.dumps(data).encode()
        )

    def with_form(self, fields: Mapping[str, object], files: Sequence[tuple[str, Picture]]) -> "Request":
        import urllib3

        parts: list[Any] = [(name, str(value)) for name, value in fields.items()]
        parts += [
            (name, (f"{picture.id}.{picture.suffix}", picture.data, f"image/{picture.suffix}"))
            for name, picture in files
        ]
        body, kind = urllib3.encode_multipart_formdata(parts)
        return self._replace(headers={**self.headers, "Content-Type": kind}, body=body)


class Response(NamedTuple):
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode("utf-8", "replace")

    def json(self) -> Any:
        """None if it is not JSON."""
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            return None
