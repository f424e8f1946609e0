"""Each search engine against its documented requests and replies."""

import datetime
import importlib

import pytest
from ddgs.engines import ENGINES
from ddgs.results import ImagesResult, NewsResult, TextResult

from mindbrush.sources import ddgs as ddgs_source
from mindbrush.sources.base import Query
from testbed.engine import with_finder
from testbed.http import Response
from testbed.processes import free_port

KEY = "right-key-0123"
PAGE, IMAGE, THUMB = "https://news.example/a", "https://img.example/a.jpg", "https://thumb.example/a.jpg"
TITLE, SNIPPET = "Owls &amp; herons", "The <b>owl</b> won."
TWO_DAYS_AGO = datetime.date.today() - datetime.timedelta(2)


def serper(request, rows):
    if request.headers["X-API-KEY"] != KEY:
        return Response({"message": "Unauthorized.", "statusCode": 403}, 403)
    if request.method != "POST" or request.json["num"] > 10 or '"' in request.json["q"] or "site:" in request.json["q"]:
        return Response({"message": "Query not allowed", "statusCode": 400}, 400)
    page = {"title": TITLE, "link": PAGE, "snippet": SNIPPET}
    name, row = {
        "/search": ("organic", page),
        "/news": ("news", {**page, "source": "Daily", "date": "2 days ago"}),
        "/images": ("images", {"title": TITLE, "link": PAGE, "imageUrl": IMAGE, "thumbnailUrl": THUMB}),
    }[request.path]
    return Response({name: [row] * rows})


