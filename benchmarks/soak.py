"""Memory, threads and open files of one real ComfyUI over many prompts: python -m benchmarks.soak.

Run it with the test bed's Python. The image model is the miniature, and the services are scripted.
"""

import argparse
import itertools
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from .simulation import chat, http, testbed

comfy = testbed("comfy")
engine = testbed("engine")
faults = testbed("faults")
images = testbed("images")
processes = testbed("processes")
wiki = testbed("wiki")

KINDS = ("direct", "search", "reason", "edit", "repair", "list", "hosted", "source fault", "model fault", "cancel")
EXPECTED_ENDINGS = {"cancel": "cancelled", "model fault": "failed"}
"""Every other kind of prompt is drawn."""
REPORT_EVERY = 20


def prepare(kind: str, number: int, server: Any, model: Any, site: Any, image_server: Any, fault: str) -> Any:
    """Return the graph of one prompt, and set the services to match."""
    workflow = "mind_brush_hosted" if kind == "hosted" else "mind_brush"
    graph = comfy.Workflow.shipped(workflow).miniature().quick()
    graph.set("IntentAnalyzer", prompt=f"Quillon, picture number {number}")
    settings = engine.settings_for(model, **image_server.settings)
    model.script |= {"intent": chat.plan(), "verify": [chat.judged()]}
    if kind == "repair":
        model.script["verify"] = [chat.judged(""), chat.judged()]
    elif kind == "search":
        model.script["intent"] = chat.plan(chat.gap(1, "appearance", "What is Quillon?", query="Quillon"))
    elif kind == "reason":
        model.script["intent"] = chat.plan(
            chat.gap(1, "reasoning", "How many?"), layout={"use": "overlay", "blocks": ["objects"]}
        )
        model.script["layout"] = {"objects": [{"title": f"No. {number}", "groups": [{"count": number % 9 + 1}]}]}
        model.script["reason"] = {"deductions": [{"gap": "G1", "conclusion": "A few."}]}
    elif kind == "edit":
        photo = server.upload(f"{number}.png", wiki.emblem("grey", (number % 256, 0, 0), (320, 180)))
        graph.set("IntentAnalyzer", image_1=graph.add("LoadImage", image=photo), role_1="canvas")
    elif kind == "list":
        graph.set("IntentAnalyzer", prompt=graph.add("TextList", text=f"a cat {number}\na dog {number}"))
    elif kind == "hosted":
        graph.set("HostedGenerate", service="vllm-omni")
    elif kind == "cancel":
        model.script["intent"] = http.Response(fault="stall")
    elif kind == "model fault":
        settings = faults.arrange("model", fault, model, site)
    elif kind == "source fault":
        settings = faults.arrange("page", fault, model, site)
    server.configure(**settings)
    return graph


def ending_of(run: Any) -> str:
    if run.message("execution_interrupted"):
        return "cancelled"
    return "failed" if run.error else "drawn"


def run_prompts(server: Any, count: int) -> Iterator[str]:
    """Run the prompts in turn, and yield how each ended."""
    fault_names = itertools.cycle(faults.FAULTS)
    with chat.ChatServer() as model, http.Server() as site, images.ImageServer("vllm-omni") as image_server:
        for number, kind in zip(range(count), itertools.cycle(KINDS)):
            fault = next(fault_names) if kind.endswith("fault") else ""
            graph = prepare(kind, number, server, model, site, image_server, fault)
            model.calls.clear()
            prompt_id = server.queue(graph)
            if kind == "cancel":
                processes.wait_until(lambda: model.calls)
                server.post("/interrupt")
            run = server.finish(graph, prompt_id)
            ending = ending_of(run)
            assert ending == EXPECTED_ENDINGS.get(kind, "drawn"), (kind, run.error)
            yield ending


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompts", type=int, nargs="?", default=200)
    parser.add_argument("--forget", action="store_true", help="keep ComfyUI's history empty")
    options = parser.parse_args()
    endings = Counter[str]()
    with tempfile.TemporaryDirectory() as folder, comfy.start(Path(folder, "base")) as server:
        process = psutil.Process(server.process.pid)
        for done, ending in enumerate(run_prompts(server, options.prompts), 1):
            endings[ending] += 1
            if options.forget:
                server.post("/history", clear=True)
            if done % REPORT_EVERY == 0:
                heap = server.get("/testbed/heap").json()
                print(
                    f"After {done}: {process.memory_info().rss / 10**6:,.0f} MB resident, "
                    f"{heap['bytes'] / 10**6:,.1f} MB and {heap['objects']:,} objects in use, "
                    f"{process.num_threads()} threads, {process.num_fds()} files"
                )
        history_mb = len(server.get("/history").content) / 10**6
        print(f"{dict(endings)}; ComfyUI's history holds {history_mb:.1f} MB")


if __name__ == "__main__":
    main()
