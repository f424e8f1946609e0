"""Short ways to run the engine."""

import asyncio
import json
import os
import subprocess
import sys

from mindbrush import pipeline
from mindbrush.services import Services
from mindbrush.settings import Settings
from mindbrush.state import Choices, State

from .processes import ROOT

LIBRARY = ROOT / "examples" / "library"


def settings_for(chat=None, **changes):
    """Never the default sources, which are on the internet."""
    base = {"sources": ["library"], "library": [LIBRARY], **(chat.settings if chat else {})}
    for name in ("endpoints", "keys"):
        changes[name] = {**base.get(name, {}), **changes.get(name, {})}
    return {**base, **changes}


def think(chat, request, pictures=(), choices=None, **settings):
    state = State.start(request, pictures, Choices(**choices or {}))
    return asyncio.run(pipeline.think(state, Settings(**settings_for(chat, **settings))))


def with_services(work, chat=None, **settings):
    """The result of `await work(services)`, and the journal."""

    async def run():
        async with Services(Settings(**settings_for(chat, **settings))) as services:
            return await work(services), services.journal

    return asyncio.run(run())


def command(home, *arguments, settings=None, **variables):
    """Run the mindbrush command."""
    (home / "settings.json").write_text(json.dumps(settings or settings_for(), default=str))
    line = [sys.executable, "-m", "mindbrush", *map(str, arguments)]
    environment = {**os.environ, **variables}
    return subprocess.run(line, cwd=ROOT, env=environment, capture_output=True, encoding="utf-8", check=False)
