"""How well a batch keeps generators busy, and its memory: python -m benchmarks.batch [busy] [workers] [memory]."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import psutil

from . import simulation
from .simulation import testbed

images, processes = testbed("images"), testbed("processes")


@contextlib.contextmanager
def generator(seconds: float) -> Iterator[Any]:
    """A hosted generator that draws one picture at a time. `busy` is the time that it has spent drawing."""
    one_at_a_time = threading.Lock()

    def answer(request: Any) -> Any:
        if request.method == "POST":
            with one_at_a_time:
                time.sleep(seconds)
                server.busy += seconds
        server.requests.clear()
        return server.serve(request)

    with images.ImageServer("vllm-omni") as server:
        server.answer, server.busy = answer, 0.0
        yield server


def environment(folder: Path, research: dict[str, Any], image_server: Any) -> dict[str, str]:
    endpoints = {**research["endpoints"], **image_server.settings["endpoints"]}
    folder.mkdir(exist_ok=True)
    (folder / "settings.json").write_text(json.dumps({**research, **image_server.settings, "endpoints": endpoints}))
    return {**os.environ, "MINDBRUSH_HOME": str(folder)}


def run(rows: int, request: str, research: dict[str, Any], image_server: Any, *options: str) -> tuple[float, float]:
    """The whole command's seconds, and its peak resident MB."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "rows.txt").write_text("\n".join(f"Picture number {number}: {request}" for number in range(rows)))
        line = [sys.executable, "-m", "mindbrush", "batch", str(folder / "rows.txt"), "--out", str(folder / "out")]
        variables, started, peak = environment(folder, research, image_server), time.perf_counter(), 0
        size = ["--width", "256", "--height", "256"]
        process = psutil.Popen(
            [*line, *size, *options], env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        seconds = time.perf_counter() - started
        assert json.loads((folder / "out" / "batch.json").read_bytes())["done"] == rows
    return seconds, peak / 10**6


@contextlib.contextmanager
def cluster(research: dict[str, Any], easels: Sequence[Any]) -> Iterator[str]:
    dask, port = [sys.executable, "-m", "dask"], processes.free_port()
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(processes.serving([*dask, "scheduler", "--port", port, *local], port, folder / "log"))
        for image_server in easels:
            own = processes.free_port()
            line = [*dask, "worker", f"tcp://127.0.0.1:{port}", "--nthreads", 4, "--no-nanny", "--worker-port", own]
            variables = environment(folder / str(own), research, image_server)
            stack.enter_context(processes.serving([*line, *local], own, folder / f"{own}.log", env=variables))
        yield f"tcp://127.0.0.1:{port}"


def busy() -> None:
    with simulation.services() as research, generator(5) as image_server:
        seconds, _ = run(50, "search 2", {**research, "cache_mb": 0}, image_server)
        print(f"50 requests: {seconds:.0f} s, the generator busy for {image_server.busy / seconds:.1%}")


def workers() -> None:
    with simulation.services(scale=0.25) as research, contextlib.ExitStack() as stack:
        research, easels = {**research, "cache_mb": 0}, [stack.enter_context(generator(3)) for _ in range(4)]
        with cluster(research, easels) as address:
            four, _ = run(160, "search 1", research, easels[0], "--scheduler", address)
        one, _ = run(160, "search 1", research, easels[0])
        print(f"160 requests: {one:.0f} s alone, {four:.0f} s on four workers, {one / four:.2f} times as fast")


def memory() -> None:
    with simulation.services(scale=0) as research, generator(0) as image_server:
        for rows in (500, 5000):
            seconds, peak = run(rows, "direct", research, image_server)
            print(f"{rows:,} rows: {seconds:.0f} s, peak {peak:.0f} MB")


if __name__ == "__main__":
    for part in (busy, workers, memory):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