def brave(request, rows):
    given, is_web = request.params, request.path == "/res/v1/web/search"
    if request.headers["X-Subscription-Token"] != KEY:
        return Response({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID", "detail": "The token is invalid."}}, 422)
    too_long = len(given["q"]) > 400 or len(given["q"].split()) > 50 or int(given["count"]) > (20 if is_web else 200)
    if request.method != "GET" or too_long or given["safesearch"] not in ("off", "strict"):
        return Response({"error": {"code": "VALIDATION", "detail": "Unable to validate"}}, 422)
    if is_web:
        row = {"title": TITLE, "url": PAGE, "description": SNIPPET, "page_age": f"{TWO_DAYS_AGO}T08:00:00"}
        return Response({"web": {"results": [row]}} if rows else {"type": "search"})
    assert request.path == "/res/v1/images/search"
    return Response(
        {"results": [{"title": TITLE, "url": PAGE, "properties": {"url": IMAGE}, "thumbnail": {"src": THUMB}}] * rows}
    )


def tavily(request, rows):
    if request.headers["Authorization"] != f"Bearer {KEY}" and request.headers["X-Tavily-Access-Mode"] != "keyless":
        return Response({"detail": {"error": "Unauthorized: missing or invalid API key."}}, 401)
    body = request.json
    if request.path != "/search" or len(body["query"]) >= 400 or body["max_results"] > 20 or "safe_search" in body:
        return Response({"detail": {"error": "Bad request"}}, 400)
    row = {"title": TITLE, "url": PAGE, "content": SNIPPET, "score": 0.9, "raw_content": None}
    if body.get("topic") == "news":
        row["published_date"] = f"{TWO_DAYS_AGO:%a, %d %b %Y} 08:00:00 GMT"
    images = [{"url": IMAGE, "description": TITLE}] if body.get("include_images") else []
    return Response({"results": [row], "images": images} if rows else {"query": body["query"]})


def searxng(request, rows):
    assert (request.path, request.params["format"]) == ("/search", "json")
    row = {"title": TITLE, "url": PAGE, "content": SNIPPET, "publishedDate": f"{TWO_DAYS_AGO}T08:00:00"}
    if request.params["categories"] == "images":
        row |= {"img_src": IMAGE.removeprefix("https:"), "thumbnail_src": THUMB, "resolution": "800x600"}
    return Response({"results": [row] * rows, "unresponsive_engines": []})


SERVERS = {"serper": serper, "brave": brave, "tavily": tavily, "searxng": searxng}
every_engine = pytest.mark.parametrize("name", SERVERS)


def find(name, url, what="pages", key=KEY, text="owl", recent=False, **settings):
    async def work(finder):
        found = await getattr(finder, what)(Query(text=text, count=30, recent=recent))
        return [hit for _, hit in found]

    return with_finder(work, [name], endpoints={name: url}, keys={url: key}, **settings)


@every_engine
def test_pages_news_and_pictures(site, name):
    site.answer = lambda request: SERVERS[name](request, 1)
    (hit,), journal = find(name, site.url, text='"owl" site:x ' * 60)
    assert (hit.citation.title, hit.citation.url, hit.snippet, journal.warnings) == (
        "Owls & herons",
        PAGE,
        "The owl won.",
        [],
    )

    (news,), _ = find(name, site.url, recent=True)
    assert news.citation.date == str(TWO_DAYS_AGO)

    (picture,), _ = find(name, site.url, "pictures")
    assert (picture.citation.url, picture.urls) == ((IMAGE, (IMAGE,)) if name == "tavily" else (PAGE, (IMAGE, THUMB)))


@every_engine
@pytest.mark.parametrize("what", ["pages", "pictures"])
def test_an_empty_reply_is_no_failure(site, name, what):
    site.answer = lambda request: SERVERS[name](request, 0)
    hits, journal = find(name, site.url, what)
    assert (hits, journal.warnings, journal.incomplete, len(site.requests)) == ([], [], False, 1)


@pytest.mark.parametrize("name", ["serper", "brave", "tavily"])
def test_a_bad_key_is_named_and_not_shown(site, name):
    site.answer = lambda request: SERVERS[name](request, 1)
    _, journal = find(name, site.url, key="wrong-key-0123")
    assert f'Set "{site.url}" under "keys"' in journal.warnings[0]

    site.answer = lambda request: Response({"message": f"{KEY} is revoked"}, 401)
    assert "[key] is revoked" in find(name, site.url)[1].warnings[0]


def test_without_a_key_only_tavily_is_asked(site):
    site.answer = lambda request: tavily(request, 1)
    assert "Serper needs a key" in find("serper", site.url, key="")[1].warnings[0]
    assert len(find("tavily", site.url, key="")[0]) == len(site.requests) == 1


@pytest.mark.parametrize("name", [*SERVERS, "wikipedia"])
@pytest.mark.parametrize(
    ("response", "message"),
    [
        (
            Response({"error": {"message": "Slow down", "retry_after_seconds": 60}}, 429, {"Retry-After": 60}),
            "is throttled",
        ),
        (Response("", 202), "is throttled"),
        (Response("<title>Oops</title>", 500, {"Retry-After": 0}), "500: Oops"),
        (Response({"error": {"code": "x", "info": "Backend down"}}), "Backend down"),
        (Response(b"[" * 100_000), "bad reply"),
        (Response({"organic": 7, "web": 7, "results": 7, "query": 7}), "unknown shape"),
        (Response(fault="drip"), "within 0.1 s"),
        (None, "cannot connect"),
    ],
    ids=["429", "202", "500", "error body", "nested", "shape", "drip", "refused"],
)
def test_a_fault_is_a_warning_that_names_it(site, name, response, message):
    site.answer = lambda request: response
    url = site.url if response else f"http://127.0.0.1:{free_port()}"
    hits, journal = find(name, url, web_timeout=0.1 if response and response.fault else 20)
    assert (hits, journal.incomplete) == ([], True)
    assert message in journal.warnings[0]
    assert len(site.requests) <= 2


@pytest.mark.parametrize(
    ("name", "response", "remedy"),
    [
        ("serper", Response({"message": "Not enough credits", "statusCode": 400}, 400), "has credits"),
        ("tavily", Response({"detail": {"error": "Over the plan's limit"}}, 432), "plan's limits"),
        ("searxng", Response("Forbidden", 403), "search.formats"),
        ("searxng", Response({"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]}), "bing: CAPTCHA"),
    ],
)
def test_faults_of_one_service(site, name, response, remedy):
    site.answer = lambda request: response
    assert remedy in find(name, site.url)[1].warnings[0]


@pytest.mark.parametrize(
    ("name", "switch"), [("serper", b'"safe": "active"'), ("brave", b"=strict"), ("searxng", b"safesearch=2")]
)
def test_safe_search_is_on_unless_turned_off(site, name, switch):
    site.answer = lambda request: SERVERS[name](request, 1)
    find(name, site.url, "pictures")
    find(name, site.url, "pictures", safe_search=False)
    assert [switch in request.target.encode() + request.body for request in site.requests] == [True, False]


@pytest.fixture
def scrapers(monkeypatch):
    """The real ddgs package, with each of its engines replaced by one that reaches nothing."""
    rows = {
        "text": TextResult(title="Owl", href=PAGE, body=SNIPPET),
        "news": NewsResult(title="Owl", url=f"{PAGE}/news", body=SNIPPET, date=f"{TWO_DAYS_AGO}T08:00:00+00:00"),
        "images": ImagesResult(title="Owl", url=PAGE, image=IMAGE, thumbnail=THUMB, width="800"),
    }
    asked = []

    def stand_in(real):
        class Engine:
            name, provider, priority = real.name, real.provider, real.priority

            def __init__(self, **_):
                pass

            def search(self, query, safesearch, **_):
                asked.append((real.category, real.name, safesearch))
                return None if query == "blocked" else [rows[real.category]]

        return Engine

    stand_ins = {kind: {name: stand_in(real) for name, real in ENGINES[kind].items()} for kind in rows}
    monkeypatch.setattr(importlib.import_module("ddgs.ddgs"), "ENGINES", stand_ins)
    return asked


def test_ddgs_has_the_engines_that_are_named():
    for backends in (ddgs_source.BACKENDS, ddgs_source.SAFE_BACKENDS):
        for kind, names in backends.items():
            assert set(names.split(",")) - {"auto"} <= set(ENGINES[kind])


def test_ddgs_gives_pages_news_and_safe_pictures(scrapers):
    assert [hit.citation.url for hit in find("ddgs", "")[0]] == [PAGE]
    assert [hit.citation.date for hit in find("ddgs", "", recent=True)[0]] == [str(TWO_DAYS_AGO), ""]
    assert find("ddgs", "", "pictures")[0][0].urls == (IMAGE, THUMB)
    assert [call for call in scrapers if call[0] == "images"] == [
        ("images", "duckduckgo", "on")
    ]  # Bing ignores the switch


def test_a_blocked_ddgs_is_not_reported_as_no_results_and_is_not_cached(scrapers):
    for _ in range(2):
        scrapers.clear()
        hits, journal = find("ddgs", "", text="blocked")
        assert (hits, journal.incomplete, bool(scrapers)) == ([], True, True)
        assert "throttled" in journal.warnings[0]
