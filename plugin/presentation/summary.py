"""What was found, in plain sentences for the log and the report."""

from __future__ import annotations

import numpy as np

from ...algorithms import Archipelago, Links, SeaLevels, Structures
from ...algorithms.arrays import Floats, label_count
from ...algorithms.paths.paths import Catchments, Paths
from ..layers.columns import Column
from ..layers.frame import Frame
from ..layers.reader import Points

NAMED_GROUPS = 5
NO_SEA_LEVEL = "No sea level leaves an island: there are too few points that count."


def describe_continents(result: Archipelago, points: Points, count: int | None = None) -> list[str]:
    """`count` is the number of continents that was asked for."""
    density = result.density[~np.isnan(result.density)]
    if not len(density):
        return ["No feature has a location, so there are no islands."]
    groups = "" if points.group is None else f", in {counted(len(result.regions), 'group')}"
    lines = [
        f"Found {counted(result.island_count, 'island')} in "
        f"{counted(result.continent_count, 'continent')}{groups}. Sea: {result.is_sea.sum():,} of "
        f"{counted(len(density), 'point')} ({percent(result.is_sea.sum() / len(density))})."
    ]
    if not result.island_count:
        lines.append(_why_no_islands(result))
    elif result.stable_range:
        low, high = map(figure, result.stable_range)
        lines.append(
            f"The sea level is {figure(result.sea_level or 0)} {unit_of(points)}. The same "
            f"islands stand from {low} to {high}."
        )
    lines += (
        _evidence(result, count)
        if points.group is None
        else _group_evidence(result, points.group, count)
    )
    least, low, median, high, most = map(figure, np.quantile(density, [0, 0.1, 0.5, 0.9, 1]))
    lines.append(
        f"Density runs from {least} to {most} {unit_of(points)}. A sea level of {low} drowns "
        f"a tenth of the points, {median} half, and {high} nine tenths."
    )
    return lines


def describe_sea_levels(levels: SeaLevels, points: Points) -> str:
    if not len(levels.sea_level):
        return NO_SEA_LEVEL
    share = percent(levels.land_share[0])
    return (
        f"The most stable sea level is {figure(levels.sea_level[0], 15)} {unit_of(points)}. "
        f"It leaves {counted(levels.islands[0], 'island')} and {share} of the "
        f"{'points' if points.weights is None else 'weight'} dry, and the same islands stand from "
        f"{figure(levels.stable_min[0])} to {figure(levels.stable_max[0])}."
    )


def describe_structures(found: Structures, points: Points) -> list[str]:
    is_flat = points.coordinates.shape[1] == 2
    if not len(found.dimensions):
        sought = "line" if is_flat else "line or sheet"
        return [f"No {sought} stands out from the scatter around it."]
    kinds = counted((found.dimensions == 1).sum(), "line")
    kinds += "" if is_flat else f" and {counted((found.dimensions == 2).sum(), 'sheet')}"
    held, total = found.points.sum(), len(found.structure)
    narrowest, widest = (length(float(end(found.width)), points) for end in (min, max))
    widths = narrowest if narrowest == widest else f"from {narrowest} to {widest}"
    return [
        f"Found {kinds}, with {held:,} of {counted(total, 'point')} ({percent(held / total)}) and "
        f"{counted(label_count(found.continent), 'continent')}.",
        f"The scatter about a structure is {widths}.",
    ]


def describe_path(paths: Paths, points: Points) -> str:
    whole, longest = (length(value[0], points) for value in (paths.length, paths.longest))
    return (
        f"The path has {counted(paths.legs[0], 'leg')} and is {whole} long. "
        f"Its longest leg is {longest}."
    )


def describe_pairs(measure: Floats, reason: str) -> str:
    """The measure is NaN for a pair that has no path, for the reason given."""
    missing = int(np.isnan(measure).sum())
    found = f"Found {counted(len(measure) - missing, 'path')}."
    return f"{found} Pairs with none, because {reason}: {missing:,}." if missing else found


