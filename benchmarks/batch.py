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

images = testbed("images")
processes = testbed("processes")


@contextlib.contextmanager
def generator(seconds: float) -> Iterator[Any]:
    """Serve a generator that draws one picture at a time. `busy` is the time that it has spent drawing."""
    one_at_a_time = threading.Lock()

    def answer(request: Any) -> Any:
        if request.method == "POST":
            with one_at_a_time:
                time.sleep(seconds)
                server.busy += seconds
        server.requests.clear()
        return server.serve(request)

    with images.ImageServer("vllm-omni") as server:
        server.answer = answer
        server.busy = 0.0
        yield server


def environment(folder: Path, research: dict[str, Any], image_server: Any) -> dict[str, str]:
    """Write the settings into the folder, and return variables that make it Mind-Brush's home."""
    endpoints = {**research["endpoints"], **image_server.settings["endpoints"]}
    settings = {**research, **image_server.settings, "endpoints": endpoints}
    folder.mkdir(exist_ok=True)
    (folder / "settings.json").write_text(json.dumps(settings))
    return {**os.environ, "MINDBRUSH_HOME": str(folder)}


def run_batch(
    rows: int, request: str, research: dict[str, Any], image_server: Any, *options: str
) -> tuple[float, float]:
    """Run a batch, and return the whole command's seconds and its peak resident MB."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "rows.txt").write_text("\n".join(f"Picture number {number}: {request}" for number in range(rows)))
        command = [sys.executable, "-m", "mindbrush", "batch", str(folder / "rows.txt"), "--out", str(folder / "out")]
        command += ["--width", "256", "--height", "256", *options]
        variables = environment(folder, research, image_server)
        started = time.perf_counter()
        process = psutil.Popen(command, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        peak = 0
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        seconds = time.perf_counter() - started
        assert json.loads((folder / "out" / "batch.json").read_bytes())["done"] == rows
    return seconds, peak / 10**6


@contextlib.contextmanager
def cluster(research: dict[str, Any], image_servers: Sequence[Any]) -> Iterator[str]:
    """Start a Dask scheduler and a worker for each image server, and yield the scheduler's address."""
    dask = [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scheduler_port = processes.free_port()
    address = f"tcp://127.0.0.1:{scheduler_port}"
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        scheduler = [*dask, "scheduler", "--port", scheduler_port, *local]
        stack.enter_context(processes.serving(scheduler, scheduler_port, folder / "log"))
        for image_server in image_servers:
            port = processes.free_port()
            worker = [*dask, "worker", address, "--nthreads", 4, "--no-nanny", "--worker-port", port, *local]
            variables = environment(folder / str(port), research, image_server)
            stack.enter_context(processes.serving(worker, port, folder / f"{port}.log", env=variables))
        yield address


def busy() -> None:
    with simulation.services() as research, generator(5) as image_server:
        seconds, _ = run_batch(50, "search 2", {**research, "cache_mb": 0}, image_server)
        print(f"50 requests: {seconds:.0f} s, the generator busy for {image_server.busy / seconds:.1%}")


def workers() -> None:
    with simulation.services(scale=0.25) as research, contextlib.ExitStack() as stack:
        research["cache_mb"] = 0
        image_servers = [stack.enter_context(generator(3)) for _ in range(4)]
        with cluster(research, image_servers) as address:
            on_four, _ = run_batch(160, "search 1", research, image_servers[0], "--scheduler", address)
        alone, _ = run_batch(160, "search 1", research, image_servers[0])
        print(
            f"160 requests: {alone:.0f} s alone, {on_four:.0f} s on four workers, {alone / on_four:.2f} times as fast"
        )


def memory() -> None:
    with simulation.services(scale=0) as research, generator(0) as image_server:
        for rows in (500, 5000):
            seconds, peak = run_batch(rows, "direct", research, image_server)
            print(f"{rows:,} rows: {seconds:.0f} s, peak {peak:.0f} MB")


def main() -> None:
    parts = {"busy": busy, "workers": workers, "memory": memory}
    chosen = sys.argv[1:] or list(parts)
    for name, measure in parts.items():
        if name in chosen:
            measure()


if __name__ == "__main__":
    main()
