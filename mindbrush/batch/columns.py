"""The columns of a batch's file: the names that people give them, and which line is the header."""

import re

from ..reading.records import plain_key

# These are matched against keys without case, spaces or punctuation.
_NAMES_BY_COLUMN = {
    "request": re.compile("(prompt|request|instruction)s?|提示词|需求"),  # "Prompt", "instructions"
    "id": re.compile("(prompt|request|row)?id|编号"),  # "ID", "prompt_id"
    "picture": re.compile(r"(input|reference)?(picture|image)s?(path|file)?\d*|图片\d*"),  # "Image 2", "input_image"
    "seed": re.compile("seed|种子"),
}
_MOST_WORDS_IN_A_NAME = 2
_POINTS_PER_COLUMN = 2
_POINTS_FOR_SINGULAR_NAME = 1


def column_of(key: str) -> str:
    """Return "request", "id", "picture" or "seed" for a header or a JSON key, or "" for one that is not read."""
    name = plain_key(key)
    for column, pattern in _NAMES_BY_COLUMN.items():
        if pattern.fullmatch(name):
            return column
    return ""


def score_table_header(cells: list[str], *_: object) -> int:
    """Return how likely the line is to be the header, or 0 if it has no request column.

    A line with more known columns wins. Among equals, "Prompts" is more likely a title, and "prompt" a column.
    """
    columns = {column_of(cell) for cell in cells} - {""}
    if "request" not in columns:
        return 0
    score = _POINTS_PER_COLUMN * len(columns)
    request_names = [plain_key(cell) for cell in cells if column_of(cell) == "request"]
    if any(not name.endswith("s") for name in request_names):
        score += _POINTS_FOR_SINGULAR_NAME
    return score


def score_text_header(cells: list[str], separator: str, is_first_line: bool) -> int:
    """Score a line of a text file as `score_table_header` does.

    Any line of a text file may be a request with commas, so only an obvious header counts.
    """
    if _is_obvious_header(cells, separator, is_first_line):
        return score_table_header(cells)
    return 0


def _is_obvious_header(cells: list[str], separator: str, is_first_line: bool) -> bool:
    known = [cell for cell in cells if column_of(cell)]
    all_are_known = len(known) == len(cells)
    if len(cells) > 1 and (separator == "\t" or all_are_known):
        return True
    if not is_first_line:
        return False
    if len(known) < 2:
        return all_are_known
    return all(len(cell.split()) <= _MOST_WORDS_IN_A_NAME for cell in cells)
