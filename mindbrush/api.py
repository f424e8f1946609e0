"""The Python API: `mindbrush.think` and `mindbrush.run`. The command line calls these too."""

import asyncio
import concurrent.futures
import os
from collections.abc import Coroutine, Iterable
from pathlib import Path
from typing import Any, TypeVar, get_args

from PIL import Image, ImageOps

from .errors import InputError, MindBrushError
from .generators import split_generator
from .host import Host
from .jobs.recipe import Recipe, random_seed
from .jobs.run import NotDrawnError, Result
from .jobs.run import run as run_job
from .jobs.think import think as think_job
from .pictures import Picture
from .settings import Settings
from .state import Choices, LayoutChoice, ReviewOptions, State, Switch, UserPicture

__all__ = ["Host", "MindBrushError", "NotDrawnError", "Result", "State", "run", "think"]

T = TypeVar("T")
Images = Iterable[str | os.PathLike[str] | Image.Image]


def think(
    request: str,
    images: Images = (),
    *,
    search: Switch = "auto",
    reasoning: Switch = "auto",
    layout: LayoutChoice = "auto",
    host: Host | None = None,
) -> State:
    """Research a request. The master prompt and the references are in the state's `brief`."""
    return _wait(think_job(_start(request, images, search, reasoning, layout), Settings.load(), host))


def run(
    request: str,
    images: Images = (),
    *,
    out: str | os.PathLike[str] = "mindbrush-output",
    search: Switch = "auto",
    reasoning: Switch = "auto",
    generator: str = "",
    repairs: int = 1,
    layout: LayoutChoice = "auto",
    fallback: bool = False,
    host: Host | None = None,
    **options: Any,
) -> Result:
    """Research, draw, check and repair, into a new folder under `out`. `options` are those of DrawOptions."""
    if options.get("seed") is None:
        options["seed"] = random_seed()
    recipe = Recipe.from_user(repairs, **options)
    state, settings = _start(request, images, search, reasoning, layout), Settings.load()
    name, model = split_generator(generator)
    settings = settings.replace(
        generator=name or settings.generator, image_models=settings.image_models | ({name: model} if model else {})
    )
    return _wait(run_job(state, settings, host or Host(), Path(out).expanduser(), recipe, fallback=fallback))


def _start(request: str, images: Images, search: Switch, reasoning: Switch, layout: LayoutChoice) -> State:
    if layout not in get_args(LayoutChoice):
        raise InputError(f"layout must be one of: {', '.join(get_args(LayoutChoice))}.")
    if not {search, reasoning} <= set(get_args(Switch)):
        raise InputError('search and reasoning must each be "auto", "on" or "off".')
    pictures = [
        Picture.from_image(ImageOps.exif_transpose(image))
        if isinstance(image, Image.Image)
        else Picture.from_file(Path(image))
        for image in ([images] if isinstance(images, str | os.PathLike | Image.Image) else images)
    ]
    choices = Choices(search=search, reasoning=reasoning, review_options=ReviewOptions(layout=layout))
    return State.start(request, [UserPicture(picture=picture) for picture in pictures], choices)


def _wait(work: Coroutine[Any, Any, T]) -> T:
    """Also from a notebook, whose own event loop is already running."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with concurrent.futures.ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    return asyncio.run(work)
