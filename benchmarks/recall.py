"""How often the selected text holds the answer: python -m benchmarks.recall FILE... (SQuAD format).

Articles are joined eight to a page. The page is served as HTML bytes to the product's own extraction, and 1,500
characters are selected for each question.
"""

import argparse
import html
import json
import time
from pathlib import Path

from mindbrush.reading.pages import read_page
from mindbrush.reading.passages import best_passages


def measure(path: Path, budget: int) -> str:
    articles = json.loads(path.read_bytes())["data"]
    asked = selected = leading = 0
    seconds = 0.0
    for start in range(0, len(articles), 8):
        paragraphs = [paragraph for article in articles[start : start + 8] for paragraph in article["paragraphs"]]
        body = "".join(f"<p>{html.escape(paragraph['context'])}</p>" for paragraph in paragraphs)
        page = read_page(f"<html><body><article>{body}</article></body></html>".encode(), "text/html").text
        for question in (question for paragraph in paragraphs for question in paragraph["qas"] if question["answers"]):
            started = time.perf_counter()
            text = "\n".join(passage.text for passage in best_passages(question["question"], [page], max_chars=budget))
            seconds += time.perf_counter() - started
            assert len(text) <= budget
            answers = [" ".join(answer["text"].split()) for answer in question["answers"]]
            asked += 1
            selected += any(answer in text for answer in answers)
            leading += any(answer in page[:3000] for answer in answers)
    return (
        f"{path.name}: {selected} of {asked} ({selected / asked:.1%}) in the {budget:,} selected characters; "
        f"{leading / asked:.1%} in the first 3,000; {seconds / asked * 1000:.0f} ms a question"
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