def describe_catchments(found: Catchments, hubs: int) -> str:
    served = found.hub[found.hub >= 0]
    used = len(np.unique(served))
    return f"{counted(len(served), 'point')} went to {used:,} of {counted(hubs, 'hub')}."


def describe_links(links: Links) -> list[str]:
    count = int((links.partner >= 0).sum())
    lines = [f"Linked {count:,} of {counted(len(links.partner), 'row')}.", *links.notes]
    if links.fields:
        pairs = "; ".join(f"{one} with {other} ({kind})" for one, other, kind in links.fields)
        lines.append(f"Compared {pairs}.")
    if "location" in links.contributions:
        lines.append("Compared the features' locations.")
    if count:
        lines.append(
            f"Expect about {links.expected_false:,.0f} false links and "
            f"{links.expected_missed:,.0f} missed ones."
        )
    return lines


def length(value: float, points: Points) -> str:
    if not points.frame.geographic:
        return f"{figure(value, 4)} units"
    return f"{figure(value / 1000, 4)} km" if value >= 1000 else f"{figure(value)} m"


def density_unit(frame: Frame, dimension: int, is_weighted: bool) -> str:
    amount, power = "weight" if is_weighted else "points", "³" if dimension == 3 else "²"
    return f"{amount} per {'km' if frame.geographic else 'unit'}{power}"


def unit_of(points: Points) -> str:
    return density_unit(points.frame, points.coordinates.shape[1], points.weights is not None)


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if share in (0, 1) or 0.01 <= share <= 0.99:
        return f"{share:.0%}"
    return "under 1%" if share < 0.5 else "over 99%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def figure(value: float, digits: int = 3) -> str:
    """A number as one would type it into the dialog."""
    if value and not 1e-12 <= value < 1e15:
        return f"{value:.{digits}g}"
    return np.format_float_positional(value, digits, fractional=False, trim="-")


def _why_no_islands(result: Archipelago) -> str:
    if not any(region.survey.terrain.landform for region in result.regions):
        return "Every weight is NULL or zero."
    return (
        "No piece of land is large enough. Lower the sea level or the fewest features in an island."
    )


def _evidence(result: Archipelago, count: int | None) -> list[str]:
    survey, lines = result.regions[0].survey, []
    if count and 0 < result.continent_count < count:
        lines.append(
            f"There are fewer islands than the {count:,} continents asked for, "
            "so each island is a continent."
        )
    elif spectrum := survey.spectrum:
        gap = f"The eigengap is {spectrum.eigengap:.2f}, on a scale from 0 to 1"
        if not spectrum.is_clear:
            lines.append(f"{gap}. No gap stood out, so the continents part at the deepest passes.")
        else:
            verdict = "are distinct" if spectrum.is_fair else "blend into each other"
            lines.append(f"{gap}: the continents {verdict}.")
    elif result.island_count == 1 and survey.tides is None and not count:
        lines.append("No dip in the density is deeper than chance, so the points are one landmass.")
    if result.runner_up:
        lines.append(
            f"A close runner-up is {result.runner_up:,} continents. "
            "Set the number of continents to see it."
        )
    return lines


def _group_evidence(result: Archipelago, group: Column, count: int | None) -> list[str]:
    short = sum(len(region.continent_number) < (count or 0) for region in result.regions)
    lines = []
    if short:
        lines.append(
            f"In {counted(short, 'group')} there are fewer than {count:,} islands, "
            "so each island is a continent."
        )
    spectra = [(region.rows[0], region.survey.spectrum) for region in result.regions]
    close = [
        f"{spectrum.runner_up:,} for {spectrum.count:,} in {group.values[row]}"
        for row, spectrum in spectra
        if spectrum and spectrum.runner_up
    ]
    if close:
        more = f"; and {len(close) - NAMED_GROUPS:,} more" if len(close) > NAMED_GROUPS else ""
        lines.append(
            f"Close runner-up counts of continents: {'; '.join(close[:NAMED_GROUPS])}{more}."
        )
    return lines
