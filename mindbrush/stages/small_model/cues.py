"""What the words of a request suggest about its shape, its layout and its pictures."""

import re

from ...state import State
from ...support.text import coverage
from .. import briefing
from ..constraints import QUOTED, quotes_in
from ..replies import AskedShape, Pick, ProposedLayout

_DESIGNS = r"poster|banner|flyer|cover|card|invitation|advert|ad|thumbnail|slide|海报|横幅|封面|传单"
_FORMATS = rf"{_DESIGNS}|picture|image|photo|wallpaper|story|format|ratio|aspect|portrait|landscape|比例|壁纸"
_PIXELS = re.compile(r"(?<![\d.,])\d{3,4} ?[x×] ?\d{3,4}(?![\d.,]\d|\d| ?(?:[-+*/=×]|mm|cm|m\b))", re.IGNORECASE)
_USUAL_RATIOS = r"(?<![\d:])(?:1:1|[23]:1|1:2|3:2|2:3|4:3|3:4|4:5|5:4|16:9|9:16|16:10|21:9)(?![\d:])"
_PAPERS = r"(?<![a-z0-9])A[0-6](?![a-z0-9])"
# A time, a score and a car look the same, so a word for a picture's format must stand next to it.
_BESIDE_A_FORMAT = r"(?:(?:{formats})[ ,:(]{{0,3}}(?:in |of )?({0})|({0})[ 的]?(?:\w+ )?(?:{formats})(?![a-z]))"
_RATIO = re.compile(
    _BESIDE_A_FORMAT.format(_USUAL_RATIOS, formats=_FORMATS) + r"|(?<!\d)(16:9|21:9)(?!\d)", re.IGNORECASE
)
_PAPER = re.compile(_BESIDE_A_FORMAT.format(_PAPERS, formats=f"{_DESIGNS}|paper|sheet|page|size|format"), re.IGNORECASE)
_USES = {
    r"(?:phone|mobile) (?:wallpaper|background)|(?:instagram|facebook) story|手机壁纸": "9:16",
    r"desktop (?:wallpaper|background)|youtube thumbnail|电脑壁纸": "16:9",
    r"^(?:an? )?(?:\w+ ){0,2}?banner (?:for|with|of)\b": "3:1",
    r"^(?:an? )?(?:\w+ ){0,2}?(?:poster|flyer|book cover) (?:for|with|of)\b": "2:3",
}
_IS_DESIGN = re.compile(rf"^.{{0,40}}?(?<![a-z])(?:{_DESIGNS})(?![a-z])", re.IGNORECASE)
_LETTERING = re.compile(
    r",? ?(?:\b(?:with|and) )?(?:\b(?:the|a) )?"
    r"(?:\b(?:headline|title|text|line|words|slogan|caption|subtitle|price|saying|that says)(?: exactly)?:? )?"
    rf"(?:{QUOTED.pattern})",
    re.IGNORECASE,
)
_LOGO = re.compile(r",? ?(?:\b(?:with|and) )?\b(?:the|our|my|this) (?:[\w-]+ ){0,3}logo\b", re.IGNORECASE)


def asked_shape(request: str) -> AskedShape:
    words = QUOTED.sub("", request)
    if pixels := _PIXELS.search(words):
        return AskedShape(words=pixels[0], pixels=pixels[0])
    if ratio := _RATIO.search(words):
        return AskedShape(words=_found(ratio), ratio=_found(ratio))
    if paper := _PAPER.search(words):
        return AskedShape(words=_found(paper), paper=_found(paper), landscape="landscape" in words.lower())
    for pattern, implied in _USES.items():
        if use := re.search(pattern, words, re.IGNORECASE):
            return AskedShape(words=use[0], ratio=implied)
    return AskedShape()


def _found(match: re.Match[str]) -> str:
    return next(group for group in match.groups() if group)


def proposed_layout(request: str) -> ProposedLayout:
    """An overlay, for a request that begins by naming a kind of design and quotes its lettering."""
    return ProposedLayout(use="overlay" if _IS_DESIGN.search(request) and quotes_in(request) else "none")


def painted_part(request: str) -> str:
    """The request without the lettering and the logo that code sets."""
    return _LOGO.sub("", _LETTERING.sub("", request)).strip() or "A plain background"


def pictures_of_subjects(state: State) -> list[Pick]:
    """The model cannot tell a stranger's face or logo, so a subject gets the first picture whose title names it."""
    queries = {gap.id: gap.picture_query for gap in state.gaps}
    picks: dict[str, Pick] = {}
    by_closeness = sorted(
        briefing.candidates(state).items(), key=lambda item: -coverage(queries[item[1].gap], item[1].citation.url)
    )
    for label, found in by_closeness:
        if is_about(queries[found.gap], found.citation.title, found.citation.url):
            picks.setdefault(found.gap, Pick(id=label, subject=queries[found.gap]))
    return [picks[gap] for gap in queries if gap in picks]


def is_about(query: str, *texts: str) -> bool:
    return coverage(query, " ".join(texts)) > 0.5
