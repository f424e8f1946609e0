"""An entry of our own in each benchmark's format. All that is for the judge alone has the word SECRET."""

from .processes import ROOT

EXAMPLE = ROOT / "examples" / "checklist" / "model-written.jsonl"

_WISE = {"Prompt": "Quillon at noon", "Explanation": "SECRET shadows", "Subcategory": "SECRET", "prompt_id": 560}
ENTRIES = {
    "mind-bench": {
        "Type": "8_MathVerse",
        "ID": 12,
        "Prompt": "Quillon solves this",
        "Reference_Image": "input.png",
        "Checklist": ["SECRET thirteen", "SECRET owl"],
        "World_Knowledge": {"image": ["truth.png", "other.png"], "text": "SECRET note"},
    },
    "wise-legacy": {**_WISE, "Category": "time"},
    "wise-verified": {**_WISE, "Category": "Space"},
    "risebench": {
        "index": "causal_reasoning_1",
        "category": "causal_reasoning",
        "instruction": "Quillon after the rain",
        "image": "input.png",
        "reference": "SECRET wet feathers",
    },
    "geneval++": {
        "tag": "counting",
        "prompt": "Quillon with two loaves",
        "include": [{"class": "SECRET loaf", "count": 2, "color": "gold"}],
        "exclude": [{"class": "SECRET loaf", "count": 3}],
    },
    "imagine": {"id": 7, "instruction": "Quillon made of glass", "note": "SECRET clear", "type": "MATERIAL"},
}
