"""What a release leaves with its users. tests/stored/ has a sample from each, which is never edited."""

import typer.main

from mindbrush.cli import app

from .processes import ROOT

RELEASES = sorted((ROOT / "tests" / "stored").iterdir())
SIZE = ["--width", 32, "--height", 32]


def batch_line(folder):
    return ["batch", folder / "rows.csv", "--out", folder / "batch", *SIZE]


def eval_line(folder):
    return ["eval", "mind-bench", folder / "set.jsonl", "--out", folder / "eval", "--setting", "baseline", *SIZE]


def commands():
    """Each command's arguments in order, and its flags."""
    return {
        name: {
            kind: [item.opts[0] for item in command.params if item.param_type_name == kind]
            for kind in ("argument", "option")
        }
        for name, command in typer.main.get_command(app).commands.items()
    }


def node_schemas(comfy):
    """What a saved workflow relies on. Lists that come from the host, such as its samplers, are left out."""

    def describe(name, kind, options, required):
        kept = ("min", "max", *["options"] * (name not in ("file", "lora", "sampler_name", "scheduler")))
        return {"name": name, "type": kind, "required": required, **{k: v for k, v in options.items() if k in kept}}

    return {
        name: {
            "inputs": [
                describe(field, *node["input"][group][field], group == "required")
                for group in ("required", "optional")
                for field in node["input_order"].get(group, ())
            ],
            "outputs": [
                list(row) for row in zip(node["output"], node["output_name"], node["output_is_list"], strict=True)
            ],
        }
        for name, node in comfy.get("/object_info").json().items()
        if name.startswith("MindBrush")
    }


def is_within(old, new):
    """Whether all of `old` is in `new`, which may have further keys, and further items at the end of a list."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and is_within(old[key], new[key]) for key in old)
    if isinstance(old, list):
        return isinstance(new, list) and len(old) <= len(new) and all(map(is_within, old, new))
    return old == new
