"""From a question to the passages that bear on it."""

import functools

from ..reading.passages import Passage, best_passages
from ..sources.base import Document, Hit, Query, Source
from ..state import Citation, SearchOptions
from ..support import cache
from ..support.concurrency import gather_or_cancel, in_thread, preload
from ..support.frozen import Frozen
from .finder import Finder

_SPARE_HITS = 3


class Excerpt(Frozen):
    citation: Citation
    heading: str
    text: str


async def find_excerpts(
    finder: Finder,
    question: str,
    query: str,
    options: SearchOptions,
    *,
    recent: bool = False,
    max_chars: int | None = None,
) -> list[Excerpt]:
    """Best first. `options.pages` bounds the outside pages. Every note found is read, as that costs nothing."""
    if not all(source.local for source in finder.searchers):
        preload("bm25s", "trafilatura")
    hits = await finder.pages(Query(text=query, count=options.pages + _SPARE_HITS, recent=recent))
    notes = [(source, hit) for source, hit in hits if source.local]
    outside = [(source, hit) for source, hit in hits if not source.local]
    groups = await gather_or_cancel(
        [_read_best(finder, notes, len(notes), recent), _read_best(finder, outside, options.pages, recent)]
    )
    documents = [document for group in groups for document in group]
    read = {document.citation.url for document in documents}
    snippets = [hit for _, hit in outside if hit.snippet and hit.citation.url not in read][
        : options.pages + _SPARE_HITS
    ]
    documents += [Document(citation=hit.citation, text=hit.snippet) for hit in snippets]

    texts = [f"# {document.citation.title}\n{document.text}" for document in documents]

    async def rank() -> list[Passage]:
        return await in_thread(
            lambda: best_passages(f"{question} {query}", texts, words_per_page=options.words, max_chars=max_chars)
        )

    key = "passages", finder.refresh, question, query, texts, options.words, max_chars
    return [
        Excerpt(citation=documents[passage.page].citation, heading=passage.heading, text=passage.text)
        for passage in await finder.services.cache.remember(key, cache.list_of(Passage), cache.DAY, rank)
    ]


async def _read_best(finder: Finder, hits: list[tuple[Source, Hit]], count: int, recent: bool) -> list[Document]:
    """Read `count` pages side by side. A page that fails is replaced by the next hit, once."""

    async def read(batch: list[tuple[Source, Hit]]) -> list[Document]:
        jobs = (
            finder.fetch(source, hit.citation.url, Document, functools.partial(source.read, hit), recent=recent)
            for source, hit in batch
        )
        return [document for document in await gather_or_cancel(jobs) if document]

    documents = await read(hits[:count])
    return documents + await read(hits[count:][: count - len(documents)])
