import pytest

from mindbrush.state import State
from testbed.chat import gap, plan
from testbed.engine import LIBRARY, command, settings_for


@pytest.mark.slow
def test_think_prints_one_json_document_with_the_whole_state(home, chat):
    chat.script["intent"] = plan(gap(1, "fact", "雾岬灯塔是什么样的？", query="雾岬灯塔"))
    chat.script["search"] = lambda call: {"findings": call.cite("G1", "两道紫色条纹")}
    logo = LIBRARY / "brand" / "tidewick-bakery-logo.png"
    done = command(
        home, "think", "雾岬灯塔", "--image", logo, "--json", settings=settings_for(chat), PYTHONIOENCODING="cp1252"
    )

    state = State.from_json(done.stdout)
    assert "两道紫色条纹" in state.brief.prompt
    assert state.brief.references[0].picture.image().size == (512, 512)


@pytest.mark.slow
def test_think_prints_the_prompt_and_warnings_without_control_characters(home, chat):
    chat.script["intent"] = plan(gap(1, "fact", "Who?\x1b]0;title\x07"))
    done = command(home, "think", "a cat", "--search", "off", settings=settings_for(chat))
    assert "MASTER PROMPT (mode: generate)\na cat" in done.stdout
    assert "Warning: Left open" in done.stderr
    assert "\x1b" not in done.stdout + done.stderr


def test_a_failure_is_one_line_and_a_nonzero_exit(home):
    done = command(home, "think", "a cat", MINDBRUSH_LLM="openai")
    assert done.returncode == 1
    assert done.stdout == ""
    assert "Error: OpenAI needs a key. Set OPENAI_API_KEY" in done.stderr
    assert "Traceback" not in done.stderr
