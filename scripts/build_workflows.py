"""Write workflows/ and workflows/api/ by building each graph in ComfyUI's real editor and saving it from there.

Run it with the test bed's Python, after `python scripts/test.py --setup`.
"""

import importlib
import io
import json
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from PIL import Image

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
CHECKPOINT = f"{HUB}/stabilityai/stable-diffusion-xl-base-1.0/resolve/main/sd_xl_base_1.0.safetensors"
LOADERS = {
    "CheckpointLoaderSimple": ("ckpt_name", "checkpoints"),
    "UNETLoader": ("unet_name", "diffusion_models"),
    "CLIPLoader": ("clip_name", "text_encoders"),
    "VAELoader": ("vae_name", "vae"),
    "LoraLoaderModelOnly": ("lora_name", "loras"),
}
WIDTH, GAP, TITLE = 400, 40, 40  # room enough for the taller rows of Nodes 2.0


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
    height = {"CLIPLoader": 110, "CheckpointLoaderSimple": 100, "VAELoader": 60}.get(kind, 85)
    return Node(
        number, kind, height, {widget: name, **values}, {}, title, [{"name": name, "url": url, "directory": directory}]
    )


def encoders() -> Column:
    return [loader(22, "CLIPLoader", ENCODER, type="qwen_image"), loader(23, "VAELoader", VAE)]


def note(text: str, loaders: Column) -> Node:
    files = "\n".join(
        f"- `{item['directory']}`: [{item['name']}]({item['url']})" for node in loaders for item in node.models
    )
    more = "The first run also downloads a language model."
    more += " Edit-2511 wants ComfyUI v0.5.0 or later." if EDITOR in files else ""
    return Node(
        30, "MarkdownNote", 300, {"text": f"{text}\n\n**Put in ComfyUI/models**\n\n{files}\n\n{more}"}, title="Read me"
    )


def thinking(request: str, picture: bool = False) -> Groups:
    intent = Node(2, "MindBrushIntentAnalyzer", 800, {"prompt": request}, {"llm": (1, 0)})
    first = [Node(1, "MindBrushLanguageModel", 110), intent]
    if picture:
        intent.links["image_1"] = (12, 0)
    research = [
        Node(
            3, "MindBrushKnowledgeReasoner", 250, {"when": "before search"}, {"state": (2, 0)}, "Reason before search"
        ),
        Node(4, "MindBrushCognitionSearch", 700, {}, {"state": (3, 0)}),
        Node(5, "MindBrushKnowledgeReasoner", 330, {}, {"state": (4, 0)}, "Reason after search"),
    ]
    return {
        "Ask": [[Node(12, "LoadImage", 420)], first] if picture else [first],
        "Research": [research, [Node(6, "MindBrushConceptReview", 1240, {}, {"state": (5, 0)})]],
    }


def generator(number: int, kind: str, model: int, **values: Any) -> Node:
    links = {"model": (model, 0), "clip": (22, 0), "vae": (23, 0), "state": (6, 0)}
    return Node(number, f"MindBrushQwenImage{kind}", 780 if kind == "Edit" else 640, {"seed": 1, **values}, links)


def verify(image: tuple[int, int] | None) -> Groups:
    """Compose takes its state from Concept Review: through Select, an exact layout would load a diffusion model."""
    compose = Node(25, "MindBrushCompose", 400, {}, {"state": (6, 0), **({"image": image} if image else {})})
    check = Node(13, "MindBrushVerify", 700, {}, {"image": (25, 0), "state": (25, 1)})
    return {"Finish and check": [[compose, check]], **results((13, 0), (13, 1))}


def results(image: tuple[int, int], state: tuple[int, int]) -> Groups:
    save = Node(10, "SaveImage", 440, {"filename_prefix": "MindBrush"}, {"images": image})
    return {"Result": [[save, Node(11, "MindBrushReport", 800, {}, {"state": state})]]}


def both_models(text: str, request: str) -> Groups:
    models = [
        loader(20, "UNETLoader", GENERATOR, "Model for generating"),
        loader(21, "UNETLoader", EDITOR, "Model for references and edits"),
        *encoders(),
    ]
    select = Node(9, "MindBrushSelect", 80, {}, {"state": (6, 0), "generated": (7, 0), "edited": (8, 0)})
    return {
        "Models": [[note(text, models), *models]],
        **thinking(request),
        "Draw": [[generator(7, "Generate", 20), select], [generator(8, "Edit", 21)]],
    }


