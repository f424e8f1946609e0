"""How the replies of ComfyUI's queue API are read."""

import pytest

from mindbrush.errors import GeneratorError
from mindbrush.generators.comfy_client import ComfyClient
from testbed.engine import with_services
from testbed.http import Response, Server

OUTPUTS = {"show": {"images": [{"filename": "a.png"}]}, "silent": None}
GOOD_REPLIES = {
    "/prompt": {"prompt_id": "p", "number": 0, "node_errors": None},
    "/queue": {"queue_running": [[0, "p", {}]], "queue_pending": []},
    "/history/p": {"p": {"outputs": OUTPUTS, "status": {"status_str": "success", "messages": []}, "meta": {}}},
}


def with_client(work, replies):
    """Return the result of `await work(client)`, on a server that answers these paths."""

    def answer(request):
        if request.path not in replies:
            return Response(status=404)
        return Response(replies[request.path])

    with Server(answer) as server:
        return with_services(lambda services: work(ComfyClient(services)), endpoints={"comfyui": server.url})


def run(replies):
    return with_client(lambda client: client.run({}), replies)


def vae_choices(required_inputs):
    replies = {"/object_info/VAELoader": {"VAELoader": {"input": {"required": required_inputs}}}}
    return with_client(lambda client: client.input_choices("VAELoader", "vae_name"), replies)


def test_the_outputs_are_plain_dicts():
    assert run(GOOD_REPLIES) == OUTPUTS


def test_a_failure_names_its_cause():
    messages = [["execution_start", {"prompt_id": "p"}], ["execution_error", {"exception_message": "No memory.\n"}]]
    history = {"p": {"outputs": {}, "status": {"status_str": "error", "messages": messages}}}
    with pytest.raises(GeneratorError, match=r"failed: No memory\.$"):
        run(GOOD_REPLIES | {"/history/p": history})


@pytest.mark.parametrize(
    "bad_reply",
    [
        {"/prompt": {"number": 0}},
        {"/queue": {"queue_running": [[]], "queue_pending": []}},
        {"/history/p": {"p": {"outputs": {}, "status": None}}},
    ],
)
def test_a_reply_that_does_not_fit_is_a_clear_error(bad_reply):
    with pytest.raises(GeneratorError, match="a reply that is not ComfyUI's"):
        run(GOOD_REPLIES | bad_reply)


@pytest.mark.parametrize("declared", [[["a", "b"]], [["a", "b"], {"tooltip": ""}], ["COMBO", {"options": ["a", "b"]}]])
def test_choices_are_read_in_the_old_and_the_new_form(declared):
    assert vae_choices({"vae_name": declared}) == ["a", "b"]


@pytest.mark.parametrize("required_inputs", [None, {}, {"vae_name": ["STRING", {}]}])
def test_a_loader_without_choices_is_a_clear_error(required_inputs):
    with pytest.raises(GeneratorError, match="a reply that is not ComfyUI's"):
        vae_choices(required_inputs)
