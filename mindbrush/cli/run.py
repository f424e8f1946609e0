"""`mindbrush run`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from .options import Images, Json, Reasoning, Request, Search, Switch


def run(
    request: Request,
    image: Images = None,
    out: Annotated[Path, typer.Option(help="Where the run's new folder is made.")] = Path("mindbrush-output"),
    generator: Annotated[str, typer.Option(help="comfyui, diffusers, openai, dashscope or vllm-omni.")] = "",
    repairs: Annotated[int, typer.Option(help="The most redraws. 0: check only.")] = 1,
    seed: Annotated[int | None, typer.Option(help="Default: a random one.")] = None,
    width: Annotated[int, typer.Option(help="0: the model's usual width.")] = 0,
    height: Annotated[int, typer.Option(help="0: the model's usual height.")] = 0,
    steps: Annotated[int, typer.Option(help="0: the model's usual number.")] = 0,
    cfg: Annotated[float, typer.Option(help="0: the model's usual guidance.")] = 0,
    negative_prompt: Annotated[str, typer.Option(help="What to avoid.")] = "",
    lora: Annotated[Path | None, typer.Option(help="A .safetensors file, or for ComfyUI its name there.")] = None,
    search: Search = Switch.auto,
    reasoning: Reasoning = Switch.auto,
    as_json: Json = False,
) -> None:
    """Research a request, draw it, check and repair the picture, and write a report."""
    from .. import api, summary
    from ..job import NotDrawnError
    from .terminal import show, terminal_host

    options = {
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
                host=host,
                **options,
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
