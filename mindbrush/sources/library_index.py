"""A full-text index of the library's folders, which follows what changes on disk."""

import contextlib
import hashlib
import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from .. import limits, pictures
from ..errors import SourceError
from ..reading.files import NOTE_SUFFIXES, read_note
from ..support.paths import cache_folder
from ..support.text import UNSPACED, shorten, terms

Kind = Literal["note", "picture"]

_Listing = dict[tuple[str, str], tuple[os.DirEntry[str], str]]
"""A folder's files by stem and suffix, each with a stamp that changes when it does."""
_FONT_SUFFIXES = (".ttf", ".otf", ".ttc")

_LAYOUT = 1  # part of the file's name: raise it when the tables or the terms change
_TABLES = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp, kind, name, title, fault, text);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(title, body, tokenize = 'ascii');
"""


@dataclass(frozen=True)
class File:
    path: str
    name: str
    """The path inside its library folder, which is all of it that leaves this machine."""
    kind: Kind
    stamp: str
    caption: str | None


@dataclass(frozen=True)
class Match:
    path: str
    name: str
    title: str


def _folders(roots: Sequence[Path]) -> Iterator[tuple[str, _Listing]]:
    """Each folder's path inside the library, and its files. Hidden files are left out, and so are links."""
    waiting = [(str(folder), "") for folder in roots]
    while waiting:
        folder, prefix = waiting.pop()
        found: _Listing = {}
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.startswith((".", "~$")) or re.search("[\ud800-\udfff]", entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):  # a link could lead out of the library
                    waiting.append((entry.path, f"{prefix}{entry.name}/"))
                elif entry.is_file(follow_symlinks=False):
                    stem, suffix = os.path.splitext(entry.name)
                    with contextlib.suppress(OSError):
                        status = entry.stat()
                        found[stem, suffix.lower()] = entry, f"{status.st_mtime_ns}:{status.st_size}"
        yield prefix, found


def font_files(folders: Sequence[Path]) -> list[Path]:
    return [
        Path(entry.path)
        for _, found in _folders(folders)
        for (_, suffix), (entry, _) in found.items()
        if suffix in _FONT_SUFFIXES
    ]


def scan(folders: Sequence[Path]) -> Iterator[File]:
    """Every note and picture."""
    for prefix, found in _folders(folders):
        for (stem, suffix), (entry, stamp) in found.items():
            if suffix in NOTE_SUFFIXES:
                yield File(entry.path, prefix + entry.name, "note", stamp, None)
            elif suffix in pictures.SUFFIXES:
                names = ((stem, ".txt"), (entry.name, ".txt"), (stem, ".caption"), (stem, ".md"))
                caption, caption_stamp = next((found[name] for name in names if name in found), (None, ""))
                yield File(
                    entry.path, prefix + entry.name, "picture", stamp + caption_stamp, caption.path if caption else None
                )


def revision(folders: Sequence[Path]) -> str:
    """Changes when a file of the library is added, edited, moved or removed."""
    return hashlib.sha256(repr(sorted((file.path, file.stamp) for file in scan(folders))).encode()).hexdigest()[:16]


class Index:
    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders = folders
        name = hashlib.sha256(repr([os.path.abspath(folder) for folder in folders]).encode()).hexdigest()[:16]
        self.file = cache_folder() / "library" / f"{name}-{_LAYOUT}.sqlite"

    def refresh(self) -> list[str]:
        """Read what is new or changed, and forget what is gone. Returns the files that cannot be read, and why."""
        try:
            return self._refresh()
        except SourceError:
            if self.file.exists():
                raise
            return self._refresh()  # the index was damaged and has been removed

    def _refresh(self) -> list[str]:
        on_disk = {file.path: file for file in scan(self.folders)}
        with self._open() as database:
            known = dict(database.execute("SELECT path, stamp FROM files"))
            for path in known.keys() - on_disk.keys():
                _forget(database, path)
            database.commit()
            changed = [file for path, file in on_disk.items() if known.get(path) != file.stamp]
            for start in range(0, len(changed), 200):  # read outside the transaction: other processes may wait for it
                for file, title, text, fault in [_read(file) for file in changed[start : start + 200]]:
                    _forget(database, file.path)
                    row = database.execute(
                        "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                        (file.path, file.stamp, file.kind, file.name, title, fault, text),
                    ).lastrowid
                    heading, body = " ".join(terms(f"{_words_of(file.name)} {title}")), " ".join(terms(text))
                    database.execute("INSERT INTO words (rowid, title, body) VALUES (?, ?, ?)", (row, heading, body))
                database.commit()
            return [
                f"{name} ({fault})"
                for name, fault in database.execute("SELECT name, fault FROM files WHERE fault != ''")
            ]

    def find(self, kind: Kind, query: str, count: int) -> list[Match]:
        wanted = list(dict.fromkeys(terms(query)))[:100]
        # One Chinese character matches nearly every Chinese file; it counts only where the query has no pair with it.
        pairs = "".join(term for term in wanted if len(term) == 2 and re.match(f"[{UNSPACED}]", term))
        match = " OR ".join(f'"{term}"' for term in wanted if not (len(term) == 1 and term in pairs))
        if not match:
            return []
        with self._open() as database:
            rows = database.execute(
                "SELECT path, name, files.title FROM words JOIN files ON files.id = words.rowid "
                "WHERE words MATCH ? AND kind = ? AND fault = '' ORDER BY bm25(words, 4, 1), name LIMIT ?",
                (match, kind, count),
            )
            return [Match(*row) for row in rows]

    def text(self, path: str) -> str:
        with self._open() as database:
            return "".join(text for (text,) in database.execute("SELECT text FROM files WHERE path = ?", (path,)))

    @contextlib.contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self.file.parent.mkdir(parents=True, exist_ok=True)
            with contextlib.closing(sqlite3.connect(self.file, timeout=60)) as database:
                database.executescript(_TABLES)
                yield database
        except (sqlite3.Error, OSError) as error:
            if type(error) is sqlite3.DatabaseError:  # damaged; its subclasses mean busy, full or read-only
                with contextlib.suppress(OSError):
                    self.file.unlink()
            raise SourceError(f"The library's index in {self.file.parent} cannot be used: {error}.") from None


def _forget(database: sqlite3.Connection, path: str) -> None:
    database.execute("DELETE FROM words WHERE rowid IN (SELECT id FROM files WHERE path = ?)", (path,))
    database.execute("DELETE FROM files WHERE path = ?", (path,))


def _words_of(name: str) -> str:
    """A path as words, with "PipWaving02" taken apart and also kept whole."""
    whole = re.sub(r"[_/-]+", " ", os.path.splitext(name)[0])
    apart = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", whole)
    return whole if apart == whole else f"{whole} {apart}"


def _read(file: File) -> tuple[File, str, str, str]:
    """The file, its title, its text, and what went wrong."""
    title = re.sub(r"[_-]+", " ", Path(file.name).stem)
    try:
        if file.kind == "note":
            page = read_note(Path(file.path))
            return file, page.title or title, page.text, ""
        caption = read_note(Path(file.caption)).text[: limits.PROMPT_CHARS] if file.caption else ""
    except SourceError as error:
        # Without its stamp, a file that is only locked for now is read again next time.
        return (
            file if error.permanent else replace(file, stamp=""),
            title,
            "",
            str(error) if file.kind == "note" else "",
        )
    return file, f"{title}: {shorten(caption, 160)}" if caption else title, caption, ""
