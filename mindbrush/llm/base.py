"""What every language model does alike: fit the context, validate, retry, keep the trace."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from ..cache import DAY, Cache
from ..errors import ModelError
from ..home import settings_path
from ..host import Host, Journal
from ..prompts import Attachment, Evidence, Prompt
from ..settings import Settings
from ..tasks import in_thread, side_by_side
from ..text import shorten
from .replies import InvalidReplyError, R, outline, parse_reply, strict_schema

ATTEMPTS = 3
_SIDES = (1024, 768, 512, 384, 256)
_PATCH = 28  # pixels a side that vision models turn into one token, at the least


@dataclass(frozen=True)
class Call:
    text: str
    attachments: Sequence[Attachment]
    schema: dict[str, Any]
    max_tokens: int


@dataclass(frozen=True)
class Completion:
    text: str
    tokens_in: int = 0
    tokens_out: int = 0
    cut_off: bool = False


class ContextOverflowError(ModelError):
    def __init__(self, message: str, context: int | None = None) -> None:
        super().__init__(message)
        self.context = context
        """The real size, if the server gave it."""


class LanguageModel(ABC):
    def __init__(self, name: str, context: int, settings: Settings, host: Host, journal: Journal, cache: Cache) -> None:
        self.name = name
        self.context = settings.context_tokens or context
        self.settings = settings
        self.host = host
        self.journal = journal
        self.cache = cache

    @abstractmethod
    async def prepare(self) -> None:
        """Settle which model answers, and set `name`. Cheap after the first time."""

    @abstractmethod
    async def listed(self) -> list[str]:
        """The models that this provider offers."""

    @abstractmethod
    async def complete(self, call: Call) -> Completion: ...

    async def is_small(self) -> bool:
        """Whether the model must be asked one short question at a time."""
        await self.prepare()
        small = looks_small(self.name) if self.settings.small_model is None else self.settings.small_model
        if small:
            self.journal.warn(
                f"{self.name} is a very small model: it misses gaps and reasons poorly. Set search or reasoning "
                "to on when a request needs them, or choose a larger model."
            )
        return small

    async def ask(self, prompt: Prompt, reply: type[R], check: Callable[[R], object] | None = None) -> R:
        """The model's answer as a `reply`. An invalid one is mended, then asked for again, then an error.

        `check` raises InvalidReplyError for what the schema cannot rule out.
        """
        await self.prepare()
        schema, kind = strict_schema(reply), TypeAdapter(reply)
        key = (type(self).__name__, self.name, schema, prompt.identity())
        answer = self.cache.get(key, kind)
        if answer is None:
            answer = await self._ask(prompt, reply, schema, check)
            self.cache.put(key, kind, answer, DAY)
        else:
            self.journal.record(time.monotonic(), kind="model", name=self.name, cached=True)
        return answer

    async def _ask(
        self, prompt: Prompt, reply: type[R], schema: dict[str, Any], check: Callable[[R], object] | None
    ) -> R:
        correction, fault = "", ""
        reply_share = 0.3
        for _ in range(ATTEMPTS):
            call = await self._fit(prompt, schema, correction, reply_share)
            started = time.monotonic()
            try:
                completion = await self.complete(call)
            except ContextOverflowError as overflow:
                known = overflow.context or self.context
                self.context, fault = known if known < self.context else self.context // 2, str(overflow)
                continue
            self.journal.record(
                started, kind="model", name=self.name, tokens_in=completion.tokens_in, tokens_out=completion.tokens_out
            )
            if completion.cut_off:
                fault, reply_share = f"It was cut off after {call.max_tokens:,} tokens.", 0.5
                correction = "Your last reply was too long and was cut off. Be brief."
                continue
            try:
                answer = parse_reply(completion.text, reply)
                if check:
                    check(answer)
                return answer
            except InvalidReplyError as error:
                fault = f'{error} It began: "{shorten(completion.text, 120)}"'
                correction = f"Your last reply could not be used. {error} Reply again, with the JSON object alone."
        raise ModelError(
            f"{self.name} gave no usable reply in {ATTEMPTS} attempts. {fault} "
            "Choose a stronger model, or give it a longer context."
        )

    async def _fit(self, prompt: Prompt, schema: dict[str, Any], correction: str, reply_share: float) -> Call:
        """The call with as much of the evidence as the context holds."""
        max_tokens = int(min(self.context, 32_000) * reply_share)
        form = "" if _is_one_value(schema) else f"Reply with one JSON object of this form:\n{outline(schema)}"
        ending = "".join(f"\n\n{part}" for part in (form, correction) if part)
        room = self.context - max_tokens - estimate_tokens(prompt.render([]) + ending)
        # The request's own pictures cannot be left out, so they shrink until half the room is left for evidence.
        for side in _SIDES:
            own = [Attachment(item.label, item.picture, min(item.side, side)) for item in prompt.attachments]
            if sum(map(_picture_tokens, own)) <= (room // 2 if prompt.evidence else room):
                break
        room -= sum(map(_picture_tokens, own))
        kept: list[Evidence] = []
        for item in prompt.evidence:
            cost = estimate_tokens(item.line) + (_picture_tokens(item.attachment) if item.attachment else 0)
            if cost <= room:
                kept.append(item)
                room -= cost
        if room < -max_tokens // 2 or (prompt.evidence and not kept):
            raise ModelError(
                f"The request does not fit the context of {self.name}, {self.context:,} tokens. Shorten it, or "
                f'give the model a longer context and set "context_tokens" in {settings_path()}.'
            )
        if len(kept) < len(prompt.evidence):
            self.host.progress(f"{len(kept)} of {len(prompt.evidence)} pieces of evidence fit the context")
        attachments = [*own, *(item.attachment for item in kept if item.attachment)]
        scaled = await side_by_side(in_thread(item.scaled) for item in attachments)
        return Call(prompt.render(kept) + ending, scaled, schema, max_tokens + min(room, 0))


def _is_one_value(schema: dict[str, Any]) -> bool:
    """Such a reply follows from the question, and spelling out its form only confuses a small model."""
    fields = list(schema["properties"].values())
    return len(fields) == 1 and fields[0].get("type") != "array"


def estimate_tokens(text: str) -> int:
    """On the high side for English, and a token a character for Chinese."""
    return len(text.encode("utf-8", "replace")) // 3 + 1


def _picture_tokens(attachment: Attachment) -> int:
    picture = attachment.picture
    scale = min(1.0, attachment.side / max(picture.width, picture.height))
    return int(picture.width * picture.height * scale**2 / _PATCH**2) + 32


def looks_small(name: str) -> bool:
    """Whether the name gives a size under 2,000 million parameters, as "SmolVLM-500M" and "gemma3:1b" do."""
    sizes = re.findall(r"(?<![a-z0-9.])(\d+(?:\.\d+)?)([mb])(?![a-z0-9])", re.split(r"[/\\]", name.lower())[-1])
    # "1M" is a context length, not a size.
    billions = [float(size) / (1000 if unit == "m" else 1) for size, unit in sizes if unit == "b" or float(size) > 50]
    return bool(billions) and max(billions) < 2
