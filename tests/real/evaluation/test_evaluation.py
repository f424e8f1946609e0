"""An evaluation with nothing scripted: SmolVLM thinks and judges, and a miniature pipeline draws."""

import json

from testbed import pipelines
from testbed.batches import configure, invoke
from testbed.engine import LIBRARY, settings_for
from testbed.processes import SMOLVLM


def test_a_small_set_is_drawn_and_judged_by_the_embedded_model(home, tiny, tmp_path):
    configure(home, settings_for(models={"embedded": SMOLVLM}, **pipelines.settings(tiny)))
    entries = [
        {"Type": "3_Character", "ID": 1, "Prompt": "our mascot Quillon", "Checklist": ["There is a teal owl."]},
        {"Type": "8_Math", "ID": 1, "Prompt": "as many pears as 3 plus 4", "Checklist": ["There are seven pears."]},
    ]
    (tmp_path / "set.json").write_text(json.dumps(entries))
    line = ["eval", "mind-bench", tmp_path / "set.json", "--json"]
    drawn = invoke(*line, "--out", tmp_path / "a", "--setting", "both", "--width", 64, "--height", 64, "--steps", 2)

    report = json.loads(drawn.stdout)
    (run,) = report["runs"]
    assert drawn.exit_code == 0
    assert report["judge"] == SMOLVLM
    assert run["table"]["overall"]["scored"] == 2
    (prompt,) = (tmp_path / "a").glob("*/results/3_1/prompt.txt")
    assert "teal owl" in prompt.read_text()
    assert run["items"][0]["score"] == 0  # random weights draw noise

    # The same judge passes a picture that is right.
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "3_1.png").write_bytes((LIBRARY / "characters" / "quillon-front.png").read_bytes())
    (run,) = json.loads(invoke(*line, "--out", tmp_path / "b", "--pictures", tmp_path / "mine").stdout)["runs"]
    assert [(item["status"], item["score"]) for item in run["items"]] == [("scored", 1), ("missing", None)]
