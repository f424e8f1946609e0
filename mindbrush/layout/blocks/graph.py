"""Flow charts, trees, cycles and networks. Graphviz places them, and is given only numbers: never a label."""

import functools
import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import Field

from .. import typesetter
from ..colours import ink_on, mix
from ..errors import LayoutError, NoRoomError
from ..fields import Name, Spec, Words
from ..geometry import Point, Rect
from ..scene import Scene
from ..typesetter import Text
from .base import Block, BlockType

_SIZE = 14  # the size of text, in Graphviz's points, for which it places the nodes
_GRAPHVIZ_SHAPES = {"box": "box", "decision": "diamond", "terminal": "box", "circle": "ellipse"}
_ARROW = 9

Sizes = tuple[tuple[float, float], ...]


class Node(Spec):
    id: Name
    label: Words
    shape: Literal["box", "decision", "terminal", "circle"] = "box"


class Edge(Spec):
    start: Name
    end: Name
    label: Words = ""


class Graph(Block):
    style: Literal["flow", "tree", "cycle", "network"] = "flow"
    nodes: tuple[Node, ...] = Field(min_length=1, max_length=40)
    edges: tuple[Edge, ...] = Field(default=(), max_length=80)


@dataclass(frozen=True)
class _Link:
    curve: list[Point]
    tip: Point | None
    label_at: Point | None


@dataclass(frozen=True)
class _Placement:
    """In Graphviz's points, with y upward."""

    bounds: Rect
    centres: list[Point]
    links: list[_Link]