def edit_model(text: str, request: str, *, picture: bool) -> Groups:
    models = [loader(21, "UNETLoader", EDITOR), *encoders()]
    return {
        "Models": [[note(text, models), *models]],
        **thinking(request, picture),
        "Draw": [[generator(8, "Edit", 21)]],
        **verify((8, 0)),
    }


def find(groups: Groups, number: int) -> Node:
    return next(node for columns in groups.values() for column in columns for node in column if node.id == number)


def default() -> Groups:
    text = (
        "Type a request into **Intent Analyzer** and run. Mind-Brush looks up or works out what the image model "
        "cannot know, loads only the model that the request needs, and checks and repairs the picture."
    )
    return {**both_models(text, "The flag of Kiribati flying over a beach at sunrise"), **verify((9, 0))}


def paper() -> Groups:
    text = "The paper's method alone: search, reason, review, and draw once. Nothing is computed, sketched or checked."
    groups = both_models(text, "The flag of Kiribati flying over a beach at sunrise")
    groups["Research"][0].remove(find(groups, 3))
    find(groups, 4).links["state"] = (2, 0)
    find(groups, 5).values["exact"] = False
    return {**groups, **results((9, 0), (9, 1))}


def edit() -> Groups:
    text = (
        "Load a picture and say what to change. To change only a part, right-click the picture and paint it in "
        "the mask editor. The result keeps the picture's size and framing."
    )
    groups = edit_model(text, "Add the national flower of Nepal to the foreground", picture=True)
    find(groups, 2).values["role_1"] = "canvas"
    find(groups, 8).links["mask"] = (12, 1)
    return groups


def lightning() -> Groups:
    text = (
        "Four steps, and one diffusion model on disk: the edit model draws every request, with references or without."
    )
    groups = edit_model(text, "A shoebill standing in front of the Great Mosque of Djenné", picture=False)
    lora = loader(24, "LoraLoaderModelOnly", LIGHTNING)
    lora.links["model"] = (21, 0)
    models = [find(groups, 21), lora, *encoders()]
    groups["Models"] = [[note(text, models), *models]]
    find(groups, 8).links["model"] = (24, 0)
    find(groups, 8).values["preset"] = "lightning"
    return groups


def maths() -> Groups:
    text = (
        "Load a picture of a problem, such as the pack's `examples/triangle.png`. The reasoner computes the answer, "
        "and Compose writes it on your page. The edit model is loaded only if something must be painted. This needs "
        "a capable language model."
    )
    groups = edit_model(text, "Solve the problem in the picture, and mark the answer on the figure", picture=True)
    find(groups, 2).values["reasoning"] = "on"
    groups["Ask"][0].append(Node(14, "MindBrushSketch", 50, {}, {"state": (6, 0)}))
    groups["Ask"][0].append(Node(15, "PreviewImage", 300, {}, {"images": (14, 0)}, "Exact sketch"))
    return groups


def checkpoint() -> Groups:
    model = loader(20, "CheckpointLoaderSimple", CHECKPOINT)
    text = "Any ordinary checkpoint, with core nodes. Subjects are described in words, and Verify repairs by redrawing."
    groups = thinking("A shoebill standing in a papyrus swamp")
    find(groups, 6).values["target"] = "text-only"
    sampler = {"model": (20, 0), "positive": (16, 0), "negative": (17, 0), "latent_image": (18, 0)}
    draw = [
        Node(16, "CLIPTextEncode", 90, {}, {"clip": (20, 1), "text": (6, 1)}, "Master prompt"),
        Node(17, "CLIPTextEncode", 90, {"text": "blurry, watermark"}, {"clip": (20, 1)}, "Negative prompt"),
        Node(18, "EmptyLatentImage", 110, {}, {"width": (6, 6), "height": (6, 7)}),
        Node(7, "KSampler", 270, {"seed": 1, "steps": 25, "cfg": 7}, sampler),
        Node(19, "VAEDecode", 50, {}, {"samples": (7, 0), "vae": (20, 2)}),
    ]
    return {"Models": [[note(text, [model]), model]], **groups, "Draw": [draw], **verify((19, 0))}


def elsewhere(kind: str, text: str) -> Groups:
    groups = thinking("The flag of Kiribati flying over a beach at sunrise")
    groups["Ask"][0].append(Node(30, "MarkdownNote", 200, {"text": text}, title="Read me"))
    return {**groups, "Draw": [[Node(7, kind, 480, {"seed": 1}, {"state": (6, 0)})]], **verify((7, 0))}


