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
        """Return Qwen-Image's profile name.

        Every input picture is charged, so a run chooses no more references than it does for Qwen-Image.
        """
        return QWEN.name

    async def request_pictures(self, job: PaintJob) -> list[Picture]:
        endpoint = self.endpoint()
        # The API takes no negative prompt and no seed.
        prompt = job.prompt
        negative_prompt = job.options.negative_prompt.strip()
        if negative_prompt:
            prompt += f"\nAvoid: {negative_prompt}"
        fields = {"model": self.model, "prompt": prompt, "size": f"{job.width}x{job.height}", "n": job.options.count}
        return await self.post_openai_style(endpoint, job, fields, file_field="image[]")
