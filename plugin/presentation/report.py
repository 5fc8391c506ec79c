"""The report on islands, continents and sea levels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape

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
from . import charts, page
from .styles import colour
from .summary import figure, percent, unit_of

MOST_CONTINENTS = 200
MOST_SEA_LEVELS = 5


def write_report(
    job: Job,
    points: Points,
    result: Archipelago,
    findings: Sequence[str],
    levels: SeaLevels | None = None,
) -> None:
    sections = [*_evidence(job, points, result, levels), _continents(points, result)]
    page.write_page(job, points.source.sourceName(), findings, sections)


def _evidence(
    job: Job, points: Points, result: Archipelago, levels: SeaLevels | None
) -> Iterator[str]:
    if not result.regions:
        return
    region = max(result.regions, key=lambda region: len(region.rows))
    survey, unit = region.survey, unit_of(points)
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
        yield page.section(
            "Islands as the sea rises",
            "Where the line is flat, the same islands stand. A level there is a safe choice.",
            charts.islands_by_sea_level(levels.tides, levels, survey.sea_level, unit),
            page.table(
                ["Sea level", "Stable from", "Stable to", "Islands", "Land share"],
                (
                    [figure(b, 15), figure(low), figure(high), f"{n:,}", percent(dry)]
                    for b, low, high, n, dry in rows
                ),
            ),
        )
    if survey.islands:
        colours = [colour(n).name() for n in region.continent_number[survey.continent].tolist()]
        yield page.section(
            "Islands and passes",
            "Each island rises to its peak. Two join at the highest pass between them.",
            charts.island_tree(tree_diagram(survey.islands), colours, survey.sea_level, unit),
        )
    if survey.spectrum:
        yield page.section(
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
    return page.section("Continents", note, page.table(columns, zip(*columns.values())))
