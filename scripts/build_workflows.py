"""Write workflows/ and workflows/api/ by building each graph in ComfyUI's real editor and saving it from there.

Run it with the test bed's Python, after `python scripts/test.py --setup`.
"""

import importlib
import json
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
HUB = "https://huggingface.co"
_BASE = f"{HUB}/Comfy-Org/Qwen-Image_ComfyUI/resolve/main/split_files"
GENERATOR = f"{_BASE}/diffusion_models/qwen_image_2512_fp8_e4m3fn.safetensors"
ENCODER = f"{_BASE}/text_encoders/qwen_2.5_vl_7b_fp8_scaled.safetensors"
VAE = f"{_BASE}/vae/qwen_image_vae.safetensors"
EDITOR = (
    f"{HUB}/Comfy-Org/Qwen-Image-Edit_ComfyUI/resolve/main/split_files/diffusion_models/"
    "qwen_image_edit_2511_fp8mixed.safetensors"
)
LIGHTNING = (
    f"{HUB}/lightx2v/Qwen-Image-Edit-2511-Lightning/resolve/main/"
    "Qwen-Image-Edit-2511-Lightning-4steps-V1.0-bf16.safetensors"
)
LOADERS = {
    "UNETLoader": ("unet_name", "diffusion_models"),
    "CLIPLoader": ("clip_name", "text_encoders"),
    "VAELoader": ("vae_name", "vae"),
    "LoraLoaderModelOnly": ("lora_name", "loras"),
}
WIDTH, GAP, TITLE = 380, 30, 30


@dataclass
class Node:
    id: int
    """The same in every workflow, so that a script written for one fits the others."""
    kind: str
    height: int
    values: dict[str, Any] = field(default_factory=dict)
    links: dict[str, tuple[int, int]] = field(default_factory=dict)
    title: str = ""
    models: list[dict[str, str]] = field(default_factory=list)


Column = list[Node]
Groups = dict[str, list[Column]]


def loader(number: int, kind: str, url: str, title: str = "", **values: Any) -> Node:
    widget, directory = LOADERS[kind]
    name = url.rpartition("/")[2]
    height = 110 if kind == "CLIPLoader" else 60 if kind == "VAELoader" else 85
    return Node(
        number, kind, height, {widget: name, **values}, {}, title, [{"name": name, "url": url, "directory": directory}]
    )


def encoders() -> Column:
    return [loader(22, "CLIPLoader", ENCODER, type="qwen_image"), loader(23, "VAELoader", VAE)]


def note(text: str, loaders: Column) -> Node:
    files = "\n".join(
        f"- `{item['directory']}`: [{item['name']}]({item['url']})" for node in loaders for item in node.models
    )
    more = "The first run also downloads a language model. Edit-2511 wants ComfyUI v0.5.0 or later."
    return Node(
        30, "MarkdownNote", 300, {"text": f"{text}\n\n**Put in ComfyUI/models**\n\n{files}\n\n{more}"}, title="Read me"
    )


def thinking(request: str, picture: bool = False) -> Groups:
    intent = Node(2, "MindBrushIntentAnalyzer", 700, {"prompt": request}, {"llm": (1, 0)})
    first = [Node(1, "MindBrushLanguageModel", 85), intent]
    if picture:
        intent.links["image_1"] = (12, 0)
    research = [
        Node(
            3, "MindBrushKnowledgeReasoner", 200, {"when": "before search"}, {"state": (2, 0)}, "Reason before search"
        ),
        Node(4, "MindBrushCognitionSearch", 440, {}, {"state": (3, 0)}),
        Node(5, "MindBrushKnowledgeReasoner", 250, {}, {"state": (4, 0)}, "Reason after search"),
    ]
    return {
        "Ask": [[Node(12, "LoadImage", 420)], first] if picture else [first],
        "Research": [research, [Node(6, "MindBrushConceptReview", 760, {}, {"state": (5, 0)})]],
    }


def generator(number: int, kind: str, model: int, **values: Any) -> Node:
    links = {"model": (model, 0), "clip": (22, 0), "vae": (23, 0), "state": (6, 0)}
    return Node(number, f"MindBrushQwenImage{kind}", 620 if kind == "Edit" else 500, {"seed": 1, **values}, links)


def results(image: tuple[int, int], state: tuple[int, int]) -> Groups:
    save = Node(10, "SaveImage", 440, {"filename_prefix": "MindBrush"}, {"images": image})
    return {"Result": [[save, Node(11, "MindBrushReport", 520, {}, {"state": state})]]}


