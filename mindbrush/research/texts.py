"""From a question to the passages that bear on it."""

from dataclasses import dataclass

from ..errors import SourceError
from ..reading.passages import best_passages
from ..sources.base import Document, Hit, Query, Source
from ..state import Citation, SearchOptions
from ..tasks import in_thread, side_by_side
from .finder import Finder

_SPARE_HITS = 3


@dataclass(frozen=True)
class Excerpt:
    citation: Citation
    heading: str
    text: str


async def find_excerpts(
    finder: Finder, question: str, query: str, options: SearchOptions, max_chars: int | None = None
) -> list[Excerpt]:
    """Best first. `options.pages` bounds the outside pages, and the library's notes apart from them."""
    hits = await finder.pages(Query(text=query, count=options.pages + _SPARE_HITS))
    notes = [(source, hit) for source, hit in hits if source.local]
    outside = [(source, hit) for source, hit in hits if not source.local]
    groups = await side_by_side(_read_best(finder, group, options.pages) for group in (notes, outside))
    documents = [document for group in groups for document in group]
    read = {document.citation.url for document in documents}
    snippets = [hit for _, hit in outside if hit.snippet and hit.citation.url not in read][
        : options.pages + _SPARE_HITS
    ]
    documents += [Document(citation=hit.citation, text=hit.snippet) for hit in snippets]

    texts = [f"# {document.citation.title}\n{document.text}" for document in documents]
    passages = await in_thread(
        lambda: best_passages(f"{question} {query}", texts, words_per_page=options.words, max_chars=max_chars)
    )
    return [Excerpt(documents[passage.page].citation, passage.heading, passage.text) for passage in passages]


async def _read_best(finder: Finder, hits: list[tuple[Source, Hit]], count: int) -> list[Document]:
    """Read `count` pages side by side. A page that fails is replaced by the next hit, once."""
    spares = iter(hits[count:])

    async def read(source: Source, hit: Hit) -> Document | None:
        try:
            return await source.read(hit)
        except SourceError as error:
            finder.skip(hit.citation.url, error)
        except (LookupError, TypeError):
            finder.skip(hit.citation.url, SourceError("the reply has an unknown shape"))
        return None

    async def read_or_spare(source: Source, hit: Hit) -> Document | None:
        document = await read(source, hit)
        spare = next(spares, None) if document is None else None
        return await read(*spare) if spare else document

    return [document for document in await side_by_side(read_or_spare(*pair) for pair in hits[:count]) if document]
