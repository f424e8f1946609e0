"""How often the selected text holds the answer: python -m benchmarks.recall FILE... (SQuAD format).

Articles are joined eight to a page. The page is served as HTML bytes to the product's own extraction, and 1,500
characters are selected for each question.
"""

import argparse
import html
import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mindbrush.reading.pages import read_page
from mindbrush.reading.passages import best_passages

ARTICLES_PER_PAGE = 8
BASELINE_CHARS = 3000
"""The selection is compared with simply taking this much of the page's start."""


def pages(path: Path) -> Iterator[tuple[str, list[Any]]]:
    """Yield each page's extracted text, with the questions that it answers."""
    articles = json.loads(path.read_bytes())["data"]
    for start in range(0, len(articles), ARTICLES_PER_PAGE):
        body = ""
        questions = []
        for article in articles[start : start + ARTICLES_PER_PAGE]:
            for paragraph in article["paragraphs"]:
                body += f"<p>{html.escape(paragraph['context'])}</p>"
                questions += [question for question in paragraph["qas"] if question["answers"]]
        markup = f"<html><body><article>{body}</article></body></html>"
        yield read_page(markup.encode(), "text/html").text, questions


def measure(path: Path, budget: int) -> str:
    asked = 0
    in_selection = 0
    in_baseline = 0
    seconds = 0.0
    for page, questions in pages(path):
        for question in questions:
            started = time.perf_counter()
            passages = best_passages(question["question"], [page], max_chars=budget)
            selection = "\n".join(passage.text for passage in passages)
            seconds += time.perf_counter() - started
            assert len(selection) <= budget
            answers = [" ".join(answer["text"].split()) for answer in question["answers"]]
            asked += 1
            if any(answer in selection for answer in answers):
                in_selection += 1
            if any(answer in page[:BASELINE_CHARS] for answer in answers):
                in_baseline += 1
    return (
        f"{path.name}: {in_selection} of {asked} ({in_selection / asked:.1%}) in the {budget:,} selected characters; "
        f"{in_baseline / asked:.1%} in the first {BASELINE_CHARS:,}; {seconds / asked * 1000:.0f} ms a question"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--max-chars", type=int, default=1500)
    options = parser.parse_args()
    for path in options.files:
        print(measure(path, options.max_chars))


if __name__ == "__main__":
    main()
