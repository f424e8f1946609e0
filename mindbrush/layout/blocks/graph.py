"""Flow charts, trees, cycles and networks. They are measured and drawn here, and placed by Graphviz."""

import math
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from .. import typesetter
from ..colours import contrasting_colour, mix
from ..errors import LayoutError, NoRoomError
from ..fields import Name, Spec, Words
from ..geometry import BOTTOM, LEFT, RIGHT, TOP, Point, Rect, direction
from ..scene import Scene
from ..typesetter import Text
from .base import Block, BlockType
from .parts.extent import extended_to_labels
from .parts.graph_placement import ARROW_LENGTH, EdgeToPlace, GraphPlacement, NodeToPlace, PlacedEdge, place_graph

_PLACING_SIZE = 14  # The graph is placed for text of this size, and then scaled.
_GRAPHVIZ_SHAPES = {"box": "box", "decision": "diamond", "terminal": "box", "circle": "ellipse"}
_METHODS = {"flow": ("TB", "LR"), "tree": ("TB", "LR"), "cycle": ("circo",), "network": ("neato",)}
_CLEARLY_LARGER = 1.2  # A style's first method is used, unless another allows text that is this many times as large.

# These lengths are for text of the placing size.
_SLACK = 1  # The longest word gets this much extra width, so that rounding never makes it too wide.
_CIRCLE_EXTRA_DIAMETER = 14
_DIAMOND_EXTRA_WIDTH = 26
_DIAMOND_EXTRA_HEIGHT = 10
_BOX_EXTRA_WIDTH = 30
_BOX_EXTRA_HEIGHT = 18
_NARROWEST_BOX = 60
_EDGE_LABEL_EXTRA_WIDTH = 8
_EDGE_LABEL_EXTRA_HEIGHT = 2
_ARROWHEAD_OVERLAP = 2  # The head overlaps its line, so that no gap shows.

# A diamond must be this many times as large as its text, before the extra lengths are added.
_DIAMOND_WIDTH_RATIO = 1.75
_DIAMOND_HEIGHT_RATIO = 2.2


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
class _Transform:
    """It moves and scales Graphviz's points onto the canvas."""

    graph_centre: Point
    canvas_centre: Point
    scale: float
    is_upside_down: bool

    def to_canvas(self, point: Point) -> Point:
        x, y = point
        graph_x, graph_y = self.graph_centre
        canvas_x, canvas_y = self.canvas_centre
        factor = -self.scale if self.is_upside_down else self.scale
        return canvas_x + (x - graph_x) * factor, canvas_y - (y - graph_y) * factor


def draw(spec: Graph, scene: Scene, box: Rect, text_size: float) -> Rect:
    node_texts = [_node_text(scene, node) for node in spec.nodes]
    edge_texts = [_wrap_evenly(scene, edge.label, width_in_sizes=9, bold=True) for edge in spec.edges]
    nodes = _nodes_to_place(spec, node_texts)
    placement = _best_placement(spec, nodes, _edges_to_place(spec, edge_texts), box)
    scale = text_size / _PLACING_SIZE
    if _largest_scale(placement, box) < scale:
        raise NoRoomError

    # Graphviz starts a cycle at the bottom, and a reader starts at the top.
    transform = _Transform(placement.bounds.centre, box.centre, scale, is_upside_down=spec.style == "cycle")
    for edge in placement.edges:
        _draw_edge(scene, edge, transform, text_size)
    for node_index, node in enumerate(spec.nodes):
        centre = transform.to_canvas(placement.node_centres[node_index])
        rect = Rect.at(centre, nodes[node_index].width * scale, nodes[node_index].height * scale)
        _draw_node(scene, node, node_texts[node_index].scaled(scale), rect, text_size)
    for edge, text in zip(placement.edges, edge_texts, strict=True):
        _write_edge_label(scene, edge, text.scaled(scale), transform, text_size)
    drawing = Rect.at(box.centre, placement.bounds.width * scale, placement.bounds.height * scale)
    return extended_to_labels(drawing, scene)


def _wrap_evenly(scene: Scene, content: str, width_in_sizes: float, *, bold: bool) -> Text:
    """Wrap the text into even lines of about this width. A longer word makes it wider."""
    unwrapped = scene.text(content, _PLACING_SIZE, bold=bold)
    width = max(width_in_sizes * _PLACING_SIZE, unwrapped.longest_word + _SLACK)
    text = scene.text(content, _PLACING_SIZE, bold=bold, width=width)
    if text.height > unwrapped.height:
        return typesetter.balanced(scene.fonts, text)
    return text


def _node_text(scene: Scene, node: Node) -> Text:
    width_in_sizes = 7 if node.shape in ("decision", "circle") else 11
    return _wrap_evenly(scene, node.label, width_in_sizes, bold=node.shape == "terminal")


