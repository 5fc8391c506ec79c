"""The pairs of rows that are worth comparing, with no blocking rules to write."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_matrix

from ..arrays import Floats, Integers, Mask, greatest_of_each, label_count
from ..progress import Progress
from ..space.neighbours import search_tree
from ..space.sites import has_location
from .grams import by_rarity, gram_matrix

# Each row keeps at most this many of the other table's, and none under this share of its best.
KEPT, SHARE_OF_BEST = 10, 0.35
# A row looks up its rarest grams until they list this many rows: fewer in a large table.
POSTINGS, LARGE_POSTINGS, LARGE_TABLE = 2000, 500, 20_000
# In a large table, a pair is compared only if it has this share of the best likeness of either row.
CONTENDING = 0.7
# A text with more grams than this is damped, so that a description doesn't drown a name.
USUAL_GRAMS = 100


def record_grams(
    spellings: list[tuple[list[str], Integers]], rows: int, progress: Progress
) -> csr_matrix:
    """All of each row's texts in one space, so that values in swapped fields still meet."""
    pooled = csr_matrix(gram_matrix([""] * rows, (3,)))
    for texts, code in progress.part(0, 0.6).each(spellings):
        grams = gram_matrix(texts, (3, 4) if rows <= 2 * LARGE_TABLE else (4,))
        count = np.diff(grams.indptr)
        grams.data *= np.repeat(np.minimum(1, USUAL_GRAMS / np.maximum(count, 1)), count)
        pooled += grams[code]
    np.minimum(pooled.data, 1, out=pooled.data)
    return by_rarity(pooled, np.ones(rows))


def similar_pairs(one: csr_matrix, other: csr_matrix, progress: Progress) -> Integers:
    """In two rows: each row of one matrix with those of the other that share its rare grams."""
    index = other.T.tocsr()
    postings = np.diff(index.indptr)
    is_large = other.shape[0] > LARGE_TABLE
    budget, kept = (LARGE_POSTINGS, KEPT // 2) if is_large else (POSTINGS, KEPT)

    def of_chunk(rows: slice) -> Integers:
        query = one[rows]
        row = np.repeat(np.arange(query.shape[0]), np.diff(query.indptr))
        listed = postings[query.indices]
        order = np.argsort(row * (other.shape[0] + 1) + listed, kind="stable")
        before = np.append(0, np.cumsum(listed[order]))
        query.data[order[before[:-1] - before[query.indptr[row]] >= budget]] = 0
        # Even a row's rarest gram is left out if it is common, or time would grow with the square.
        query.data[listed > 2 * budget] = 0
        query.eliminate_zeros()
        found = query @ index
        count = np.diff(found.indptr)
        best = np.maximum.reduceat(np.append(found.data, 0), found.indptr[:-1])
        good = np.flatnonzero(found.data >= np.repeat(SHARE_OF_BEST * best, count))
        row = np.searchsorted(found.indptr, good, "right") - 1
        good = good[np.argsort(2.0 * row - found.data[good], kind="stable")]
        is_kept = np.arange(len(row)) - np.searchsorted(row, row) < kept
        return np.stack([row[is_kept] + rows.start, found.indices[good[is_kept]]])

    return np.hstack([np.empty((2, 0), int), *progress.map_chunks(of_chunk, one.shape[0], 1000)])


def contenders(row: Integers, column: Integers, likeness: Floats) -> Mask:
    """The pairs that come near to being their row's or their column's most alike."""
    best = (greatest_of_each(likeness, side, label_count(side))[side] for side in (row, column))
    return likeness >= CONTENDING * np.minimum(*best)


def near_pairs(one: Floats, other: Floats, progress: Progress, count: int = KEPT) -> Integers:
    """In two rows: each place of one array with the nearest of the other."""
    rows, columns = np.flatnonzero(has_location(one)), np.flatnonzero(has_location(other))
    count = min(count, len(columns))
    tree, found = search_tree(other[columns]), [np.empty((2, 0), int)]
    for chunk in progress.chunks(len(rows) if count else 0, 2000):
        # In many dimensions an exact search is slow, and nearly the nearest will do.
        near = tree.query(one[rows[chunk]], count, eps=one.shape[1] > 3, workers=-1)[1]
        found.append(np.stack([np.repeat(rows[chunk], count), columns[near.ravel()]]))
    return np.hstack(found)
