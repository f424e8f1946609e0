"""What hosted generators share: one request that may cost money, and its refusals."""

import base64
import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any, ClassVar

from pydantic import BaseModel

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

LONGEST_INPUT_SIDE = 2048

_MODERATION = re.compile("moderation|DataInspectionFailed|content_policy|safety system", re.IGNORECASE)
# The list in '"categories": ["violence"]'.
_CATEGORIES = re.compile(r'"categories":\s*(\[[^]]*\])')
_MOST_ERROR_CHARS = 20_000
_MAYBE_CHARGED = "It may have been drawn and charged, so it was not sent again. Check the account before you run again."


class _Base64Image(BaseModel, defer_build=True):
    b64_json: str


class _ImagesReply(BaseModel, defer_build=True):
    """The reply of OpenAI's Images API, which other services copy."""

    data: list[_Base64Image]


class Hosted(Generator):
    vendor: ClassVar[Vendor]
    family: ClassVar[Profile]
    """The profile of its models, with the sizes that this service accepts."""
    most_pictures: ClassVar[int] = 10

    def endpoint(self, vendor: Vendor | None = None) -> Endpoint:
        """Return the service's address and key, or raise if it may not be used. An empty `self.model` is filled in."""
        vendor = vendor or self.vendor
        endpoint = self.settings.endpoint(vendor)
        if self.settings.offline and not is_loopback(endpoint.url):
            raise GeneratorError(f"The offline switch forbids {endpoint.label}.")
        needs_key = vendor.url.startswith("https") and origin(endpoint.url) == origin(vendor.url)
        if needs_key and not endpoint.key:
            raise GeneratorError(f"{vendor.label} needs a key. {endpoint.key_advice}")
        self.model = self.model or DEFAULT_MODELS.get(f"{self.name} images", "")
        return endpoint.base()

    @property
    def is_local(self) -> bool:
        return False  # Even a server on this machine keeps its GPU memory, whatever we do.

    async def check(self) -> str:
        endpoint = self.endpoint()
        request = Request("GET", f"{endpoint.url}/models", _authorization_header(endpoint))
        try:
            response = await self.services.web.send(endpoint, request)
        except SourceError as error:
            raise UnreachableError(f"Cannot reach {endpoint.label}: {error}. Check its address.") from None
        if (
            response.status == HTTPStatus.UNAUTHORIZED
        ):  # Any other error may only mean that the models cannot be listed.
            raise _explain_rejection(endpoint, response)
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
    ) -> dict[str, Any]:
        """Send the fields as JSON or, if `file_field` is given, as a form with the job's pictures under that name.

        The request is sent again only after a 429, which has drawn nothing.
        """
        if job.options.count > self.most_pictures:
            raise InputError(f"{endpoint.vendor.label} draws at most {self.most_pictures} pictures at once.")
        self.services.host.progress(f"Drawing on {endpoint.label}")
        bytes_per_picture = 2 * limits.PICTURE_BYTES  # This leaves room for base64 and the JSON around it.
        request = Request(
            "POST",
            url,
            _authorization_header(endpoint),
            limit=bytes_per_picture * job.options.count,
            retry=(HTTPStatus.TOO_MANY_REQUESTS,),
            seconds=self.settings.image_timeout,
        )
        if file_field:
            files = [(file_field, await in_thread(picture.within, LONGEST_INPUT_SIDE)) for picture in job.pictures]
            request = request.with_form(fields, files)
        else:
            request = request.with_json(fields)
        try:
            response = await self.services.web.send(endpoint, request)
        except NotSentError as error:
            raise UnreachableError(f"Cannot reach {endpoint.label}: {error}. Check its address.") from None
        except SourceError as error:
            raise GeneratorError(f"{endpoint.label} failed: {error}. {_MAYBE_CHARGED}") from None
        data = response.json()
        if response.status != 200 or not is_answer(data):
            raise _explain_rejection(endpoint, response)
        return data

    async def post_openai_style(
        self, endpoint: Endpoint, job: PaintJob, fields: Mapping[str, Any], file_field: str
    ) -> list[Picture]:
        """Draw through an API like OpenAI's Images. The job's pictures, if any, are sent as `file_field`."""
        if job.pictures:
            data = await self.post(endpoint, f"{endpoint.url}/images/edits", job, fields, file_field)
        else:
            data = await self.post(endpoint, f"{endpoint.url}/images/generations", job, fields)
        try:
            reply = _ImagesReply.model_validate(data)
            files = [base64.b64decode(image.b64_json) for image in reply.data]
        except ValueError:  # The reply does not fit the schema, or its base64 is broken.
            files = []
        return await self.open_pictures(endpoint, files)

    async def open_pictures(self, endpoint: Endpoint, files: Sequence[bytes]) -> list[Picture]:
        if not files:
            raise GeneratorError(f"{endpoint.label} sent no picture. {_MAYBE_CHARGED}")
        try:
            return await in_thread(lambda: [Picture.from_image(decode(file, "It")) for file in files])
        except InputError as error:
            raise GeneratorError(
                f"{endpoint.label} sent a picture that cannot be used. {error} {_MAYBE_CHARGED}"
            ) from None


def _authorization_header(endpoint: Endpoint) -> dict[str, str]:
    return {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}


def _explain_rejection(endpoint: Endpoint, response: Response) -> GeneratorError:
    body = endpoint.redact(response.text[:_MOST_ERROR_CHARS])
    detail = error_text(body)
    if _MODERATION.search(body):
        categories = _CATEGORIES.search(body)
        if categories:
            detail += f"; categories {categories[1]}"
        return GeneratorError(f"{endpoint.label} refused the picture on moderation ({detail}). Reword the request.")
    remedies = {
        400: "Check the model's name and the options.",
        401: endpoint.key_advice,
        403: "Check that the account is verified and may use this model.",
        404: "Check the address and the model's name.",
        422: "Check the options, and that the server's model can do this.",
        429: "It is throttling requests or the quota is spent. Wait and run again.",
    }
    remedy = remedies.get(response.status, _MAYBE_CHARGED)
    return GeneratorError(f"{endpoint.label} answered {response.status} ({detail}). {remedy}")
