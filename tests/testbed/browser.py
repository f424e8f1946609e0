"""ComfyUI's editor in a real browser that can reach nothing but loopback."""

import contextlib
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from .processes import program

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
FLAGS += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@contextlib.contextmanager
def editor(comfy, **settings):
    """Yields the page. `page.faults` collects the errors that come from the pack's scripts."""
    quiet = {
        "Comfy.TutorialCompleted": True,
        "Comfy.Workflow.ShowMissingModelsWarning": False,
        "Comfy.Minimap.Visible": False,
        "Comfy.VueNodes.Enabled": False,
    }
    comfy.post("/settings", **{**quiet, **settings})
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium", "google-chrome"), args=FLAGS)
        page = browser.new_page(viewport={"width": 2400, "height": 1350})
        page.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), lambda route: route.abort())
        page.faults = []

        def note(text):
            if "/extensions/ComfyUI-Mind-Brush/" in text:
                page.faults.append(text)

        page.on("pageerror", lambda error: note(error.stack or ""))
        page.on("console", lambda line: line.type == "error" and note(f"{line.text} {line.location['url']}"))
        page.goto(comfy.url)
        page.wait_for_function(
            "!!(window.app?.graph && window.LiteGraph?.registered_node_types.MindBrushSelect)", timeout=120_000
        )
        page.wait_for_timeout(1500)  # the editor opens its own first workflow
        yield page
        browser.close()


def open_workflow(page, workflow):
    page.evaluate("workflow => app.loadGraphData(workflow)", workflow)


def export_api(page):
    return page.evaluate("async () => JSON.parse(JSON.stringify((await app.graphToPrompt()).output))")
