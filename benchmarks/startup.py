"""What the pack adds to ComfyUI's start, and how soon --help answers: python -m benchmarks.startup.

Run it with the test bed's Python.
"""

import compileall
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
    testbed = importlib.import_module("testbed.comfy")

    def compiled(custom_nodes: Path) -> None:
        testbed.copy_the_pack(custom_nodes)
        compileall.compile_dir(custom_nodes, quiet=1)

    for label, install in (("first start", testbed.copy_the_pack), ("later starts", compiled)):
        with tempfile.TemporaryDirectory() as folder, testbed.start(Path(folder), install=install) as comfy:
            (seconds,) = re.findall(r"([\d.]+) seconds: .*Mind-Brush", comfy.log)
        print(f"Loading the pack, {label}, by ComfyUI's own count: {seconds} s")


if __name__ == "__main__":
    main()
