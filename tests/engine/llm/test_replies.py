import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindbrush.llm.model import looks_small
from mindbrush.llm.replies import InvalidReplyError, parse_reply
from mindbrush.stages.replies import Answer, Intent

WRAPPINGS = [
    "{}",
    "```json\n{}\n```",
    "Here it is: {} Anything else?",
    '<think>Perhaps {{"answer": "wrong"}}</think>\n{}',
    'so {{"answer": "wrong"}}</think>{}',
]


@given(st.text(st.characters(codec="utf-8"), max_size=30), st.sampled_from(WRAPPINGS), st.booleans())
def test_an_answer_is_found_in_any_wrapping(answer, wrapping, escaped):
    bare = json.dumps({"answer": answer}, ensure_ascii=escaped)
    assert parse_reply(wrapping.format(bare), Answer) == Answer(answer=answer)


@given(st.text(st.sampled_from('{}[]",:\\ an1') | st.characters(), max_size=60))
def test_any_text_is_a_reply_or_an_invalid_reply(text):
    with contextlib.suppress(InvalidReplyError):
        assert isinstance(parse_reply(text, Answer).answer, str)


@pytest.mark.parametrize("text", ["{'answer': '7',}", '{answer: "7"}', '{"answer": 7}', '[{"answer": "7"}]'])
def test_sloppy_json_is_fixed(text):
    assert parse_reply(text, Answer).answer == "7"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{}",
        '{"error": "busy"}',
        '<think>{"reading": {}, "gaps": []}',
        '{"reading": {}, "gaps": [{"id": "G1", "kind": "fact", "question": "Who w',
        "[" * 50_000 + "{}",
    ],
    ids=range(6),
)
def test_an_incomplete_answer_is_invalid(text):
    with pytest.raises(InvalidReplyError):
        parse_reply(text, Intent)


@pytest.mark.parametrize("name", ["HuggingFaceTB/SmolVLM-500M-Instruct", "gemma3:1b", "C:\\7b\\qwen3-0.6B.gguf"])
def test_a_small_model_is_known_by_its_name(name):
    assert looks_small(name)


@pytest.mark.parametrize("name", ["gpt-5.5", "Qwen3-VL-2B", "qwen3-vl-30b-a3b", "qwen-turbo-1M", "llama3.1:8b"])
def test_other_models_do_not_look_small(name):
    assert not looks_small(name)