def _nodes_to_place(spec: Graph, texts: list[Text]) -> tuple[NodeToPlace, ...]:
    """Return the shape and the size of each node. All circles are as large as the largest."""
    circle_texts = [text for node, text in zip(spec.nodes, texts, strict=True) if node.shape == "circle"]
    longest_diagonal = max((math.hypot(text.width, text.height) for text in circle_texts), default=0)
    nodes = []
    for node, text in zip(spec.nodes, texts, strict=True):
        if node.shape == "circle":
            width = height = longest_diagonal + _CIRCLE_EXTRA_DIAMETER
        elif node.shape == "decision":
            width = _DIAMOND_WIDTH_RATIO * text.width + _DIAMOND_EXTRA_WIDTH
            height = _DIAMOND_HEIGHT_RATIO * text.height + _DIAMOND_EXTRA_HEIGHT
        else:
            width = max(text.width + _BOX_EXTRA_WIDTH, _NARROWEST_BOX)
            height = max(text.height, _PLACING_SIZE) + _BOX_EXTRA_HEIGHT
        nodes.append(NodeToPlace(_GRAPHVIZ_SHAPES[node.shape], width, height))
    return tuple(nodes)


def _edges_to_place(spec: Graph, texts: list[Text]) -> tuple[EdgeToPlace, ...]:
    indexes_by_id = {node.id: index for index, node in enumerate(spec.nodes)}
    if len(indexes_by_id) < len(spec.nodes):
        raise LayoutError("each node needs an id of its own")
    edges = []
    for edge, text in zip(spec.edges, texts, strict=True):
        for node_id in (edge.start, edge.end):
            if node_id not in indexes_by_id:
                raise LayoutError(f'an edge names the node "{node_id}", which is not among the nodes')
        label_width = text.width + _EDGE_LABEL_EXTRA_WIDTH if text.content else 0
        label_height = text.height + _EDGE_LABEL_EXTRA_HEIGHT if text.content else 0
        edges.append(EdgeToPlace(indexes_by_id[edge.start], indexes_by_id[edge.end], label_width, label_height))
    return tuple(edges)


def _best_placement(
    spec: Graph, nodes: tuple[NodeToPlace, ...], edges: tuple[EdgeToPlace, ...], box: Rect
) -> GraphPlacement:
    has_arrows = spec.style in ("flow", "cycle")
    usual, *others = [place_graph(nodes, edges, method, has_arrows=has_arrows) for method in _METHODS[spec.style]]
    for other in others:
        if _largest_scale(other, box) > _CLEARLY_LARGER * _largest_scale(usual, box):
            return other
    return usual


def _largest_scale(placement: GraphPlacement, box: Rect) -> float:
    return min(box.width / placement.bounds.width, box.height / placement.bounds.height)


def _draw_edge(scene: Scene, edge: PlacedEdge, transform: _Transform, text_size: float) -> None:
    curve = [transform.to_canvas(point) for point in edge.curve]
    scene.line(curve, colour=scene.theme.muted, width=text_size / 11)
    scene.keep_labels_off(curve)
    if edge.arrow_tip:
        head_length = (ARROW_LENGTH + _ARROWHEAD_OVERLAP) * transform.scale
        scene.arrowhead(curve[-1], transform.to_canvas(edge.arrow_tip), head_length, colour=scene.theme.muted)


def _draw_node(scene: Scene, node: Node, text: Text, rect: Rect, text_size: float) -> None:
    theme = scene.theme
    ink = theme.ink
    outline_width = text_size / 11
    if node.shape == "terminal":
        scene.rectangle(rect, radius=1.2 * text_size, fill=theme.accent)
        ink = contrasting_colour(theme.accent)
    elif node.shape == "decision":
        diamond = [rect.point(*anchor) for anchor in (TOP, RIGHT, BOTTOM, LEFT)]
        scene.polygon(
            diamond, fill=mix(theme.paper, theme.series(1), share=0.16), stroke=theme.series(1), width=outline_width
        )
    else:
        radius = rect.width if node.shape == "circle" else 0.3 * text_size
        scene.rectangle(rect, radius, fill=theme.tint, stroke=theme.accent, width=outline_width)
    scene.put(text, rect.centre, colour=ink)

    # Labels avoid only lines, so a second outline keeps them off the node's inside too.
    inner_outline = rect.inset(rect.height / 4)
    for outline in (rect, inner_outline):
        scene.keep_labels_off([*outline.corners, outline.corners[0]])


def _write_edge_label(scene: Scene, edge: PlacedEdge, text: Text, transform: _Transform, text_size: float) -> None:
    theme = scene.theme
    if edge.label_centre:
        scene.put(text, transform.to_canvas(edge.label_centre), colour=theme.accent, halo=theme.paper)
    elif text.content:
        middle = transform.to_canvas(edge.curve[len(edge.curve) // 2])
        outward = direction(transform.canvas_centre, middle)
        scene.put_near(text, middle, outward, gap=0.2 * text_size, colour=theme.accent)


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