def default() -> Groups:
    models = [
        loader(20, "UNETLoader", GENERATOR, "Model for generating"),
        loader(21, "UNETLoader", EDITOR, "Model for references and edits"),
        *encoders(),
    ]
    text = (
        "Type a request into **Intent Analyzer** and run. Mind-Brush looks up or works out what the image model "
        "cannot know, and loads only the model that the request needs."
    )
    select = Node(9, "MindBrushSelect", 80, {}, {"state": (6, 0), "generated": (7, 0), "edited": (8, 0)})
    return {
        "Models": [[note(text, models), *models]],
        **thinking("The flag of Kiribati flying over a beach at sunrise"),
        "Draw": [[generator(7, "Generate", 20), select], [generator(8, "Edit", 21)]],
        **results((9, 0), (9, 1)),
    }


def edit() -> Groups:
    models = [loader(21, "UNETLoader", EDITOR), *encoders()]
    text = (
        "Load a picture and say what to change. To change only a part, right-click the picture and paint it in "
        "the mask editor. The result keeps the picture's size and framing."
    )
    groups = thinking("Add the national flower of Nepal to the foreground", picture=True)
    groups["Ask"][1][1].values["role_1"] = "canvas"
    draw = generator(8, "Edit", 21)
    draw.links["mask"] = (12, 1)
    return {"Models": [[note(text, models), *models]], **groups, "Draw": [[draw]], **results((8, 0), (6, 0))}


def lightning() -> Groups:
    lora = loader(24, "LoraLoaderModelOnly", LIGHTNING)
    lora.links["model"] = (21, 0)
    models = [loader(21, "UNETLoader", EDITOR), lora, *encoders()]
    text = (
        "Four steps, and one diffusion model on disk: the edit model draws every request, with references or without."
    )
    return {
        "Models": [[note(text, models), *models]],
        **thinking("A shoebill standing in front of the Great Mosque of Djenné"),
        "Draw": [[generator(8, "Edit", 24, preset="lightning")]],
        **results((8, 0), (6, 0)),
    }


WORKFLOWS = {"mind_brush": default, "mind_brush_edit": edit, "mind_brush_lightning": lightning}


def lay_out(groups: Groups) -> dict[str, Any]:
    """Groups side by side, columns side by side, nodes one under another."""
    nodes, boxes, x = [], [], 0
    for title, columns in groups.items():
        left, bottom = x, 0
        for column in columns:
            y = 90
            for node in column:
                nodes.append({**vars(node), "pos": [x + 20, y], "size": [WIDTH, node.height]})
                y += node.height + TITLE + GAP
            x, bottom = x + WIDTH + GAP, max(bottom, y - GAP - 10)
        boxes.append({"title": title, "bounding": [left, 0, x - left + 10, bottom]})
        x += GAP
    return {"nodes": nodes, "groups": boxes, "scale": round(1750 / x, 2)}


BUILD = """({nodes, groups, scale}) => {
  const graph = app.graph;
  graph.clear();
  for (const spec of nodes) {
    const node = LiteGraph.createNode(spec.kind, spec.title || undefined);
    node.id = spec.id;
    graph.add(node);
    for (const [name, value] of Object.entries(spec.values)) node.widgets.find((w) => w.name === name).value = value;
    if (spec.models.length) node.properties.models = spec.models;
    node.pos = spec.pos;
    node.setSize(spec.size);
  }
  for (const spec of nodes) {
    const node = graph.getNodeById(spec.id);
    for (const [name, [id, slot]] of Object.entries(spec.links)) graph.getNodeById(id).connect(slot, node, name);
  }
  const saved = JSON.parse(JSON.stringify(graph.serialize()));
  delete saved.id;
  saved.groups = groups.map((group, n) => ({id: n + 1, ...group, color: "#3f789e", font_size: 24, flags: {}}));
  saved.extra = {ds: {scale, offset: [90 / scale, 150 / scale]}};
  return saved;
}"""


def main() -> None:
    sys.path.insert(0, str(ROOT / "tests"))
    browser, comfy = (importlib.import_module(f"testbed.{name}") for name in ("browser", "comfy"))
    with tempfile.TemporaryDirectory() as folder, comfy.start(Path(folder)) as server, browser.editor(server) as page:
        for name, build in WORKFLOWS.items():
            workflow = page.evaluate(BUILD, lay_out(build()))
            for node in workflow["nodes"]:
                if node["type"] == "LoadImage":
                    node["widgets_values"] = ["example.png", "image"]  # the picture that comes with ComfyUI
            browser.open_workflow(page, workflow)
            for path, data in ((f"{name}.json", workflow), (f"api/{name}.json", browser.export_api(page))):
                text = json.dumps(data, indent=2, ensure_ascii=False)
                (ROOT / "workflows" / path).write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
