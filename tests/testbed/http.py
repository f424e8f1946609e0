"""A scripted HTTP server, for faults, exact routes, and services that tests cannot reach."""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: object
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def params(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    body: object = b""
    """Bytes, text, or data to send as JSON."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    fault: str = ""
    """stall: never answer. drip: a byte at a time, for ever. cut: half the body."""


class Server(ThreadingHTTPServer):
    """Set `answer` to a function from a Request to a Response."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, answer=None, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.answer = answer or (lambda request: Response(status=404))
        self.requests = []
        self.stopped = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, self.headers, body)
        self.server.requests.append(request)
        response = self.server.answer(request)
        with contextlib.suppress(OSError):
            self.respond(response)

    do_GET = do_HEAD = do_POST = handle_any  # noqa: N815

    def respond(self, response):
        if response.fault == "stall":
            self.server.stopped.wait(120)
            return
        body, kind = response.body, "application/octet-stream"
        if isinstance(body, str):
            body, kind = body.encode(), "text/html; charset=utf-8"
        elif not isinstance(body, bytes):
            body, kind = json.dumps(body).encode(), "application/json"
        self.send_response(response.status)
        length = 100_000 if response.fault == "drip" else len(body)
        for name, value in {"Content-Type": kind, "Content-Length": length, **response.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "HEAD":
            return
        while response.fault == "drip" and not self.server.stopped.wait(0.05):
            self.wfile.write(b" ")
        self.wfile.write(body[: len(body) // 2] if response.fault == "cut" else body)

    def log_message(self, *_):
        pass
