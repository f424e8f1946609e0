"""From the options of `batch` and `eval` to those who make the rows."""

import os
import re
from collections.abc import Sequence

from ..batch.cluster import DaskExecutor
from ..batch.worker import LocalExecutor
from ..errors import InputError
from ..generators import split_generator
from ..host import AnnouncementsOnly, Host
from ..llm import provider_of
from ..settings import Settings
from ..state import ModelChoice
from ..support.endpoints import is_loopback


def open_executor(servers: Sequence[str], scheduler: str, jobs: int, host: Host) -> DaskExecutor | LocalExecutor:
    servers = list(dict.fromkeys(server.strip().rstrip("/") for server in servers))
    if servers and scheduler:
        raise InputError("Give --server or --scheduler, not both. A worker's MINDBRUSH_COMFYUI_URL names its ComfyUI.")
    if scheduler and not re.fullmatch(r"(tcp://|tls://)?([\w.-]+|\[[0-9a-fA-F:]+\]):\d+/?", scheduler):
        raise InputError("A scheduler's address looks like tcp://host:8786.")
    if scheduler and Settings.load().offline and not is_loopback(f"//{scheduler.rpartition('://')[2]}"):
        raise InputError(f"The offline switch forbids the scheduler at {scheduler}.")
    if scheduler or len(servers) > 1:
        return DaskExecutor(scheduler, servers, jobs)
    if servers:
        os.environ["MINDBRUSH_COMFYUI_URL"] = servers[0]
    return LocalExecutor(jobs, AnnouncementsOnly(host))


def generator_for(text: str, servers: Sequence[str], defaults: Settings | None = None) -> tuple[str, str]:
    """NAME[:MODEL]. What it leaves out is taken from `defaults`, or stays empty."""
    name, model = split_generator(text)
    if servers and name not in ("", "comfyui"):
        raise InputError(f"--server names a ComfyUI, so it cannot go with the generator {name}.")
    name = "comfyui" if servers else name or (defaults.generator if defaults else "")
    return name, model or (defaults.image_models.get(name, "") if defaults else "")


def model_for(text: str, defaults: Settings | None) -> ModelChoice:
    """PROVIDER[:MODEL], in the same way."""
    provider, _, model = text.strip().partition(":")
    choice = ModelChoice(provider=provider.lower() or "default", model=model)
    provider = provider_of(choice, defaults or Settings())
    return ModelChoice(provider=provider, model=model or defaults.models.get(provider, "")) if defaults else choice
