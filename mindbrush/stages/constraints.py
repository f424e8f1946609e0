"""Checking that a prompt keeps what the user spelled out: counts, colours, positions and quoted text.

The Intent Analyzer lists such phrases in any language. In English and Chinese, word lists catch what it overlooks.
"""

import re

from ..state import State
from ..support.text import terms

_QUOTE_STYLES = (
    r"\"([^\"]+)\"",
    r"“([^”]+)”",
    r"「([^」]+)」",
    r"『([^』]+)』",
    r"«([^»]+)»",
    r"„([^“”]+)[“”]",
    r"(?<!\w)['‘]([^'’]{2,})['’](?!\w)",  # This matches 'OPEN', but not the apostrophes in "Tom's cat's bowl".
)
QUOTED = re.compile("|".join(_QUOTE_STYLES))

_NUMBERS = "two three four five six seven eight nine ten eleven twelve".split()
_DIGITS_BY_STEM = {terms(word)[0]: str(value) for value, word in enumerate(_NUMBERS, start=2)}
_COLOURS = "red orange yellow green blue purple violet pink brown black white grey gray gold golden silver teal cyan"
_POSITIONS = "left right above below under behind beside between top bottom centre center middle foreground background"
_NUMBER_OR_COLOUR = "|".join(_NUMBERS + _COLOURS.split())
_COUNT_IN_DIGITS = r"(?<!picture )(?<!image )(?<!photo )\d{1,2}"  # The 2 in "picture 2" is not a count.
_POSITION = "|".join(_POSITIONS.split())
_CUE_KINDS = (
    rf"\b(?:{_NUMBER_OR_COLOUR}|{_COUNT_IN_DIGITS})\b(?: [a-z]{{3,}})?",  # "three cats", "red cube"
    rf"\b(?:{_POSITION})\b",
    r"[红橙黄绿蓝紫粉棕黑白灰金银]色",  # "红色" (red)
    r"[两二三四五六七八九十\d]+[个只张条朵位把颗辆座本棵]",  # "三只" (three, with a measure word)
    r"[左右上下][边侧方面角]|中间|背景",  # "左边" (on the left)
)
_CUE = re.compile("|".join(_CUE_KINDS), re.IGNORECASE)
# A clause runs up to the next punctuation mark that is not inside quotes or inside a number such as 3.5.
_CLAUSE = re.compile(rf"(?:{QUOTED.pattern}|[^,.;!?\n，。；！？]|(?<=\d)[.,](?=\d))+")
_MOST_WORDS_BETWEEN = 3
"""This many other words may come between two words of a phrase."""


def clauses(text: str) -> list[str]:
    return [match[0].strip() for match in _CLAUSE.finditer(text) if match[0].strip()]


def quotes_in(text: str) -> list[str]:
    quotes = []
    for groups in QUOTED.findall(text):
        quotes += [group for group in groups if group]
    return quotes


def missing(state: State, prompt: str) -> list[str]:
    """Return the parts of the request, in the user's words, that the prompt has lost."""
    prompt_words = _words(prompt)
    lost_clauses = []
    for clause in clauses(state.request):
        keeps_quotes = all(quote in prompt for quote in quotes_in(clause))
        keeps_cues = all(_contains_phrase(_words(cue), prompt_words) for cue in _cues(state, clause))
        if not (keeps_quotes and keeps_cues):
            lost_clauses.append(clause)

    # A phrase that is part of a lost clause is not reported a second time.
    covered_words = prompt_words + _words(" ".join(lost_clauses))
    lost_phrases = [phrase for phrase in state.constraints if not _contains_phrase(_words(phrase), covered_words)]
    return [*dict.fromkeys(lost_clauses), *lost_phrases]


def _cues(state: State, clause: str) -> list[str]:
    """Return the counts, colours and positions that a clause has outside its quotes."""
    # The numbers and colours of a puzzle are its givens, not things to draw.
    if any(gap.kind == "reasoning" for gap in state.gaps):
        return []
    text = QUOTED.sub("", clause)
    if state.shape:
        text = text.replace(state.shape.words, "")  # "16:9" is not a count.
    return _CUE.findall(text)


def states_conclusion(prompt: str, conclusion: str) -> bool:
    """Tell whether the prompt says what the conclusion says. One with numbers must be there literally."""
    if not re.search(r"\d", conclusion):
        return _contains_phrase(_words(conclusion), _words(prompt))
    literal = re.escape(conclusion.rstrip(".。"))
    # It must not be part of a longer number, as "3" is in "13", "-3" and "3.5".
    standalone = rf"(?<![\d./−-]){literal}(?![.,/]?\d)"
    return re.search(standalone, prompt, re.IGNORECASE) is not None


def _words(text: str) -> list[str]:
    """Return the terms of a text, with "three" as "3", and without the character pairs of unspaced scripts."""
    words = [term for term in terms(text) if not _is_character_pair(term)]
    return [_DIGITS_BY_STEM.get(word, word) for word in words]


def _is_character_pair(term: str) -> bool:
    return len(term) == 2 and not term.isascii()


def _contains_phrase(phrase: list[str], words: list[str]) -> bool:
    """Tell whether the words hold the phrase's words, in order and close together.

    For example, "red cube" is not in "a blue cube and a red ball".
    """
    if not phrase:
        return True
    # These are the indexes at which a match of the phrase so far ends.
    ends = {index for index, word in enumerate(words) if word == phrase[0]}
    for wanted in phrase[1:]:
        reachable: set[int] = set()
        for end in ends:
            following = end + 1
            reachable.update(range(following, following + _MOST_WORDS_BETWEEN + 1))
        ends = {index for index in reachable if index < len(words) and words[index] == wanted}
    return bool(ends)
