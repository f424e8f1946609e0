"""A real searx, whose only engine is the test wiki."""

import contextlib
import os
from pathlib import Path

import yaml

from .processes import free_port, program, serving

STOCK_SETTINGS = Path("/usr/share/doc/searx/examples/settings.yml")


@contextlib.contextmanager
def start(folder, wiki):
    command, port = program("searx-run"), free_port()
    settings = yaml.safe_load(STOCK_SETTINGS.read_text())
    settings["server"] |= {"port": port, "bind_address": "127.0.0.1", "secret_key": "only-on-loopback"}
    settings["outgoing"]["request_timeout"] = 20
    query = "action=query&format=json&formatversion=2&generator=search&gsrwhat=text&prop=info&inprop=url"
    # In place of the stock engines, which are on the internet.
    settings["engines"] = [
        {
            "name": "test wiki",
            "shortcut": "tw",
            "engine": "json_engine",
            "categories": "general",
            "enable_http": True,
            "search_url": f"{wiki}?{query}&gsrsearch={{query}}",
            "results_query": "query/pages",
            "url_query": "fullurl",
            "title_query": "title",
            "content_query": "none",
        }
    ]
    (folder / "settings.yml").write_text(yaml.safe_dump(settings))
    environment = {**os.environ, "SEARX_SETTINGS_PATH": str(folder / "settings.yml"), "PYTHONPATH": ""}
    with serving([command], port, folder / "searx.log", env=environment):
        yield f"http://127.0.0.1:{port}"
