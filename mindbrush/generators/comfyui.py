"""The user's running ComfyUI, with this pack installed and the Qwen-Image files in place."""

import asyncio
import contextlib
import re
import uuid
from typing import Any

import aiohttp
from yarl import URL

from .. import limits
from ..errors import GeneratorError, SourceError
from ..net.messages import Request
from ..net.replies import error_text
from ..net.tls import tls_context
from ..pictures import Picture, decode
from ..settings import Service, is_loopback
from ..tasks import in_thread
from .base import Generator, Job, Sizes

COMFYUI = Service("comfyui", "ComfyUI", "http://127.0.0.1:8188")

# For each part: its loader, the loader's input, and the file names that fit, best first.
_PARTS = {
    "generate": ("UNETLoader", "unet_name", ("qwen.image.2512", "qwen.image.(fp8|bf16)")),
    "edit": ("UNETLoader", "unet_name", ("qwen.image.edit.2511", "qwen.image.edit.2509")),
    "text encoder": ("CLIPLoader", "clip_name", (r"qwen.2\.5.vl.7b",)),
    "VAE": ("VAELoader", "vae_name", ("qwen.image.vae",)),
}


class ComfyServer(Generator):
    name = "comfyui"
    _files: dict[str, str] | None = None

    async def check(self) -> str:
        files = await self._find_files()
        return f"{' and '.join(files[part] for part in ('generate', 'edit') if part in files)} on {self._label}"

    async def prepare(self) -> None:
        await self._find_files()

    async def leave_the_gpu(self) -> None:
        if self.settings.llm in ("embedded", "ollama") and is_loopback(self.settings.endpoint(COMFYUI).url):
            with contextlib.suppress(GeneratorError):
                await self._call("/free", {"unload_models": True})  # they stay in its RAM

    async def sizes(self, with_pictures: bool) -> Sizes:
        return Sizes(usual_side=1024 if with_pictures else 1328)

    async def paint(self, job: Job) -> list[Picture]:
        client = uuid.uuid4().hex
        graph = await self._graph(job)
        progress = asyncio.ensure_future(self._show_progress(client))
        prompt_id = None
        try:
            prompt_id = (await self._call("/prompt", {"prompt": graph, "client_id": client}))["prompt_id"]
            outputs = await asyncio.wait_for(self._outputs(prompt_id), self.settings.image_timeout)
            prompt_id = None
        except asyncio.TimeoutError:
            raise GeneratorError(
                f'{self._label} did not finish in {self.settings.image_timeout:g} s. Raise "image_timeout".'
            ) from None
        finally:
            progress.cancel()
            if prompt_id:
                with contextlib.suppress(GeneratorError):
                    await self._call("/queue", {"delete": [prompt_id]})
                    await self._call("/interrupt", {"prompt_id": prompt_id})
        for warning in outputs.get("draw", {}).get("warnings", ()):
            self.services.journal.warn(warning)
        files = [
            await self._send(Request("GET", str(URL("/view").with_query(entry)))) for entry in outputs["show"]["images"]
        ]
        return await in_thread(lambda: [Picture.from_image(decode(file.body, "ComfyUI's picture")) for file in files])

    @property
    def _label(self) -> str:
        return self.settings.endpoint(COMFYUI).label

    async def _find_files(self) -> dict[str, str]:
        if self._files is not None:
            return self._files
        if not await self._call("/object_info/MindBrushQwenImageEdit"):
            raise GeneratorError(f"{self._label} does not have the Mind-Brush nodes. Install the pack there.")
        files = {}
        for part, (loader, field, patterns) in _PARTS.items():
            choices = (await self._call(f"/object_info/{loader}"))[loader]["input"]["required"][field]
            names = choices[0] if isinstance(choices[0], list) else choices[1]["options"]
            named = self.settings.image_models.get({"generate": "comfyui", "edit": "comfyui-edit"}.get(part, ""))
            if named and named not in names:
                raise GeneratorError(f'{self._label} has no diffusion model "{named}". Check its name.')
            fitting = [name for pattern in patterns for name in names if re.search(pattern, name, re.IGNORECASE)]
            if named or fitting:
                files[part] = named or fitting[0]
        lacking = [part for part in ("text encoder", "VAE") if part not in files]
        lacking += [] if files.keys() & {"generate", "edit"} else ["diffusion model"]
        if lacking:
            raise GeneratorError(
                f"{self._label} lacks Qwen-Image's {', '.join(lacking)}. "
                "Open workflows/mind_brush.json there to download them."
            )
        self._files, self.slots, self.model = files, 3 if "edit" in files else 0, files.get("generate") or files["edit"]
        return files

    async def _graph(self, job: Job) -> dict[str, Any]:
        files, options = await self._find_files(), job.options
        editing = bool(job.pictures) or "generate" not in files
        self.model = files["edit" if editing else "generate"]
        nodes: dict[str, tuple[str, dict[str, Any]]] = {
            "model": ("UNETLoader", {"unet_name": self.model, "weight_dtype": "default"}),
            "clip": ("CLIPLoader", {"clip_name": files["text encoder"], "type": "qwen_image"}),
            "vae": ("VAELoader", {"vae_name": files["VAE"]}),
        }
        inputs: dict[str, Any] = {name: [name, 0] for name in nodes}
        if options.lora:
            lora = {"model": ["model", 0], "lora_name": str(options.lora), "strength_model": options.lora_strength}
            nodes["lora"], inputs["model"] = ("LoraLoaderModelOnly", lora), ["lora", 0]
        for slot, picture in enumerate(job.pictures, 1):
            name = f"reference_{slot}" if not job.edits else "canvas" if slot == 1 else f"reference_{slot - 1}"
            upload = Request("POST", "/upload/image").with_form(
                {"type": "temp", "overwrite": "true"}, [("image", picture)]
            )
            stored = (await self._send(upload)).json()["name"]
            nodes[name], inputs[name] = ("LoadImage", {"image": f"{stored} [temp]"}), [name, 0]
        inputs |= {"prompt": job.prompt, "width": job.width, "height": job.height, "batch_size": options.count}
        inputs |= {"preset": "quality", "sampler_name": "euler", "scheduler": "simple", "denoise": 1.0}
        inputs |= options.model_dump(include={"seed", "steps", "cfg", "negative_prompt"})
        nodes["draw"] = f"MindBrushQwenImage{'Edit' if editing else 'Generate'}", inputs
        nodes["show"] = "PreviewImage", {"images": ["draw", 0]}
        return {key: {"class_type": kind, "inputs": values} for key, (kind, values) in nodes.items()}

    async def _outputs(self, prompt_id: str) -> Any:
        while True:
            queue = await self._call("/queue")  # first: a prompt leaves the queue and enters the history at once
            if entry := (await self._call(f"/history/{prompt_id}")).get(prompt_id):
                break
            if all(item[1] != prompt_id for item in (*queue["queue_running"], *queue["queue_pending"])):
                raise GeneratorError(
                    f"{self._label} lost the job: it was restarted, or its queue was cleared. Run again."
                )
            await asyncio.sleep(0.25)
        if entry["status"]["status_str"] != "success":
            messages = (data.get("exception_message") for _, data in entry["status"]["messages"])
            raise GeneratorError(
                f"{self._label} failed: {next(filter(None, messages), 'it was cancelled there.').strip()}"
            )
        return entry["outputs"]

    async def _show_progress(self, client: str) -> None:
        """Drawing goes on without a bar if the socket cannot be had."""
        url = f"{self.settings.endpoint(COMFYUI).url}/ws?clientId={client}"
        with contextlib.suppress(aiohttp.ClientError, OSError, ValueError, LookupError):
            async with aiohttp.ClientSession() as session, session.ws_connect(url, ssl=tls_context()) as socket:
                async for message in socket:
                    if message.type == aiohttp.WSMsgType.TEXT and (event := message.json())["type"] == "progress":
                        self.services.host.steps(event["data"]["value"], event["data"]["max"])

    async def _call(self, path: str, body: object = None) -> Any:
        response = await self._send(Request("POST", path).with_json(body) if body else Request("GET", path))
        if response.body and not isinstance(response.json(), dict):
            raise GeneratorError(f'What answers as {self._label} is no ComfyUI. Set "comfyui" under "endpoints".')
        return response.json()

    async def _send(self, request: Request) -> Any:
        endpoint = self.settings.endpoint(COMFYUI)
        request = request._replace(url=endpoint.url + request.url, limit=limits.PICTURE_BYTES, retry=())
        try:
            response = await self.services.web.send(endpoint, request)
        except SourceError as error:
            raise GeneratorError(
                f"Cannot reach {self._label}: {error}. Start it, or set MINDBRUSH_COMFYUI_URL."
            ) from None
        if response.status != 200:
            details = "; ".join(re.findall(r'"details": "([^"]+)"', response.text))[:300]
            raise GeneratorError(f"{self._label} answered {response.status}: {details or error_text(response.text)}.")
        return response
