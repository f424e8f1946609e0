"""Loaded weights, and decoding that is constrained to a schema. Importing this imports torch."""

import json
import re
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llguidance
import llguidance.hf
import numpy as np
import torch
import transformers

from ..errors import ModelError
from .base import Call, Completion


class Decoder:
    def __init__(self, folder: Path, device: str) -> None:
        self.processor: Any = transformers.AutoProcessor.from_pretrained(folder, trust_remote_code=False)
        if hasattr(self.processor.image_processor, "do_image_splitting"):
            self.processor.image_processor.do_image_splitting = False  # 64 tokens a picture, not 1,100
        model: Any = transformers.AutoModelForImageTextToText.from_pretrained(
            folder, dtype=_dtype(device), use_safetensors=True, trust_remote_code=False, attn_implementation="sdpa"
        )
        self.model = model.to(device).eval()
        tokenizer = self.processor.tokenizer
        size = self.model.get_output_embeddings().out_features
        self.vocabulary = llguidance.hf.from_tokenizer(tokenizer, n_vocab=size)
        special = [str(token) for token in tokenizer.added_tokens_decoder.values() if token.special]
        self.special_tokens = re.compile("|".join(map(re.escape, special)))

    def run(self, call: Call, cancelled: threading.Event, seconds: float, show: Callable[[int], None]) -> Completion:
        deadline = time.monotonic() + seconds

        def check(*_: object) -> None:
            if cancelled.is_set() or time.monotonic() > deadline:
                raise ModelError(f'did not finish in {seconds:g} s. Raise "model_timeout", or choose a smaller model.')

        inputs = self._encode(call)
        length = inputs["input_ids"].shape[1]
        grammar, to_json = _grammar(call.schema)
        matcher = llguidance.LLMatcher(self.vocabulary, grammar, log_level=0)

        def constrain(tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            written = tokens.shape[1] - length
            if written:
                matcher.consume_token(int(tokens[0, -1]))
            if written % 20 == 0:
                show(written)
            allowed = np.frombuffer(matcher.compute_logit_bias(), np.uint8) != 0
            if matcher.is_error():
                raise ModelError(f"cannot follow the schema: {matcher.get_error()}")
            return scores.masked_fill(~torch.from_numpy(allowed).to(scores.device), float("-inf"))

        # Checked before each layer, since reading a long prompt is one step of many seconds.
        layers = [
            layer for module in self.model.modules() if isinstance(module, torch.nn.ModuleList) for layer in module
        ]
        hooks = [layer.register_forward_pre_hook(check) for layer in layers]
        try:
            with torch.inference_mode():
                tokens = self.model.generate(
                    **inputs,
                    max_new_tokens=call.max_tokens,
                    do_sample=False,
                    logits_processor=transformers.LogitsProcessorList([constrain]),
                    eos_token_id=self.vocabulary.eos_token,
                    pad_token_id=self.vocabulary.eos_token,
                )[0, length:].tolist()
        finally:
            for hook in hooks:
                hook.remove()
        text = self.processor.tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return Completion(to_json(text), length, len(tokens), cut_off=tokens[-1] != self.vocabulary.eos_token)

    def _encode(self, call: Call) -> Any:
        content: list[dict[str, str]] = []
        for attachment in call.attachments:
            if attachment.label:
                content.append({"type": "text", "text": f"{attachment.label}:"})
            content.append({"type": "image"})
        # A page must not be able to end the turn or claim a picture.
        text = self.special_tokens.sub(lambda token: f"{token[0][0]} {token[0][1:]}", call.text)
        content.append({"type": "text", "text": text})
        chat = self.processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
        images = [attachment.picture.image() for attachment in call.attachments]
        inputs = self.processor(text=chat, images=images or None, return_tensors="pt")
        return inputs.to(self.model.device, dtype=self.model.dtype)


def _grammar(schema: dict[str, Any]) -> tuple[str, Callable[[str], str]]:
    """The grammar to decode by, and what turns the decoded text into JSON.

    Of a schema with one text field only the value is decoded: small models answer plain questions far better
    than they write JSON.
    """
    (name, field), *others = schema["properties"].items()
    if others or field.get("type") != "string":
        spacing: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
        return llguidance.LLMatcher.grammar_from_json_schema(schema, defaults=spacing), str
    if "enum" in field:
        pattern = f" ?(?i:{'|'.join(field['enum'])})"
        return llguidance.LLMatcher.grammar_from_regex(pattern), lambda text: json.dumps({name: text.strip().lower()})
    pattern = f"[^\\n]{{1,{field.get('maxLength', 400)}}}"
    return llguidance.LLMatcher.grammar_from_regex(pattern), lambda text: json.dumps({name: text})


def _dtype(device: str) -> torch.dtype:
    if device.startswith("cuda"):
        return torch.bfloat16 if torch.cuda.get_device_capability(device)[0] >= 8 else torch.float16
    return torch.float32 if device == "cpu" else torch.float16
