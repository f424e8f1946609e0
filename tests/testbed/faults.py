"""Each way in which a service can fail, and what must be said of it."""

import re

from .chat import gap, plan
from .engine import settings_for
from .http import Response
from .processes import free_port

KEY = "a-key-0123456789"

# The reply, or None for a port on which nothing listens; and the words that name the cause.
FAULTS = {
    "refused": (None, "(?i)cannot (connect|reach)"),
    "401": (Response(status=401), "401|rejected the key"),
    "429": (Response({"error": "Slow down"}, 429, {"Retry-After": "0.01"}), "429"),
    "429 for an hour": (Response({"error": "Slow down"}, 429, {"Retry-After": "3600"}), "429"),
    "500": (Response("<title>Broken inside</title>", 500, {"Retry-After": "0.01"}), "500"),
    "200 with an error": (Response({"error": {"message": "Overloaded"}}), "Overloaded|not a page|not a PNG"),
    "200 with a message": (Response({"message": "Overloaded", "code": 7}), "Overloaded|not a page|not a PNG"),
    "empty": (Response(""), "empty reply|no text|not a PNG"),
    "truncated": (Response({"results": ["x"] * 99}, fault="cut"), "broke off"),
    "stall": (Response(fault="stall"), "in 1 s"),
    "drip": (Response(fault="drip"), "in 1 s"),
}
SOURCES = ["wikipedia", "weather", "serper", "brave", "tavily", "searxng"]
FETCHES = ["page", "picture"]
GENERATORS = ["openai", "dashscope", "vllm-omni", "comfyui"]

_REMEDY = re.compile(r"[.)] (Check|Set|Run|Wait|Look at|Start|Raise|Turn|Reach|If you need it|If that is no fault)\b")


def deadline(fault):
    return 1 if fault in ("stall", "drip") else 30


def arrange(part, fault, chat, site):
    """Settings in which `part` meets `fault` at `site`. The library works, so a search still finds the owl."""
    response = FAULTS[fault][0]
    url = site.url if response else f"http://127.0.0.1:{free_port()}"
    deadlines = dict.fromkeys(("web_timeout", "model_timeout", "image_timeout"), deadline(fault))
    settings = {"keys": {url: KEY}, "cache_mb": 0, **deadlines}

    def fail(request):
        """A 401 echoes the key, as OpenAI's does."""
        echo = {"error": {"message": f"Denied: {KEY if KEY in str(request.headers) else 'no key'}"}}
        return Response(echo, 401) if fault == "401" else response

    site.answer = fail
    gaps = [gap(1, "appearance" if part == "picture" else "fact", "What is Quillon?", query="Quillon")]
    chat.script["intent"] = plan(*gaps, *[gap(2, "weather", "Rain?", place="Oslo")] * (part == "weather"))
    chat.script["search"] = lambda call: {"findings": call.cite("G1", "round teal owl")}
    if part == "model":
        return settings_for(chat, **settings, endpoints={"vllm": url})
    if part in GENERATORS:
        if part != "comfyui":  # it is there when asked for its models, and fails when it should draw
            site.answer = lambda request: fail(request) if request.method == "POST" else Response({"data": []})
        return settings_for(chat, **settings, endpoints={part: url}, generator=part)
    if part in FETCHES:
        field = {"page": "url", "picture": "img_src"}[part]
        found = Response({"results": [{"title": "Quillon", field: f"{url}/found"}]})
        site.answer = lambda request: found if request.path == "/search" else fail(request)
        own = {"endpoints": {"searxng": site.url}, "trusted_sites": [url]}
        return settings_for(chat, **settings, sources=["library", "searxng"], **own)
    service = "geocoding" if part == "weather" else part
    return settings_for(chat, **settings, sources=["library", part], endpoints={service: url})


def assert_explains(message, fault):
    assert re.search(FAULTS[fault][1], message), message
    assert _REMEDY.search(message), message
    assert "Traceback" not in message
