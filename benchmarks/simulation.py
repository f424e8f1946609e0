"""A model, a search engine, pages and pictures on loopback, each with a fixed wait, in a process of their own."""

import contextlib
import functools
import importlib
import io
import multiprocessing
import random
import re
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))


def testbed(name: str) -> Any:
    """A module of the tests, which have no types."""
    return importlib.import_module(f"testbed.{name}")


chat, http = testbed("chat"), testbed("http")

WAITS = {"model": 2.0, "search": 0.5, "page": 1.0, "picture": 0.5}


def prose(seed: object, words: int) -> list[str]:
    """Paragraphs of made-up words, some common and most rare."""
    dice = random.Random(str(seed))
    syllables = [consonant + vowel for consonant in "bdklmnprst" for vowel in "aeiou"]

    def sentence() -> str:
        parts = ("".join(dice.choices(syllables, k=dice.randint(1, 3))) for _ in range(20))
        return " ".join(parts).capitalize() + "."

    return [" ".join(sentence() for _ in range(5)) for _ in range(words // 100)]


def write_notes(library: Path, count: int) -> None:
    for number in range(count):
        note = library / f"shelf{number % 100}" / f"note{number}.md"
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text("\n\n".join([*prose(number, 300), f"The crest of Town{number} is a silver heron."]))


@functools.cache
def _page(subject: str, number: str) -> str:
    paragraphs = prose((subject, number), 3000)
    paragraphs.insert(20, f"The crest of {subject} is a silver heron on a green field, as it has always been.")
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return f"<html><head><title>{subject}</title></head><body><article>{body}</article></body></html>"


@functools.cache
def _photo(number: int) -> bytes:
    blotches = Image.frombytes("RGB", (16, 12), random.Random(number).randbytes(16 * 12 * 3)).resize((1024, 768))
    buffer = io.BytesIO()
    Image.blend(blotches, Image.effect_noise((1024, 768), 40).convert("RGB"), 0.15).save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def _plan(call: Any) -> Any:
    """The request says what it needs, as in "search 2, reason 1"."""
    needs = {kind: int(count) for kind, count in re.findall(r"(search|reason) (\d+)", call.request)}
    subjects = range(1, needs.get("search", 0) + 1)
    gaps = [chat.gap(n, "appearance", f"What is the crest of Town{n}?", query=f"Town{n}") for n in subjects]
    return chat.plan(*gaps, *[chat.gap(99, "reasoning", "What follows?", *subjects[:1])] * needs.get("reason", 0))


def _findings(call: Any) -> Any:
    """Every picture query is corrected, so that no picture search could have started sooner."""
    return {
        "findings": [item for n in range(1, 9) for item in call.cite(f"G{n}", f"Town{n} is a silver heron")],
        "queries": [{"gap": f"G{n}", "picture_query": f"Crest{n}"} for n in range(1, 9)],
    }


def _serve(connection: Any, scale: float) -> None:
    def answer(request: Any) -> Any:
        kind, *parts = request.path.strip("/").split("/")
        time.sleep(WAITS[kind] * scale)
        if kind == "page":
            return http.Response(_page(*parts))
        if kind == "picture":
            return http.Response(_photo(int(parts[1])))
        subject = request.params["q"]
        rows = [
            {"title": subject, "url": f"{site.url}/page/{subject}/{n}", "img_src": f"{site.url}/picture/{subject}/{n}"}
            for n in range(10)
        ]
        return http.Response({"results": rows})

    def slow_chat(request: Any) -> Any:
        time.sleep(WAITS["model"] * scale)
        del model.requests[:], model.calls[:]  # thousands would fill the memory
        return model.chat(request)

    for number in range(10):
        _photo(number)
    for subject in range(1, 9):
        _page(f"Town{subject}", "0"), _page(f"Town{subject}", "1")
    with chat.ChatServer() as model, http.Server(answer) as site:
        model.answer = slow_chat
        model.script |= {
            "intent": _plan,
            "search": _findings,
            "reason": lambda call: {
                "deductions": [{"gap": gap, "conclusion": "Dusk."} for gap in re.findall(r"G\d+", call.text)]
            },
        }
        endpoints = {**model.settings["endpoints"], "searxng": site.url}
        connection.send({**model.settings, "sources": ["searxng"], "endpoints": endpoints})
        threading.Event().wait()


@contextlib.contextmanager
def services(scale: float = 1.0) -> Iterator[dict[str, Any]]:
    """Yields the settings that reach them."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_serve, args=(theirs, scale), daemon=True)
    process.start()
    try:
        yield ours.recv()
    finally:
        process.kill()