def hosted() -> Groups:
    text = (
        "No GPU and no model file: a service draws. Set its key, such as `OPENAI_API_KEY`, before ComfyUI starts, or "
        "enter it in the Mind-Brush tab of the sidebar. **Each picture and each repair may be charged.** On a slow "
        "machine, choose a hosted language model too."
    )
    return elsewhere("MindBrushHostedGenerate", text)


def diffusers() -> Groups:
    text = (
        "Draws with a diffusers pipeline, downloaded on first use: Qwen-Image on a GPU that holds it, and otherwise "
        "a small model that takes no references. Type any text-to-image pipeline's Hugging Face id to choose."
    )
    return elsewhere("MindBrushDiffusersGenerate", text)


def research() -> Groups:
    text = (
        "Research only: nothing is drawn and no image model is needed. Pin or reject pictures, strike facts or "
        "edit the prompt, and run again. Then draw the saved `.json` in the redraw workflow."
    )
    groups = thinking("The flag of Kiribati flying over a beach at sunrise")
    groups["Ask"][0].append(Node(30, "MarkdownNote", 160, {"text": text}, title="Read me"))
    find(groups, 6).values["layout"] = "any"
    save = Node(10, "MindBrushSaveWithReport", 120, {}, {"state": (6, 0)})
    return {**groups, "Result": [[save, Node(11, "MindBrushReport", 800, {}, {"state": (6, 0)})]]}


def layout() -> Groups:
    text = (
        "Tables, charts, maps, timelines and typeset posters, with no image model: code draws the whole picture from "
        "lettering, your pictures and your library's. Diagrams need a capable language model."
    )
    groups = thinking("A 16:9 map of the route Oslo, Hamburg, Vienna, with the distance of each leg")
    groups["Ask"][0].append(Node(30, "MarkdownNote", 160, {"text": text}, title="Read me"))
    find(groups, 6).values["layout"] = "exact"
    return {**groups, **verify(None)}


def redraw() -> Groups:
    text = "Upload a state that **Save With Report** or `mindbrush run` saved, and draw it again with no new research."
    groups = both_models(text, "")
    groups = {"Models": groups["Models"], "Load": [[Node(6, "MindBrushLoadState", 680)]], "Draw": groups["Draw"]}
    groups |= verify((9, 0))
    groups["Result"][0][0] = Node(10, "MindBrushSaveWithReport", 440, {}, {"image": (13, 0), "state": (13, 1)})
    return groups


WORKFLOWS = {"mind_brush": default} | {
    f"mind_brush_{build.__name__}": build
    for build in (edit, lightning, paper, checkpoint, maths, hosted, diffusers, research, redraw, layout)
}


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
    return {"nodes": nodes, "groups": boxes, "scale": 0.65}  # below 0.6 the editor hides text fields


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


def _thumbnail(page: Any, path: Path) -> None:
    """The graph itself, from its left edge on, for the template browser."""
    page.wait_for_timeout(500)
    shot = page.screenshot(clip={"x": 70, "y": 200, "width": 1000, "height": 1000})
    Image.open(io.BytesIO(shot)).convert("RGB").resize((400, 400), Image.Resampling.LANCZOS).save(path, quality=85)


def main() -> None:
    sys.path.insert(0, str(ROOT / "tests"))
    browser, comfy = (importlib.import_module(f"testbed.{name}") for name in ("browser", "comfy"))
    with tempfile.TemporaryDirectory() as folder, comfy.start(Path(folder)) as server, browser.editor(server) as page:
        for name, build in WORKFLOWS.items():
            workflow = page.evaluate(BUILD, lay_out(build()))
            for node in workflow["nodes"]:
                if node["type"] == "LoadImage":
                    node["widgets_values"] = ["example.png", "image"]  # the picture that comes with ComfyUI
                if node["type"] == "MindBrushLoadState":
                    node["widgets_values"] = ["state.json"]
            browser.open_workflow(page, workflow)
            _thumbnail(page, ROOT / "workflows" / f"{name}.jpg")
            for path, data in ((f"{name}.json", workflow), (f"api/{name}.json", browser.export_api(page))):
                text = json.dumps(data, indent=2, ensure_ascii=False)
                (ROOT / "workflows" / path).write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
