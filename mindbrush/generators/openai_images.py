"""OpenAI Images."""

from ..llm.providers import PROVIDERS
from ..pictures import Picture
from ..profiles.gpt_image import GPT_IMAGE
from ..profiles.qwen import QWEN
from .base import PaintJob
from .hosted import Hosted


class OpenAIImages(Hosted):
    name = "openai"
    vendor = PROVIDERS["openai"].vendor
    family = GPT_IMAGE

    async def target(self) -> str:
        """Every input picture is charged, so a run chooses no more references than it does for Qwen-Image."""
        return QWEN.name

    async def request_pictures(self, job: PaintJob) -> list[Picture]:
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
