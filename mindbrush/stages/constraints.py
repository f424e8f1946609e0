"""Checking that a prompt keeps what the user spelled out: counts, colours, positions and quoted text.

The Intent Analyzer lists such phrases in any language. In English and Chinese, word lists catch what it overlooks.
"""

import re

from ..state import State
from ..support.text import terms

QUOTED = re.compile(
    r"\"([^\"]+)\"|“([^”]+)”|「([^」]+)」|『([^』]+)』|«([^»]+)»|„([^“”]+)[“”]|(?<!\w)['‘]([^'’]{2,})['’](?!\w)"
)

_NUMBERS = "two three four five six seven eight nine ten eleven twelve".split()
_DIGITS = {terms(word)[0]: str(value) for value, word in enumerate(_NUMBERS, 2)}
_COLOURS = "red orange yellow green blue purple violet pink brown black white grey gray gold golden silver teal cyan"
_PLACES = "left right above below under behind beside between top bottom centre center middle foreground background"
_CUE = re.compile(
    rf"\b(?:{'|'.join(_NUMBERS + _COLOURS.split())}|(?<!picture )(?<!image )(?<!photo )\d{{1,2}})\b(?: [a-z]{{3,}})?"
    rf"|\b(?:{'|'.join(_PLACES.split())})\b"
    r"|[红橙黄绿蓝紫粉棕黑白灰金银]色|[两二三四五六七八九十\d]+[个只张条朵位把颗辆座本棵]|[左右上下][边侧方面角]|中间|背景",
    re.IGNORECASE,
)
_CLAUSE = re.compile(rf"(?:{QUOTED.pattern}|[^,.;!?\n，。；！？]|(?<=\d)[.,](?=\d))+")
_SLACK = 3  # other words that may stand between two words of a phrase


def clauses(text: str) -> list[str]:
    return [match[0].strip() for match in _CLAUSE.finditer(text) if match[0].strip()]


def quotes_in(text: str) -> list[str]:
    return [quote for groups in QUOTED.findall(text) for quote in groups if quote]


def missing(state: State, prompt: str) -> list[str]:
    """The parts of the request, in the user's words, that the prompt has lost."""
    words = _words(prompt)
    # The numbers and colours of a puzzle are its givens, not things to draw.
    is_puzzle = any(gap.kind == "reasoning" for gap in state.gaps)
    lost = []
    shape_words = state.shape.words if state.shape else ""  # "16:9" is no count
    for clause in clauses(state.request):
        cues = [] if is_puzzle else _CUE.findall(QUOTED.sub("", clause).replace(shape_words, ""))
        if any(text not in prompt for text in quotes_in(clause)) or any(
            not _in_order(_words(cue), words) for cue in cues
        ):
            lost.append(clause)
    words += _words(" ".join(lost))
    return [*dict.fromkeys(lost), *(phrase for phrase in state.constraints if not _in_order(_words(phrase), words))]


def carries(prompt: str, conclusion: str) -> bool:
    """Whether the prompt says what the conclusion says. One with numbers must stand there literally."""
    if re.search(r"\d", conclusion):
        return bool(
            re.search(rf"(?<![\d./−-]){re.escape(conclusion.rstrip('.。'))}(?![.,/]?\d)", prompt, re.IGNORECASE)
        )
    return _in_order(_words(conclusion), _words(prompt))


def _words(text: str) -> list[str]:
    return [_DIGITS.get(term, term) for term in terms(text) if len(term) != 2 or term.isascii()]


def _in_order(phrase: list[str], words: list[str]) -> bool:
    """Order and nearness matter: "red cube" is not kept by "a blue cube and a red ball"."""
    if not phrase:
        return True
    ends = {index for index, word in enumerate(words) if word == phrase[0]}
    for wanted in phrase[1:]:
        ends = {i for end in ends for i in range(end + 1, min(end + 2 + _SLACK, len(words))) if words[i] == wanted}
    return bool(ends)
