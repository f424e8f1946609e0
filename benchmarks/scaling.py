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


def page(words: int, _: Path) -> Callable[[], None]:
    body = "".join(f"<p>{text}</p>" for text in [*prose(words, words), "The crest of the town is a silver heron."])
    markup = f"<html><body><article>{body}</article></body></html>"

    def work() -> None:
        assert "heron" in best_passages("the town's crest", [read_html(markup).text], max_chars=1500)[0].text

    return work


def library(count: int, folder: Path) -> Callable[[], None]:
    write_notes(folder / "notes", count)
    settings = Settings(sources=("library",), library=(folder / "notes",))

    def work() -> None:
        assert "Town7 " in asyncio.run(retrieve("What is the crest of Town7?", settings, 1500, 0)).passages[0].text

    return work


def measure(prepare: Callable[[int, Path], Callable[[], None]], size: int) -> tuple[float, float]:
    """In a new process: seconds of the processor, and how far the peak of resident memory rose, in MB."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["MINDBRUSH_HOME"] = home
        page(300, Path(home))()  # imports the libraries
        work = prepare(size, Path(home))
        before, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
        work()
        return time.process_time() - started, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1000


def main() -> None:
    for prepare, sizes in ((page, (3000, 30_000, 300_000)), (library, (1000, 10_000))):
        for size in sizes:
            with ProcessPoolExecutor(1) as process:
                seconds, megabytes = process.submit(measure, prepare, size).result()
            print(f"{prepare.__name__} of {size:,}: {seconds:.2f} s, {megabytes:.1f} MB more")


if __name__ == "__main__":
    main()
