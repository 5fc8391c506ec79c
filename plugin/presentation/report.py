"""The report: one HTML page that needs no other file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from string import Template

from qgis.core import QgsProcessingException

from ...algorithms import (
    Archipelago,
    SeaLevels,
    find_sea_levels,
    measure_continents,
    measure_islands,
)
from ...algorithms.clusters.layout import tree_diagram
from ..job import Job
from ..layers.reader import Points
from ..resources import RESOURCES
from . import charts
from .styles import colour
from .summary import density_unit, figure

MOST_CONTINENTS = 200
MOST_SEA_LEVELS = 5


def write_report(
    job: Job,
    points: Points,
    result: Archipelago,
    findings: Sequence[str],
    levels: SeaLevels | None = None,
) -> None:
    page = Template((RESOURCES / "report.html").read_text("utf-8")).substitute(
        title=escape(job.tool.displayName()),
        layer=escape(points.source.sourceName()),
        headline=escape(findings[0]),
        findings="".join(f"<p>{escape(line)}</p>" for line in findings[1:]),
        sections="\n".join([*_evidence(job, points, result, levels), _continents(points, result)]),
    )
    path = Path(job.tool.parameterAsFileOutput(job.parameters, "REPORT", job.context))
    try:
        path.write_text(page, "utf-8")
    except OSError as error:
        raise QgsProcessingException(f"REPORT could not be written: {error}") from error
    job.results["REPORT"] = str(path)


def _evidence(
    job: Job, points: Points, result: Archipelago, levels: SeaLevels | None
) -> Iterator[str]:
    if not result.regions:
        return
    region = max(result.regions, key=lambda region: len(region.rows))
    survey, unit = region.survey, density_unit(points)
    if points.group:
        name = f"{points.group.field.name()} = {points.group.values[region.rows[0]]}"
        yield f"<p>The charts show the largest group, {escape(name)}.</p>"
    if levels is None:
        min_size, step = job.whole_number("MIN_SIZE"), job.progress(0.97, 1)
        levels = find_sea_levels(survey.terrain, min_size=min_size, progress=step)
    if levels.tides and len(levels.sea_level):
        rows = zip(
            levels.sea_level[:MOST_SEA_LEVELS],
            levels.stable_min,
            levels.stable_max,
            levels.islands,
            levels.land_share,
        )
        yield _section(
            "Islands as the sea rises",
            "Where the line is flat, the same islands stand. A level there is a safe choice.",
            charts.islands_by_sea_level(levels.tides, levels, survey.sea_level, unit),
            _table(
                ["Sea level", "Stable from", "Stable to", "Islands", "Land share"],
                (
                    [figure(b, 15), figure(low), figure(high), f"{n:,}", f"{dry:.0%}"]
                    for b, low, high, n, dry in rows
                ),
            ),
        )
    if survey.islands:
        colours = [colour(n).name() for n in region.continent_number[survey.continent].tolist()]
        yield _section(
            "Islands and passes",
            "Each island rises to its peak. Two join at the highest pass between them.",
            charts.island_tree(tree_diagram(survey.islands), colours, survey.sea_level, unit),
        )
    if survey.spectrum:
        yield _section(
            "Eigenvalues",
            "Each continent gives an eigenvalue near 0. The wider the gap, the surer the count.",
            charts.eigenvalues(survey.spectrum),
        )


def _continents(points: Points, result: Archipelago) -> str:
    table = measure_continents(measure_islands(result))
    shown = range(min(result.continent_count, MOST_CONTINENTS))
    columns = {
        "Continent": [f'<i style="background:{colour(n).name()}"></i>{n + 1}' for n in shown],
        "Islands": [f"{table.islands[n]:,}" for n in shown],
        "Dry points": [f"{table.points[n]:,}" for n in shown],
        "Share of land": [f"{table.share[n]:.1%}" for n in shown],
        "Peak density": [figure(table.peak[n]) for n in shown],
    }
    if points.weights is not None:
        columns["Weight"] = [f"{table.weight[n]:,.10g}" for n in shown]
    if points.group:
        columns["Group"] = [escape(str(points.group.values[table.row[n]])) for n in shown]
    note = f"The largest {len(shown):,} of {result.continent_count:,}."
    if len(shown) == result.continent_count:
        note = "Largest first." if shown else "There are none."
    return _section("Continents", note, _table(columns, zip(*columns.values())))


def _section(title: str, note: str, *parts: str) -> str:
    return f'<h2>{title}</h2><p class="note">{note}</p>{"".join(parts)}'


def _table(heads: Iterable[str], rows: Iterable[Sequence[str]]) -> str:
    """Heads and cells are HTML."""
    head = "".join(f"<th>{text}</th>" for text in heads)
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    return f"<table><tr>{head}</tr>{body}</table>"
