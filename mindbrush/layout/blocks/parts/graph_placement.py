"""Placing a graph's nodes and edges with Graphviz, which is given only numbers and never a label.

Lengths are in Graphviz's points, and y runs upward.
"""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...geometry import Point, Rect

ARROW_LENGTH = 9

_USUAL_ARROW_LENGTH = 10
_POINTS_PER_INCH = 72
_MARGIN = 2
_RANK_DIRECTIONS = ("TB", "LR")
_SAMPLES_PER_CURVE = 17
_TIP_PREFIX = "e,"


@dataclass(frozen=True)
class NodeToPlace:
    shape: str
    """Graphviz's name for it."""
    width: float
    height: float


@dataclass(frozen=True)
class EdgeToPlace:
    """An edge between two nodes. Without a label, the label's width and height are 0."""

    start_index: int
    end_index: int
    label_width: float = 0
    label_height: float = 0


@dataclass(frozen=True)
class PlacedEdge:
    curve: list[Point]
    arrow_tip: Point | None
    label_centre: Point | None
    """It is None if Graphviz kept no room for a label."""


@dataclass(frozen=True)
class GraphPlacement:
    bounds: Rect
    node_centres: list[Point]
    edges: list[PlacedEdge]


@functools.lru_cache(maxsize=16)
def place_graph(
    nodes: tuple[NodeToPlace, ...], edges: tuple[EdgeToPlace, ...], method: str, *, has_arrows: bool
) -> GraphPlacement:
    """Return where the nodes and the edges lie.

    The method is "TB" or "LR" for ranks that run downward or to the right, or else a program such as "circo".
    """
    is_ranked = method in _RANK_DIRECTIONS
    has_labels = any(edge.label_width or edge.label_height for edge in edges)
    graph = _empty_graph(method if is_ranked else "TB", has_labels=has_labels, has_arrows=has_arrows)
    for index, node in enumerate(nodes):
        width = node.width / _POINTS_PER_INCH
        height = node.height / _POINTS_PER_INCH
        graph.add_node(index, label="", shape=node.shape, fixedsize=True, width=width, height=height)
    for index, edge in enumerate(edges):
        options = {"label": _blank_label(edge)} if edge.label_width and is_ranked else {}
        graph.add_edge(edge.start_index, edge.end_index, key=str(index), **options)
    graph.layout("dot" if is_ranked else method)

    bounds = Rect(*map(float, graph.graph_attr["bb"].split(",")))  # "bb" is the bounding box.
    node_centres = [_read_point(graph.get_node(index).attr["pos"]) for index in range(len(nodes))]
    graph_edges = [graph.get_edge(edge.start_index, edge.end_index, str(index)) for index, edge in enumerate(edges)]
    return GraphPlacement(bounds.grown(_MARGIN), node_centres, [_read_edge(edge.attr) for edge in graph_edges])


def _empty_graph(rank_direction: str, *, has_labels: bool, has_arrows: bool) -> Any:
    import pygraphviz

    graph = pygraphviz.AGraph(directed=True, strict=False)
    rank_gap = 0.3 if has_labels else 0.45  # Labels push the ranks apart by themselves.
    graph.graph_attr.update(nodesep=0.4, ranksep=rank_gap, splines="true")
    graph.graph_attr.update(overlap="scale", sep="+22", mindist=0.35, start=1, rankdir=rank_direction)
    arrow_scale = ARROW_LENGTH / _USUAL_ARROW_LENGTH
    graph.edge_attr.update(arrowsize=arrow_scale, dir="forward" if has_arrows else "none", len=1.5)
    return graph


def _blank_label(edge: EdgeToPlace) -> str:
    """Return an empty table of the label's size, for which Graphviz keeps room."""
    cell = f'<td fixedsize="true" width="{math.ceil(edge.label_width)}" height="{math.ceil(edge.label_height)}"></td>'
    return f'<<table border="0" cellspacing="0" cellpadding="0"><tr>{cell}</tr></table>>'


def _read_point(text: str) -> Point:
    x, y = text.split(",")
    return float(x), float(y)


def _read_edge(attributes: Any) -> PlacedEdge:
    """Read an edge that Graphviz has placed.

    A position such as "e,27,36 27,71 27,63 27,54 27,46" is an optional arrow tip and then control points.
    """
    parts = attributes["pos"].split()
    arrow_tip = None
    if parts[0].startswith(_TIP_PREFIX):
        arrow_tip = _read_point(parts[0].removeprefix(_TIP_PREFIX))
        parts = parts[1:]
    curve = _sample_curves([_read_point(part) for part in parts])
    label_position = attributes.get("lp")
    label_centre = _read_point(label_position) if label_position else None
    return PlacedEdge(curve, arrow_tip, label_centre)


def _sample_curves(control_points: list[Point]) -> list[Point]:
    """Return points along cubic Bézier curves. Each has four control points, and shares its last with the next."""
    controls = np.array(control_points)
    t = np.linspace(0, 1, _SAMPLES_PER_CURVE)[:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    curves = [weights @ controls[start : start + 4] for start in range(0, len(controls) - 1, 3)]
    return [(x, y) for x, y in np.vstack(curves).tolist()]
