"""Lining up two tables' components with few known pairs or none, by a beam search."""

from __future__ import annotations

import numpy as np
from scipy.special import gammaln, logsumexp

from ..arrays import Floats, Integers
from ..progress import Progress
from .alignment import Scores

MOST_PAIRS, MOST_COMPONENTS = 250_000, 14
# The beam holds this many alignments, or fewer if their tables would pass this many entries.
WIDTH, MOST_ENTRIES = 2500, 30_000_000
# What the search supposes: the correlation in links, and the share of rows that have one.
CORRELATION, LINKED = 0.78, 0.75
# Components tend to keep their rank in strength, give or take this many places.
RANK_SLIP = 2.0
LOG_SKIP = -3.0
# The log Bayes factor that is evidence, and the standard errors at which scores are not Gaussian.
EVIDENCE, CLUMPED = 5.0, 3.5


def search_alignment(
    one: Floats, other: Floats, known: Integers, progress: Progress
) -> Scores | None:
    """The best order and signs of the components, if links explain it far better than chance."""
    rows, columns = np.arange(len(one))[:, None], np.arange(len(other))
    options = np.hstack([other, -other])
    rank = np.tile(np.arange(other.shape[1]), 2)
    width = min(WIDTH, MOST_ENTRIES // (len(one) * len(other)))
    # Each alignment has its choices so far (-1 skips a component), ratios, and log prior.
    chosen, ratio, log_prior = (
        np.empty((1, 0), int),
        np.ones((1, len(one), len(other)), np.float32),
        np.zeros(1),
    )
    for at, component in enumerate(one.T):
        progress.reach(at / one.shape[1])
        each = [
            Scores(component[:, None], b[:, None], np.array([CORRELATION])).log_ratio(rows, columns)
            for b in options.T
        ]
        log_more = np.array([*each, np.zeros_like(each[0])], np.float32)
        more = np.exp(log_more)
        step = np.append(-(((rank - at) / RANK_SLIP) ** 2) / 2, LOG_SKIP) + np.zeros(
            (len(chosen), 1)
        )
        step[:, :-1][(np.append(rank, -1)[chosen][:, :, None] == rank).any(axis=1)] = -np.inf
        prior = log_prior[:, None] + step - logsumexp(step, axis=1, keepdims=True)
        by_row = ratio.transpose(1, 0, 2) @ more.transpose(1, 2, 0) / len(other)
        by_column = (
            np.ascontiguousarray(ratio.transpose(2, 0, 1))
            @ np.ascontiguousarray(more.transpose(2, 1, 0))
            / len(one)
        )
        merit = (
            sum(np.log(1 - LINKED + LINKED * side).sum(axis=0) for side in (by_row, by_column)) / 2
        )
        guide = np.log(ratio[:, known[0], known[1]] + 1e-30).sum(axis=1)[:, None] + log_more[
            :, known[0], known[1]
        ].sum(axis=1)
        best = np.argsort(-(merit + prior + guide), axis=None, kind="stable")[:width]
        kept, option = np.unravel_index(best[np.isfinite(prior.ravel()[best])], prior.shape)
        chosen = np.column_stack([chosen[kept], np.where(option < len(rank), option, -1)])
        ratio, log_prior = ratio[kept] * more[option], prior[kept, option]

    factors = [_log_bayes_factor(table.astype(float), known) for table in ratio[:20]] + log_prior[
        :20
    ]
    choice = chosen[factors.argmax()]
    is_used = choice >= 0
    if logsumexp(factors) < EVIDENCE or not is_used.any():
        return None
    scores = Scores(
        one[:, is_used], options[:, choice[is_used]], np.full(is_used.sum(), CORRELATION)
    )
    # Two unrelated tables with the same clumps would look linked.
    return None if max(_clumping(scores.one), _clumping(scores.other)) > CLUMPED else scores


def _log_bayes_factor(ratio: Floats, known: Integers) -> float:
    """Links against no links, by Bethe's approximation to the sum over all matchings."""
    of_known = np.log(ratio[known[0], known[1]] + 1e-30).sum()
    ratio = np.delete(np.delete(ratio, known[0], axis=0), known[1], axis=1)
    rows, columns = ratio.shape
    links = LINKED * min(rows, columns)
    odds = (links + 1e-9) / ((rows - links + 1) * (columns - links + 1))
    weight, share = odds * ratio, np.ones_like(ratio)
    for _ in range(15):
        offer = weight * share
        claim = weight / (1 + np.maximum(offer.sum(axis=1, keepdims=True) - offer, 0))
        share = 1 / (1 + np.maximum(claim.sum(axis=0) - claim, 0))
    total = np.log1p((weight * share).sum(axis=1)).sum() + np.log1p(claim.sum(axis=0)).sum()
    k = np.arange(min(rows, columns) + 1)
    ways = gammaln([[rows + 1], [columns + 1]]).sum() - gammaln(
        [rows - k + 1, columns - k + 1, k + 1]
    ).sum(axis=0)
    return of_known + total - np.log1p(claim * share).sum() - logsumexp(k * np.log(odds) + ways)


def _clumping(scores: Floats) -> float:
    """Standard errors by which one table's rows are nearer each other than Gaussian ones."""
    rows = np.arange(len(scores))

    def closeness(table: Floats) -> float:
        table = table / np.sqrt((table**2).mean(axis=0))
        log_ratio = Scores(table, table, np.full(table.shape[1], CORRELATION)).log_ratio(
            rows[:, None], rows
        )
        np.fill_diagonal(log_ratio, -np.inf)
        return np.log(1 - LINKED + LINKED * np.exp(np.minimum(log_ratio, 30)).mean(axis=1)).mean()

    rng = np.random.default_rng(0)
    gaussian = [closeness(rng.standard_normal(scores.shape)) for _ in range(30)]
    return float((closeness(scores) - np.mean(gaussian)) / np.std(gaussian))
