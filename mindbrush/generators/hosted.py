"""What hosted generators share: one request that may cost money, and its refusals."""

import base64
import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from .. import limits
from ..errors import GeneratorError, InputError, NotSentError, SourceError, UnreachableError
from ..net.messages import Request, Response
from ..net.replies import error_text, is_answer
from ..pictures import Picture, decode
from ..profiles.base import Profile
from ..support.concurrency import in_thread
from ..support.endpoints import Endpoint, Vendor, is_loopback, origin
from ..weights.defaults import DEFAULT_MODELS
from .base import Generator, Painted, PaintJob

_MODERATION = re.compile("moderation|DataInspectionFailed|content_policy|safety system", re.IGNORECASE)
_UNSURE = "It may have been drawn and charged, so it was not sent again. Check the account before you run again."


class Hosted(Generator):
    vendor: ClassVar[Vendor]
    family: ClassVar[Profile]
    """The profile of its models, with the sizes that this service accepts."""
    most_pictures: ClassVar[int] = 10

    def endpoint(self, vendor: Vendor | None = None) -> Endpoint:
        vendor = vendor or self.vendor
        endpoint = self.settings.endpoint(vendor)
        if self.settings.offline and not is_loopback(endpoint.url):
            raise GeneratorError(f"The offline switch forbids {endpoint.label}.")
        if not endpoint.key and vendor.url.startswith("https") and origin(endpoint.url) == origin(vendor.url):
            raise GeneratorError(f"{vendor.label} needs a key. {endpoint.key_advice}")
        self.model = self.model or DEFAULT_MODELS.get(f"{self.name} images", "")
        return endpoint.base()

    @property
    def is_local(self) -> bool:
        return False  # or a server that keeps its memory whatever we do

    async def check(self) -> str:
        endpoint = self.endpoint()
        try:
            response = await self.services.web.send(
                endpoint, Request("GET", f"{endpoint.url}/models", _bearer(endpoint))
            )
        except SourceError as error:
            raise UnreachableError(f"Cannot reach {endpoint.label}: {error}. Check its address.") from None
        if response.status == 401:  # any other answer may only mean that the server or the key lists no models
            raise _refusal(endpoint, response)
        return f"{self.model or 'the model'} on {endpoint.label}"

    async def profile(self) -> Profile:
        return self.family

    @abstractmethod
    async def request_pictures(self, job: PaintJob) -> list[Picture]: ...

    async def paint(self, job: PaintJob) -> Painted:
        pictures = await self.request_pictures(job)
        warnings = [f"{self.vendor.label} takes no LoRA, so it was left out."] if job.options.lora else []
        return Painted(pictures, self.model, warnings)

    async def post(
        self, endpoint: Endpoint, url: str, job: PaintJob, fields: Mapping[str, Any], file_field: str = ""
    ) -> Any:
        """As JSON, or with the job's pictures as a form. Sent again only after a 429, which has drawn nothing."""
        if job.options.count > self.most_pictures:
            raise InputError(f"{endpoint.vendor.label} draws at most {self.most_pictures} pictures at once.")
        self.services.host.progress(f"Drawing on {endpoint.label}")
        request = Request(
            "POST",
            url,
            _bearer(endpoint),
            limit=2 * limits.PICTURE_BYTES * job.options.count,
            retry=(429,),
            seconds=self.settings.image_timeout,
        )
        if file_field:
            files = [(file_field, await in_thread(picture.within, 2048)) for picture in job.pictures]
            request = request.with_form(fields, files)
        else:
            request = request.with_json(fields)
        try:
            response = await self.services.web.send(endpoint, request)
        except NotSentError as error:
            raise UnreachableError(f"Cannot reach {endpoint.label}: {error}. Check its address.") from None
        except SourceError as error:
            raise GeneratorError(f"{endpoint.label} failed: {error}. {_UNSURE}") from None
        data = response.json()
        if response.status != 200 or not is_answer(data):
            raise _refusal(endpoint, response)
        return data

    async def from_base64(self, endpoint: Endpoint, data: Any) -> list[Picture]:
        try:
            files = [base64.b64decode(item["b64_json"]) for item in data["data"]]
        except (LookupError, TypeError, ValueError):
            files = []
        return await self.opened(endpoint, files)

    async def opened(self, endpoint: Endpoint, files: Sequence[bytes]) -> list[Picture]:
        if not files:
            raise GeneratorError(f"{endpoint.label} sent no picture. {_UNSURE}")
        try:
            return await in_thread(lambda: [Picture.from_image(decode(file, "It")) for file in files])
        except InputError as error:
            raise GeneratorError(f"{endpoint.label} sent a picture that cannot be used. {error} {_UNSURE}") from None


def _bearer(endpoint: Endpoint) -> dict[str, str]:
    return {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}


def _refusal(endpoint: Endpoint, response: Response) -> GeneratorError:
    body, status = endpoint.redact(response.text[:20_000]), response.status
    detail = error_text(body)
    if _MODERATION.search(body):
        categories = re.search(r'"categories":\s*(\[[^]]*\])', body)
        named = f"; categories {categories[1]}" if categories else ""
        return GeneratorError(
            f"{endpoint.label} refused the picture on moderation ({detail}{named}). Reword the request."
        )
    remedy = {
        400: "Check the model's name and the options.",
        401: endpoint.key_advice,
        403: "Check that the account is verified and may use this model.",
        404: "Check the address and the model's name.",
        422: "Check the options, and that the server's model can do this.",
        429: "It is throttling requests or the quota is spent. Wait and run again.",
    }.get(status, _UNSURE)
    return GeneratorError(f"{endpoint.label} answered {status} ({detail}). {remedy}")
