"""How much each comparison counts, learnt from the tables alone (Fellegi and Sunter's model)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ..arrays import Floats, Integers, evenly_chosen, greatest_of_each
from ..progress import Progress
from .comparisons import Comparison
from .matcher import Candidates, Verdict

RANDOM_PAIRS = 100_000
ROUNDS, REWEIGHINGS = 15, 5
# Before any is seen, links are expected to agree: each level is this many times the last, this
# share agree no more than chance, and the belief weighs as much as this many links.
PRIOR_GROWTH, PRIOR_SLIPS, PRIOR_LINKS = 2.0, 0.1, 10.0
# Fewer links than this can't show which comparisons repeat each other.
FEWEST_TO_REWEIGH = 80
RIDGE = 0.25
MOST_FITTED = 150_000


def learn(
    pairs: Candidates,
    comparisons: Sequence[Comparison],
    likeness: Floats | None,
    progress: Progress,
) -> Verdict:
    """`likeness` is that of each pair's whole records, from 0 to 1."""
    names = [comparison.name for comparison in comparisons]
    levels, chance, bonus = _compare(pairs, comparisons, progress.part(0, 0.7))
    probability = _seeds(pairs, levels, comparisons, likeness)
    # One field alone can't tell links from coincidences, so those are counted within each table.
    coincidences = comparisons[0].coincidences if len(set(names)) == 1 else None
    for done in range(ROUNDS):
        progress.reach(0.7 + 0.2 * done / ROUNDS)
        live = np.flatnonzero(probability)
        tables = [
            _log_ratios(level[live], everything, probability[live], coincidences)
            for level, everything in zip(levels, chance)
        ]
        total = sum(table.take(level + 1) for table, level in zip(tables, levels)) + bonus.sum(
            axis=0
        )
        probability = pairs.probabilities(total, float(probability.sum()), rounds=6)
    evidence = np.array([table.take(level + 1) for table, level in zip(tables, levels)]) + bonus
    if probability.sum() < FEWEST_TO_REWEIGH:
        probability = pairs.probabilities(total, float(probability.sum()))
        return Verdict(pairs, probability, total, list(zip(names, evidence)))

    # Fields that repeat each other would count twice, so a regression weighs them again.
    columns = np.vstack([evidence, *([] if likeness is None else [10 * likeness])]).T
    fitted = evenly_chosen(len(pairs), MOST_FITTED)
    fit = np.append(-5, np.full(columns.shape[1], 0.5))
    mean = columns[fitted].mean(axis=0)
    centred = columns[fitted] - mean
    for _ in range(REWEIGHINGS):
        progress.check()
        fit = _regress(centred, probability[fitted], fit)
        offset, weights = fit[0] - mean @ fit[1:], fit[1:]
        links = float(probability.sum())
        total = columns @ weights + offset + np.log(pairs.rules.rows * pairs.rules.columns / links)
        probability = pairs.probabilities(total, links)
    parts = zip([*names, "whole record"], columns.T * weights[:, None])
    return Verdict(pairs, probability, total, list(parts))


def _compare(
    pairs: Candidates, comparisons: Sequence[Comparison], progress: Progress
) -> tuple[list[Integers], list[Floats], Floats]:
    """The candidates' levels, the number of all other pairs at each level, and bonuses."""
    rules = pairs.rules
    others = rules.rows * rules.columns - len(pairs)
    size = 2, min(RANDOM_PAIRS, 10 * others)
    drawn = np.random.default_rng(0).integers([[rules.rows], [rules.columns]], size=size)
    drawn = drawn[:, ~np.isin(rules.keys(drawn), rules.keys(np.array([pairs.row, pairs.column])))]
    one, other = np.append(pairs.row, drawn[0]), rules.rows + np.append(pairs.column, drawn[1])
    levels, bonus = [], []
    chance: list[Floats] = []
    for comparison, step in zip(comparisons, progress.shares([1] * len(comparisons))):
        level, rest = np.split(comparison.level(one, other, step), [len(pairs)])
        elsewhere = (
            np.bincount(rest + 1, minlength=comparison.levels + 1) * others / max(1, len(rest))
        )
        levels.append(level)
        chance.append(elsewhere + np.bincount(level + 1, minlength=comparison.levels + 1))
        bonus.append(comparison.bonus(pairs.row, level))
    return levels, chance, np.array(bonus, np.float32)


def _seeds(
    pairs: Candidates,
    levels: list[Integers],
    comparisons: Sequence[Comparison],
    likeness: Floats | None,
) -> Floats:
    """The first guess at links: the better half of the pairs that are each other's best."""
    score = np.mean(
        [np.maximum(level, 0) / (c.levels - 1) for level, c in zip(levels, comparisons)], axis=0
    )
    score = score if likeness is None else score + 2 * likeness
    is_best = score == greatest_of_each(score, pairs.row, pairs.rules.rows)[pairs.row]
    is_best &= score == greatest_of_each(score, pairs.column, pairs.rules.columns)[pairs.column]
    is_best &= score >= np.median(score[is_best])
    rivals = np.maximum(*(np.bincount(side, is_best)[side] for side in (pairs.row, pairs.column)))
    probability = is_best / np.maximum(rivals, 1)
    probability[: pairs.known] = 1
    return probability


def _log_ratios(
    level: Integers, everything: Floats, probability: Floats, coincidences: float | None
) -> Floats:
    """For missing and then each level, the log of how much commoner it is in links than not."""
    linked = 1.0 * np.bincount(level + 1, probability, len(everything))[1:]
    unlinked = np.maximum(everything[1:] - linked, 0) + 1 / len(linked)
    if coincidences is not None:
        unlinked[-1] = coincidences + 1 / len(linked)
    prior = PRIOR_GROWTH ** np.arange(len(linked))
    linked += PRIOR_LINKS * (
        (1 - PRIOR_SLIPS) * prior / prior.sum() + PRIOR_SLIPS * unlinked / unlinked.sum()
    )
    # Closer agreement never counts for less: levels that break that are pooled.
    pools: list[Floats] = []
    for pool in np.column_stack(
        [linked / linked.sum(), unlinked / unlinked.sum(), np.ones(len(linked))]
    ):
        while pools and pools[-1][0] * pool[1] > pool[0] * pools[-1][1]:
            pool = pool + pools.pop()
        pools.append(pool)
    in_links, in_others, width = np.transpose(pools)
    return np.append(0, np.repeat(np.log(in_links / in_others), width.astype(int)))


def _regress(centred: Floats, probability: Floats, start: Floats) -> Floats:
    """The offset and then the weights, none negative, of a ridge logistic regression."""

    def loss(fit: Floats) -> tuple[float, Floats]:
        odds = fit[0] + centred @ fit[1:]
        error = expit(odds) - probability
        value = np.logaddexp(0, odds).sum() - probability @ odds + RIDGE * fit[1:] @ fit[1:] / 2
        return value, np.append(error.sum(), error @ centred + RIDGE * fit[1:])

    bounds = [(None, None), *[(0, None)] * centred.shape[1]]
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
