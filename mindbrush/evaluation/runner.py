"""An evaluation from end to end: draw every variant's pictures, then judge them, then report."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from ..batch.folder import BatchFolder
from ..batch.runner import Executor, run_batch
from ..errors import MindBrushError
from ..host import AnnouncementsOnly, Host, Journal
from ..llm import LanguageModel, release_models, uses_local_gpu
from ..output.claim import claimed
from ..services import Services
from ..settings import Settings
from ..state import ModelChoice
from . import pictures
from .base import Benchmark, Item
from .marking import Marker
from .report import FORMAT_VERSION, Report, Standing, notice, write_report
from .scores import tabulate
from .variants import Variant


@dataclass(frozen=True)
class Evaluation:
    benchmark: Benchmark
    items: Sequence[Item]
    out: Path
    judge: ModelChoice
    jobs: int = 4

    def claim(self) -> AbstractContextManager[None]:
        return claimed(self.out, "eval", version=FORMAT_VERSION, benchmark=self.benchmark.name)


async def evaluate(
    job: Evaluation, variants: Sequence[Variant], executor: AbstractAsyncContextManager[Executor], host: Host
) -> Report:
    """Only an item's `row` goes to the batch, so nothing that is meant for the judge can reach a stage."""
    async with Services(Settings.load(), AnnouncementsOnly(host)) as services:
        judge = services.language_model(job.judge, Journal())
        await judge.prepare()  # first, so that a judge without a key costs no picture
        with job.claim():
            drawn = {}
            async with executor as hands:
                for variant in variants:
                    host.announce(f"Drawing: {variant.name}")
                    folder = job.out / variant.folder
                    summary = await run_batch([item.row for item in job.items], variant.plan, folder, hands, host)
                    if summary.stopped:
                        raise MindBrushError(f"{summary.stopped} Then run the same command again to go on.")
                    found = pictures.exported(BatchFolder(folder), job.items)
                    drawn[variant.name] = _Entrant(variant.folder, found, summary.models, summary.incomplete)
                if uses_local_gpu(job.judge, services.settings):
                    await hands.release_gpu()
            return await _judged(job, drawn, judge, host)


async def evaluate_folder(job: Evaluation, folder: Path, host: Host) -> Report:
    """Of pictures that exist already."""
    entrant = _Entrant("given", pictures.given(folder.resolve(), job.items))
    async with Services(Settings.load(), AnnouncementsOnly(host)) as services:
        judge = services.language_model(job.judge, Journal())
        await judge.prepare()
        with job.claim():
            return await _judged(job, {folder.resolve().name: entrant}, judge, host)


@dataclass(frozen=True)
class _Entrant:
    folder: str
    found: pictures.Found
    models: tuple[str, ...] = ()
    incomplete: int = 0


async def _judged(job: Evaluation, entrants: dict[str, _Entrant], judge: LanguageModel, host: Host) -> Report:
    marker, standings = Marker(job.benchmark, job.out, judge, host, job.jobs), []
    try:
        for name, entrant in entrants.items():
            results = await marker.mark_all(entrant.folder, job.items, entrant.found)
            table = tabulate(job.benchmark, results)
            standings.append(
                Standing(
                    name=name, models=entrant.models, incomplete=entrant.incomplete, table=table, items=tuple(results)
                )
            )
        small = await judge.is_small()
    finally:
        await release_models()
    report = Report(
        benchmark=job.benchmark.name,
        title=job.benchmark.title,
        metric=job.benchmark.metric,
        top=job.benchmark.top,
        judge=judge.name,
        notice=notice(job.benchmark, judge.name, small),
        runs=tuple(standings),
    )
    write_report(report, job.out)
    return report
