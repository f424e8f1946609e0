"""What the pack adds to ComfyUI's start, and how soon --help answers: python -m benchmarks.startup.

Run it with the test bed's Python.
"""

import importlib
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def main() -> None:
    times = []
    for _ in range(5):
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "mindbrush", "--help"], check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    print(f"mindbrush --help: {statistics.median(times):.2f} s")

    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    with tempfile.TemporaryDirectory() as folder, importlib.import_module("testbed.comfy").start(Path(folder)) as comfy:
        (seconds,) = re.findall(r"([\d.]+) seconds: .*Mind-Brush", comfy.log)
    print(f"Loading the pack for the first time, by ComfyUI's own count: {seconds} s")


if __name__ == "__main__":
    main()
