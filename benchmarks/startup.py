"""What the pack adds to ComfyUI's start, and how soon --help answers: python -m benchmarks.startup.

Run it with the test bed's Python.
"""

import compileall
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .simulation import testbed

LOAD_TIME = re.compile(r"([\d.]+) seconds: .*Mind-Brush")
"""It matches a line of ComfyUI's log, such as "0.1 seconds: custom_nodes/Mind-Brush"."""


def time_help() -> None:
    times = []
    for _ in range(5):
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "mindbrush", "--help"], check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    print(f"mindbrush --help: {statistics.median(times):.2f} s")


def time_loading() -> None:
    comfy = testbed("comfy")

    def copy_and_compile(custom_nodes: Path) -> None:
        comfy.copy_the_pack(custom_nodes)
        compileall.compile_dir(custom_nodes, quiet=1)

    for label, install in (("first start", comfy.copy_the_pack), ("later starts", copy_and_compile)):
        with tempfile.TemporaryDirectory() as folder, comfy.start(Path(folder), install=install) as server:
            (seconds,) = LOAD_TIME.findall(server.log)
        print(f"Loading the pack, {label}, by ComfyUI's own count: {seconds} s")


def main() -> None:
    time_help()
    time_loading()


if __name__ == "__main__":
    main()
