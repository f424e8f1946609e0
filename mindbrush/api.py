"""The Python API: `mindbrush.think` and `mindbrush.run`. The command line calls these too."""

import asyncio
import concurrent.futures
import os
import secrets
from collections.abc import Coroutine, Iterable
from pathlib import Path
from typing import Any, TypeVar

from PIL import Image, ImageOps
from pydantic import ValidationError

from . import job, limits, pipeline
from .errors import InputError
from .frozen import describe
from .generators import DrawOptions
from .host import Host
from .pictures import Picture
from .settings import Settings
from .state import Choices, State, Switch, UserPicture

T = TypeVar("T")
Images = Iterable[str | os.PathLike[str] | Image.Image]


def think(
    request: str, images: Images = (), *, search: Switch = "auto", reasoning: Switch = "auto", host: Host | None = None
) -> State:
    """Research a request. The master prompt and the references are in the state's `brief`."""
    return _wait(pipeline.think(_start(request, images, search, reasoning), Settings.load(), host))


def run(
    request: str,
    images: Images = (),
    *,
    out: str | os.PathLike[str] = "mindbrush-output",
    search: Switch = "auto",
    reasoning: Switch = "auto",
    generator: str = "",
    repairs: int = 1,
    host: Host | None = None,
    **options: Any,
) -> job.Result:
    """Research, draw, check and repair, into a new folder under `out`. `options` are those of DrawOptions."""
    if not 0 <= repairs <= limits.REPAIRS:
        raise InputError(f"The limit is {limits.REPAIRS} repairs.")
    if options.get("seed") is None:
        options["seed"] = secrets.randbelow(2**31)
    try:
        drawing = DrawOptions(**options)
    except ValidationError as error:
        raise InputError(f"An option cannot be used. {describe(error)}") from None
    state, settings = _start(request, images, search, reasoning), Settings.load()
    settings = settings.replace(generator=generator or settings.generator)
    return _wait(job.run(state, settings, host or Host(), Path(out).expanduser(), drawing, repairs))


def _start(request: str, images: Images, search: Switch, reasoning: Switch) -> State:
    pictures = [
        Picture.from_image(ImageOps.exif_transpose(image))
        if isinstance(image, Image.Image)
        else Picture.from_file(Path(image))
        for image in ([images] if isinstance(images, str | os.PathLike | Image.Image) else images)
    ]
    return State.start(
        request, [UserPicture(picture=picture) for picture in pictures], Choices(search=search, reasoning=reasoning)
    )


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
