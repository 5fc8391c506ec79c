"""The report's charts, as SVG."""

from __future__ import annotations

from io import StringIO
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from ...algorithms import SeaLevels
from ...algorithms.arrays import Floats
from ...algorithms.clusters.joining import Spectrum
from ...algorithms.clusters.layout import TreeDiagram
from ...algorithms.clusters.tides import Tides
from .styles import ACCENT, INK, STABLE, WATER

MARKED_RANGES = 3


def islands_by_sea_level(
    tides: Tides, levels: SeaLevels, sea_level: float | None, unit: str
) -> str:
    axes = _axes(f"Sea level ({unit})", "Islands")
    level = np.append(tides.span[0], tides.changes)
    axes.plot(
        np.append(level, level[-1]), [*tides.count_islands(level), 0], INK, drawstyle="steps-pre"
    )
    for rank, (low, high) in enumerate(zip(levels.stable_min, levels.stable_max[:MARKED_RANGES])):
        label = None if rank else "Stable ranges, best darkest"
        axes.axvspan(
            max(low, level[0]), high, color=STABLE, alpha=0.7 / (rank + 1), lw=0, label=label
        )
    if sea_level:
        axes.axvline(sea_level, color=WATER, linestyle="--", label="Sea level")
    axes.set_xscale("log")
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return _svg(axes)


def island_tree(tree: TreeDiagram, colours: list[str], sea_level: float | None, unit: str) -> str:
    axes = _axes("Islands, coloured by continent", f"Density ({unit})")
    islands = len(colours)
    width = float(np.clip(150 / islands, 0.4, 3))
    axes.vlines(tree.place, tree.bottom, tree.top, colours + [INK] * (islands - 1), lw=width)
    left, right = tree.place[tree.children].T
    axes.hlines(tree.top[islands:], left, right, INK, lw=min(width, 1))
    if sea_level:
        axes.axhline(sea_level, color=WATER, linestyle="--", label="Sea level")
    axes.set_yscale("log")
    axes.set_xticks([])
    return _svg(axes)


def eigenvalues(spectrum: Spectrum) -> str:
    axes = _axes("Rank", "Eigenvalue")
    values, count = spectrum.eigenvalues[: 2 * spectrum.count + 8], spectrum.count
    axes.plot(np.arange(len(values)) + 1, values, "o", color=INK, markersize=3)
    axes.vlines(
        count + 0.5, values[count - 1], values[count], ACCENT, lw=3, label=f"Gap after {count}"
    )
    axes.set_ylim(-0.04, 1.04)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    return _svg(axes)


def link_probabilities(linked: Floats, others: Floats) -> str:
    axes = _axes("Probability", "Pairs")
    bins, names = np.linspace(0, 1, 21).tolist(), ["Linked", "Not linked"]
    axes.hist([linked, others], bins, stacked=True, color=[WATER, ACCENT], label=names, rwidth=0.9)
    axes.set_yscale("log")
    axes.set_ylim(bottom=0.5)
    return _svg(axes)


def _axes(x_title: str, y_title: str) -> Axes:
    axes = Figure(figsize=(8.5, 3.2)).add_axes((0.11, 0.16, 0.87, 0.74))
    axes.set(xlabel=x_title, ylabel=y_title)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _svg(axes: Axes) -> str:
    for axis in (axes.xaxis, axes.yaxis):
        if axis.get_scale() == "log":
            # Plain labels and no minor ticks: they are easier to read, and far quicker to draw.
            low, high = axis.get_view_interval()
            axis.set_major_locator(
                LogLocator(subs=(1,) if high > 300 * low else (1, 2, 5), numticks=8)
            )
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axis.set_minor_locator(NullLocator())
    if axes.get_legend_handles_labels()[1]:
        axes.legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncol=2, frameon=False)
    page = StringIO()
    no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    FigureCanvasSVG(cast(Figure, axes.figure)).print_svg(page, metadata=no_metadata)
    return page.getvalue()[page.getvalue().index("<svg") :]
