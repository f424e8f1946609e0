"""Time and memory at the usual size and at ten times that: python -m benchmarks.scaling."""

import asyncio
import os
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from mindbrush.jobs.retrieve import retrieve
from mindbrush.reading.pages import read_html
from mindbrush.reading.passages import best_passages
from mindbrush.settings import Settings

from .simulation import prose, write_notes

Prepare = Callable[[int, Path], Callable[[], None]]
"""It is given a size and an empty folder, and returns the work to measure."""


def page(words: int, _: Path) -> Callable[[], None]:
    paragraphs = [*prose(seed=words, words=words), "The crest of the town is a silver heron."]
    body = "".join(f"<p>{text}</p>" for text in paragraphs)
    markup = f"<html><body><article>{body}</article></body></html>"

    def work() -> None:
        passages = best_passages("the town's crest", [read_html(markup).text], max_chars=1500)
        assert "heron" in passages[0].text

    return work


def library(count: int, folder: Path) -> Callable[[], None]:
    write_notes(folder / "notes", count)
    settings = Settings(sources=("library",), library=(folder / "notes",))

    def work() -> None:
        found = asyncio.run(retrieve("What is the crest of Town7?", settings, 1500, 0))
        assert "Town7 " in found.passages[0].text

    return work


def peak_resident_kb() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def measure(prepare: Prepare, size: int) -> tuple[float, float]:
    """Return processor seconds, and how many MB the peak of resident memory rose. Call it in a new process."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["MINDBRUSH_HOME"] = home
        warm_up = page(300, Path(home))
        warm_up()  # This imports the libraries.
        work = prepare(size, Path(home))
        peak_before = peak_resident_kb()
        started = time.process_time()
        work()
        seconds = time.process_time() - started
        return seconds, (peak_resident_kb() - peak_before) / 1000


def main() -> None:
    workloads: dict[Prepare, tuple[int, ...]] = {page: (3000, 30_000, 300_000), library: (1000, 10_000)}
    for prepare, sizes in workloads.items():
        for size in sizes:
            with ProcessPoolExecutor(1) as process:
                seconds, megabytes = process.submit(measure, prepare, size).result()
            print(f"{prepare.__name__} of {size:,}: {seconds:.2f} s, {megabytes:.1f} MB more")


if __name__ == "__main__":
    main()
