"""Every bound on what Mind-Brush accepts or spends."""

PROMPT_CHARS = 20_000
USER_PICTURES = 12
PICTURE_PIXELS = 100_000_000
PICTURE_BYTES = 50_000_000
SIDE = 8192
"""The longest side of a picture that is asked for."""
SVG_SECONDS = 20
"""To turn one SVG file into pixels."""
LAYOUT_ELEMENTS = 40
"""Of each kind: subjects, plates, placed pictures and pieces of lettering."""
LAYOUT_BLOCKS = 12
PAGE_BYTES = 10_000_000
READING_SECONDS = 60
"""To take the text out of one downloaded page."""
GAPS = 12
SEARCH_ROUNDS = 3
REDIRECTS = 5
REPAIRS = 5
CLAIMS = 12
CRITERIA = 50
"""Items of a checklist that is scored."""
STATE_BYTES = 500_000_000
LIST_BYTES = 100_000_000
"""A batch, a benchmark or a workflow."""
