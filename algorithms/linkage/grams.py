"""Texts as sets of short runs of letters, weighted by rarity."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_matrix

from ..arrays import Floats, Integers
from ..progress import Progress

# Grams are hashed to this many bits. Collisions are too rare to matter.
GRAM_BITS = 22
SPACE = ord(" ")


def gram_matrix(texts: list[str], sizes: tuple[int, ...]) -> csr_matrix:
    """A row of ones for each text. A gram may start or end at a word's edge, but spans no two."""
    letters = np.frombuffer(f" {'  '.join(texts)} ".encode("utf-32-le"), np.uint32)
    row = np.repeat(np.arange(len(texts), dtype=np.int32), [len(text) + 2 for text in texts])
    rows, grams = [], []
    for size in sizes:
        count = max(0, len(row) - size + 1)
        window = [letters[at : at + count] for at in range(size)]
        is_gram = (window[0] != SPACE) | (window[1] != SPACE)
        gram = np.full(count, size, np.uint32)
        for at, letter in enumerate(window):
            gram = (gram ^ letter ^ (gram >> 15)) * np.uint32(0x9E3779B1)
            if 0 < at < size - 1:
                is_gram &= letter != SPACE
        rows.append(row[:count][is_gram])
        grams.append((gram[is_gram] >> (32 - GRAM_BITS)).astype(np.int32))
    at_row, at_gram = np.concatenate(rows), np.concatenate(grams)
    ones = np.ones(len(at_row), bool)
    return csr_matrix((ones, (at_row, at_gram)), (len(texts), 2**GRAM_BITS)).astype(np.float32)


def by_rarity(matrix: csr_matrix, uses: Integers | Floats) -> csr_matrix:
    """Rows of unit length in which rare grams count most, with no unused column."""
    lengths = np.diff(matrix.indptr)
    grams, column = _renumbered(matrix.indices)
    frequency = np.bincount(column, np.repeat(uses, lengths), grams)
    data = matrix.data * np.log1p(uses.sum() / np.maximum(frequency, 1)).astype(np.float32)[column]
    data /= np.repeat(
        np.sqrt(np.add.reduceat(np.append(data, 0) ** 2, matrix.indptr[:-1])), lengths
    )
    return csr_matrix((data, column, matrix.indptr), (len(lengths), max(1, grams)))


def cosines(matrix: csr_matrix, one: Integers, other: Integers, progress: Progress) -> Floats:
    """The dot products of some pairs of rows."""
    ones = np.ones(matrix.shape[1], np.float32)

    def of_chunk(pairs: slice) -> Floats:
        return matrix[one[pairs]].multiply(matrix[other[pairs]]) @ ones

    return np.concatenate([np.empty(0), *progress.map_chunks(of_chunk, len(one), 25_000)])


def _renumbered(indices: Integers) -> tuple[int, Integers]:
    is_used = np.zeros(2**GRAM_BITS, bool)
    is_used[indices] = True
    used, number = np.flatnonzero(is_used), np.empty(len(is_used), np.int32)
    number[used] = np.arange(len(used))
    return len(used), number.take(indices)
