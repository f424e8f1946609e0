"""Oversized and malicious input under a memory cap: python -m benchmarks.limits. Not on Windows or macOS."""

import asyncio
import contextlib
import os
import resource
import struct
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil

from mindbrush import limits
from mindbrush.batch.rows import read_rows
from mindbrush.batch.workflow import read_workflow
from mindbrush.errors import MindBrushError
from mindbrush.jobs.recipe import Recipe
from mindbrush.jobs.retrieve import retrieve
from mindbrush.jobs.think import think
from mindbrush.pictures import Picture
from mindbrush.settings import Settings
from mindbrush.state import State

from .simulation import chat, http

CAP_MB = 400
"""Of data, on top of what the process holds after one ordinary request."""

Case = tuple[str, Callable[[], object], str]
"""A name, what to do, and words of the refusal or the warning."""


def zeros(megabytes: int, wbits: int) -> bytes:
    packer = zlib.compressobj(9, wbits=wbits, strategy=zlib.Z_RLE)
    return b"".join(packer.compress(bytes(10**6)) for _ in range(megabytes)) + packer.flush()


def png(side: int, *chunks: tuple[bytes, bytes]) -> bytes:
    parts = (b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)), *chunks, (b"IEND", b"")
    framed = (struct.pack(">I", len(d)) + kind + d + struct.pack(">I", zlib.crc32(kind + d)) for kind, d in parts)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def pdf(stream: bytes) -> bytes:
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/Resources<</Font<</F1<</Type/Font>>>>>>/Contents 4 0 R>>",
        b"<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream" % (len(stream), stream),
    ]
    data, table = b"%PDF-1.4\n", b"xref\n0 5\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        data, table = data + b"%d 0 obj\n%b\nendobj\n" % (number, body), table + b"%010d 00000 n \n" % len(data)
    return data + table + b"trailer<</Root 1 0 R/Size 5>>\nstartxref\n%d\n%%%%EOF" % len(data)


class Bench:
    """A model, and a search engine whose one result is whatever a case serves."""

    def __init__(self, folder: Path, model: Any, site: Any) -> None:
        self.folder, self.model, self.site = folder, model, site
        endpoints = {**model.settings["endpoints"], "searxng": site.url}
        self.settings = Settings(**{**model.settings, "sources": ["searxng"], "endpoints": endpoints, "cache_mb": 0})

    def file(self, name: str, data: bytes = b"", size: int = 0) -> Path:
        with (self.folder / name).open("wb") as file:
            file.write(data)
            file.truncate(size or len(data))
        return self.folder / name

    def think(self, intent: Any, **script: Any) -> object:
        self.model.script |= {"intent": intent, "search": {"findings": []}, **script}
        return asyncio.run(think(State.start("a heron"), self.settings)).warnings

    def found(self, field: str, reply: Any, engine: Any = None) -> object:
        results = engine or http.Response({"results": [{"title": "heron", field: f"{self.site.url}/it"}]})
        self.site.answer = lambda request: results if request.path == "/search" else reply
        return asyncio.run(retrieve("heron", self.settings, 1000, int(field == "img_src"))).warnings


