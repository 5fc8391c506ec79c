"""A table of measures as a few scores for each row, whatever the measures' units."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from ..arrays import Floats, Mask, label_count, members_of_each, norms

MOST_DENSE = 80
# Standard deviations at which a value is clipped, and at which a row is an outlier.
CLIP, OUTLIER = 4, 6
# Columns form a component if their mean correlation reaches the larger of a floor and so many
# standard errors. Two or three can do that by chance, so a component needs more in all.
LEAST_CORRELATION, COLUMN_ERRORS, COMPONENT_ERRORS = 0.3, 2.8, 8.0


@dataclass(frozen=True)
class Components:
    sparse: Floats  # (rows, components): each from its own few columns; strongest first
    dense: Floats  # principal components
    is_usable: Mask  # rows that are no outliers, and not mostly missing


def find_components(measures: Floats) -> Components:
    """NaN is a missing value. Constant columns are dropped."""
    is_known = np.isfinite(measures)
    varies = measures.max(axis=0, where=is_known, initial=-np.inf) > measures.min(
        axis=0, where=is_known, initial=np.inf
    )
    table, is_known = np.where(is_known, measures, np.nan)[:, varies], is_known[:, varies]
    if not table.shape[1]:
        return Components(table, table, np.zeros(len(table), bool))

    # Rows that are far out in most columns at once are set aside.
    offset = np.abs(table - np.nanmedian(table, axis=0))
    size = np.nansum(offset / np.nanmean(offset, axis=0), axis=1) / np.maximum(
        is_known.sum(axis=1), 1
    )
    spread = 1.48 * np.median(np.abs(size - np.median(size)))
    is_usable = (size <= max(np.median(size) + OUTLIER * spread, 3 * np.median(size))) & (
        is_known.mean(axis=1) > 0.3
    )
    is_counted = is_known & is_usable[:, None]
    count = np.maximum(is_counted.sum(axis=0), 1)
    table -= table.sum(axis=0, where=is_counted) / count
    deviation = np.sqrt((table**2).sum(axis=0, where=is_counted) / count)
    table = np.where(is_counted, table / np.where(deviation > 0, deviation, 1), 0).clip(-CLIP, CLIP)

    products = table.T @ table
    scale = np.sqrt(np.maximum(np.diag(products), 1e-12))
    correlation = products / scale / scale[:, None]
    values, vectors = np.linalg.eigh(correlation)
    dense = table @ vectors[:, values > 1e-9][:, ::-1][:, :MOST_DENSE]
    return Components(_sparse_scores(table, is_counted, correlation), dense, is_usable)


def _sparse_scores(table: Floats, is_counted: Mask, correlation: Floats) -> Floats:
    """A score for each group of correlated columns, from those that a row has."""
    if len(correlation) < 2:
        return table[:, :0]
    error = max(1, int(is_counted.any(axis=1).sum())) ** -0.5
    merges = linkage(squareform(1 - np.abs(correlation).clip(0, 1), checks=False), "average")
    group = fcluster(merges, 1 - max(LEAST_CORRELATION, COLUMN_ERRORS * error), "distance") - 1
    found = []
    for columns in members_of_each(group, label_count(group)):
        values, vectors = np.linalg.eigh(correlation[np.ix_(columns, columns)])
        if values[-1] - 1 < min(COMPONENT_ERRORS * error, 0.3 * len(columns) + 0.4):
            continue
        # A column counts by what the others say of it, so one that is here by chance counts little.
        loading, others = (
            vectors[:, -1],
            correlation[np.ix_(columns, columns)] - np.eye(len(columns)),
        )
        loading = others @ (loading * np.abs(loading))
        loading *= np.abs(loading) / norms(loading**2)
        score = table[:, columns] @ loading / np.maximum(is_counted[:, columns] @ loading**2, 0.3)
        strength = values[-1] / max(np.median(values[:-1]), 1e-9)
        found.append((strength, score / error / norms(score)))
    found.sort(key=lambda component: -component[0])
    return np.column_stack([table[:, :0], *(score for _, score in found)])
