"""The OpenAI-compatible path against llama.cpp's own server."""

import pytest

from mindbrush.errors import ModelError
from mindbrush.llm.base import Call
from mindbrush.llm.replies import strict_schema
from mindbrush.pictures import Picture
from mindbrush.stages import replies
from mindbrush.stages.prompts import Attachment, Evidence, Prompt
from testbed import llama
from testbed.engine import think, with_model
from testbed.wiki import emblem


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with llama.start(tmp_path_factory.mktemp("llama"), context=2048) as url:
        yield {"llm": "llama.cpp", "endpoints": {"llama.cpp": url}, "keys": {url: llama.KEY}}


def ask(server, question, attachments=(), evidence=(), **settings):
    async def work(llm):
        prompt = Prompt("small_answer", {"question": question}, attachments, evidence)
        return await llm.ask(prompt, replies.Answer), llm.backend.context

    return with_model(work, **{**server, **settings})[0]


def test_a_request_reaches_its_master_prompt(server):
    state = think(None, "the lighthouse at Marrow Point in a storm", **server)
    assert "two purple bands" in state.brief.prompt
    calls = [step for step in state.trace if step.kind == "model"]
    assert len(calls) >= 2
    assert all("SmolVLM" in step.name and step.tokens_out for step in calls)


@pytest.mark.parametrize(
    "reply", [replies.Intent, replies.Findings, replies.ExactReasoning, replies.Review, replies.Judgement]
)
def test_the_server_enforces_each_stages_schema(server, reply):
    async def work(llm):
        await llm.prepare()
        return await llm.backend.complete(Call("A cat.", (), strict_schema(reply), 12)), llm.backend.response_formats

    (completion, formats), _ = with_model(work, **server)
    assert formats[0] == "json_schema"
    assert completion.text.strip("`json \n{").startswith(f'"{next(iter(reply.model_fields))}"')


def test_the_model_sees_a_picture(server):
    picture = Picture.from_image(emblem("white", "red", (512, 96)))
    answer, _ = ask(server, "What colour is the circle?", [Attachment("", picture)])
    assert "red" in answer.answer.lower()


def test_a_real_overflow_cuts_the_evidence_to_fit(server):
    filler = [Evidence({"text": "Nothing else is known about the weather in the harbour on that day."})] * 400
    _, context = ask(server, "What colour is the boat?", evidence=[Evidence({"text": "The boat is green."}), *filler])
    assert context == 2048


def test_a_wrong_key_is_named(server):
    with pytest.raises(ModelError, match=r'rejected the key.*under "keys"'):
        ask(server, "Why?", keys={server["endpoints"]["llama.cpp"]: "the-wrong-key"})