def cases(bench: Bench) -> Iterator[Case]:
    bomb, nested, reply = zeros(900, zlib.MAX_WBITS), b"[" * 500_000, http.Response
    huge, packed = png(30_000, (b"IDAT", bomb)), {"Content-Encoding": "deflate", "Content-Type": "text/html"}
    wordy = png(1, (b"zTXt", b"note\0\0" + bomb), (b"IDAT", zlib.compress(b"\0\0")))
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    svg = f'<!DOCTYPE svg [<!ENTITY e0 "heron">{entities}]><svg>&e12;{"<g>" * 500_000}'.encode()
    chain = [chat.gap(n, "fact", f"Link {n}?", *[n - 1] * (n > 1), query="link") for n in range(1, 5001)]

    yield "Request of 10 million characters", lambda: State.start("x" * 10**7), "limit is 20,000"
    yield "6 repairs", lambda: Recipe.from_user(limits.REPAIRS + 1), "limit is 5"
    yield "Picture file of 4 GB", lambda: Picture.from_file(bench.file("a.png", size=4 * 10**9)), "50 MB"
    yield "PNG of 900 megapixels", lambda: Picture.from_file(bench.file("b.png", huge)), "100 megapixels"
    yield "The same, found on the web", lambda: bench.found("img_src", reply(huge)), "100 megapixels"
    yield "PNG with 900 MB of packed text", lambda: bench.found("img_src", reply(wordy)), "damaged"
    yield "Picture that unpacks to 900 MB", lambda: bench.found("img_src", reply(bomb, 200, packed)), "50 MB"
    yield "Page that unpacks to 900 MB", lambda: bench.found("url", reply(bomb, 200, packed)), "10 MB"
    yield "PDF that unpacks to 900 MB", lambda: bench.found("url", reply(pdf(bomb))), "PDF"
    busy = pdf(zlib.compress(b"BT (heron) Tj ET\n" * 4_000_000))
    yield "PDF with 4 million words on a page", lambda: bench.found("url", reply(busy)), "no text"
    yield "Nested SVG with entities, as a picture", lambda: bench.found("img_src", reply(svg)), "not a PNG"
    as_page = reply(svg, 200, {"Content-Type": "image/svg+xml"})
    yield "The same, as a page", lambda: bench.found("url", as_page), "not a page"
    yield "Nested JSON from a source", lambda: bench.found("url", None, reply(nested)), "bad reply"
    yield "Nested JSON as a state", lambda: State.from_json(nested), "not a Mind-Brush state"
    yield "Nested JSON as a batch", lambda: read_rows(bench.file("a.json", nested), print), "nested too deeply"
    yield "Nested JSON as a workflow", lambda: read_workflow(bench.file("b.json", nested)), "nested too deeply"
    yield "Batch file of 4 GB", lambda: read_rows(bench.file("a.csv", size=4 * 10**9), print), "100 MB"
    yield "Nested JSON as settings", lambda: bench.file("settings.json", nested) and Settings.load(), "cannot be read"
    yield "Nested JSON from the model's server", lambda: bench.think(reply(nested)), "no answer that can be used"
    deep = chat.completion("Here: " + '{"a":' * 100_000 + "}" * 100_000)
    yield "Nested JSON as the model's answer", lambda: bench.think(deep), "no usable reply"
    yield "Model reply that unpacks to 900 MB", lambda: bench.think(reply(bomb, 200, packed)), "10 MB"
    bench.found("url", reply("<p>A heron stands in the reeds, and each link leads to the next.</p>"))
    yield "5,000 gaps", lambda: bench.think(chat.plan(*chain)), "limit"
    yield "A chain of 12 searches", lambda: bench.think(chat.plan(*chain[:12])), "Link 12"


def outcome(work: Callable[[], object]) -> str:
    try:
        return str(work())
    except MindBrushError as error:
        return str(error)


def main() -> int:
    with contextlib.ExitStack() as stack:
        os.environ["MINDBRUSH_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        servers = stack.enter_context(chat.ChatServer()), stack.enter_context(http.Server())
        bench, failed = Bench(Path(os.environ["MINDBRUSH_HOME"]), *servers), 0
        bench.found("url", http.Response("<p>A heron stands in the reeds, as it does on every day of the year.</p>"))
        bench.think(chat.plan())
        cap = psutil.Process().memory_info().data + CAP_MB * 10**6
        resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
        for name, work, words in cases(bench):
            started = time.perf_counter()
            said = outcome(work)
            refused = words in said and "MemoryError" not in said
            failed += not refused
            print(f"{time.perf_counter() - started:5.2f} s  {name}{'' if refused else f': NOT REFUSED: {said[:300]}'}")
    return failed


if __name__ == "__main__":
    sys.exit(main())
