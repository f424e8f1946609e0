"""Benchmarks: their files, their judges and their scores. No stage imports this package."""

from ..errors import InputError
from .base import Benchmark
from .geneval import GenEvalPlusPlus
from .imagine import ImagineBench
from .mind_bench import MindBench
from .risebench import RiseBench
from .wise import WiseLegacy, WiseVerified

BENCHMARKS: dict[str, Benchmark] = {
    benchmark.name: benchmark
    for benchmark in (
        MindBench(),
        WiseLegacy(),
        WiseVerified(),
        RiseBench(),
        GenEvalPlusPlus(),
        ImagineBench(),
    )
}


def benchmark_named(name: str) -> Benchmark:
    if name.lower() not in BENCHMARKS:
        raise InputError(f'There is no benchmark "{name}". Choose one of: {", ".join(BENCHMARKS)}.')
    return BENCHMARKS[name.lower()]
