"""The queue API of a running ComfyUI."""

import asyncio
import contextlib
import json
import re
import uuid
from collections.abc import Mapping
from typing import Any

import aiohttp
from yarl import URL

from .. import limits
from ..errors import GeneratorError, InputError, SourceError, UnreachableError
from ..net.messages import Request, Response
from ..net.replies import error_text, is_answer
from ..net.tls import tls_context
from ..pictures import Picture, decode
from ..services import Services
from ..support.concurrency import in_thread
from ..support.endpoints import Vendor

COMFYUI = Vendor("comfyui", "ComfyUI", "http://127.0.0.1:8188")

ApiWorkflow = dict[str, dict[str, Any]]
"""A workflow in API form: for each node id, its class_type and inputs."""


_POLL_SECONDS = 0.25
_MISSED_POLLS = 3  # it answers nobody while it loads a model


class ComfyClient:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.endpoint = services.settings.endpoint(COMFYUI)
        self.label = self.endpoint.label

    async def check(self) -> None:
        if "MindBrushReport" not in await self.call("/object_info/MindBrushReport"):
            raise GeneratorError(f"{self.label} does not have the Mind-Brush nodes. Install the pack there.")

    async def upload(self, picture: Picture) -> dict[str, Any]:
        """A Load Image node for the picture. It lies in ComfyUI's temporary folder, which a restart empties."""
        form = Request("POST", "/upload/image").with_form({"type": "temp"}, [("image", picture)])
        name = self._data(await self._send(form), "name")["name"]
        return {"class_type": "LoadImage", "inputs": {"image": f"{name} [temp]"}}

    async def view(self, entry: Mapping[str, str]) -> bytes:
        """A file that a node's output names."""
        return (await self._send(Request("GET", str(URL("/view").with_query(entry))))).body

    async def opened(self, data: bytes) -> Picture:
        try:
            return await in_thread(lambda: Picture.from_image(decode(data, "It")))
        except InputError as error:
            raise GeneratorError(f"{self.label} sent a picture that cannot be used. {error} Run again.") from None

    async def run(self, graph: ApiWorkflow) -> dict[str, Any]:
        """The outputs of the nodes. A prompt that is given up is taken out of the queue."""
        client, seconds = uuid.uuid4().hex, self.services.settings.image_timeout
        progress = asyncio.ensure_future(self._show_progress(client))
        prompt_id = None
        try:
            queued = await self.call("/prompt", {"prompt": graph, "client_id": client}, "prompt_id")
            prompt_id = queued["prompt_id"]
            if queued.get("node_errors"):  # it would run the outputs that are valid, and report a success
                raise GeneratorError(f"{self.label} refused part of the workflow: {_details(json.dumps(queued))}.")
            entry = await asyncio.wait_for(self._history(prompt_id), seconds)
            prompt_id = None
        except asyncio.TimeoutError:
            raise GeneratorError(f'{self.label} did not finish in {seconds:g} s. Raise "image_timeout".') from None
        finally:
            progress.cancel()
            if prompt_id:
                with contextlib.suppress(GeneratorError):
                    await self.call("/queue", {"delete": [prompt_id]})
                    await self.call("/interrupt", {"prompt_id": prompt_id})
        if entry["status"]["status_str"] != "success":
            messages = (data.get("exception_message") for _, data in entry["status"]["messages"])
            cause = next(filter(None, messages), "it was cancelled there.")
            raise GeneratorError(f"{self.label} failed: {cause.strip()}")
        return dict(entry["outputs"])

    async def call(self, path: str, body: object = None, *expected: str) -> dict[str, Any]:
        """A JSON reply, with the `expected` fields."""
        response = await self._send(Request("POST", path).with_json(body) if body else Request("GET", path))
        return {} if body and not expected else self._data(response, *expected)

    async def _history(self, prompt_id: str) -> Any:
        missed = 0
        while True:
            try:
                # The queue first: a prompt leaves it and enters the history at once.
                queue = await self.call("/queue", None, "queue_running", "queue_pending")
                history = await self.call(f"/history/{prompt_id}")
            except UnreachableError:
                missed += 1
                if missed > _MISSED_POLLS:
                    raise
            else:
                missed = 0
                if prompt_id in history:
                    return history[prompt_id]
                if all(item[1] != prompt_id for item in (*queue["queue_running"], *queue["queue_pending"])):
                    raise UnreachableError(
                        f"{self.label} lost the job: it was restarted, or its queue was cleared. Run again."
                    )
            await asyncio.sleep(_POLL_SECONDS)

    async def _show_progress(self, client: str) -> None:
        """Drawing goes on without a bar if the socket cannot be had."""
        url = f"{self.endpoint.url}/ws?clientId={client}"
        with contextlib.suppress(aiohttp.ClientError, OSError, ValueError, LookupError):
            async with aiohttp.ClientSession() as session, session.ws_connect(url, ssl=tls_context()) as socket:
                async for message in socket:
                    if message.type == aiohttp.WSMsgType.TEXT and (event := message.json())["type"] == "progress":
                        self.services.host.steps(event["data"]["value"], event["data"]["max"])

    def _data(self, response: Response, *expected: str) -> dict[str, Any]:
        data = response.json()
        if not is_answer(data) or not all(name in data for name in expected):
            raise GeneratorError(
                f"{self.label} sent a reply that is not ComfyUI's ({error_text(response.text)}). Check its address."
            )
        return data

    async def _send(self, request: Request) -> Response:
        request = request._replace(url=self.endpoint.url + request.url, limit=limits.STATE_BYTES)
        try:
            response = await self.services.web.send(
                self.endpoint, request._replace(retry=(429,)) if request.body else request
            )
        except SourceError as error:
            raise UnreachableError(
                f"Cannot reach {self.label}: {error}. Start it, or set MINDBRUSH_COMFYUI_URL."
            ) from None
        if response.status == 200:
            return response
        remedy = {
            400: "Check that it has these model files and nodes.",
            **dict.fromkeys((401, 403), "It wants a login, which is not supported. Reach it through a tunnel."),
            404: "Check its address.",
        }.get(response.status, "Look at its log, or run again later.")
        kind = UnreachableError if response.status in (502, 503, 504) else GeneratorError  # from a proxy before it
        raise kind(f"{self.label} answered {response.status} ({_details(response.text)}). {remedy}")


def _details(text: str) -> str:
    """Of a refused workflow, what is wrong with each input."""
    return "; ".join(re.findall(r'"details": "((?:[^"\\]|\\.)+)"', text))[:300] or error_text(text)
