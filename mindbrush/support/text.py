"""Words and sentences, in scripts with and without spaces."""

import functools
import hashlib
import itertools
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
"""Thai, kana, Han and Hangul, as a range for a regular expression. Their words are matched by character pairs."""

_TOKEN = re.compile(rf"([{UNSPACED}]+)|([^\W_{UNSPACED}]+)")
_SENTENCE_END = re.compile(
    r"(?:(?<=[.!?])|(?<=[.!?][\"'”’)\]]))(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|No|vs)\.)\s+(?![a-z\s])"
    r"|(?:(?<=[。！？])(?![”」』）])|(?<=[。！？][”」』）]))\s*"
)
_STOPWORDS = frozenset(
    "a an the and or but of in on at to for from by with as is are was were be been being it its this that these "
    "those what which who whom whose when where why how do does did has have had there their they he she his her "
    "i me my we our you your s t look looks like".split()
)
_SUFFIX = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")


def fold(text: str) -> str:
    """Without case, width or Latin accents."""
    if text.isascii():
        return text.lower()
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare)


def terms(text: str) -> list[str]:
    """What a text is searched by: word stems without stopwords, and characters with their pairs."""
    found: list[str] = []
    for run, word in _TOKEN.findall(fold(text)):
        if run:
            found += [*run, *(run[i : i + 2] for i in range(len(run) - 1))]
        elif word not in _STOPWORDS:
            found.append(_stem(word))
    return found


@functools.lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return _SUFFIX.sub("", word)


def keywords(text: str, most: int | None = None) -> str:
    """The words without stopwords. If there are more than `most`, names come first and then long words."""
    words = [word for word in re.findall(r"\w[\w'’.-]*\w|\w", text) if word.casefold() not in _STOPWORDS]
    best = sorted(words, key=lambda word: (word[0].isupper(), len(word)), reverse=True)[:most]
    return " ".join(word for word in words if word in best) or text


def coverage(phrase: str, text: str) -> float:
    """The share of the phrase's terms that stand in the text."""
    wanted = set(terms(phrase))
    return len(wanted.intersection(terms(text))) / len(wanted) if wanted else 1.0


def _skeleton(text: str) -> str:
    """The words alone, each between spaces. A number keeps its sign."""
    text = re.sub(r"(?<![^\s(])[-−](?=\d)", "minus", text)
    return f" {' '.join(' '.join(run) if run else word for run, word in _TOKEN.findall(fold(text)))} "


def contains(text: str, phrase: str) -> bool:
    """Whether the phrase stands in the text word for word, whatever the case, spacing and punctuation."""
    wanted = _skeleton(phrase)
    return not wanted.isspace() and wanted in _skeleton(text)


def sentences(paragraph: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(paragraph) if part.strip()]


def count_words(text: str) -> int:
    """Two characters of an unspaced script count as a word."""
    return sum((len(run) + 1) // 2 if run else 1 for run, _ in _TOKEN.findall(text))


def digest(*parts: str) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:8]


def shorten(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def interleave(groups: Iterable[Sequence[T]]) -> list[T]:
    """Every group's first item, then every group's second, and so on."""
    return [item for row in itertools.zip_longest(*groups) for item in row if item is not None]


def without_control_characters(text: str) -> str:
    """Remove the characters by which a page could steer a terminal. Tabs and line breaks stay."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)
