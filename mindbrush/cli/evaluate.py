"""`mindbrush eval`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from . import options


def evaluate(
    benchmark: Annotated[
        str, typer.Argument(help="Such as mind-bench, wise-legacy, wise-verified, risebench, geneval++, imagine.")
    ],
    data: Annotated[list[Path], typer.Argument(help="The benchmark's JSON or JSON Lines files, or their folder.")],
    out: Annotated[Path, typer.Option(help="The evaluation's folder. The same one again resumes it.")],
    pictures: Annotated[Path | None, typer.Option(help="Score the pictures in this folder, and draw none.")] = None,
    setting: Annotated[
        list[str] | None, typer.Option(help="baseline, reasoning, search, both, verify (default) or all. Repeatable.")
    ] = None,
    llm: Annotated[list[str] | None, typer.Option(help="For the stages: PROVIDER[:MODEL]. Repeatable.")] = None,
    generator: Annotated[list[str] | None, typer.Option(help=f"{options.GENERATOR_HELP} Repeatable.")] = None,
    judge: Annotated[str, typer.Option(help="PROVIDER[:MODEL]. Default: the model of your settings.")] = "",
    limit: Annotated[int | None, typer.Option(min=1, help="Only so many items of each category.")] = None,
    data_root: Annotated[Path | None, typer.Option(help="Where the benchmark's own pictures are named from.")] = None,
    prompt_key: Annotated[str, typer.Option(help="In Mind-Bench's format, the key of the request.")] = "",
    picture_key: Annotated[str, typer.Option(help="In Mind-Bench's format, the key of the input picture.")] = "",
    server: options.Servers = None,
    scheduler: options.Scheduler = "",
    jobs: options.Jobs = 4,
    seed: Annotated[int, typer.Option(min=0, max=2**64 - 1, help="The same for every picture.")] = 0,
    repairs: options.Repairs = 1,
    width: options.Width = 0,
    height: options.Height = 0,
    steps: options.Steps = 0,
    cfg: options.Cfg = 0,
    negative_prompt: options.NegativePrompt = "",
    lora: options.Lora = None,
    as_json: options.Json = False,
    verbose: options.Verbose = False,
) -> None:
    """Draw, judge and score a benchmark. Run it again to resume."""
    import asyncio

    from ..batch.orders import Plan
    from ..evaluation import benchmark_named, reading, report, runner, safeguards
    from ..evaluation.entries import DataOptions
    from ..evaluation.variants import variants
    from ..jobs.recipe import Recipe
    from ..settings import Settings
    from .executor import generator_for, model_for, open_executor
    from .terminal import show, terminal_host, warn

    recipe = Recipe.from_user(
        repairs, width=width, height=height, steps=steps, cfg=cfg, negative_prompt=negative_prompt, lora=lora
    )
    if pictures and (setting or llm or generator or server or scheduler or recipe != Recipe()):
        raise InputError("With --pictures nothing is drawn, so leave out the options for drawing.")
    chosen, files, settings = benchmark_named(benchmark), reading.data_files(data), Settings.load()
    items = reading.read_items(chosen, files, DataOptions(data_root, prompt_key, picture_key))
    if picture_key and not any(item.row.pictures for item in items):
        warn(f'No item has an input picture under "{picture_key}".')
    items = reading.first_of_each_category(items, limit or len(items))
    safeguards.check_pictures(items, warn)
    job = runner.Evaluation(chosen, items, out.expanduser(), model_for(judge, settings), jobs)
    with terminal_host() as host:
        if pictures:
            result = asyncio.run(runner.evaluate_folder(job, pictures, host))
        else:
            safeguards.check_library(items, [*files, job.out], settings)
            # Defaults are spelt out, so that other settings make another run. A cluster's workers have their own.
            own = None if scheduler else settings
            field = variants(
                Plan(recipe=recipe, seed=seed),
                [name.lower() for name in setting or ["verify"]],
                [model_for(text, own) for text in llm or [""]],
                [generator_for(text, server or (), own) for text in generator or [""]],
            )
            result = asyncio.run(runner.evaluate(job, field, open_executor(server or (), scheduler, jobs, host), host))
    show(
        result.model_dump_json(indent=2) if as_json else f"{report.as_text(result)}\nReport: {job.out / 'report.html'}"
    )
    if not result.is_complete:
        warn("Some items have no score. The same command again retries them.")
        raise typer.Exit(1)
