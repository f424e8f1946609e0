"""A sample of every kind of block, and short ways to draw layouts."""

import numpy as np
from PIL import Image, ImageColor, ImageDraw
from scipy import ndimage

from mindbrush.layout.arrange import arrange
from mindbrush.layout.fonts import font_book
from mindbrush.layout.plan import Layout
from mindbrush.layout.render import render


def layout_of(size=(1600, 1200), use="exact", **parts):
    return Layout.model_validate({"use": use, "width": size[0], "height": size[1], **parts})


def rows(text):
    return [[cell.strip() for cell in line.split("|")] for line in text.strip().splitlines()]


def town(name, country, at):
    return {"name": name, "country": country, "at": at}


def graph(style, nodes, edges):
    return {
        "kind": "graph",
        "style": style,
        "nodes": [dict(zip(("id", "label", "shape"), row, strict=False)) for row in rows(nodes)],
        "edges": [dict(zip(("start", "end", "label"), row, strict=False)) for row in rows(edges)],
    }


def part(kind, *points, **more):
    return {"type": kind, "points": list(points), **more}


HARVEST = {
    "kind": "chart",
    "title": "Orchard harvest",
    "unit": "Tonnes",
    "note": "Invented figures",
    "categories": ["2022", "2023", "2024", "2025"],
    "series": [{"name": "Apples", "values": [42, 55, 38, 61]}, {"name": "Pears", "values": [18, 24, 31, 27]}],
}

SAMPLES = {
    "table": {
        "kind": "table",
        "title": "The noble gases",
        "header": ["Element", "Symbol", "Atomic number", "Boiling point (°C)"],
        "rows": rows("""
            Helium | He | 2 | −268.9
            Neon | Ne | 10 | −246.1
            Argon | Ar | 18 | −185.8
            Krypton | Kr | 36 | −153.4
            Xenon | Xe | 54 | −108.1"""),
    },
    "timeline": {
        "kind": "timeline",
        "title": "Early flight",
        "events": [
            {"when": when, "label": label}
            for when, label in rows("""
                1903 | First powered flight
                1909 | Blériot crosses the Channel
                1919 | First non-stop Atlantic crossing
                1927 | Lindbergh flies to Paris alone
                1932 | Earhart crosses the Atlantic alone
                1937 | The Hindenburg burns
                1939 | First jet aircraft""")
        ],
    },
    "flow": graph(
        "flow",
        """
        a | The lamp stays dark | terminal
        b | Is it plugged in? | decision
        c | Plug it in
        d | Is the bulb burnt out? | decision
        e | Change the bulb
        f | Take it to be repaired | terminal""",
        "a|b \n b|c|No \n b|d|Yes \n d|e|Yes \n d|f|No",
    )
    | {"title": "Fixing a lamp"},
    "cycle": graph(
        "cycle",
        "a|Egg|circle \n b|Tadpole|circle \n c|Froglet|circle \n d|Frog|circle",
        "a|b|hatches \n b|c \n c|d \n d|a|lays",
    ),
    "bar": HARVEST,
    "stacked": HARVEST | {"style": "stacked"},
    "line": HARVEST | {"style": "line"},
    "horizontal": HARVEST | {"style": "horizontal"},
    "pie": {
        "kind": "chart",
        "style": "pie",
        "title": "Dry air",
        "unit": "%",
        "categories": ["Nitrogen", "Oxygen", "Argon", "Carbon dioxide"],
        "series": [{"values": ["78.08", "20.95", "0.93", "0.04"]}],
    },
    "seats": {
        "kind": "chart",
        "style": "seats",
        "title": "The town council",
        "categories": ["Harbour List", "Farmers", "Independents"],
        "series": [{"values": [17, 12, 6]}],
    },
    "map": {
        "kind": "map",
        "title": "Round the North Sea",
        "places": [
            town("London", "GB", "51.509, -0.126"),
            town("Amsterdam", "NL", "52.374, 4.890"),
            town("Hamburg", "DE", "53.551, 9.993"),
            town("Oslo", "NO", "59.913, 10.746"),
            town("Edinburgh", "GB", "55.952, -3.196"),
        ],
        "routes": [{"stops": ["London", "Amsterdam", "Hamburg", "Oslo", "Edinburgh"]}],
        "countries": [{"code": "DK", "label": "Denmark"}, {"code": "DE", "label": "Germany"}],
    },
    "world": {
        "kind": "map",
        "places": [
            town("Tokyo", "JP", "35.69, 139.69"),
            town("Los Angeles", "US", "34.05, -118.24"),
            town("Sydney", "AU", "-33.87, 151.21"),
        ],
        "routes": [{"stops": ["Sydney", "Tokyo", "Los Angeles"]}],
    },
    "board": {
        "kind": "board",
        "style": "chequered",
        "cells": [
            [piece.strip(".") for piece in row]
            for row in ["....♚..♜", "♟♟...♟♟♟", *["." * 8] * 4, "♙♙...♙♙♙", "♖...♔..."]
        ],
        "row_labels": list("87654321"),
        "column_labels": list("abcdefgh"),
        "highlights": [{"row": 1, "column": 1}],
    },
    "panels": {
        "kind": "panels",
        "panels": [
            {"caption": "Monday.", "balloons": [{"text": "Did you water the cactus?", "speaker": "left"}]},
            {"balloons": [{"text": "Twice.", "speaker": "right"}, {"text": "Twice a year?", "speaker": "left"}]},
            {"balloons": [{"text": "Twice an hour.", "style": "thought"}]},
        ],
    },
    "calendar": {
        "kind": "calendar",
        "title": "February 2028",
        "year": 2028,
        "month": 2,
        "days": [{"day": 14, "text": "Bake sale"}, {"day": 29, "text": "Leap day party"}],
    },
    "figure": {
        "kind": "figure",
        "shapes": [
            part("polygon", "0, 0", "4, 0", "0, 3"),
            part("angle", "4, 0", "0, 0", "0, 3"),
            part("angle", "0, 0", "4, 0", "0, 3", label=r"$\alpha$"),
            part("line", "0, 0", "4, 0", label="4 cm"),
            part("line", "0, 0", "0, 3", label="3 cm"),
            part("line", "4, 0", "0, 3", label="5 cm"),
            part("circle", "1, 1", radius="1", colour="blue", dashed=True),
            *(part("point", at, label=name) for name, at in (("A", "0, 0"), ("B", "4, 0"), ("C", "0, 3"))),
        ],
    },
    "plot": {
        "kind": "plot",
        "x_range": "-3, 5",
        "x_label": "$x$",
        "y_label": "$y$",
        "curves": [{"y": "x^2 - 2x - 3", "label": "$y = x^2 - 2x - 3$"}, {"y": "x + 1", "label": "$y = x + 1$"}],
        "marks": [{"at": "-1, 0", "label": "(−1, 0)"}, {"at": "4, 5", "label": "(4, 5)"}],
    },
    "clock": {"kind": "clock", "time": "15:40", "title": "Twenty to four"},
    "objects": {"kind": "objects", "groups": [{"count": "7", "colour": "red"}, {"count": "5", "shape": "star"}]},
    "working": {
        "kind": "working",
        "title": "Solving a quadratic",
        "lines": [
            "$x^2 - 2x - 3 = 0$",
            r"$x = \dfrac{2 \pm \sqrt{4 + 12}}{2}$",
            "The root of 16 is 4, so",
            "$x = 3$ or $x = -1$",
        ],
    },
}


