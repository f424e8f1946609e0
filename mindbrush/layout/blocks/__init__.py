"""The kinds of block.

A new kind is one file with its `Block`, its `draw` and its `BlockType`, and one line below that names the
`BlockType`, as "file.CONSTANT". The model is then told of it, and the state can store it. `clock.py` is a short
example, and `objects.py` has numbers and colours. Helpers that are not blocks are in `parts/`.
"""

from ...support.registry import load_entries
from .base import BlockType

BLOCKS: dict[str, BlockType] = load_entries(
    __name__,
    "table.TABLE",
    "timeline.TIMELINE",
    "graph.GRAPH",
    "chart.CHART",
    "maps.MAP",
    "board.BOARD",
    "panels.PANELS",
    "calendar.CALENDAR",
    "figure.FIGURE",
    "plot.PLOT",
    "clock.CLOCK",
    "objects.OBJECTS",
    "working.WORKING",
)