def draw(spec: Graph, scene: Scene, box: Rect, size: float) -> Rect:
    texts = [_node_text(scene, node) for node in spec.nodes]
    node_sizes = _node_sizes(spec, texts)
    edge_texts = [_wrapped(scene, edge.label, 9, bold=True) for edge in spec.edges]
    label_sizes = tuple((text.width + 8, text.height + 2) if text.content else (0, 0) for text in edge_texts)

    def scale_of(placement: _Placement) -> float:
        return min(box.width / placement.bounds.width, box.height / placement.bounds.height)

    options = [_place(spec, node_sizes, label_sizes, way) for way in _ways(spec)]
    # The first way is the usual one, and is kept unless another gives clearly larger text.
    placement = max(options, key=lambda option: scale_of(option) * (1.2 if option is options[0] else 1))
    scale = size / _SIZE
    if scale_of(placement) < scale:
        raise NoRoomError

    def moved(point: Point) -> Point:
        middle = placement.bounds.centre
        factor = -scale if spec.style == "cycle" else scale  # Graphviz starts a cycle at the bottom
        return box.centre[0] + (point[0] - middle[0]) * factor, box.centre[1] - (point[1] - middle[1]) * factor

    for link in placement.links:
        curve = [moved(point) for point in link.curve]
        scene.line(curve, scene.theme.muted, size / 11)
        scene.avoid(curve)
        if link.tip:
            scene.arrowhead(curve[-1], moved(link.tip), (_ARROW + 2) * scale, scene.theme.muted)
    for node, text, (width, height), centre in zip(spec.nodes, texts, node_sizes, placement.centres, strict=True):
        rect = Rect.at(moved(centre), width * scale, height * scale)
        scene.put(text.scaled(scale), rect.centre, colour=_draw_node(scene, node, rect, size))
        for inner in (rect, rect.inset(rect.height / 4)):
            scene.avoid([inner.point(*corner) for corner in ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))])
    for link, text in zip(placement.links, edge_texts, strict=True):
        if link.label_at:
            scene.put(text.scaled(scale), moved(link.label_at), colour=scene.theme.accent, halo=scene.theme.paper)
        elif text.content:
            middle = moved(link.curve[len(link.curve) // 2])
            outward = math.atan2(middle[1] - box.centre[1], middle[0] - box.centre[0])
            scene.put_near(text.scaled(scale), middle, outward, 0.2 * size, scene.theme.accent)
    drawn = Rect.at(box.centre, placement.bounds.width * scale, placement.bounds.height * scale)
    rects = [drawn, *(label.rect for label in scene.labels)]
    return Rect(drawn.left, min(rect.top for rect in rects), drawn.right, max(rect.bottom for rect in rects))


def _ways(spec: Graph) -> tuple[str, ...]:
    """The ways in which the graph may be placed: a direction, or another of Graphviz's programs."""
    return {"cycle": ("circo",), "network": ("neato",)}.get(spec.style, ("TB", "LR"))


def _wrapped(scene: Scene, content: str, width: float, *, bold: bool = False) -> Text:
    """At Graphviz's size of text, and about this many times as wide."""
    line = scene.text(content, _SIZE, bold=bold)
    text = scene.text(content, _SIZE, bold=bold, width=max(width * _SIZE, line.longest_word + 1))
    return typesetter.balanced(scene.fonts, text) if text.height > line.height else text


def _node_text(scene: Scene, node: Node) -> Text:
    return _wrapped(scene, node.label, 7 if node.shape in ("decision", "circle") else 11, bold=node.shape == "terminal")


def _node_sizes(spec: Graph, texts: list[Text]) -> Sizes:
    """All circles are as large as the largest."""
    own = [(node.shape, _node_size(node, text)) for node, text in zip(spec.nodes, texts, strict=True)]
    circle = max((size for shape, size in own if shape == "circle"), default=(0, 0))
    return tuple(circle if shape == "circle" else size for shape, size in own)


def _node_size(node: Node, text: Text) -> tuple[float, float]:
    if node.shape == "decision":
        return 1.75 * text.width + 26, 2.2 * text.height + 10
    if node.shape == "circle":
        diameter = math.hypot(text.width, text.height) + 14
        return diameter, diameter
    return max(text.width + 30, 60), max(text.height, _SIZE) + 18


def _draw_node(scene: Scene, node: Node, rect: Rect, size: float) -> str:
    """Draw the node's shape, and return the colour for its text."""
    theme = scene.theme
    if node.shape == "terminal":
        scene.rectangle(rect, 1.2 * size, fill=theme.accent)
        return ink_on(theme.accent)
    if node.shape == "decision":
        corners = [rect.point(0.5, 0), rect.point(1, 0.5), rect.point(0.5, 1), rect.point(0, 0.5)]
        scene.polygon(corners, fill=mix(theme.paper, theme.series(1), 0.16), stroke=theme.series(1), width=size / 11)
    else:
        radius = rect.width if node.shape == "circle" else 0.3 * size
        scene.rectangle(rect, radius, fill=theme.tint, stroke=theme.accent, width=size / 11)
    return theme.ink


@functools.lru_cache(maxsize=16)
def _place(spec: Graph, node_sizes: Sizes, label_sizes: Sizes, way: str) -> _Placement:
    import pygraphviz

    numbers = {node.id: number for number, node in enumerate(spec.nodes)}
    if len(numbers) < len(spec.nodes):
        raise LayoutError("each node needs an id of its own")
    is_ranked = way in ("TB", "LR")
    graph = pygraphviz.AGraph(directed=True, strict=False)
    graph.graph_attr.update(nodesep=0.4, ranksep=0.3 if any(map(any, label_sizes)) else 0.45, splines="true")
    graph.graph_attr.update(overlap="scale", sep="+22", mindist=0.35, start=1, rankdir=way if is_ranked else "TB")
    graph.edge_attr.update(arrowsize=_ARROW / 10, dir="forward" if spec.style in ("flow", "cycle") else "none", len=1.5)
    for number, (node, (width, height)) in enumerate(zip(spec.nodes, node_sizes, strict=True)):
        shape = _GRAPHVIZ_SHAPES[node.shape]
        graph.add_node(number, label="", shape=shape, fixedsize=True, width=width / 72, height=height / 72)
    for key, (edge, (width, height)) in enumerate(zip(spec.edges, label_sizes, strict=True)):
        for name in (edge.start, edge.end):
            if name not in numbers:
                raise LayoutError(f'an edge names the node "{name}", which is not among the nodes')
        cell = f'<td fixedsize="true" width="{math.ceil(width)}" height="{math.ceil(height)}"></td>'
        blank = f'<<table border="0" cellspacing="0" cellpadding="0"><tr>{cell}</tr></table>>'
        options = {"label": blank} if width and is_ranked else {}
        graph.add_edge(numbers[edge.start], numbers[edge.end], key=str(key), **options)
    graph.layout("dot" if is_ranked else way)

    edges = [graph.get_edge(numbers[edge.start], numbers[edge.end], str(key)) for key, edge in enumerate(spec.edges)]
    return _Placement(
        bounds=Rect(*map(float, graph.graph_attr["bb"].split(","))).inset(-2),
        centres=[_point(graph.get_node(number).attr["pos"]) for number in range(len(spec.nodes))],
        links=[_read_link(edge.attr) for edge in edges],
    )


def _point(text: str) -> Point:
    x, y = text.removeprefix("e,").split(",")
    return float(x), float(y)


def _read_link(attributes: Any) -> _Link:
    """An edge's position is an optional arrow tip, and then the control points of cubic curves."""
    parts = attributes["pos"].split()
    tip = _point(parts.pop(0)) if parts[0].startswith("e,") else None
    controls = np.array([_point(part) for part in parts])
    along = np.linspace(0, 1, 17)[:, None]
    weights = np.hstack([(1 - along) ** 3, 3 * along * (1 - along) ** 2, 3 * along**2 * (1 - along), along**3])
    pieces = [weights @ controls[start : start + 4] for start in range(0, len(controls) - 1, 3)]
    curve = [(x, y) for x, y in np.vstack(pieces).tolist()]
    return _Link(curve, tip, _point(attributes["lp"]) if attributes.get("lp") else None)


GRAPH = BlockType(
    name="graph",
    spec=Graph,
    draw=draw,
    purpose="flow chart, tree, cycle, network",
    instructions=(
        "nodes, and edges from the id start to the id end. style: flow (a flow chart, with arrows), tree (a "
        "hierarchy), cycle (a ring, with arrows) or network. shape: terminal for a start or an outcome, decision "
        "for a question, otherwise box or circle. Label the edges that leave a decision."
    ),
    text_size=38,
    is_centred=True,
)
