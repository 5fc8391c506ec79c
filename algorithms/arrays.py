"""Array types, and the few array idioms that the whole engine shares."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]


def connected_pieces(count: int, start: Integers, end: Integers) -> Integers:
    """For each of `count` items, the number of the piece that the links start–end put it in."""
    links = csr_matrix((np.ones(len(start), bool), (start, end)), (count, count))
    return connected_components(links, directed=False)[1]


def norms(vectors: Floats) -> Floats:
    """The length of each vector along the last axis."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def unit_vectors(vectors: Floats) -> Floats:
    """Each vector along the last axis at length 1; 0 stays 0."""
    return vectors / np.maximum(norms(vectors), np.finfo(vectors.dtype).tiny)[..., None]


def label_count(label: Integers) -> int:
    """How many labels there are, if they run from 0."""
    return int(label.max(initial=-1)) + 1


def follow(pointer: Integers) -> Integers:
    """Where each chain of pointers ends. An end points at itself."""
    while not np.array_equal(further := pointer[pointer], pointer):
        pointer = further
    return pointer


def least_of_each(value: Floats, label: Integers, count: int) -> Integers:
    """For each of `count` labels, the index of its least value; -1 for a label with none."""
    least = np.full(count, np.inf)
    np.minimum.at(least, label, value)
    winners = np.flatnonzero(value == least[label])[::-1]
    index = np.full(count, -1)
    index[label[winners]] = winners
    return index


def members_of_each(label: Integers, count: int) -> list[Integers]:
    """For each of `count` labels, the indices that carry it. Negative labels are left out."""
    order = np.argsort(label, kind="stable")
    return np.split(order, np.searchsorted(label[order], np.arange(count + 1)))[1:-1]


def runs(rows: Floats, stops: Integers) -> list[Floats]:
    """Rows cut into runs that end at the stops. It is `np.split`, but quicker for many."""
    bounds = [0, *stops.tolist()]
    return [rows[first:stop] for first, stop in zip(bounds, bounds[1:])]


def relabel(label: Integers, new: Integers) -> Integers:
    """`new[label]`, with -1 staying -1."""
    return np.append(new, -1)[label]


def greatest_of_each(value: Floats, label: Integers, count: int) -> Floats:
    """For each of `count` labels, its greatest value; -inf for a label with none."""
    greatest = np.full(count, -np.inf)
    np.maximum.at(greatest, label, value)
    return greatest


def weighted_quantiles(value: Floats, weight: Floats | Integers, shares: ArrayLike) -> Floats:
    """The least values that have these shares of the weight at or under them."""
    order = np.argsort(value)
    total = np.cumsum(weight[order])
    return value[order[np.searchsorted(total, np.multiply(shares, total[-1]))]]


def evenly_chosen(count: int, most: int) -> Integers:
    """At most `most` of `count` indices. Among sites, they are spread as the sites are."""
    chosen = min(count, most)
    return ((np.arange(chosen) + 0.5) * count / chosen).astype(int)
