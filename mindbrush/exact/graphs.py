"""Function plots and charts."""

import math
import re
from typing import Any

import numpy as np
from PIL import Image

from .calculator import Calculator
from .expressions import ExactError, evaluate, show
from .sheet import SIDE, Sheet
from .sketch_spec import Chart, Curve, Plot

_SAMPLES = 1601


def draw_plot(spec: Plot, calculator: Calculator) -> Image.Image:
    sheet = Sheet(calculator)
    xs = np.linspace(*_range(spec.x_range, calculator), _SAMPLES)
    curves = [_values(curve, xs, calculator) for curve in spec.curves]
    low, high = _range(spec.y_range, calculator) if spec.y_range else _fitting_range(np.concatenate(curves))
    axes = _axes(sheet, (0.13, 0.09, 0.82, 0.86))
    axes.set(xlim=(xs[0], xs[-1]), ylim=(low, high))
    axes.grid(color="0.9")
    axes.axhline(0, color="black", linewidth=2)
    axes.axvline(0, color="black", linewidth=2)
    for number, (curve, ys) in enumerate(zip(spec.curves, curves, strict=True)):
        colour = sheet.colour(curve.colour)
        poles = np.flatnonzero(abs(np.diff(ys)) > (high - low)) + 1  # not joined by a line
        axes.plot(np.insert(xs, poles, np.nan), np.insert(ys, poles, np.nan), color=colour, linewidth=5)
        if curve.label:
            box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.85}
            sheet.keep_inside(
                sheet.write(
                    axes, (0.5, 0.96 - 0.055 * number), curve.label, color=colour, transform=axes.transAxes, bbox=box
                )
            )
    for mark in spec.marks:
        x, y = calculator.numbers(mark.at, 2)
        if not (xs[0] <= x <= xs[-1] and low <= y <= high):
            raise ExactError(f'the mark at "{mark.at}" lies outside the ranges')
        axes.plot(x, y, "o", color="black", markersize=14)
        if mark.label:
            box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.7, "pad": 2}
            sheet.keep_inside(sheet.write(axes, (x, y + (high - low) * 0.045), mark.label, 28, bbox=box))
    return sheet.image()


def _range(text: str, calculator: Calculator) -> tuple[float, float]:
    low, high = calculator.numbers(text, 2)
    if high - low <= 1e-9 * max(abs(low), abs(high), 1e-6):
        raise ExactError(f'the range "{text}" must run from low to high')
    return low, high


def _values(curve: Curve, xs: Any, calculator: Calculator) -> Any:
    tree, ys, fault = calculator.parse(re.sub(r"^(y|[a-z]\(x\))\s*=", "", curve.y)), [], ""
    for x in xs.tolist():
        try:
            ys.append(float(evaluate(tree, {**calculator.values, "x": x})))
        except (ExactError, TypeError) as error:  # undefined here, as a root is below zero
            ys.append(math.nan)
            fault = str(error)
    if np.isnan(ys).all():
        raise ExactError(f'the curve "{curve.y}" has no value: {fault}')
    return np.clip(ys, -1e15, 1e15)


def _fitting_range(ys: Any) -> tuple[float, float]:
    """All values and the x axis, unless a pole would flatten the rest."""
    low, near_low, near_high, high = np.nanpercentile(ys, (0, 3, 97, 100))
    if high - low > 5 * (near_high - near_low) > 0:
        low, high = near_low, near_high
    low, high = min(low, 0), max(high, 0)
    margin = 0.08 * (high - low) or 1
    return low - margin, high + margin


def _axes(sheet: Sheet, box: tuple[float, float, float, float]) -> Any:
    axes = sheet.figure.add_axes(box)
    axes.tick_params(labelsize=24, pad=10)
    axes.yaxis.get_offset_text().set_fontsize(24)
    axes.xaxis.get_offset_text().set_fontsize(24)
    return axes


def draw_chart(spec: Chart, calculator: Calculator) -> Image.Image:
    sheet = Sheet(calculator)
    values = [calculator.numbers(datum.value, 1)[0] for datum in spec.data]
    (_pie if spec.style == "pie" else _series)(sheet, spec, values)
    if spec.title:
        sheet.shrink_to_fit([sheet.write(sheet.figure, (0.5, 0.95), spec.title, 44)], 0.92 * SIDE)
    return sheet.image()


def _pie(sheet: Sheet, spec: Chart, values: list[float]) -> None:
    if min(values) < 0 or not sum(values):
        raise ExactError("a pie takes positive values")
    axes = sheet.figure.add_axes((0.02, 0, 0.96, 0.96))
    colours = [sheet.colour("") for _ in values]
    axes.pie(
        values,
        colors=colours,
        startangle=90,
        counterclock=False,
        radius=0.75,
        wedgeprops={"edgecolor": "white", "linewidth": 3},
    )
    for datum, value, end in zip(spec.data, values, np.cumsum(values), strict=True):
        turn = math.tau * (end - value / 2) / sum(values)
        at, side = (0.83 * math.sin(turn), 0.83 * math.cos(turn)), "left" if math.sin(turn) >= 0 else "right"
        sheet.keep_inside(sheet.write(axes, at, f"{datum.label} {show(value)}", 28, ha=side))


def _series(sheet: Sheet, spec: Chart, values: list[float]) -> None:
    axes, places = _axes(sheet, (0.13, 0.16, 0.82, 0.72)), range(len(values))
    axes.ticklabel_format(axis="y", style="plain")
    if max(map(abs, values)) >= 10**6:  # no room for such ticks, and each value is written out anyway
        axes.set_yticks([])
    axes.spines[["top", "right"]].set_visible(False)
    axes.set(
        xticks=[], xlim=(-0.6, len(values) - 0.4), ylim=_fitting_range(np.array([min(values), max(values) * 1.05]))
    )
    if min(values) >= 0:
        axes.set_ylim(bottom=0)
    if spec.style == "bar":
        axes.bar(places, values, color="blue", width=0.7)
    else:
        axes.plot(places, values, "o-", color="blue", linewidth=5, markersize=14)
    lift, slot = 0.015 * np.ptp(axes.get_ylim()), 0.82 * SIDE / (len(values) + 0.2)
    numbers = [
        sheet.write(
            axes,
            (place, max(value, 0) + lift if spec.style == "bar" else value + lift),
            show(value),
            28,
            va="bottom",
        )
        for place, value in enumerate(values)
    ]
    sheet.shrink_to_fit(numbers, slot)
    below = {"va": "top", "transform": axes.get_xaxis_transform()}
    labels = [sheet.write(axes, (place, -0.02), datum.label, 28, **below) for place, datum in enumerate(spec.data)]
    if max(label.get_window_extent().width for label in labels) > 1.3 * slot:
        for label in labels:
            label.set(rotation=40, ha="right", rotation_mode="anchor")
        slot = 0.2 * SIDE
    sheet.shrink_to_fit(labels, 0.95 * slot, 0.14 * SIDE)
