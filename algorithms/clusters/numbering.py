"""Cluster numbers that don't depend on the order of the rows."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats, Integers


def number_by_size(labels: list[Integers], places: list[Floats]) -> list[Integers]:
    """For each group's clusters, numbers from 0: most rows first, ties by place.

    `labels` holds each group's rows' clusters, and `places` the coordinates of its clusters.
    """
    if not any(map(len, places)):
        return [np.empty(0, int) for _ in places]
    sizes = [np.bincount(own[own >= 0], minlength=len(at)) for own, at in zip(labels, places)]
    place = np.concatenate([at for at in places if len(at)])
    number = np.argsort(np.lexsort((*place.T[::-1], -np.concatenate(sizes))))
    return np.split(number, np.cumsum([len(at) for at in places])[:-1])
