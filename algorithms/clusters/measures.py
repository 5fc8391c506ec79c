"""What can be said of each island, continent and pass. Tables are in columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

import numpy as np

from ..arrays import Floats, Integers, label_count, least_of_each
from ..distances.spanning_tree import nearest_other_piece
from ..progress import SILENT, Progress
from .continents import Archipelago, Region
from .islands import Islands
from .terrain import as_density

Table = TypeVar("Table", "IslandTable", "PassTable")


@dataclass(frozen=True)
class IslandTable:
    """A row for each island, in the order of their numbers. Only dry points count."""

    island: Integers
    continent: Integers
    row: Integers  # one of the input's rows in the island's group
    points: Integers
    weight: Floats
    share: Floats  # of the weight of its group's land
    summit: Floats  # (islands, dimension): its densest point
    peak: Floats  # the density there
    prominence: Floats  # the peak less the highest pass towards a higher one


@dataclass(frozen=True)
class ContinentTable:
    """A row for each continent, in the order of their numbers, from its islands' rows."""

    row: Integers
    islands: Integers
    points: Integers
    weight: Floats
    share: Floats
    peak: Floats


@dataclass(frozen=True)
class PassTable:
    """A row for each leg of the spanning tree between two islands, highest first in each group."""

    island_a: Integers
    island_b: Integers
    row: Integers
    density: Floats
    length: Floats
    start: Floats  # (passes, dimension), on the ground that drains to island a
    end: Floats


def measure_islands(result: Archipelago) -> IslandTable:
    """Size, peak and prominence."""
    tables = []
    for region, islands in regions_with_land(result):
        survey, height = region.survey, islands.land.height[islands.summit]
        dry = survey.row_islands(assign_sea=False)
        tables.append(
            IslandTable(
                island=region.island_number,
                continent=region.continent_number[survey.continent],
                row=np.full(islands.count, region.rows[0]),
                points=np.bincount(dry[dry >= 0], minlength=islands.count),
                weight=islands.dry_weight,
                share=islands.dry_weight / islands.dry_weight.sum(),
                summit=survey.island_places,
                peak=as_density(height),
                prominence=as_density(height) - as_density(islands.tree.key_pass(height)),
            )
        )
    return _stack(IslandTable, tables, sort_by="island")


def measure_continents(islands: IslandTable) -> ContinentTable:
    continent = islands.continent
    highest = least_of_each(-islands.peak, continent, label_count(continent))
    return ContinentTable(
        row=islands.row[highest],
        islands=np.bincount(continent),
        points=np.bincount(continent, islands.points).astype(int),
        weight=np.bincount(continent, islands.weight).astype(float),
        share=np.bincount(continent, islands.share).astype(float),
        peak=islands.peak[highest],
    )


def measure_isolation(result: Archipelago, progress: Progress = SILENT) -> Floats:
    """For each island, the distance from its dry points to another's in its group, or NaN."""
    isolation = np.full(result.island_count, np.nan)
    for region, islands in regions_with_land(result):
        if islands.count > 1:
            dry, sites = np.flatnonzero(islands.is_dry), islands.land.sites
            start, end = nearest_other_piece(sites.positions[dry], islands.of_site[dry], progress)
            ends = sites.positions[dry[start]], sites.positions[dry[end]]
            isolation[region.island_number] = islands.land.ground.lengths(*ends)
    return isolation


def find_passes(result: Archipelago) -> PassTable:
    """The passes that join each group's islands into a tree."""
    tables = []
    for region, islands in regions_with_land(result):
        legs = islands.pass_legs
        number = region.island_number[islands.of_site[legs]]
        legs = np.take_along_axis(legs, number.argsort(axis=1), axis=1)
        start, end = (islands.land.sites.coordinates[sites] for sites in legs.T)
        tables.append(
            PassTable(
                island_a=number.min(axis=1),
                island_b=number.max(axis=1),
                row=np.full(len(legs), region.rows[0]),
                density=as_density(islands.tree.pass_height),
                length=islands.land.ground.lengths(*islands.land.sites.positions[legs.T]),
                start=start,
                end=end,
            )
        )
    return _stack(PassTable, tables)


def regions_with_land(result: Archipelago) -> Iterator[tuple[Region, Islands]]:
    for region in result.regions:
        if region.survey.islands is not None:
            yield region, region.survey.islands


def _stack(kind: type[Table], tables: Sequence[Table], sort_by: str | None = None) -> Table:
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(table, name) for table in tables] or [np.empty(0, int)])
        for name in (column.name for column in fields(kind))
    }
    order = np.argsort(columns[sort_by]) if sort_by else slice(None)
    return kind(**{name: column[order] for name, column in columns.items()})
