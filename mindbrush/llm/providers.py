"""The OpenAI-compatible providers, and how they differ. A new one is one more entry below."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ..support.endpoints import Vendor


@dataclass(frozen=True)
class Provider:
    vendor: Vendor
    context: int = 128_000
    """The assumed size, in tokens. Most servers refuse an overflow, and the evidence is then cut further."""
    needs_key: bool = False
    response_formats: tuple[Literal["json_schema", "json_object"], ...] = ("json_schema", "json_object")
    """They are tried in this order. After the last, the prompt alone asks for JSON."""
    max_tokens_field: str = "max_tokens"
    """The field of the request that limits the length of the reply."""
    options: Mapping[str, Any] = field(default_factory=lambda: {"temperature": 0.2})
    """Extra fields of the request. One that the server refuses by name is left out."""


_ALL_PROVIDERS = (
    Provider(
        Vendor("openai", "OpenAI", "https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL"),
        needs_key=True,
        max_tokens_field="max_completion_tokens",
        options={"reasoning_effort": "low"},
    ),
    Provider(
        Vendor("ollama", "Ollama", "http://localhost:11434/v1", "OLLAMA_API_KEY", "OLLAMA_HOST"),
        context=4096,  # This is its default on most GPUs, and it silently drops what does not fit.
        options={"temperature": 0.2, "reasoning_effort": "none"},
    ),
    Provider(
        Vendor("lmstudio", "LM Studio", "http://localhost:1234/v1", "LM_API_TOKEN"),
        context=4096,
        response_formats=("json_schema",),
    ),
    Provider(
        Vendor("llama.cpp", "llama.cpp", "http://localhost:8080/v1", "LLAMA_API_KEY"),
        context=32_000,
        options={"temperature": 0.2, "reasoning_effort": "none"},
    ),
    Provider(
        Vendor("vllm", "vLLM", "http://localhost:8000/v1", "VLLM_API_KEY"),
        context=32_000,
        options={"temperature": 0.2, "chat_template_kwargs": {"enable_thinking": False}},
    ),
    Provider(
        Vendor("openrouter", "OpenRouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
        needs_key=True,
    ),
    Provider(
        Vendor("gemini", "Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
        needs_key=True,
        options={},
    ),
    Provider(
        Vendor("dashscope", "DashScope", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY"),
        needs_key=True,
        response_formats=("json_object",),  # Few of its models take a schema.
    ),
)

PROVIDERS = {provider.vendor.name: provider for provider in _ALL_PROVIDERS}
