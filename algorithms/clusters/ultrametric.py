"""The symmetric Laplacian's spectrum under the longest-leg distance, with no matrix.

That distance is the height of a common ancestor in a tree, so the affinity matrix is a sum of
constant blocks, one for each node. By Sylvester's law of inertia, the number of eigenvalues
under λ is the number of sign changes met while eliminating the blocks from the leaves up.
Each change marks a piece of land that keeps more than 1 − λ of its affinity to itself.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers, Mask, least_of_each
from ..progress import Progress
from .islands import Islands
from .spectrum import log_affinity

# Widths, in log length, of a cell and of a step between scales. Wider is faster and rougher.
CELL_WIDTH = 0.15
SCALE_STEP = 0.125
MOST_SCALES = 120
# Trial values between 0 and 1 that eigenvalues are found to: in the sweep, and at one scale.
SWEEP_BOUNDS = 100
FINE_BOUNDS = 2000


@dataclass(frozen=True)
class CellTree:
    """Cells of dry points with the same distances to all others. Children come before parents.

    Two points lie as far apart as the `log_length` of their cells' lowest common ancestor.
    """

    islands: Islands
    parent: Integers  # the root is its own
    log_length: Floats
    mass: Floats  # of the cell's own points; 0 at a pass or a peak
    node: Integers  # of the islands' tree

    def log_scales(self) -> Floats:
        """Scales from under the tightest island to over the longest pass."""
        tree = self.islands.tree
        passes = log_lengths(self.islands, tree.pass_height)
        cells = np.flatnonzero((self.node < tree.basins) & (self.mass > 0))
        heaviest = least_of_each(-self.mass[cells], self.node[cells], tree.basins)
        low = self.log_length[cells[heaviest[heaviest >= 0]]].min(initial=passes.min()) - 1
        high = passes.max() + 0.1
        return np.linspace(low, high, min(MOST_SCALES, int((high - low) / SCALE_STEP) + 2))

    def sweep(self, log_scales: Floats, progress: Progress) -> Floats:
        """At each scale, the least eigenvalues: one more than there are islands."""
        return self._eigenvalues(log_scales, SWEEP_BOUNDS, progress)

    def eigenvalues(self, log_scale: float, progress: Progress) -> Floats:
        return self._eigenvalues(np.array([log_scale]), FINE_BOUNDS, progress)[0]

    def join(
        self, log_scale: float, eigenvalues: Floats, count: int, progress: Progress
    ) -> Integers:
        """The continent of each island.

        Each of the first `count` eigenvalues marks a piece of land. The heaviest island in it
        that no earlier piece holds founds a continent, and the rest follow the highest passes.
        """
        tree, weight = self.islands.tree, self.islands.dry_weight
        bound = np.array([min(eigenvalues[count - 1] + 0.5 / FINE_BOUNDS, 1 - 0.5 / FINE_BOUNDS)])
        changes = [sign.item() for sign in self._eliminate(np.array([log_scale]), bound, progress)]
        is_marked = np.bincount(self.node[changes], minlength=tree.nodes) > 0
        heaviest = least_of_each(-weight, tree.top_of(is_marked)[: tree.basins], tree.nodes)
        is_founder = np.isin(np.arange(tree.basins), heaviest[is_marked])
        seed = np.full(tree.basins, -1)
        seed[np.lexsort((-weight, ~is_founder))[:count]] = np.arange(count)
        return tree.flood(seed)

    def _eigenvalues(self, log_scales: Floats, steps: int, progress: Progress) -> Floats:
        under = np.zeros((len(log_scales), steps), np.int32)
        for change in self._eliminate(log_scales, (np.arange(steps) + 0.5) / steps, progress):
            under += change
        rank = np.arange(1, self.islands.count + 2)
        return np.array([np.searchsorted(row, rank) for row in under]) / steps

    def _eliminate(self, log_scales: Floats, bounds: Floats, progress: Progress) -> Iterator[Mask]:
        """For each cell in turn, whether the sign changes there, by scale and bound.

        Every quantity is kept in units of its own cell's affinity, so none underflows.
        """
        parent, size = self.parent.tolist(), self.mass.tolist()
        affinity = log_affinity(self.log_length[:, None] - log_scales)
        fade = np.exp(affinity[self.parent] - affinity)[:, :, None]
        fade[-1] = 0
        for cell, above in enumerate(parent[:-1]):
            size[above] += size[cell]
        degree = np.zeros_like(fade)
        for cell in reversed(range(len(size))):
            degree[cell] = size[cell] + fade[cell] * (degree[parent[cell]] - size[cell])
        own = -self.mass[:, None, None] / np.maximum(degree, np.finfo(float).tiny)
        inverse = 1 / (1 - bounds)
        waiting: dict[int, Floats] = {}
        for cells in progress.chunks(len(parent), 2000):
            for cell in range(cells.start, cells.stop):
                response = own[cell] * inverse
                if cell in waiting:
                    response += waiting.pop(cell)
                pivot = 1 + (1 - fade[cell]) * response
                pivot[pivot == 0] = np.finfo(float).eps
                yield pivot < 0
                response *= fade[cell]
                response /= pivot
                if parent[cell] in waiting:
                    response += waiting[parent[cell]]
                waiting[parent[cell]] = response


def log_lengths(islands: Islands, height: Floats) -> Floats:
    """The log of the leg that is as long as each height is low."""
    return np.log(islands.land.density.yardstick.length(height))


def gather_cells(islands: Islands) -> CellTree:
    """Collapse the dry sites of two or more islands by their node and level."""
    tree, dry = islands.tree, np.flatnonzero(islands.is_dry)
    level, weight = islands.level[dry], islands.land.sites.weight[dry]
    site_length = log_lengths(islands, level)
    band = ((site_length - site_length.min()) / CELL_WIDTH).astype(int)
    bands = band.max() + 1
    key, cell = np.unique(
        tree.node_at(islands.of_site[dry], level) * bands + band, return_inverse=True
    )
    mass = np.bincount(cell, weight)
    mean_length = np.bincount(cell, weight * site_length) / mass

    # Each node is a chain: its peak or pass, then its cells from high to low.
    heads = np.append(np.maximum(islands.peak, tree.merge_height[: tree.basins]), tree.pass_height)
    node = np.append(np.arange(tree.nodes), key // bands)
    # Depth first with the larger child first, so that few cells wait for their parent at once.
    start, stop = tree.spans()
    order = np.lexsort((-start[node], stop[node]))
    node, head = node[order], np.argsort(order)[: tree.nodes]
    is_last = np.append(np.diff(node) != 0, True)
    parent = np.where(is_last, head[tree.parent[node]], np.arange(len(node)) + 1)
    parent[-1] = len(node) - 1
    log_length = np.append(log_lengths(islands, heads), mean_length)[order]
    return CellTree(islands, parent, log_length, np.append(np.zeros(tree.nodes), mass)[order], node)
