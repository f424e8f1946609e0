"""`--verbose`: model calls and tracebacks on standard error, and never a key."""

import json

import pytest

from mindbrush.cli import COMMANDS
from testbed.batches import invoke
from testbed.chat import completion, error, gap, plan
from testbed.engine import command, settings_for

FILE_KEY = "sk-from-the-settings-file"
ENVIRONMENT_KEY = "sk-from-the-environment"
BOTH_KEYS = f"{FILE_KEY} and {ENVIRONMENT_KEY}"


@pytest.fixture
def think(home, chat):
    """Run `mindbrush think` with the chat server's key in the settings file, and another key in the environment."""
    chat.key = FILE_KEY

    def run(*arguments):
        return command(home, "think", *arguments, settings=settings_for(chat), GEMINI_API_KEY=ENVIRONMENT_KEY)

    return run


def assert_no_key(text):
    assert FILE_KEY not in text
    assert ENVIRONMENT_KEY not in text


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_the_flag(name):
    assert "--verbose" in invoke(name, "--help").stdout


@pytest.mark.slow
def test_each_model_call_is_logged_with_its_reply_and_json_stays_valid(think, chat):
    replies = {"intent": plan(), "review": {"facts": [], "references": [], "prompt": "a tabby cat"}}
    chat.script |= replies
    done = think("a cat", "--verbose", "--json")

    assert done.returncode == 0, done.stderr
    assert chat.stages == ["intent", "review"]
    assert done.stderr.count("Asking big-32b the") == 2
    assert done.stderr.count("Reply of big-32b") == 2
    for call in chat.calls:
        assert call.text in done.stderr
        assert json.dumps(replies[call.stage]) in done.stderr
    assert json.loads(done.stdout)["request"] == "a cat"


@pytest.mark.slow
def test_keys_in_the_request_and_in_the_reply_are_hidden(think, chat):
    chat.script["intent"] = plan(reading={"what": f"an echo of {BOTH_KEYS}"})
    done = think(f"a poster of {BOTH_KEYS}", "--verbose")

    assert done.returncode == 0, done.stderr
    assert "a poster of [key] and [key]" in done.stderr
    assert "an echo of [key] and [key]" in done.stderr
    assert_no_key(done.stderr)


@pytest.mark.slow
def test_keys_are_hidden_in_progress_and_warnings_too(think, chat):
    chat.script["intent"] = plan(gap(1, "fact", f"What are {BOTH_KEYS}?", query=BOTH_KEYS))
    done = think("a cat", "--verbose")

    assert done.returncode == 0, done.stderr
    assert "Warning: Left open" in done.stderr
    assert_no_key(done.stderr)


@pytest.mark.slow
@pytest.mark.parametrize(
    "reply",
    [error(400, f"I refuse {BOTH_KEYS}"), completion(f"I refuse {BOTH_KEYS}")],
    ids=["server error", "unusable reply"],
)
def test_a_failure_shows_a_traceback_without_keys(reply, think, chat):
    chat.script["intent"] = reply
    done = think("a cat", "--verbose", "--json")

    assert done.returncode == 1
    assert done.stdout == ""
    assert "Traceback (most recent call last)" in done.stderr
    error_line = done.stderr.splitlines()[-1]
    assert error_line.startswith("Error: ")
    assert "I refuse" in error_line
    assert_no_key(done.stderr)


@pytest.mark.slow
def test_a_failure_before_any_model_call_shows_a_traceback(think, chat, tmp_path):
    done = think("a cat", "--image", tmp_path / "absent.png", "--verbose")

    assert done.returncode == 1
    assert chat.calls == []
    assert "Traceback (most recent call last)" in done.stderr


@pytest.mark.slow
def test_without_the_flag_no_call_reply_or_traceback_is_printed(think, chat):
    chat.script["intent"] = plan(reading={"what": "a tabby cat"})
    chat.script["review"] = error(400, "I refuse")
    done = think("a cat")

    assert done.returncode == 1
    assert "I refuse" in done.stderr
    output = done.stdout + done.stderr
    for words in ("DEBUG", "Asking big-32b the", "<request>", "Reply of", "a tabby cat", "Traceback"):
        assert words not in output


@pytest.mark.slow
def test_a_key_where_a_quoted_reply_is_cut_does_not_show_in_part(think, chat):
    chat.script["intent"] = completion("x" * 100 + ENVIRONMENT_KEY)
    done = think("a cat")

    assert done.returncode == 1
    assert "It began" in done.stderr
    assert ENVIRONMENT_KEY[:12] not in done.stderr
