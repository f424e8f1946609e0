"""Hosted image services, scripted. Each refuses what its documentation says that it refuses."""

import base64
import email
import io
import re

from PIL import Image

from .http import Response, Server

KEY = "image-key-0123456789"
PATHS = {"openai": "/v1", "vllm-omni": "/v1", "dashscope": "/compatible-mode/v1"}


def form(request):
    """The fields of a multipart request, and its files by field."""
    message = email.message_from_bytes(
        f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode() + request.body
    )
    fields, files = {}, {}
    for part in message.get_payload():
        name, data = part.get_param("name", header="content-disposition"), part.get_payload(decode=True)
        if part.get_filename():
            assert part.get_content_type() in ("image/png", "image/jpeg", "image/webp")
            files.setdefault(name, []).append(data)
        else:
            fields[name] = data.decode()
    return fields, files


class ImageServer(Server):
    """`jobs` has each job that was drawn. A prompt with the word "forbidden" is refused on moderation."""

    def __init__(self, service):
        super().__init__(self.serve)
        self.service, self.jobs, self.files, self.faults = service, [], {}, []

    @property
    def settings(self):
        return {
            "generator": self.service,
            "endpoints": {self.service: self.url + PATHS[self.service]},
            "keys": {self.url: KEY},
        }

    def serve(self, request):
        if request.path in self.files:
            assert request.headers["Authorization"] is None
            return Response(self.files[request.path])
        if request.headers["Authorization"] != f"Bearer {KEY}":
            return self.refuse(401, "InvalidApiKey", f"Incorrect key: {request.headers['Authorization']}")
        if request.path == f"{PATHS[self.service]}/models":
            return Response({"data": []})
        if self.faults and (fault := self.faults.pop(0)):
            return fault
        try:
            return self.dashscope(request) if self.service == "dashscope" else self.openai_style(request)
        except (AssertionError, KeyError, ValueError) as error:
            return self.refuse(400, "InvalidParameter", f"The contract was broken: {error!r}")

    def refuse(self, status, code, message, **more):
        shapes = {"openai": {"error": {"code": code, "message": message, **more}}, "vllm-omni": {"detail": message}}
        return Response(shapes.get(self.service, {"code": code, "message": message, "request_id": "1"}), status)

    def draw(self, prompt, size, count, images, fields):
        self.jobs.append(
            {
                "prompt": prompt,
                "size": size,
                "fields": fields,
                "images": [Image.open(io.BytesIO(data)) for data in images],
            }
        )
        buffer = io.BytesIO()
        Image.new("RGB", size, (len(self.jobs), 100, 200)).save(buffer, "PNG", compress_level=1)
        return [buffer.getvalue()] * count

    def openai_style(self, request):
        assert request.path in ("/v1/images/generations", "/v1/images/edits")
        fields, files = form(request) if request.path.endswith("edits") else (request.json, {})
        width, height = map(int, fields["size"].split("x"))
        if self.service == "openai":
            assert fields.keys() <= {"model", "prompt", "n", "size", "quality", "output_format", "moderation"}
            assert fields["model"].startswith("gpt-image-2.6")
            assert width % 16 == height % 16 == 0
            assert max(width, height) <= min(3840, 3 * min(width, height))
            assert 655_360 <= width * height <= 8_294_400
        else:
            assert fields.keys() <= {
                "prompt",
                "size",
                "n",
                "seed",
                "negative_prompt",
                "num_inference_steps",
                "true_cfg_scale",
            }
        images = files["image[]" if self.service == "openai" else "image"] if request.path.endswith("edits") else []
        assert 1 <= int(fields["n"]) <= 10
        assert len(images) <= 16
        if "forbidden" in fields["prompt"]:
            return self.refuse(
                400, "moderation_blocked", "Rejected by moderation", moderation_details={"categories": ["violence"]}
            )
        drawn = self.draw(fields["prompt"], (width, height), int(fields["n"]), images, fields)
        return Response({"data": [{"b64_json": base64.b64encode(data).decode()} for data in drawn]})

    def dashscope(self, request):
        assert request.path == "/api/v1/services/aigc/multimodal-generation/generation"
        (message,), given = request.json["input"]["messages"], request.json["parameters"]
        (prompt,) = [part["text"] for part in message["content"] if "text" in part]
        images = [
            base64.b64decode(re.sub("^data:image/(png|jpeg);base64,", "", part["image"]), validate=True)
            for part in message["content"]
            if "image" in part
        ]
        width, height = map(int, given["size"].split("*"))
        assert request.json["model"] in ("qwen-image-3.0", "qwen-image-3.0-pro")
        assert given.keys() <= {"size", "n", "seed", "negative_prompt", "prompt_extend", "watermark"}
        assert (512**2 <= width * height <= 2048**2, given["n"] <= 6, given["seed"] < 2**31, len(images) <= 3) == (
            True,
        ) * 4
        assert all(len(image) <= 10**7 for image in images)
        if "forbidden" in prompt:
            return self.refuse(400, "DataInspectionFailed", "Rejected by moderation")
        prompt = "a rewritten prompt" if given.get("prompt_extend", True) else prompt
        urls = {
            f"/result/{len(self.jobs)}-{n}.png": data
            for n, data in enumerate(self.draw(prompt, (width, height), given["n"], images, given))
        }
        self.files |= urls
        return Response(
            {"output": {"choices": [{"message": {"content": [{"image": self.url + path}]}} for path in urls]}}
        )
