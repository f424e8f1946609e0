"""OpenAI Images."""

from ..llm.providers import PROVIDERS
from ..pictures import Picture
from .base import Job, Sizes
from .hosted import Hosted


class OpenAIImages(Hosted):
    name = "openai"
    service = PROVIDERS["openai"].service
    accepted = Sizes(least_area=655_360, most_area=8_294_400, most_side=3840, most_ratio=3)
    slots = 16

    async def paint(self, job: Job) -> list[Picture]:
        endpoint, avoid = self.endpoint(), job.options.negative_prompt.strip()
        fields = {
            "model": self.model,
            "prompt": f"{job.prompt}\nAvoid: {avoid}" if avoid else job.prompt,  # it has no negative prompt, nor a seed
            "size": f"{job.width}x{job.height}",
            "n": job.options.count,
        }
        path, file_field = ("edits", "image[]") if job.pictures else ("generations", "")
        return await self.from_base64(
            endpoint, await self.post(endpoint, f"{endpoint.url}/images/{path}", job, fields, file_field)
        )
