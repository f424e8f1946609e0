"""Model calls and seconds from a request to its master prompt: python -m benchmarks.research."""

import asyncio
import os
import statistics
import tempfile
import time
from typing import Any

from mindbrush.jobs.think import think
from mindbrush.settings import Settings
from mindbrush.state import State

from . import simulation


def timed(request: str, settings: dict[str, Any]) -> tuple[State, float]:
    started = time.perf_counter()
    state = asyncio.run(think(State.start(request), Settings(**settings)))
    seconds = time.perf_counter() - started
    assert not state.open_gaps(), state.warnings
    return state, seconds


def twice(request: str, settings: dict[str, Any]) -> tuple[State, float, float]:
    """With an empty cache, and again."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["MINDBRUSH_HOME"] = home
        (state, first), (repeat, second) = timed(request, settings), timed(request, settings)
    assert all(step.cached for step in repeat.trace)
    assert repeat.brief == state.brief
    return state, first, second


def main() -> None:
    with simulation.services() as settings:
        print(f"First request of a process, 2 text and 2 picture queries: {twice('search 2', settings)[1]:.2f} s")
        for count in (2, 8):
            states, firsts, repeats = zip(*(twice(f"search {count}", settings) for _ in range(3)), strict=True)
            print(
                f"{count} text and {count} picture queries: "
                f"{statistics.median(firsts):.2f} s (slowest {max(firsts):.2f}); "
                f"from the cache {statistics.median(repeats):.2f} s (slowest {max(repeats):.2f}); "
                f"{len(states[0].facts)} facts, {len(states[0].candidates)} pictures"
            )
    with simulation.services(scale=0) as settings:
        for request in ("direct", "search 2", "reason 1", "search 2, reason 1"):
            state = twice(request, settings)[0]
            print(f"Route {state.route}: {sum(step.kind == 'model' for step in state.trace)} model calls")


if __name__ == "__main__":
    main()
