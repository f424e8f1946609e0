"""vLLM-Omni. A server holds one model, so edits may go to a second server."""

import dataclasses
from typing import Any

from ..errors import SettingsError
from ..pictures import Picture
from ..profiles.qwen import QWEN
from ..support.endpoints import Vendor
from .base import PaintJob
from .hosted import Hosted

EDITOR = Vendor("vllm-omni-edit", "vLLM-Omni", key_variable="VLLM_API_KEY")


class VllmOmni(Hosted):
    name = "vllm-omni"
    vendor = Vendor("vllm-omni", "vLLM-Omni", "http://localhost:8000/v1", "VLLM_API_KEY")
    family = dataclasses.replace(QWEN, usual_side=1024)  # The server may hold a smaller model.

    async def request_pictures(self, job: PaintJob) -> list[Picture]:
        try:
            endpoint = self.endpoint(EDITOR if job.pictures else None)
        except SettingsError:  # no second server
            endpoint = self.endpoint()
        options = job.options
        fields: dict[str, Any] = {
            "prompt": job.prompt,
            "size": f"{job.width}x{job.height}",
            "n": options.count,
            "seed": options.seed % 2**32,
            "negative_prompt": options.negative_prompt or " ",  # without one, there is no guidance
            **({"num_inference_steps": options.steps} if options.steps else {}),
            **({"true_cfg_scale": options.cfg} if options.cfg else {}),
        }
        path, file_field = ("edits", "image") if job.pictures else ("generations", "")
        return await self.from_base64(
            endpoint, await self.post(endpoint, f"{endpoint.url}/images/{path}", job, fields, file_field)
        )
