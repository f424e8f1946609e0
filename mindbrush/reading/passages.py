"""Choosing the passages of some pages that bear on a question."""

import logging
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..support.text import count_words, sentences, terms

_LONGEST_SENTENCE = 500
_LONGEST_PASSAGE = 700
# A sentence often answers with a pronoun what its neighbour, its paragraph or its heading names.
_NEIGHBOUR_WEIGHT = 0.2
_PARAGRAPH_WEIGHT = 0.5


@dataclass(frozen=True)
class Passage:
    page: int
    """Index into the texts that were ranked."""
    heading: str
    text: str


@dataclass(frozen=True)
class _Sentence:
    page: int
    paragraph: int
    heading: str
    text: str


def best_passages(
    question: str, texts: Sequence[str], *, words_per_page: int | None = None, max_chars: int | None = None
) -> list[Passage]:
    """The best sentences that fit the budgets, best first, with neighbours joined into passages."""
    found = list(_sentences(texts))
    scores = _scores(terms(question), found)
    words: Counter[int] = Counter()
    chosen, seen, chars = [], set(), 0
    for index in sorted(range(len(found)), key=lambda index: -scores[index]):  # ties stay in reading order
        sentence = found[index]
        if words_per_page is not None and words[sentence.page] >= words_per_page:
            continue
        if (sentence.page, sentence.text) in seen or (max_chars is not None and chars + len(sentence.text) > max_chars):
            continue
        size = count_words(sentence.text)
        if words_per_page is None or words[sentence.page] + size <= words_per_page:
            chosen.append(index)
            seen.add((sentence.page, sentence.text))
            words[sentence.page] += size
            chars += len(sentence.text) + 1
    runs = sorted(_runs(sorted(chosen), found), key=lambda run: -max(scores[index] for index in run))
    return [Passage(found[run[0]].page, found[run[0]].heading, " ".join(found[i].text for i in run)) for run in runs]


def _runs(chosen: list[int], found: list[_Sentence]) -> list[list[int]]:
    runs: list[list[int]] = []
    for index in chosen:
        follows = runs and runs[-1][-1] == index - 1 and found[index - 1].paragraph == found[index].paragraph
        if follows and sum(len(found[i].text) for i in (*runs[-1], index)) <= _LONGEST_PASSAGE:
            runs[-1].append(index)
        else:
            runs.append([index])
    return runs


def _scores(question: list[str], found: list[_Sentence]) -> list[float]:
    sentence_terms = [terms(sentence.text) for sentence in found]
    paragraphs: list[list[str]] = []
    for sentence, its_terms in zip(found, sentence_terms, strict=True):
        if sentence.paragraph == len(paragraphs):
            paragraphs.append(terms(sentence.heading))
        paragraphs[-1] += its_terms
    own, context = _bm25(question, sentence_terms), _bm25(question, paragraphs)

    def near(index: int) -> float:
        beside = [i for i in (index - 1, index + 1) if 0 <= i < len(found)]
        return max((own[i] for i in beside if found[i].paragraph == found[index].paragraph), default=0.0)

    return [
        own[index] + _NEIGHBOUR_WEIGHT * near(index) + _PARAGRAPH_WEIGHT * context[sentence.paragraph]
        for index, sentence in enumerate(found)
    ]


def _bm25(question: list[str], units: list[list[str]]) -> list[float]:
    import bm25s

    logging.getLogger("bm25s").setLevel(logging.WARNING)  # it sets itself to debug
    wanted = set(question)
    present = sorted(wanted.intersection(term for unit in units for term in unit))
    if not present:
        return [0.0] * len(units)
    # Other terms count only towards a unit's length; as one term, they keep the index tiny.
    index = bm25s.BM25()
    index.index([[term if term in wanted else "-" for term in unit] for unit in units], show_progress=False)
    return list(index.get_scores(present).tolist())


def _sentences(texts: Sequence[str]) -> Iterator[_Sentence]:
    paragraph = 0
    for page, text in enumerate(texts):
        for heading, parts in _paragraphs(text):
            for part in parts:
                for piece in textwrap.wrap(part, _LONGEST_SENTENCE) if len(part) > _LONGEST_SENTENCE else [part]:
                    yield _Sentence(page, paragraph, heading, piece)
            paragraph += 1


def _paragraphs(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each paragraph's heading and sentences. A table row is one sentence that names its columns."""
    lines = [line for line in map(str.strip, text.split("\n")) if line]
    heading, columns = "", list[str]()
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if title := re.match(r"#{1,6} +(.*)", line):
            heading, columns = title[1][:200], []
        elif not line.startswith("|"):
            columns = []
            yield heading, sentences(line)
        elif not _is_rule(line):
            cells = [cell.strip() for cell in line.removeprefix("|").removesuffix("|").split("|")]
            if _is_rule(following):
                columns = [cell[:80] for cell in cells]
            elif len(cells) == len(columns) and any(cells):
                named = (f"{name}: {cell}" if name else cell for name, cell in zip(columns, cells, strict=True) if cell)
                yield heading, ["; ".join(named)]
            elif any(cells):
                yield heading, [(": " if len(cells) == 2 else "; ").join(filter(None, cells))]


def _is_rule(line: str) -> bool:
    return line.startswith("|") and "-" in line and not line.strip("|-: ")
