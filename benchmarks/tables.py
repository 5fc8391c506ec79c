"""Generated pairs of tables whose links are known."""

from __future__ import annotations

import numpy as np

SYLLABLES = [a + b + c for a in "bcdfghjklmnprstvwz" for b in "aeiou" for c in ("", "n", "r", "l")]
# For each field: how many values there are, and their syllables.
FIELDS = {"given": (2000, 2), "family": (30_000, 3), "street": (20_000, 3), "town": (3000, 3)}


def people(
    count: int, shared: float = 0.5, slips: float = 0.2, seed: int = 0
) -> tuple[dict[str, list[str]], dict[str, list[str]], np.ndarray]:
    """Two tables with typing slips and blanks, and each first row's partner or -1."""
    rng = np.random.default_rng(seed)
    total = 2 * count - int(shared * count)
    first, second, rows = {}, {}, total - 1 - rng.permutation(count)
    for name, (size, length) in FIELDS.items():
        words = [
            "".join(SYLLABLES[at] for at in word)
            for word in rng.integers(len(SYLLABLES), size=(size, length))
        ]
        popularity = 1 / (np.arange(size) + 10)
        values = [words[at] for at in rng.choice(size, total, p=popularity / popularity.sum())]
        first[name], second[name] = values[:count], [values[row] for row in rows]
        for row in np.flatnonzero(rng.random(count) < slips):
            text, at = second[name][row], rng.integers(4)
            slipped = text[:at] + rng.choice(["", "e", "st"]) + text[at + 1 :]
            second[name][row] = slipped if rng.random() < 0.8 else ""
    partner = np.full(total, -1)
    partner[rows] = np.arange(count)
    return first, second, partner[:count]


def measured_twice(
    seed: int, rows: tuple[int, int] = (60, 70), shared: int = 50, correlation: float = 0.8
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Tables of 100 and 120 columns, and the links as pairs of rows.

    Ten hidden traits are correlated in linked rows. Each shows in five columns of each table.
    """
    rng = np.random.default_rng(seed)
    traits = [rng.normal(size=(count, 10)) for count in rows]
    traits[1][:shared] = (
        correlation * traits[0][:shared] + np.sqrt(1 - correlation**2) * traits[1][:shared]
    )
    tables, places = [], []
    for own, width in zip(traits, (100, 120)):
        loadings = np.zeros((10, width))
        loadings[np.arange(10)[:, None], rng.permutation(width)[:50].reshape(10, 5)] = rng.choice(
            [-1, 1], (10, 5)
        ) / np.sqrt(5)
        noise, order = rng.normal(size=(len(own), width)), rng.permutation(len(own))
        strength = np.sqrt(50 * 0.8 ** np.arange(10))
        tables.append((noise + (own * strength - noise @ loadings.T) @ loadings)[order])
        places.append(np.argsort(order)[:shared])
    return tables[0], tables[1], np.column_stack(places)


def traits_twice(rows: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Two narrow tables of the same rows in the same order: noisy mixtures of eight traits."""
    rng = np.random.default_rng(seed)
    traits = rng.normal(size=(rows, 8))
    first, second = (rng.normal(traits @ rng.normal(size=(8, width)), 0.1) for width in (10, 12))
    return first.round(4), second.round(4)


def f1_score(partner: np.ndarray, truth: np.ndarray) -> float:
    return (
        2
        * ((partner == truth) & (truth >= 0)).sum()
        / max(1, (partner >= 0).sum() + (truth >= 0).sum())
    )
