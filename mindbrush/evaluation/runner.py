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
from .base import Benchmark, BenchmarkItem
from .marking import ItemScorer
from .pictures import PictureOrError, export_pictures, find_pictures
from .report import FORMAT_VERSION, EvaluationReport, VariantResult, judge_notice, write_report
from .scores import tabulate
from .variants import Variant


@dataclass(frozen=True)
class Evaluation:
    benchmark: Benchmark
    items: Sequence[BenchmarkItem]
    out: Path
    judge: ModelChoice
    jobs: int = 4

    def claim(self) -> AbstractContextManager[None]:
        return claimed(self.out, "eval", version=FORMAT_VERSION, benchmark=self.benchmark.name)


@dataclass(frozen=True)
class _VariantPictures:
    """The pictures of one variant, ready to be judged."""

    name: str
    folder: str
    pictures: Sequence[PictureOrError]
    models: tuple[str, ...] = ()
    incomplete: int = 0


async def evaluate(
    job: Evaluation, variants: Sequence[Variant], executor_context: AbstractAsyncContextManager[Executor], host: Host
) -> EvaluationReport:
    """Only an item's `row` goes to the batch, so nothing that is meant for the judge can reach a stage."""
    async with Services(Settings.load(), AnnouncementsOnly(host)) as services:
        judge = services.language_model(job.judge, Journal())
        await judge.prepare()  # This comes first, so that a judge without a key costs no picture.
        with job.claim():
            async with executor_context as executor:
                drawn = [await _draw_variant(job, variant, executor, host) for variant in variants]
                if uses_local_gpu(job.judge, services.settings):
                    await executor.release_gpu()
            return await _judge_and_report(job, drawn, judge, host)


async def evaluate_folder(job: Evaluation, folder: Path, host: Host) -> EvaluationReport:
    """Score pictures that exist already."""
    folder = folder.resolve()
    given = _VariantPictures(name=folder.name, folder="given", pictures=find_pictures(folder, job.items))
    async with Services(Settings.load(), AnnouncementsOnly(host)) as services:
        judge = services.language_model(job.judge, Journal())
        await judge.prepare()
        with job.claim():
            return await _judge_and_report(job, [given], judge, host)


async def _draw_variant(job: Evaluation, variant: Variant, executor: Executor, host: Host) -> _VariantPictures:
    host.announce(f"Drawing: {variant.name}")
    folder = job.out / variant.folder
    rows = [item.row for item in job.items]
    summary = await run_batch(rows, variant.plan, folder, executor, host)
    if summary.stopped:
        raise MindBrushError(f"{summary.stopped} Then run the same command again to go on.")
    pictures = export_pictures(BatchFolder(folder), job.items)
    return _VariantPictures(variant.name, variant.folder, pictures, summary.models, summary.incomplete)


async def _judge_and_report(
    job: Evaluation, variants: Sequence[_VariantPictures], judge: LanguageModel, host: Host
) -> EvaluationReport:
    scorer = ItemScorer(job.benchmark, job.out, judge, host, job.jobs)
    runs = []
    try:
        for variant in variants:
            results = await scorer.score_all(variant.folder, job.items, variant.pictures)
            run = VariantResult(
                name=variant.name,
                models=variant.models,
                incomplete=variant.incomplete,
                table=tabulate(job.benchmark, results),
                items=tuple(results),
            )
            runs.append(run)
        is_small = await judge.is_small()
    finally:
        await release_models()
    report = EvaluationReport(
        benchmark=job.benchmark.name,
        title=job.benchmark.title,
        metric=job.benchmark.metric,
        top=job.benchmark.best_score,
        judge=judge.name,
        notice=judge_notice(job.benchmark, judge.name, is_small),
        runs=tuple(runs),
    )
    write_report(report, job.out)
    return report
