"""Benchmarks: their files, their judges and their scores. No stage imports this package."""

from ..errors import InputError
from ..support.registry import load_entries
from .base import Benchmark

_BENCHMARK_TYPES = load_entries(
    __name__,
    "mind_bench.MindBench",
    "wise.WiseLegacy",
    "wise.WiseVerified",
    "risebench.RiseBench",
    "geneval.GenEvalPlusPlus",
    "imagine.ImagineBench",
)
BENCHMARKS: dict[str, Benchmark] = {name: benchmark_type() for name, benchmark_type in _BENCHMARK_TYPES.items()}


def benchmark_named(name: str) -> Benchmark:
    if name.lower() not in BENCHMARKS:
        raise InputError(f'There is no benchmark "{name}". Choose one of: {", ".join(BENCHMARKS)}.')
    return BENCHMARKS[name.lower()]
