"""The cluster tree: a branch for each stretch of sea levels over which an island stays itself."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from .terrain import as_density
from .tides import Tides


@dataclass(frozen=True)
class Branches:
    """Numbered depth first from the root, so branch b and those inside it are b to `stop[b]`."""

    parent: Integers  # -1 for the root
    stop: Integers
    level_min: Floats
    level_max: Floats
    of_site: Integers  # the branch on which it surfaces


def find_branches(tides: Tides) -> Branches:
    """The branches of tides that have at least one island."""
    relief, tree = tides.relief, tides.relief.tree
    # A branch runs down from a birth or a fork to the node that is a child of the next fork.
    is_foot = np.arange(tree.nodes) == tree.nodes - 1
    is_foot[tree.children[relief.is_fork]] = True
    foot = tree.top_of(is_foot)
    feet = np.flatnonzero(is_foot)
    start, stop = tree.spans()
    feet = feet[np.lexsort((-stop[feet], start[feet]))]
    number = np.empty(tree.nodes, int)
    number[feet] = np.arange(len(feet))
    branch = number[foot]

    head = relief.birth.copy()
    head[tree.basins :][relief.is_fork] = tree.pass_height[relief.is_fork]
    level_max = np.empty(len(feet))
    level_max[branch[head > -np.inf]] = as_density(head[head > -np.inf])
    return Branches(
        parent=np.append(-1, branch[tree.parent[feet[1:]]]),
        stop=np.searchsorted(start[feet], stop[feet]),
        level_min=as_density(tree.merge_height[feet]),
        level_max=level_max,
        of_site=branch[tides.node],
    )
