"""A request of two hops, through real searx and MediaWiki servers."""

import re

import pytest

from testbed import searx as real_searx
from testbed.chat import gap, plan
from testbed.engine import think
from testbed.wiki import MASCOT_CENTRE


@pytest.fixture(scope="module")
def searx(tmp_path_factory, wiki):
    with real_searx.start(tmp_path_factory.mktemp("searx"), wiki) as url:
        yield url


def reader(call):
    """Knows neither the city nor its mascot: it only passes on what the passages say."""
    text = " ".join(item["text"] for item in call.evidence)
    if host := re.search(r"hosted by the city of (\w+)", text):
        return {"findings": call.cite("G1", host[0]), "queries": [{"gap": "G2", "query": f"{host[1]} mascot"}]}
    mascot = re.search(r"mascot of \w+ is (\w+), [^.]+", text)
    return {"findings": call.cite("G2", mascot[0]), "queries": [{"gap": "G2", "picture_query": mascot[1]}]}


@pytest.mark.parametrize(("sources", "pictures"), [(["searxng"], 0), (["searxng", "wikipedia"], 1)])
def test_the_mascot_of_the_city_hosting_the_next_games(chat, searx, wiki, sources, pictures):
    chat.script["intent"] = plan(
        gap(1, "fact", "Which city hosts the next Lantern Games?", query="next Lantern Games"),
        gap(2, "appearance", "What is that city's mascot?", 1, query="host city emblem"),
    )
    chat.script["search"] = reader
    request = "the mascot of the city hosting the next Lantern Games"
    state = think(chat, request, sources=sources, endpoints={"searxng": searx, "wikipedia": wiki})

    assert chat.stages == ["intent", "search", "search", "review"]
    assert "Fennick, a magenta fox" in state.brief.prompt
    assert [(fact.citation.source, fact.citation.title) for fact in state.facts] == [
        ("searxng", "Lantern Games"),
        ("searxng", "Ombrelle"),
    ]
    assert sum("magenta fox" in item["text"] for item in chat.calls[2].evidence) == 1  # both sources found that page
    assert state.warnings == ()
    centres = [reference.picture.image().getpixel((200, 200)) for reference in state.brief.references]
    assert centres == [pytest.approx(MASCOT_CENTRE, abs=4)] * pictures