def draw(size=(1000, 1000), painting=None, fonts=(), **parts):
    return render(layout_of(size, **parts), size, fonts, painting)


def scene_of(size=(1000, 1000), **parts):
    """What was placed where, in the scene's units: for a square, thousandths."""
    layout = layout_of(size, **parts)
    page = layout.pictures[layout.page].image() if layout.page else None
    return arrange(layout, size, font_book(), page, painted=False)


def labels_of(arranged):
    return {label.text.content: label.rect for label in arranged.scene.labels}


def where(image, colour, tolerance=24):
    pixels = np.asarray(image.convert("RGB"), int)
    return np.abs(pixels - ImageColor.getrgb(colour)).max(axis=2) < tolerance


def blobs(mask):
    """The centre (x, y) and size (width, height) of each, from the left."""
    boxes = ndimage.find_objects(ndimage.label(mask)[0])
    return sorted(
        (((x.start + x.stop) / 2, (y.start + y.stop) / 2), (x.stop - x.start, y.stop - y.start)) for y, x in boxes
    )


def logo(colour="white", size=(400, 100)):
    """A cut-out with a hole and a part that is half transparent."""
    image = Image.new("RGBA", size)
    pen = ImageDraw.Draw(image)
    pen.ellipse((5, 5, 95, 95), fill=colour)
    pen.ellipse((35, 35, 65, 65), fill=(0, 0, 0, 0))
    pen.rectangle((120, 30, 390, 55), fill=colour)
    pen.rectangle((120, 65, 390, 80), fill=(242, 100, 25, 128))
    return image


def headline(text, box="50, 50, 950, 250", **more):
    return {"text": text, "role": "headline", "box": box, **more}
