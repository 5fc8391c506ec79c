"""Candidates in large tables, where no run of letters is rare but two words together still are."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.sparse import csr_matrix

from ..arrays import Integers
from ..progress import Progress

# A row is looked up by each pair of so many of its rarest words.
RAREST = 5
# Two words that would pair more rows than this say too little.
MOST_PAIRS = 40


def sharing_two_words(
    spellings: list[tuple[list[str], Integers]], split: int, progress: Progress
) -> Iterator[Integers]:
    """In two rows: rows of the first table, up to `split`, with rows of the second."""
    words, count = _rarest_words(spellings, split)
    keys, rows = [np.empty(0, np.int64)], [np.empty(0, int)]
    for rare, common in combinations(words.T, 2):
        rows.append(np.flatnonzero(common >= 0))
        keys.append(rare[rows[-1]] * count + common[rows[-1]])
    key, row = np.concatenate(keys), np.concatenate(rows)
    (one, first), (other, second) = (
        _sorted(key[side], row[side], progress) for side in (row < split, row >= split)
    )
    for part in progress.chunks(len(one), 1_000_000):
        start, stop = (np.searchsorted(other, one[part], end) for end in ("left", "right"))
        own = np.searchsorted(one, one[part], "right") - np.searchsorted(one, one[part])
        found = np.where(own * (stop - start) <= MOST_PAIRS, stop - start, 0)
        at = np.arange(found.sum()) + np.repeat(start - np.cumsum(found) + found, found)
        yield np.array([np.repeat(first[part], found), second[at] - split])


def _sorted(key: Integers, row: Integers, progress: Progress) -> tuple[Integers, Integers]:
    progress.check()
    order = np.argsort(key)
    return key[order], row[order]


def _rarest_words(spellings: list[tuple[list[str], Integers]], split: int) -> tuple[Integers, int]:
    """Each row's words that both tables have, numbered from the rarest and padded with -1."""
    number: dict[str, int] = {}
    lists = [
        [[number.setdefault(word, len(number)) for word in text.split()] for text in texts]
        for texts, _ in spellings
    ]
    held = csr_matrix((len(spellings[0][1]), len(number)), dtype=bool)
    for own, (_, code) in zip(lists, spellings):
        flat, stops = [word for words in own for word in words], np.cumsum([0, *map(len, own)])
        held += csr_matrix((np.ones(len(flat), bool), flat, stops), (len(own), len(number)))[code]
    uses = [
        np.bincount(side.indices, minlength=len(number)) for side in (held[:split], held[split:])
    ]
    order = np.argsort(uses[0] * uses[1], kind="stable")
    held = held[:, order[(uses[0] * uses[1])[order] > 0]]
    held.sum_duplicates()
    at = held.indptr[:-1, None] + np.arange(RAREST)
    words = np.append(held.indices, -1)[np.where(at < held.indptr[1:, None], at, -1)]
    return words.astype(np.int64), len(number)
