"""`mindbrush run`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from . import options
from .options import LayoutChoice, Switch


def run(
    request: options.Request,
    image: options.Images = None,
    out: Annotated[Path, typer.Option(help="Where the run's new folder is made.")] = Path("mindbrush-output"),
    generator: Annotated[str, typer.Option(help=options.GENERATOR_HELP)] = "",
    repairs: options.Repairs = 1,
    seed: Annotated[int | None, typer.Option(help="Default: a random one.")] = None,
    width: options.Width = 0,
    height: options.Height = 0,
    steps: options.Steps = 0,
    cfg: options.Cfg = 0,
    negative_prompt: options.NegativePrompt = "",
    lora: options.Lora = None,
    search: options.Search = Switch.auto,
    reasoning: options.Reasoning = Switch.auto,
    layout: options.Layout = LayoutChoice.auto,
    fallback: Annotated[
        bool, typer.Option("--fallback", help="Where no image model can be had, draw with the layout generator.")
    ] = False,
    as_json: options.Json = False,
    verbose: options.Verbose = False,
) -> None:
    """Research a request, draw it, check and repair the picture, and write a report."""
    from .. import api
    from ..jobs.run import NotDrawnError
    from ..output import summary
    from .terminal import show, terminal_host

    drawing = {
        "seed": seed,
        "width": width,
        "height": height,
        "steps": steps,
        "cfg": cfg,
        "negative_prompt": negative_prompt,
        "lora": lora,
    }
    failure = None
    try:
        with terminal_host() as host:
            result = api.run(
                request,
                image or (),
                out=out,
                search=search.value,
                reasoning=reasoning.value,
                generator=generator,
                repairs=repairs,
                layout=layout.value,
                fallback=fallback,
                host=host,
                **drawing,
            )
    except NotDrawnError as error:
        result, failure = error.result, error
    state, report = result.state, result.folder / "report.html"
    if as_json:
        paths = {
            "folder": str(result.folder),
            "picture": None if failure else str(result.picture),
            "report": str(report),
        }
        text = json.dumps({**paths, "state": state.to_dict(pixels=False)}, ensure_ascii=False, indent=2)
    else:
        text = summary.join(summary.full_text(state), "" if failure else f"Picture: {result.picture}\nReport: {report}")
    show(text, state.warnings[:-1] if failure else state.warnings)  # the last is the failure itself
    if failure:
        raise failure
