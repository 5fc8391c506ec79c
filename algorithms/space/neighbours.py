"""Each site's nearest others."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Floats, Integers
from ..errors import InputError
from ..progress import Progress

# Entries of the table handled at a time: few enough to stay in the processor's cache.
CHUNK_ENTRIES = 400_000
# Entries of the whole table, at 12 bytes each. Ten million points need 250 million.
MOST_ENTRIES = 500_000_000


@dataclass(frozen=True)
class Neighbours:
    """A table with a row for each site and its neighbours in columns, nearest first."""

    index: Integers
    distance: Floats

    @property
    def count(self) -> int:
        return self.index.shape[1]

    @property
    def chunk_rows(self) -> int:
        return max(1, CHUNK_ENTRIES // max(1, self.count))


def search_tree(positions: Floats) -> cKDTree:
    """A KD-tree that is quick to build and, on sites in their own order, quick to ask."""
    return cKDTree(positions, balanced_tree=False, compact_nodes=False)


def find_neighbours(positions: Floats, count: int, progress: Progress) -> Neighbours:
    """The `count` nearest others of each of some distinct positions."""
    shape = len(positions), count
    if shape[0] * count > MOST_ENTRIES:
        raise InputError(
            f"{count:,} neighbours for each of {shape[0]:,} locations is past the limit of "
            f"{MOST_ENTRIES:,} in all. Ask for fewer neighbours."
        )
    table = Neighbours(np.empty(shape, np.int32), np.empty(shape))
    if count:
        tree = search_tree(positions)
        # Neighbours take far longer to find in many dimensions, and a cancel must not wait.
        size = max(1, table.chunk_rows // max(4, positions.shape[1]))

        def fill(rows: slice) -> None:
            distance, index = tree.query(positions[rows], count + 1)
            table.distance[rows], table.index[rows] = distance[:, 1:], index[:, 1:]

        progress.map_chunks(fill, len(positions), size)
    return table
