"""The spectral step for any cost and Laplacian, on a few hundred sites that stand for the rest."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigvalsh
from scipy.sparse import csr_matrix

from ..arrays import Floats, Integers, evenly_chosen, unit_vectors
from ..distances.costs import Cost
from ..distances.graph import nearest_sources, short_legs
from ..distances.matrix import path_distances
from ..distances.spanning_tree import Legs
from ..progress import Progress
from .islands import Islands
from .spectrum import embed, label_rows, laplacian_matrix, log_affinity
from .ultrametric import log_lengths

# Landmarks spread over the land, and summits added to them. Time grows with the cube of the sum.
SPREAD_LANDMARKS = 350
SUMMIT_LANDMARKS = 500
SCALES = 16
# A landmark with no more company than this many typical ones is a stray, and is set aside.
LEAST_COMPANY = 3


@dataclass(frozen=True)
class Landmarks:
    """Each landmark stands for some dry sites."""

    islands: Islands
    log_distance: Floats  # (landmarks, landmarks)
    mass: Floats
    stake: csr_matrix  # (islands, landmarks): the weight of the island that it stands for

    def log_scales(self) -> Floats:
        """Scales from that of near landmarks to that of most pairs."""
        apart = np.sort(self.log_distance, axis=1)[:, 1:]
        low = np.median(apart[:, :LEAST_COMPANY].max(axis=1))
        return np.linspace(low, max(low, np.quantile(apart, 0.9)), SCALES)

    def sweep(self, log_scales: Floats, progress: Progress) -> Floats:
        """At each scale, the least eigenvalues: one more than there are islands."""
        return np.array([self.eigenvalues(scale, progress) for scale in progress.each(log_scales)])

    def eigenvalues(self, log_scale: float, progress: Progress) -> Floats:
        progress.check()
        kept, affinity = self._affinity(log_scale)
        values = eigvalsh(laplacian_matrix(affinity, self.mass[kept], normalised=True))
        return np.append(values, np.ones(self.islands.count))[: self.islands.count + 1].clip(0, 1)

    def join(self, log_scale: float, count: int, laplacian: str) -> Integers:
        """The continent of each island, by the mean place of its sites in the embedding."""
        kept, affinity = self._affinity(log_scale)
        stake = self.stake[:, kept]
        weight = stake @ np.ones(len(kept))
        placed = np.flatnonzero(weight)
        embedding = embed(affinity, self.mass[kept], count, laplacian)
        place = (stake @ embedding)[placed] / weight[placed, None]
        if laplacian == "symmetric":
            place = unit_vectors(place)
        seed = np.full(self.islands.count, -1)
        seed[placed] = label_rows(place)
        # Islands that were set aside make up the count, or else follow their highest pass.
        unplaced = np.lexsort((-self.islands.dry_weight, seed >= 0))[: count - seed.max() - 1]
        seed[unplaced] = np.arange(count - len(unplaced), count)
        return self.islands.tree.flood(seed)

    def _affinity(self, log_scale: float) -> tuple[Integers, Floats]:
        """The landmarks that have company at this scale, and their affinities."""
        affinity = np.exp(log_affinity(self.log_distance - log_scale))
        degree, weight = affinity @ self.mass, self.islands.land.sites.weight
        smallest_island = self.islands.rule.least_sites * np.median(weight)
        enough = max(smallest_island / 2, LEAST_COMPANY * np.median(self.mass))
        kept = np.flatnonzero(degree >= min(enough, np.median(degree)))
        return kept, affinity[np.ix_(kept, kept)]


def place_landmarks(islands: Islands, cost: Cost, progress: Progress) -> Landmarks:
    """Landmarks on two or more islands. On a small layer every dry site is one."""
    dry = np.flatnonzero(islands.is_dry)
    island, weight = islands.of_site[dry], islands.land.sites.weight[dry]
    summits = islands.summit[np.argsort(-islands.dry_weight, kind="stable")[:SUMMIT_LANDMARKS]]
    sites = np.union1d(dry[evenly_chosen(len(dry), SPREAD_LANDMARKS)], summits)
    if cost.is_longest:
        landmark, log_distance = _by_longest_leg(islands, sites)
    else:
        landmark, log_distance = _by_sums(islands, sites, cost, progress)
    stake = csr_matrix((weight, (island, landmark[dry])), (islands.count, len(sites)))
    return Landmarks(islands, log_distance, np.bincount(landmark[dry], weight), stake)


def _by_longest_leg(islands: Islands, sites: Integers) -> tuple[Integers, Floats]:
    """Each site's landmark, and the landmarks' log distances, read off the islands' tree."""
    tree = islands.tree
    start, stop = tree.spans()
    # With the islands in a row, the way between two is as low as the lowest pass between them.
    next_pass = np.full(tree.basins, np.inf)
    next_pass[stop[tree.children].min(axis=1) - 1] = tree.pass_height
    place, level = start[islands.of_site], islands.level[sites]
    lowest = np.full((len(sites), len(sites)), np.inf)
    for row, first in enumerate(place[sites]):
        onward = np.append(np.inf, np.minimum.accumulate(next_pass[first:]))
        lowest[row] = np.minimum(onward[np.maximum(place[sites] - first, 0)], level[row])

    # A site goes to the landmark of its island that is next above it in level, if there is one.
    order = np.lexsort((-islands.level, place))
    rank = np.argsort(order)
    by_rank = np.argsort(rank[sites])
    before = np.maximum(np.searchsorted(rank[sites][by_rank], rank, "right") - 1, 0)
    after = by_rank[np.minimum(before + 1, len(sites) - 1)]
    landmark = by_rank[before]
    landmark = np.where(
        (place[sites][landmark] != place) & (place[sites][after] == place), after, landmark
    )
    return landmark, log_lengths(islands, np.minimum(lowest, lowest.T))


def _by_sums(
    islands: Islands, sites: Integers, cost: Cost, progress: Progress
) -> tuple[Integers, Floats]:
    """Each site's nearest landmark by g-distance, and the landmarks' log distances."""
    land = islands.land
    legs = Legs(land.sites.positions, land.density.core, land.density.stretch)
    longest = float(legs.stretched(sites[:, None], sites).max())
    cost = cost.fitted(lambda: legs.stretched(*land.legs.T), longest)
    start, end = short_legs(land.neighbours, land.legs)
    progress.reach(0.2)
    log_cost = cost.log_cost(legs.stretched(start, end))
    progress.reach(0.3)
    landmark, log_reach = nearest_sources(len(land.sites), start, end, log_cost, sites)
    progress.reach(0.7)

    # Two landmarks are joined directly, or through a leg between sites that they stand for.
    crosses = landmark[start] != landmark[end]
    start, end = start[crosses], end[crosses]
    log_way = np.logaddexp(log_cost[crosses], np.logaddexp(log_reach[start], log_reach[end]))
    lengths = legs.stretched(sites[:, None], sites)
    np.minimum.at(lengths, (landmark[start], landmark[end]), cost.length(log_way))
    distance = path_distances(np.minimum(lengths, lengths.T), cost, progress.part(0.8, 1))
    return landmark, np.log(np.maximum(distance, np.finfo(float).tiny))
