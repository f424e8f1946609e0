"""vLLM-Omni. A server holds one model, so edits may go to a second server."""

import dataclasses
from typing import Any

from ..errors import SettingsError
from ..pictures import Picture
from ..profiles.qwen import QWEN
from ..support.endpoints import Endpoint, Vendor
from .base import PaintJob
from .hosted import Hosted

EDITOR = Vendor("vllm-omni-edit", "vLLM-Omni", key_variable="VLLM_API_KEY")
_SEED_LIMIT = 2**32  # Only seeds below this are sent.


class VllmOmni(Hosted):
    name = "vllm-omni"
    vendor = Vendor("vllm-omni", "vLLM-Omni", "http://localhost:8000/v1", "VLLM_API_KEY")
    family = dataclasses.replace(QWEN, usual_side=1024)  # The server may hold a smaller model.

    async def request_pictures(self, job: PaintJob) -> list[Picture]:
        endpoint = self._edit_endpoint() if job.pictures else self.endpoint()
        options = job.options
        fields: dict[str, Any] = {
            "prompt": job.prompt,
            "size": f"{job.width}x{job.height}",
            "n": options.count,
            "seed": options.seed % _SEED_LIMIT,
            "negative_prompt": options.negative_prompt or " ",  # Without one, there is no guidance.
        }
        if options.steps:
            fields["num_inference_steps"] = options.steps
        if options.cfg:
            fields["true_cfg_scale"] = options.cfg
        return await self.post_openai_style(endpoint, job, fields, file_field="image")

    def _edit_endpoint(self) -> Endpoint:
        try:
            return self.endpoint(EDITOR)
        except SettingsError:  # No second server is set up.
            return self.endpoint()
