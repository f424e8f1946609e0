import contextlib
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
CACHE = Path(os.environ.get("MINDBRUSH_TESTBED") or Path.home() / ".cache" / "mindbrush-testbed")
COMFYUI = Path(os.environ.get("COMFYUI_PATH") or CACHE / "comfyui")
SMOLVLM = "HuggingFaceTB/SmolVLM-500M-Instruct"


def program(*names, folder=None):
    for name in names:
        if found := shutil.which(name, path=folder) or shutil.which(name):
            return found
    raise RuntimeError(f"{names[0]} is missing. Run: python scripts/test.py")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60, what="the condition"):
    deadline, pause = time.monotonic() + seconds, 0.02
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
        pause = min(pause * 1.2, 0.25)  # asking often slows the server that is asked
    return result


@contextlib.contextmanager
def serving(command, port, log, **options):
    """Run a server until the block ends."""

    def is_up():
        assert process.poll() is None, log.read_text(errors="replace")[-4000:]
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with log.open("wb") as output:
        process = subprocess.Popen([str(part) for part in command], stdout=output, stderr=output, **options)
    try:
        wait_until(is_up, 240, command[0])
        yield process
    finally:
        process.kill()
        process.wait()
