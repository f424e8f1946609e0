"""The main text of HTML, PDF and plain pages. Paragraphs are lines, and tables are Markdown tables."""

import html
import io
import re
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from .. import limits
from ..errors import SourceError
from .encoding import decode_text

warnings.filterwarnings("ignore", "SOCKS support in urllib3")  # from trafilatura's downloader, which is not used

_BLOCKS = ("p", "div", "li", "dd", "dt", "br", "tr", "table", "caption", "figcaption", "blockquote", "pre")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_PDF_PAGE_BYTES = 2_000_000  # unpacked. A page of more is a drawing or a bomb, and would take minutes to read


@dataclass(frozen=True)
class Page:
    text: str
    title: str = ""
    date: str = ""


def read_page(data: bytes, content_type: str) -> Page:
    if data.startswith(b"%PDF-"):
        return read_pdf(data)
    kind = content_type.partition(";")[0].strip().lower()
    if kind in ("text/plain", "text/markdown"):
        return Page(decode_text(data, content_type))
    if kind.startswith("image/") or (kind and "html" not in kind and "xml" not in kind):
        raise SourceError(f"it is {kind[:40]}, not a page", permanent=True)
    return read_html(decode_text(data, content_type))


def read_html(markup: str) -> Page:
    """A whole web page, without its menus, banners and comments."""
    import trafilatura

    tree = _parse(markup)
    if tree is None:
        return Page("")
    # Only a date that the page states: a guess from a copyright line would settle news wrongly.
    dates = {"extensive_search": False, "original_date": True}
    found: Any = trafilatura.bare_extraction(
        tree, include_comments=False, with_metadata=True, date_extraction_params=dates, fast=True
    )
    if found is None:
        return Page("")
    for old, new in (("row", "tr"), ("cell", "td"), ("item", "li"), ("head", "h2"), ("lb", "br"), ("quote", "p")):
        for element in list(found.body.iter(old)):
            element.tag = "th" if old == "cell" and element.get("role") == "head" else new
    return Page(_text_of(found.body), found.title or "", found.date or "")


def read_fragment(markup: str, clutter: Collection[str] = ()) -> str:
    """HTML that is all content, such as a wiki article or a note, without elements of the `clutter` classes."""
    tree = _parse(markup)
    if tree is None:
        return ""
    for element in tree.xpath("//head | //script | //style | //nav | //body//*[@class]"):
        if element.tag in ("head", "script", "style", "nav") or any(name in clutter for name in element.classes):
            element.drop_tree()
    return _text_of(tree)


def read_pdf(data: bytes) -> Page:
    import pypdf

    pages, size = [], 0
    try:
        for page in pypdf.PdfReader(io.BytesIO(data)).pages:
            contents = page.get_contents()
            if contents is not None and len(contents.get_data()) > _PDF_PAGE_BYTES:
                continue
            # Lines of a PDF end where the column does, not where the paragraph does.
            pages.append(re.sub(r"(?<![.!?。:\n])\n(?!\n)", " ", page.extract_text()))
            size += len(pages[-1])
            if size > limits.PAGE_BYTES:
                break
    except Exception:  # pypdf raises every kind of error on a damaged file
        raise SourceError("the PDF is damaged, locked or too large", permanent=True) from None
    return Page("\n".join(pages).strip().encode("utf-8", "replace").decode())


def strip_tags(markup: str) -> str:
    """A title or a snippet as plain text."""
    return " ".join(html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", markup[:5000])).split())


def _parse(markup: str) -> Any:
    import lxml.etree
    import lxml.html

    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    clean = re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", markup)
    try:
        return lxml.html.document_fromstring(clean.encode("utf-8", "replace"), parser)
    except lxml.etree.LxmlError:
        return None


def _text_of(element: Any) -> str:
    lines = (" ".join(line.split()) for line in _flatten(element).split("\n"))
    return "\n".join(line for line in lines if line)


def _flatten(element: Any) -> str:
    """Recursion is safe here: the parser keeps no more than 256 levels."""
    if element.tag == "tr" and element.find(".//table") is None:
        cells = [" ".join(_flatten(cell).replace("|", "/").split()) for cell in element]
        heading = len(cells) > 1 and all(cell.tag == "th" for cell in element)
        return f"\n| {' | '.join(cells)} |\n" + ("|---|\n" if heading else "")
    parts = [(element.text or "").replace("\n", " ")]
    for child in element:
        parts += [_flatten(child), (child.tail or "").replace("\n", " ")]
    text = "".join(parts)
    return f"\n# {text}\n" if element.tag in _HEADINGS else f"\n{text}\n" if element.tag in _BLOCKS else text
