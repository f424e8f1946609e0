"""Qwen-Image on DashScope."""

from .. import limits
from ..endpoints import origin
from ..errors import GeneratorError, SourceError
from ..llm.providers import PROVIDERS
from ..pictures import Picture
from ..tasks import in_thread, side_by_side
from .base import Job, Sizes
from .hosted import Hosted

_PATH = "/api/v1/services/aigc/multimodal-generation/generation"


class DashScope(Hosted):
    name = "dashscope"
    service = PROVIDERS["dashscope"].service
    accepted = Sizes(usual_side=1328, least_area=512 * 512, most_area=2048 * 2048, most_ratio=8)
    most_pictures = 6

    async def paint(self, job: Job) -> list[Picture]:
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
            responses = await side_by_side(self.services.web.fetch(url, limits.PICTURE_BYTES) for url in urls)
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
