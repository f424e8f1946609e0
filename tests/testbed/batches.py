"""Running batches and evaluations through the command, and reading their folders."""

import json
import os
import subprocess
import sys

from typer.testing import CliRunner

from mindbrush.cli import app
from mindbrush.errors import MindBrushError

from .processes import ROOT


def configure(home, settings):
    (home / "settings.json").write_text(json.dumps(settings, default=str))


def invoke(*arguments):
    """The command in this process. `error` is what it would have printed after "Error:"."""
    result = CliRunner().invoke(app, [str(argument) for argument in arguments])
    if result.exception and not isinstance(result.exception, MindBrushError | SystemExit):
        raise result.exception
    result.error = str(result.exception) if isinstance(result.exception, MindBrushError) else ""
    return result


def launch(*arguments, **variables):
    """The command in a process group of its own."""
    line = [sys.executable, "-m", "mindbrush", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen(line, cwd=ROOT, env={**os.environ, **variables}, start_new_session=True, **pipes)


def records(out):
    found = [json.loads(file.read_bytes()) for file in out.glob("results/*/result.json")]
    assert len({record["id"] for record in found}) == len(found)
    return {record["id"]: record for record in found}
