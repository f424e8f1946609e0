"""Qwen-Image on DashScope."""

import dataclasses

from .. import limits
from ..errors import GeneratorError, SourceError
from ..llm.providers import PROVIDERS
from ..pictures import Picture
from ..profiles.base import SizeLimits
from ..profiles.qwen import QWEN
from ..support.concurrency import gather_or_cancel, in_thread
from ..support.endpoints import origin
from .base import PaintJob
from .hosted import Hosted

_PATH = "/api/v1/services/aigc/multimodal-generation/generation"


class DashScope(Hosted):
    name = "dashscope"
    vendor = PROVIDERS["dashscope"].vendor
    family = dataclasses.replace(
        QWEN,
        usual_side_with_pictures=QWEN.usual_side,
        size_limits=SizeLimits(least_area=512 * 512, most_area=2048 * 2048, most_ratio=8),
    )
    most_pictures = 6

    async def request_pictures(self, job: PaintJob) -> list[Picture]:
        endpoint, options = self.endpoint(), job.options
        images = [{"image": await in_thread(_data_url, picture)} for picture in job.pictures]
        parameters = {
            "size": f"{job.width}*{job.height}",
            "n": options.count,
            "seed": options.seed % 2**31,
            "prompt_extend": False,  # it would rewrite the master prompt
            "watermark": False,
            **({"negative_prompt": options.negative_prompt} if options.negative_prompt else {}),
        }
        message = {"role": "user", "content": [*images, {"text": job.prompt}]}
        body = {"model": self.model, "input": {"messages": [message]}, "parameters": parameters}
        data = await self.post(endpoint, origin(endpoint.url) + _PATH, job, body)
        try:
            parts = [part for choice in data["output"]["choices"] for part in choice["message"]["content"]]
            urls = [str(part["image"]) for part in parts if "image" in part]
        except (LookupError, TypeError):
            urls = []
        try:
            responses = await gather_or_cancel(self.services.web.fetch(url, limits.PICTURE_BYTES) for url in urls)
        except SourceError as error:
            raise GeneratorError(
                f"DashScope drew, but the download failed: {error}. Fetch it soon from: {' '.join(urls)}"
            ) from None
        return await self.opened(endpoint, [response.body for response in responses])


def _data_url(picture: Picture) -> str:
    """Within its limit of 10 MB, base64 included."""
    picture = picture.within(2048)
    return (
        picture if len(picture.data) < 7_000_000 else Picture.from_image(picture.image(), lossless=False)
    ).data_url()
