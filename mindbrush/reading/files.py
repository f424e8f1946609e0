"""The text of a note in the library."""

import io
import re
import zipfile
from pathlib import Path

from .. import limits
from ..errors import SourceError
from .encoding import decode_text
from .pages import Page, read_fragment, read_pdf

NOTE_SUFFIXES = {".md", ".markdown", ".txt", ".html", ".htm", ".pdf", ".docx"}

# A line break inside a paragraph: after a long line, and not before a list, a table, a heading or "Name: value".
_SOFT_BREAK = re.compile(r"(?m)^(?![#|])(.{50,}[^\n.!?。])\n(?![\s#|>*+-]|\d+[.)] |[\w ]{1,24}[:：]|\Z)")


def read_note(path: Path) -> Page:
    suffix = path.suffix.lower()
    limit = limits.PICTURE_BYTES if suffix in (".pdf", ".docx") else limits.PAGE_BYTES  # these are mostly pictures
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise SourceError(error.strerror or "it cannot be opened") from None
    if len(data) > limit:
        raise SourceError(f"it is over the limit of {limit // 10**6} MB", permanent=True)
    if suffix == ".pdf":
        page = read_pdf(data)
        if not page.text:
            raise SourceError("the PDF holds no text, only scans", permanent=True)
        return page
    text = _word_to_html(data) if suffix == ".docx" else decode_text(data)
    text = re.sub(r"\r\n?", "\n", text).replace("\xa0", " ")
    if suffix in (".html", ".htm", ".docx"):
        text = read_fragment(text)
    else:
        text = _SOFT_BREAK.sub(r"\1 ", re.sub(r"(?m)(?<![ \t])[ \t]+$", "", text))
    heading = re.search(r"(?m)^# +(.+)", text[:1000])
    return Page(text.strip(), heading[1].strip() if heading else "")


def _word_to_html(data: bytes) -> str:
    import mammoth

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(item.file_size for item in archive.infolist() if item.filename.endswith((".xml", ".rels")))
        if unpacked <= limits.PAGE_BYTES:
            return str(mammoth.convert_to_html(io.BytesIO(data), convert_image=lambda _: []).value)
    except Exception:  # the library raises whatever its parsers do
        raise SourceError("it is damaged, has a password, or is no Word document", permanent=True) from None
    raise SourceError(f"its text is over the limit of {limits.PAGE_BYTES // 10**6} MB", permanent=True)
