import subprocess
import sys

from testbed.processes import ROOT


def test_what_is_oversized_or_a_bomb_is_refused_under_a_memory_cap():
    """The cases are the benchmark's, which sets the cap and so needs a process of its own."""
    line = [sys.executable, "-m", "benchmarks.limits"]
    done = subprocess.run(line, cwd=ROOT, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "A chain of 12 searches" in done.stdout, done.stdout + done.stderr
