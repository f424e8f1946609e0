"""Seconds to index a library and to answer from it: python -m benchmarks.library [FILES]."""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from mindbrush.jobs.retrieve import retrieve
from mindbrush.settings import Settings

from .simulation import write_notes


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
    with tempfile.TemporaryDirectory() as home:
        os.environ["MINDBRUSH_HOME"] = home
        library = Path(home, "notes")
        write_notes(library, count)

        def seconds_to_answer(number: int, answer: str = "silver heron") -> float:
            started = time.perf_counter()
            settings = Settings(sources=("library",), library=(library,))
            found = asyncio.run(retrieve(f"What is the crest of Town{number}?", settings, 1500, 5))
            assert f"Town{number} is a {answer}" in found.passages[0].text
            return time.perf_counter() - started

        print(f"Indexing {count:,} notes of 300 words: {seconds_to_answer(0):.1f} s")
        times = [seconds_to_answer(number) for number in range(1, count, max(count // 20, 1))]
        print(f"A question: {statistics.median(times):.2f} s (slowest of {len(times)}: {max(times):.2f})")
        (library / "shelf7" / "note7.md").write_text("The crest of Town7 is a golden eel.")
        print(f"A question after one file was edited: {seconds_to_answer(7, 'golden eel'):.2f} s")


if __name__ == "__main__":
    main()
