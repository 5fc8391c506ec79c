"""Lining up two tables' components, with the help of known pairs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import logsumexp

from ..arrays import Floats, Integers, evenly_chosen
from ..progress import Progress
from .components import Components

FEWEST_KNOWN, MOST_KNOWN = 8, 3000
FOLDS, RIVALS = 10, 300
SIZES, RIDGES, TRUSTS = (3, 5, 10, 20, 40, 80), (1e-4, 0.01, 0.1), (0.5, 0.7, 0.85, 1.0)
HIGHEST_CORRELATION = 0.995
# Standard errors by which held-out pairs must agree. Canonical axes have more ways to be lucky.
AXES_EVIDENCE, CANONICAL_EVIDENCE = 4.5, 5.0

# From the scores of paired rows, the two matrices that turn scores into aligned ones.
Aligner = Callable[[Floats, Floats], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Scores:
    """Rows of two tables, in components that have unit variance and are correlated in links."""

    one: Floats
    other: Floats
    correlation: Floats
    trust: float = 1.0  # under 1 where the scores are further from Gaussian

    def log_ratio(self, row: Integers, column: Integers) -> Floats:
        """The log likelihood ratio of a link for pairs of rows. The indices broadcast."""
        r, slack = self.correlation, 1 - self.correlation**2
        own = [(side**2) @ (r**2 / slack / 2) for side in (self.one, self.other)]
        total = -own[0][row] - own[1][column] - np.log(slack).sum() / 2
        for one, other in zip((self.one * r / slack).T, self.other.T):
            total += one[row] * other[column]
        return self.trust * total


@dataclass(frozen=True)
class Alignment:
    """A way to line up two sets of scores, and how it fared on pairs that it hadn't seen."""

    one: Floats
    other: Floats
    aligner: Aligner
    correlation: Floats
    trust: float
    gain: float  # in the log probability of the true partner
    is_sparse: bool = False

    def fitted(self, known: Integers) -> Scores:
        turns = self.aligner(self.one[known[0]], self.other[known[1]])
        one, other = (_standard(side @ turn) for side, turn in zip((self.one, self.other), turns))
        return Scores(one, other, self.correlation, self.trust)


def best_alignment(
    one: Components, other: Components, known: Integers, size: int | None, progress: Progress
) -> Alignment | None:
    """The way that best finds held-out known partners, if any is beyond chance."""
    if known.shape[1] < FEWEST_KNOWN:
        return None
    known = known[:, evenly_chosen(known.shape[1], MOST_KNOWN)]
    tried = []
    for left, right, aligner, is_sparse in _ways(one, other, known.shape[1], size):
        progress.check()
        if alignment := _cross_validate(left, right, aligner, known):
            tried.append(replace(alignment, is_sparse=is_sparse))
    return max(tried, key=lambda alignment: alignment.gain, default=None)


def by_axes(one: Floats, other: Floats) -> tuple[Floats, Floats]:
    """Each component goes with one of the other table's, maybe with its sign turned."""
    products = one.T @ other
    rows, columns = linear_sum_assignment(np.abs(products), maximize=True)
    signs = np.where(products[rows, columns] < 0, -1, 1)
    return np.eye(one.shape[1])[:, rows], np.eye(other.shape[1])[:, columns] * signs


def common_correlation(one: Floats, other: Floats) -> Floats:
    """One correlation for all components of some paired rows."""
    r = (one * other).sum() / max(np.sqrt((one**2).sum() * (other**2).sum()), 1e-12)
    return np.full(one.shape[1], np.clip(r, 0, HIGHEST_CORRELATION))


def _canonical(one: Floats, other: Floats, ridge: float) -> tuple[Floats, Floats]:
    whiteners = []
    for side in (one, other):
        values, vectors = np.linalg.eigh(side.T @ side)
        whiteners.append(vectors / np.sqrt(np.maximum(values, 0) + ridge * values.mean() + 1e-12))
    left, _, right = np.linalg.svd(
        (one @ whiteners[0]).T @ other @ whiteners[1], full_matrices=False
    )
    return whiteners[0] @ left, whiteners[1] @ right.T


def _ways(
    one: Components, other: Components, pairs: int, size: int | None
) -> Iterator[tuple[Floats, Floats, Aligner, bool]]:
    if one.sparse.shape[1] and other.sparse.shape[1]:
        yield one.sparse[:, :size], other.sparse[:, :size], by_axes, True
        yield one.sparse[:, :size], other.sparse[:, :size], partial(_canonical, ridge=10), True
    widest = max(one.dense.shape[1], other.dense.shape[1])
    for count in [size] if size else sorted({min(count, widest) for count in SIZES}):
        for ridge in RIDGES if count < pairs else ():
            yield (
                one.dense[:, :count],
                other.dense[:, :count],
                partial(_canonical, ridge=ridge),
                False,
            )


def _cross_validate(
    one: Floats, other: Floats, aligner: Aligner, known: Integers
) -> Alignment | None:
    pools = [side[evenly_chosen(len(side), RIVALS)] for side in (one, other)]
    fold, held_out = np.arange(known.shape[1]) % FOLDS, []
    for number in np.unique(fold):
        (row, column), (test_row, test_column) = known[:, fold != number], known[:, fold == number]
        turns = aligner(one[row], other[column])
        turn, turn_other = (
            t / np.maximum((pool @ t).std(axis=0), 1e-12) for t, pool in zip(turns, pools)
        )
        held_out.append(
            (one[test_row] @ turn, other[test_column] @ turn_other, pools[1] @ turn_other)
        )
    first, second = (np.vstack([part[side] for part in held_out]) for side in (0, 1))
    each = np.array(
        [common_correlation(a[:, None], b[:, None])[0] for a, b in zip(first.T, second.T)]
    )
    is_by_axes = aligner is by_axes
    # The best of the first few components taken together, in standard errors.
    signed = (
        np.corrcoef(first.T, second.T).diagonal(len(each))
        if first.std(axis=0).all() and second.std(axis=0).all()
        else 0 * each
    )
    errors = np.cumsum(np.arctanh(signed.clip(-0.999, 0.999))) * np.sqrt(
        (len(first) - 3) / np.arange(1, len(each) + 1)
    )
    if (errors[-1] < AXES_EVIDENCE) if is_by_axes else (errors.max() < CANONICAL_EVIDENCE):
        return None

    # Later canonical axes are never the stronger.
    falling = (np.minimum.accumulate(each) + np.maximum.accumulate(each[::-1])[::-1]) / 2
    correlation = common_correlation(first, second) if is_by_axes else falling
    table = []
    for a, b, rivals in held_out:
        rows = np.arange(len(a))[:, None]
        true = Scores(a, b, correlation).log_ratio(rows, rows)
        table.append(
            np.hstack(
                [true, Scores(a, rivals, correlation).log_ratio(rows, np.arange(len(rivals)))]
            )
        )
    ratios = np.vstack(table)
    gain, trust = max(
        (float(np.mean(t * ratios[:, 0] - logsumexp(t * ratios, axis=1))), t)
        for t in TRUSTS[-1 if is_by_axes else 0 :]
    )
    return Alignment(one, other, aligner, correlation, trust, gain)


def _standard(scores: Floats) -> Floats:
    is_used = scores.any(axis=1)
    return scores / np.maximum(np.sqrt((scores[is_used] ** 2).mean(axis=0)), 1e-12)
